import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { MAIN, resultsOf } from "../../../testing/helpers/cli.ts";
import { claiming, rewriting } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";

/** Runs the one case of a user's suite, which is declared by `rows`. */
async function run(rows, options = "", setting = {}) {
  using folder = scratch();
  const file = folder.file(
    "suite.ts",
    `import { anything, exactly, expression, INTEGERS, rounded, row, suite, TYPES, ulps } from "${MAIN}";
     import { expressionTable, inBatches } from "${import.meta.resolve("./mod.ts")}";
     const builtIn = (id, own) =>
       inBatches(expressionTable({ [id]: own }), 1, { describe: () => "", specification: "" });
     export default suite("u", [${
      /screen:/.test(rows) ? "builtIn" : "expression"
    }("f", ${rows})], { blameDriver: true });`,
  );
  const [result] = await resultsOf(`u --suite ${file} ${options}`.trim(), setting);
  return {
    ...result,
    failed: result.subcases?.failed.map(({ key, outcome }) => `${outcome} ${key}`),
  };
}

const copy = (code, more = "") =>
  `{ signature: "T(T)", types: [TYPES.int], code: ${code}, expected: (a) => exactly(a), ${more} }`;

Deno.test("a failure names the variant, the input, both results and the count", async () => {
  const code = `({ type, width }) => type.name === "ulong" && width === 3 ? "max(a, 1)" : "a"`;
  const { failed, message, mismatches, subcases } = await run(
    copy(code, "types: INTEGERS"),
    "--wide",
  );
  assert.deepEqual(failed, ["fail ulong/width=3"]);
  assert.equal(subcases.passed, 47);
  assert.match(message, /max\(a, 1\) is wrong for \d+ of [\d,]+ inputs/);
  assert.deepEqual(mismatches[0], {
    what: "ulong/width=3: a = 0x0000000000000000 (0)",
    expected: "0x0000000000000000 (0)",
    actual: "0x0000000000000001 (1)",
  });
});

Deno.test("without --wide, the scalar and one width are taken, by the seed", async () => {
  const widths = [];
  for (const seed of [1, 1, 2, 3]) {
    widths.push((await run(copy('"a"'), `--seed ${seed}`)).details.widths);
  }
  assert.ok(
    widths.every(([scalar, vector, ...rest]) => scalar === 1 && vector > 1 && !rest.length),
  );
  assert.deepEqual(widths[0], widths[1]);
  assert.ok(new Set(widths.map(String)).size > 1);
});

Deno.test("a build error or a compiler's crash is narrowed down to its variant", async () => {
  const code = `({ width }) => width === 4 ? "a + broken" : "a"`;
  const refused = await run(copy(code, "widths: [1, 4]"));
  assert.deepEqual([refused.failed, refused.subcases.passed], [["fail width=4"], 1]);
  const faults = [{ at: "source", match: "broken", do: "crash" }];
  const crashed = await run(copy(code, "widths: [1, 4]"), "", { faults });
  assert.deepEqual([crashed.failed, crashed.subcases.passed], [["crash width=4"], 1]);
});

Deno.test("a dropped launch, a short one and a stray write are all caught", async () => {
  const open = copy('"a"', "expected: () => anything");
  const dropped = { faults: [{ at: "kernel", do: "drop", min: 65 }] };
  const short = { faults: [rewriting("i < items;", "i + 1 < items;")] };
  assert.match((await run(open, "", dropped)).message, /writes no result/);
  assert.match((await run(copy('"a"'), "", short)).message, /gives 0xa5a5a5a5/);
  assert.match((await run(copy('"(out[0] = 0, a)"'))).message, /writes outside/);
});

Deno.test("a second result is checked in each address space", async () => {
  const { failed } = await run(`{
    signature: "T(T, *int)", types: [TYPES.long], widths: [3], code: "(*s = 7, a)",
    expected: (a) => [exactly(a), exactly(8n)] }`);
  assert.deepEqual(failed, ["private", "local", "global"].map((space) => `fail width=3/${space}`));
});

