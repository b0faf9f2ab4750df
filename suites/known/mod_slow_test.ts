import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import { clbench } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, claiming, DISCRETE, rewriting } from "../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../testing/helpers/files.ts";
const SIN_IS_42 = [rewriting("float8 r = sin(a)", "float8 r = 42")];

/** The exit status and the report of a run that expects the known bugs. */
async function expectingKnown(line, setting) {
  const args = [...line.split(" "), "--expect", "known", "--json", "-"];
  const { code, stdout } = await clbench(args, setting);
  const report = JSON.parse(stdout);
  return { code, report, result: report.results[0] };
}

Deno.test("a known failure has its counts, and a note on its bug", async () => {
  const { code, result } = await expectingKnown("math/sin/float");
  const [{ key, failure }] = result.subcases.failed;
  assert.deepEqual([code, key, failure.kind, failure.total], [0, "width=8", "wrong-value", 4224]);
  assert.ok(failure.wrong > 0 && failure.wrong < 400 && failure.largestError > 4);
  assert.deepEqual([failure.bugs, failure.explained], [["pocl-sin-small-lanes"], true]);
  assert.match(result.bugs[0].link, /#relative-error-as-ulps$/);
});

Deno.test("what a known bug leaves over fails the case, is shown, and is a regression", async () => {
  using folder = scratch();
  const before = await expectingKnown("math/sin/float");
  const after = await expectingKnown("math/sin/float", { faults: SIN_IS_42 });
  assert.deepEqual([after.code, after.result.known], [1, undefined]);
  assert.match(after.result.message, /wrong for 4,\d+ of 4,224 inputs.* gives 0x1.5p\+5 \(42\)/);
  const files = [before, after].map(({ report }, n) =>
    folder.file(`${n}.json`, JSON.stringify(report))
  );
  const { code, stdout } = await clbench(["compare", ...files]);
  assert.equal(code, 1);
  assert.match(stdout, /worse.* of 4,224 wrong.*4,224 of 4,224 wrong/);
});

Deno.test("a known bug does not end its subcase, so that later checks still count", async () => {
  // The list of features is wrong by a known bug, and is checked before the macro.
  const macro = "__opencl_c_atomic_scope_all_devices";
  const faults = [rewriting(`#ifdef ${macro}`, `#define ${macro} 1\r#ifdef ${macro}`)];
  const line = "api/consistency --subcase features/atomic_scope_all_devices";
  assert.equal((await expectingKnown(line)).code, 0);
  const { code, result } = await expectingKnown(line, { faults });
  assert.equal(code, 1);
  assert.match(result.message, /the compiler defines __opencl_c_atomic_scope_all_devices/);
});

Deno.test("a sweep tests each wrong value, also where one launch cannot return them all", async () => {
  using folder = scratch();
  const file = folder.file(
    "short.ts",
    `import short from "${ROOT}/testing/helpers/short_sweeps.ts";
    export default { name: "math", cases: short.cases.map((each) => ({ ...each, id: each.id.slice(6) })) };`,
  );
  const line = `math/nan/float --level full --subcase sweep --suite ${file}`;
  const known = await expectingKnown(line);
  assert.deepEqual([known.code, known.result.warnings], [0, undefined]);
  assert.ok(known.result.failure.wrong > 10_000);
  const faults = [rewriting("r = as_uint(nan(a))", "r = i == 99999 ? 42 : as_uint(nan(a))")];
  const { code, result } = await expectingKnown(line, { faults });
  assert.equal(code, 1);
  assert.match(result.message, /wrong for (about )?1 of 131,072 inputs.* gives 0x0000002a/);
});

Deno.test("an untried version expects the bugs of its neighbours", async () => {
  const faults = [claiming(CL.DRIVER_VERSION, "3.10")];
  const { code, result } = await expectingKnown("math/sin/float", { faults });
  assert.deepEqual([code, result.bugs[0].knownIn], [0, "PoCL 3.1, 5.0, 7.1"]);
});

const FIXED = [claiming(CL.DRIVER_VERSION, "7.2")];

Deno.test("a bug that has returned, or another kind of device, gets the explanation but no excuse", async () => {
  const runs = [
    ["printf/floats", FIXED, "PoCL 3.1, 5.0", "printf narrows a double"],
    ["math/sin/float", DISCRETE, "PoCL 3.1, 5.0, 7.1 (cpu)", "sin, cos and tan"],
  ];
  for (const [line, faults, knownIn, cause] of runs) {
    const { code, result } = await expectingKnown(line, { faults });
    assert.deepEqual([code, result.known, result.bugs[0].knownIn], [1, undefined, knownIn]);
    assert.ok(result.message.includes(`known in ${knownIn}: ${cause}`), result.message);
  }
});

Deno.test("the verdict calls failures known only where they are expected", async () => {
  const verdictOf = async (faults) => (await clbench(["printf"], { faults })).stdout;
  assert.match(await verdictOf([]), /all failures are known/);
  assert.match(await verdictOf([claiming(CL.DRIVER_VERSION, "3.10")]), /all failures are known/);
  assert.doesNotMatch(await verdictOf(FIXED), /failures are known/);
});

Deno.test("a momentary refusal is known only if it passes, and follows another replay closely", async () => {
  const refused = (fault) => ({ at: "replay", do: "error", value: CL.INVALID_OPERATION, ...fault });
  const run = (key, fault) =>
    expectingKnown(`commandbuffer/replays --subcase ${key}`, { faults: [refused(fault)] });
  const brief = await run("awaited", { skip: 1, times: 3 });
  assert.deepEqual([brief.code, brief.result.bugs[0].id], [0, "pocl-replay-still-pending"]);
  assert.equal((await run("awaited", { skip: 1 })).code, 1);
  assert.equal((await run("awaited", { times: 1 })).code, 1);
  assert.equal((await run("rested", { skip: 1, times: 1 })).code, 1);
});

Deno.test("a known hang does not wait for the run's timeout", async () => {
  const faults = [claiming(CL.DRIVER_VERSION, "5.0"), { at: "read", do: "delay", value: 5e7 }];
  const line = "math/fmod/double --wide --subcase width=8 --timeout 3600";
  const { code, result } = await expectingKnown(line, { faults });
  assert.deepEqual([code, result.bugs[0].id], [0, "pocl-fmod-hangs"]);
});

Deno.test("a bug that no longer shows is reported, but only if its subcases ran", async () => {
  const cured = { faults: [rewriting("%+d|% d|% +d|%+d", "%+d|% d|%+d|%+d")] };
  const { code, report } = await expectingKnown("printf/integers", cured);
  assert.deepEqual([code, report.warnings], [0, [
    "the known bug pocl-printf-space-flag no longer shows: printf/integers/signs passes",
  ]]);
  const other = await expectingKnown("printf/integers --subcase width", cured);
  assert.equal(other.report.warnings, undefined);
});

const GROSS_FAULTS = [
  [
    "intel",
    "integer/mad_sat --subcase int/width=1",
    rewriting("int r = mad_sat(a, b, c)", "int r = INT_MAX"),
  ],
  [
    "intel",
    "math/sincos/float --subcase width=1/global",
    rewriting("kernel void", "#define sincos(a, s) (*(s) = 0, sin(a))\rkernel void"),
  ],
  ["pocl7", "compiler/generated/part=2", { at: "kernel", do: "drop", match: "generated" }],
  ["pocl7", "compiler/generated", rewriting("(max(", "(min(")],
  ["pocl7", "pixels/fill/2D --subcase RGBA/UNORM_INT8", { at: "fillImage", do: "zero" }],
  [
    "intel",
    "common/clamp",
    rewriting("r = clamp(a, b, c)", "r = a > 0.001f ? 42 : clamp(a, b, c)"),
  ],
];

for (const [driver, line, fault] of GROSS_FAULTS) {
  Deno.test(`a gross fault in ${line} fails on ${driver}`, { ignore: !ALL_DRIVERS }, async () => {
    assert.equal((await expectingKnown(line, { driver })).code, 0);
    const faulty = await expectingKnown(`${line} --fail-fast`, { driver, faults: [fault] });
    assert.equal(faulty.code, 1);
    assert.ok(faulty.report.results.some(({ failure }) => failure?.kind === "wrong-value"));
  });
}

Deno.test("the generator says what it leaves out", { ignore: !ALL_DRIVERS }, async () => {
  const { result } = await expectingKnown("compiler/generated/part=2", { driver: "pocl7" });
  assert.match(
    result.message,
    /without plain-local-loads[^;]*, because of pocl-load-across-barrier/,
  );
});

Deno.test(
  "a batch that fails for another type does not fail a selection",
  { ignore: !ALL_DRIVERS },
  async () => {
    const { code } = await expectingKnown("vectors/shuffle --subcase long/*", { driver: "intel" });
    assert.equal(code, 0);
  },
);
