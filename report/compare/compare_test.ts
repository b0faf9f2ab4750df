import assert from "node:assert/strict";
import { groupKeys } from "../../base/subcase_keys.ts";
import { compare, merge, readReport, toMarkdown } from "../../mod.ts";
import { metric, report, result, SAVED } from "../../testing/helpers/reports.ts";

const kinds = ({ changes }) =>
  changes.map(({ kind, regression }) => regression ? `${kind}!` : kind).join();
const withFigure = (value, more, ...rest) =>
  report([result("a/b", { metrics: [metric(value, more)] })], ...rest);

Deno.test("changed verdicts", () => {
  const of = (outcome) => report(outcome ? [result("a/b", { outcome })] : []);
  const cases = [
    ["pass", "pass", ""],
    ["fail", "fail", ""],
    ["pass", "crash", "new failure!"],
    ["skip", "fail", "new failure!"],
    [undefined, "fail", "new failure!"],
    ["pass", undefined, "missing!"],
    ["pass", "notrun", "missing!"],
    ["pass", "skip", "missing!"],
    ["fail", "pass", "fixed"],
    ["fail", "crash", "new failure!"],
    ["crash", "fail", "changed"],
    [undefined, "pass", "added"],
  ];
  for (const [before, after, expected] of cases) {
    assert.equal(kinds(compare(of(before), of(after))), expected);
  }
});

Deno.test("a case that is expected to be flaky is no new failure", () => {
  const flaky = report([result("a/b", { outcome: "fail", expected: "flake" })]);
  assert.equal(kinds(compare(report([result("a/b")]), flaky)), "changed");
});

Deno.test("a slowdown must exceed both the threshold and the noise", () => {
  const change = (value, more, options) =>
    kinds(compare(withFigure(100, more), withFigure(value, more), options));
  assert.deepEqual([96, 94, 110].map((value) => change(value)), ["", "slower!", "faster"]);
  assert.equal(change(90, {}, { threshold: 0.15 }), "");
  assert.equal(change(90, { drift: 0.16 }), "within noise");
  assert.equal(change(90, { drift: 0.16 }, { drift: 0.03 }), "slower!");
  assert.equal(change(90, { samples: [70, 85, 100, 115, 130] }), "within noise");
  assert.deepEqual([125, 80].map((value) => change(value, { better: "lower" })), [
    "slower!",
    "faster",
  ]);
});

