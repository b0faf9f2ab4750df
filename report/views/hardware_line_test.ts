import assert from "node:assert/strict";
import { merge, parseReport, readReport, toJson, toSummary } from "../../mod.ts";
import {
  alteredFleet,
  failing,
  knownBug,
  report,
  result,
  SAVED,
} from "../../testing/helpers/reports.ts";
import { withLimits } from "../limits/check.ts";
import { byDevice } from "../stored/report.ts";
import { hardwareLine } from "./hardware_line.ts";

const saved = await readReport(SAVED);

const lineOf = (whole) => {
  const { tone, text } = hardwareLine(whole, byDevice(whole));
  return `${tone}: ${text}`;
};
const SOUND = { uncorrectedErrors: 0, correctedErrors: 1, clock: 1980 };
const LINK = { current: "x16", limit: 63, share: 0.8 };
/** A result with every reading, of which some have changed at its end. */
const measured = (after = {}, link = LINK) =>
  result("transfer/write/memory=pinned", {
    health: { before: SOUND, after: { ...SOUND, ...after } },
    link,
  });
const lineFor = (...results) => lineOf(report(results));

Deno.test("counters, throttling and a poor link point at the hardware", () => {
  for (
    const [each, sign] of [
      [measured({ correctedErrors: 3 }), /2 corrected memory errors/],
      [measured({ throttles: ["the temperature"] }), /throttling by the temperature/],
      [measured({ clock: 345, throttles: ["the power cap"] }), /clock from 1,980 MHz to 345 MHz/],
      [measured({}, { ...LINK, current: "x8", best: "x16" }), /runs as x8, but can do x16/],
    ]
  ) {
    assert.match(lineFor(each), /^bad: Something points at the hardware: /);
    assert.match(lineFor(each), sign);
  }
  assert.match(lineFor(measured({}, { ...LINK, share: 0.1 })), /^good: /);
  for (const after of [{}, { clock: 1455, throttles: ["the power cap"] }, { clock: 345 }]) {
    assert.match(lineFor(measured(after)), /^good: Nothing points at the hardware\. No memory/);
  }
});

Deno.test("a failure points at the hardware or at the driver only by evidence", () => {
  const damage = (recurrence) => ({ kind: "wrong-value", corruption: true, recurrence });
  const withFailure = (...how) => lineFor(measured(), failing("a/b", ...how));
  assert.match(withFailure(damage("varying")), /^bad: .*differs from run to run in a\/b/);
  assert.match(withFailure(damage("stuck")), /^bad: .*keeps a wrong value in a\/b/);
  for (
    const how of [[damage("identical")], [damage(), knownBug("one")], [{ kind: "build" }], [{
      kind: "wrong-status",
    }]]
  ) {
    assert.match(withFailure(...how), /^good: .*only at the driver/);
  }
  const lost = failing("a/b", { kind: "refused", status: "CL_OUT_OF_RESOURCES" });
  const died = ["crash", "timeout"].map((outcome) => result("a/b", { outcome }));
  for (const each of [failing("a/b", damage()), lost, ...died]) {
    const line = lineFor(measured(), failing("c/d", damage("identical")), each);
    assert.match(line, /^warn: Not known whether the hardware causes the failures in a\/b\. No/);
  }
});

Deno.test("without readings of every device, the line says that it is not known", () => {
  assert.equal(
    lineFor(failing("a/b", { kind: "build" })),
    "quiet: Not known. This run has no reading of memory errors, throttling or the link. " +
      "The failures point at the driver.",
  );
  const fleet = merge([report([measured()]), report([measured({}, null)], "host-2")]);
  assert.equal(lineOf(fleet), "quiet: Not known. This run has no reading of the link.");
});

Deno.test("the link and the sensors of an earlier release are read, but not a user's details", () => {
  const read = (stored) => parseReport(toJson(report([stored])));
  const details = { link: "x8", bestLink: "x16", linkLimit: 31, shareOfLink: 0.8 };
  const lineOf = (id) => lineFor(read(result(id, { details })).results[0]);
  assert.match(lineOf("transfer/duplex"), /^bad: .*runs as x8/);
  assert.match(lineOf("mine/a"), /no reading of .* or the link/);
  const sensors = (id) =>
    toSummary(read({ ...measured(), id, details: { highest: { power: 700 } } }));
  assert.match(sensors("burn/device"), /up to 700 W/);
  assert.doesNotMatch(sensors("mine/a"), /700 W/);
  assert.match(toSummary(saved), /84% of PCIe 5.0 x16's 63 GB\/s/);
});

Deno.test("the nodes of a fleet that miss their limits, or are slow, are in the line", () => {
  const fleet = merge(alteredFleet(saved));
  const rate = {
    id: "transfer/write/memory=pinned",
    figure: "throughput",
    bound: "min",
    value: 40,
  };
  assert.match(
    lineOf(withLimits(fleet, [rate])),
    /^bad: Something points at the hardware: missed limits of transfer on 1 of 10 nodes/,
  );
  const driver = { id: "device", figure: "driver", bound: "min", value: "580" };
  assert.match(
    lineOf(withLimits(fleet, [driver, { ...rate, id: "absent/case" }])),
    /^warn: .*missed limits of absent and device driver on 10 of 10 nodes, or the low figures of 2 of/,
  );
});

Deno.test("a limit that names no figure of its case does not point at the hardware", () => {
  const rate = {
    id: "transfer/write/memory=pinned",
    figure: "throughput",
    bound: "min",
    value: 1e6,
  };
  for (const mistake of [{ figure: "thruput" }, { unit: "MB/s" }]) {
    assert.match(lineOf(withLimits(saved, [{ ...rate, ...mistake }])), /^warn: Not known/);
  }
  assert.match(lineOf(withLimits(saved, [rate])), /^bad: /);
});

Deno.test("the signs of every device are named", () => {
  const afters = [{ correctedErrors: 2 }, { throttles: ["the temperature"] }, {}];
  assert.match(
    lineOf(merge(afters.map((after, n) => report([measured(after)], `host-${n}`)))),
    /hardware of 2 devices: 1 corrected memory error; throttling by the temperature$/,
  );
});
