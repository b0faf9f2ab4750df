import assert from "node:assert/strict";
import {
  compare,
  hasFailed,
  merge,
  parseLimits,
  parseReport,
  readReport,
  toCsv,
  toHtml,
  toJson,
  toJunit,
  toLimits,
  toMarkdown,
  toSummary,
  withLimits,
} from "../../mod.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { alteredFleet, metric, report, result, SAVED } from "../../testing/helpers/reports.ts";
import { outliers } from "../analysis/fleet.ts";

const golden = await readReport(SAVED);
const fleet = merge(alteredFleet(golden));
const hostsOf = (findings) => [...new Set(findings.map(({ host }) => host))].sort();

Deno.test("limits from a good report refuse the three bad nodes of ten, and only those", () => {
  const limits = parseLimits(toLimits(golden));
  assert.equal(hasFailed(withLimits(golden, limits)), false);
  assert.equal(hasFailed(fleet), false);
  const held = withLimits(fleet, limits);
  assert.deepEqual(hostsOf(held.misses), ["half-link", "old", "slow"]);
  assert.deepEqual(held.misses.filter(({ host }) => host === "old").map(({ figure }) => figure), [
    "memory",
    "driver",
  ]);
  const named = /slow: compute\/float float\d* is [\d,]+ Gop\/s, but must be at least/;
  for (const format of [toJson, toJunit, toCsv, toMarkdown, toHtml]) {
    assert.match(format(held), named);
  }
  assert.deepEqual(parseReport(toJson(held)).misses, JSON.parse(JSON.stringify(held.misses)));
});

Deno.test("a miss has a row of its own in the CSV, and is among the summary's failures", () => {
  const slow = report([result("a/b", { metrics: [metric(4)] })]);
  const held = withLimits(slow, parseLimits("a/b,throughput,min,5,GB/s"));
  assert.match(
    toCsv(held).split("\r\n")[2],
    /^host-1,0:0,[^,]+,[^,]+,a\/b,missed limit,throughput,{7}"host-1: a\/b throughput is 4 GB.*",,$/,
  );
  assert.match(toSummary(held), /^Failures {2}Missed limits: a\/b throughput$/m);
  assert.match(toSummary(slow), /^Failures {2}None$/m);
});