Deno.test("a store beyond the last second result in global memory is caught", async () => {
  const { failed, message } = await run(
    `{ signature: "T(T, *T)", types: [TYPES.long], widths: [1, 3, 16],
       code: "(s[i + 1 == items] = a, *s = a)", expected: (a) => [exactly(a), exactly(a)] }`,
    "--wide --subcase */global",
  );
  assert.deepEqual(failed, [1, 3, 16].map((width) => `fail width=${width}/global`));
  assert.match(message, /writes outside/);
});

Deno.test("scalar operands and whole vectors reach the kernel as the host sees them", async () => {
  const { outcome, message } = await run(
    `{ signature: "T(T, scalar T)", types: [TYPES.uchar], code: "a ^ b", expected: (a, b) => exactly(a ^ b) },
     row({ signature: "T[2](T[], T)", types: [TYPES.short], widths: [2, 3, 16], code: "(short2)(a.y, b)",
           expected: (a, b) => [exactly(a[1]), exactly(b)] })`,
    "--wide",
  );
  assert.equal(outcome, "pass", message);
});

Deno.test("subnormals may be flushed only where the device says so", async () => {
  const flushing =
    `{ signature: "T(T)", types: [TYPES.float], code: "fabs(a) < FLT_MIN ? a * 0 : a",
    expected: (a) => rounded(a) }`;
  assert.equal((await run(flushing)).outcome, "fail");
  const faults = [claiming(CL.DEVICE_SINGLE_FP_CONFIG, CL.FP_INF_NAN | CL.FP_ROUND_TO_NEAREST)];
  assert.equal((await run(flushing, "", { faults })).outcome, "pass");
});

Deno.test("a pass gives its largest error, and a type that the device lacks is skipped", async () => {
  const { accuracy, subcases } = await run(`{
    signature: "T(T)", types: [TYPES.float, TYPES.half], code: "a == 3 ? 0x1.800006p+1f : a",
    expected: (a) => ulps(a, 4) }`);
  assert.deepEqual(accuracy, { error: 3, limit: 4, unit: "ulp", at: "0x1.8p+1" });
  assert.deepEqual([subcases.passed, subcases.skipped], [2, 2]);
});

const swept = (code, share) =>
  copy(`"${code}"`, `widths: [1, 16], sweepLimit: 2 ** 22, screen: () => ({ share: "${share}" })`);

Deno.test("a screen that is blind or over-eager gives way to the host, and the result says so", async () => {
  const sound = await run(swept("a", "r != a"), "--level full");
  assert.match(sound.message, /^4,\d+,\d+ inputs at widths 1, 16$/);
  for (const [share, reason] of [["r > a", /missed/], ["1", /doubted/], ["?", /cannot build/]]) {
    const { outcome, message } = await run(swept("a", share), "--level full");
    assert.equal(outcome, "pass");
    assert.match(message, /^1,\d+,\d+ inputs .* in place of the screen/);
    assert.match(message, reason);
  }
});

Deno.test("a sweep whose inputs are not made, or not all screened, fails", async () => {
  for (const [match, message] of [["generate", /did not make/], ["screen", /did not cover/]]) {
    const faults = [{ at: "kernel", match, do: "drop" }];
    assert.match((await run(swept("a", "r != a"), "--level full", { faults })).message, message);
  }
});

Deno.test("a row that could check nothing, or nothing rightly, is told what is wrong", async () => {
  for (const [more, text] of [["types: []", /has no types/], ["widths: []", /has no widths/]]) {
    await assert.rejects(run(copy('"a"', more)), text);
  }
  const { outcome, message } = await run(copy('"a"', "expected: (a) => exactly(Number(a))"));
  assert.equal(outcome, "error");
  assert.match(message, /gave a number for a result of type int; give a bigint/);
});