Deno.test("figures of different sizes are not compared, and comparing nothing is no success", () => {
  const sized = (size, ...rest) =>
    report([result("a/b", { metrics: [metric(100, { size })] }), ...rest]);
  const none = compare(sized("1 GiB"), sized("1 MiB"));
  assert.deepEqual([kinds(none), none.figures, none.regressed], ["not compared!", 0, true]);
  assert.match(toMarkdown(none), /^# clbench: Not comparable; 1 figure not compared/);

  const other = result("a/c", { metrics: [metric(1)] });
  const some = compare(sized("1 GiB", other), sized("1 MiB", other));
  assert.match(toMarkdown(some), /^# clbench: No regression; 1 figure not compared/);

  const skipped = report([result("a/b", { outcome: "skip" })]);
  for (const older of [report([]), skipped]) assert.ok(compare(older, sized("1 MiB")).regressed);
});

Deno.test("a run that fell back to the CPU is a regression, even of checks alone", () => {
  const checks = [result("a/b")];
  assert.equal(
    kinds(compare(report(checks), report(checks, "host-1", { type: "cpu" }))),
    "missing!",
  );
});

Deno.test("a GPU that has become 20% slower is caught in each family that it can slow", async () => {
  const older = await readReport(SAVED);
  const newer = await readReport(SAVED);
  for (const figure of newer.results.flatMap(({ metrics }) => metrics)) figure.value *= 0.8;
  const caught = compare(older, newer).changes.filter(({ regression }) => regression).map((
    { id },
  ) => id);
  for (
    const id of [
      "compute/float",
      "bandwidth/global/read",
      "transfer/write/memory=pinned",
      "dma/sequence/queues=1/events=false",
    ]
  ) {
    assert.ok(caught.includes(id), id);
  }
});

Deno.test("devices are paired across a driver upgrade that reorders them", () => {
  const machine = (driver, ...cards) =>
    merge(
      cards.map(([uuid, value], n) =>
        report([result("a/b", { device: `0:${n}`, metrics: [metric(value)] })], "host", {
          id: `0:${n}`,
          uuid,
          driver,
        })
      ),
    );
  const comparison = compare(
    machine("1", ["a", 100], ["b", 50]),
    machine("2", ["b", 50], ["a", 100]),
  );
  assert.equal(kinds(comparison), "");
  assert.deepEqual(comparison.setup[0], { what: "driver of 0:1", before: "1", after: "2" });
  assert.equal(
    kinds(compare(machine("1", ["a", 100], ["b", 50]), machine("2", ["a", 100]))),
    "missing!",
  );
});

Deno.test("a shard that moved to another machine of the model is not missing", () => {
  const fleet = (...hosts) => merge(hosts.map((host, n) => report([result(`a/${n}`)], host)));
  assert.equal(kinds(compare(fleet("x", "y"), fleet("y", "z"))), "");
});

Deno.test("devices that share a UUID and a PCI address are not paired by order", () => {
  const host = (...cards) =>
    merge(
      cards.map(([id, name, value, pci = "0000:00:06.0"]) =>
        report([result("a/b", { device: id, metrics: [metric(value)] })], "host", {
          id,
          name,
          pci,
          uuid: "same",
        })
      ),
    );
  const models = host(["0:0", "Big", 100], ["0:1", "Small", 50]);
  assert.equal(kinds(compare(models, host(["0:0", "Small", 50], ["0:1", "Big", 100]))), "");
  assert.equal(
    kinds(compare(models, host(["0:0", "Small", 100], ["0:1", "Big", 50]))),
    "slower!,faster",
  );
  const twins = host(["0:0", "Twin", 100], ["0:1", "Twin", 50]);
  assert.equal(kinds(compare(twins, host(["0:1", "Twin", 50], ["0:0", "Twin", 100]))), "");
  const slots = host(["0:0", "Twin", 100, "a"], ["0:1", "Twin", 50, "b"]);
  assert.equal(
    kinds(compare(slots, host(["0:0", "Twin", 50, "b"], ["0:1", "Twin", 100, "a"]))),
    "",
  );
});

Deno.test("a new crash does not hide behind an old one", () => {
  const crashing = (...keys) => {
    const failed = keys.map(([key, step]) => ({ key, step, outcome: "crash", message: "" }));
    return report([
      result("a/b", {
        outcome: "crash",
        subcases: { passed: 3 - failed.length, skipped: 0, failed },
      }),
    ]);
  };
  const old = crashing(["x", "run"]);
  assert.equal(kinds(compare(old, old)), "");
  assert.equal(kinds(compare(old, crashing(["x", "run"], ["y", "run"]))), "new failure!");
  assert.equal(kinds(compare(old, crashing(["x", "build"]))), "new failure!");
  assert.equal(kinds(compare(crashing(["x", "run"], ["y", "run"]), old)), "fixed");
  const during = (step) => report([result("a/b", { outcome: "crash", step })]);
  assert.equal(kinds(compare(during("run"), during("build"))), "new failure!");
});

Deno.test("subcases are compared one by one, by their failures' data", () => {
  /** A case whose subcases pass, or fail with so many wrong values and such a largest error. */
  function of(subcases, seed = 1) {
    const keys = Object.keys(subcases).filter((key) => subcases[key] === "pass");
    const failed = Object.entries(subcases).filter(([key]) => !keys.includes(key)).map(
      ([key, how]) => {
        const [wrong, largestError] = how;
        return how === "crash"
          ? { key, outcome: "crash", message: "", failure: { kind: "crash" } }
          : {
            key,
            outcome: "fail",
            message: "",
            failure: { kind: "wrong-value", total: 1000, wrong, largestError },
          };
      },
    );
    const own = { passed: keys.length, passedKeys: groupKeys(keys), skipped: 0, failed };
    return {
      ...report([result("a/b", { outcome: failed[0]?.outcome ?? "pass", subcases: own })]),
      seed,
    };
  }
  const old = of({ x: [10, 5], y: "pass" });
  const cases = [
    [of({ x: [10, 5], y: "pass" }), ""],
    [of({ x: [11, 5], y: "pass" }), "worse!"],
    [of({ x: [10, 6], y: "pass" }), "worse!"],
    [of({ x: [10], y: "pass" }), "worse!"],
    [of({ x: [9, 4], y: "pass" }), "changed"],
    [of({ x: "crash", y: "pass" }), "new failure!"],
    [of({ x: [10, 5], y: [1, 1] }), "new failure!"],
    [of({ x: [10, 5], y: "pass", z: [1, 1] }), "added"],
    [of({ x: "pass", y: "pass" }), "fixed"],
    [of({ x: [10, 5] }), "missing!"],
    [of({ y: "pass" }), "missing!"],
    [of({ x: [14, 9] }, 2), ""],
    [of({ x: [900, 9] }, 2), "worse!"],
  ];
  for (const [newer, expected] of cases) {
    assert.equal(kinds(compare(old, newer)), expected, JSON.stringify(newer.results));
  }
  assert.equal(kinds(compare(of({ x: "crash" }), of({ x: [1, 1] }))), "changed");
  const fixed = compare(
    of({ x: "crash", y: "crash", z: "crash" }),
    of({ x: "pass", y: "pass", z: "crash" }),
  );
  assert.match(toMarkdown(fixed), /fixed.*in the subcases x, y/);
});

Deno.test("subcases that passed, and are no longer reached, are a regression", () => {
  const problem = (key, outcome) => ({ key, outcome, message: "", failure: { kind: outcome } });
  const of = (passing, ...failed) => {
    const keys = [...passing];
    const subcases = { passed: keys.length, passedKeys: groupKeys(keys), skipped: 0, failed };
    return result("a/b", { outcome: failed[0].outcome, subcases });
  };
  const change = (older, newer, seed = 1) =>
    kinds(compare(report([older]), { ...report([newer]), seed }));
  const olds = [
    of("abc", problem("x", "fail")),
    ...["crash", "timeout", "error", "notrun"].map((outcome) => of("abc", problem("", outcome))),
    of("abc", problem("x", "crash"), problem("", "crash"), problem("", "notrun")),
  ];
  for (const older of olds) {
    assert.equal(change(older, older), "");
    for (const outcome of ["fail", "crash", "timeout", "error", "notrun"]) {
      for (const newer of [result("a/b", { outcome }), of("a", problem("", outcome))]) {
        for (const seed of [1, 2]) {
          const found = change(older, newer, seed);
          assert.match(found, /missing!/, JSON.stringify([older, newer, seed]));
          assert.doesNotMatch(found, /fixed/);
        }
      }
      assert.match(change(older, of("awyz", problem("", outcome))), /missing!/);
    }
    assert.equal(change(older, result("a/b", { outcome: "skip" })), "missing!");
  }
  const flaky = (outcome) => result("a/b", { outcome, expected: "flake" });
  assert.equal(change(olds[0], flaky("crash")), "changed");
  assert.equal(change(olds[0], flaky("error")), "new failure!,missing!");
});

Deno.test("two campaigns differ by their findings, however many kernels each has run", () => {
  const campaign = (passed, ...keys) => {
    const failed = keys.map((key) => ({ key, outcome: "fail", message: "", hits: 1 }));
    const subcases = { passed, skipped: 0, failed };
    return report([result("fuzz/kernels", { outcome: "fail", cursor: passed, subcases })]);
  };
  assert.equal(kinds(compare(campaign(100, "a"), campaign(90, "a"))), "");
  assert.equal(kinds(compare(campaign(100, "a"), campaign(200, "a", "b"))), "new failure!");
});

Deno.test("an error that grows within its limit is shown, and is no regression", () => {
  const of = (error) =>
    report([result("a/b", { accuracy: { error, limit: 4, unit: "ulp", at: "0x1p+0" } })]);
  assert.deepEqual([1, 1.5, 1.51].map((error) => kinds(compare(of(1.5), of(error)))), ["", "", ""]);
  assert.equal(kinds(compare(of(1.5), of(3))), "less accurate");
  assert.match(toMarkdown(compare(of(1.5), of(3))), /1\.50 ulp.*3\.00 ulp/);
});