Deno.test("any report meets its own limits, and none does at a third of the speed", () => {
  const values = fc.double({ min: 1e-3, max: 1e9, noNaN: true });
  fc.assert(
    fc.property(
      values,
      fc.constantFrom("higher", "lower"),
      fc.stringMatching(/^[a-z][a-z ,;"]*[a-z]$/),
      (value, better, name) => {
        const of = (value) =>
          report([result("a/b", { metrics: [metric(value, { better, name })] })], "host", { name });
        const limits = parseLimits(toLimits(of(value)));
        const slower = better === "higher" ? value / 3 : value * 3;
        assert.deepEqual(
          [value, slower].map((each) => withLimits(of(each), limits).misses.length),
          [0, 1],
        );
      },
    ),
  );
});

Deno.test("an absent figure, a missing device and another model are misses", () => {
  const limits = parseLimits("device,model,is,Model\ndevice,count,is,1\na/b,throughput,min,5,GB/s");
  const missesOf = (...args) =>
    withLimits(report(...args), limits).misses.map(({ message }) => message);
  const good = result("a/b", { metrics: [metric(5)] });
  assert.deepEqual(missesOf([good]), []);
  assert.match(missesOf([])[0], /^host-1: a\/b throughput is absent/);
  assert.match(missesOf([result("a/b", { outcome: "skip" })])[0], /outcome is skip/);
  assert.match(
    missesOf([result("a/b", { metrics: [metric(5, { unit: "Gop/s" })] })])[0],
    /is measured in Gop\/s, but its limit is in GB\/s/,
  );
  assert.deepEqual(missesOf([good], "n", { name: "CPU" }), [
    "n: device model is CPU, but must be Model",
  ]);
  const twice = merge([report([good]), report([good])]);
  assert.match(
    withLimits(twice, parseLimits("device,count,min,2")).misses[0].message,
    /count is 1/,
  );
});

Deno.test("a node's misses survive a merge, and a shard's do not outlast the other shards", () => {
  const limits = parseLimits("a/b,throughput,min,5\na/c,throughput,min,5");
  const part = (id, host) =>
    withLimits(report([result(id, { metrics: [metric(9)] })], host), limits);
  assert.equal(hasFailed(merge([part("a/b", "one"), part("a/c", "one")])), false);
  assert.equal(merge([part("a/b", "one"), part("a/c", "two")]).misses.length, 2);
});

const CLEAN =
  'device,model,is,"GPU, 2"\ndevice,memory,min,1.5,GiB\nlatency/launch,round trip,max,1234.5,µs\n';

for (
  const [name, text] of Object.entries({
    "a BOM, CRLF and blank lines": `\ufeff${CLEAN.replaceAll("\n", "\r\n\r\n")}`,
    "a title and a header": `Our limits,,,,\nCase,Figure,Bound,Value,Unit\n${CLEAN}`,
    "semicolons and decimal commas":
      "device;model;is;GPU, 2;\ndevice;memory;min;1,5;GiB\nlatency/launch;round trip;max;1234,5;µs",
    "columns in another order, a further one and a no-break space":
      'note,value,unit,case,figure,bound\nx,"GPU,\u00a02",,device,model,is\n,1.5,GiB,device,memory,min\ny,1234.5,µs,latency/launch,round trip,max',
    "tabs":
      "device\tmodel\tis\tGPU, 2\ndevice\tmemory\tmin\t1.5\tGiB\nlatency/launch\tround trip\tmax\t1234.5\tµs",
    "spaces, signs and capitals":
      'Device, Model, IS, "GPU, 2"\ndevice memory >= 1536 mib\nlatency/launch round trip <= 1.2345e3 µs # measured',
  })
) {
  Deno.test(`limits read the same with ${name}`, () =>
    assert.deepEqual(parseLimits(text), parseLimits(CLEAN)));
}

Deno.test("a line that could mean something else is refused, by its number", () => {
  for (
    const [text, message] of [
      ['a/b,x,min,"1,234"', /:1: "1,234" is no plain number/],
      ["a/b,x,min,46,1,GB/s", /:1: "46 1 GB\/s" is no plain number/],
      ["case,figure,bound,value,unit\na/b,x,min,46,1,GB/s", /:2: "46 1" is no plain number/],
      ["\na/b,x,mni,3", /:2: "mni" is not a bound; did you mean "min"/],
      ["device,memory,min,80", /needs a unit/],
      ["device,drivre,is,1", /did you mean "driver"/],
      ["a/b,x,min", /expected a line like/],
      ["# nothing", /no line is like/],
    ]
  ) assert.throws(() => parseLimits(text), message);
});

Deno.test("without limits, the odd nodes are named, and compare holds each against the golden one", () => {
  assert.deepEqual(hostsOf(outliers(fleet)), ["half-link", "old", "slow"]);
  assert.deepEqual(hostsOf(outliers(fleet, 0.2)), ["half-link", "old"]);
  const { regressed, changes, setup } = compare(golden, fleet);
  assert.equal(regressed, true);
  assert.deepEqual(new Set(changes.map(({ kind }) => kind)).has("added"), false);
  const slower = changes.filter(({ regression }) => regression).map(({ device }) =>
    device.match(/\((.*)\//)[1]
  );
  assert.deepEqual([...new Set(slower)].sort(), ["half-link", "slow"]);
  assert.deepEqual(setup.map(({ what }) => what), ["driver of old/1:0", "memory of old/1:0"]);
});

Deno.test("in a file with decimal commas, a point before three digits is ambiguous", () => {
  const text = "transfer/a;b;min;46,45;GB/s\ncompute/float;float;min;63.060;Gop/s";
  assert.throws(() => parseLimits(text), /:2: "63\.060" is ambiguous .* write 63060 or 63,0600/);
});

Deno.test("limits are read back whatever a device is called", () => {
  for (
    const device of [{ name: "GPU #1" }, { name: "=cmd" }, { name: "Iris; x" }, { driver: "" }]
  ) {
    const own = report([result("a/b", { metrics: [metric(10)] })], "host", device);
    const limits = parseLimits(toLimits(own));
    assert.equal(limits[0].value, own.devices[0].name);
    assert.deepEqual(withLimits(own, limits).misses, []);
  }
});
