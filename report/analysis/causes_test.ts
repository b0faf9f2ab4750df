import assert from "node:assert/strict";
import { groupKeys } from "../../base/subcase_keys.ts";
import { toSummary } from "../../mod.ts";
import { createRandom } from "../../runner/mod.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { failing, knownBug, report, result, withImpacts } from "../../testing/helpers/reports.ts";
import { attentionBlocks } from "../views/attention.ts";
import { quietSummary } from "../views/overview.ts";
import { causeLine, listCauses } from "./causes.ts";

const crossed = (...lists) =>
  lists.reduce((ids, list) => ids.flatMap((id) => list.map((each) => `${id}/${each}`)));
const FUNCTIONS = Array.from({ length: 20 }, (_, n) => `f${n}`);
const widthsOf = (n) => ["width=1", `width=${[16, 2, 3, 4, 8][n % 5]}`];

/** The keys of each case, shaped as those of a quick run are. */
const CASES = new Map([
  ...FUNCTIONS.flatMap((name, n) => [
    ...["float", "double", "relaxed"].map((type) => [`math/${name}/${type}`, widthsOf(n)]),
    [`integer/${name}`, crossed(["char", "uchar", "int", "uint", "long", "ulong"], widthsOf(n))],
    [`spirv/math/${name}`, crossed(["float"], widthsOf(n + 1))],
  ]),
  ...crossed(["pixels"], ["read", "write", "fill"], ["2D", "3D"])
    .map((id) => [id, crossed(["R", "RGBA"], ["FLOAT", "UNORM_INT8"])]),
  ...crossed(["buffers"], ["read", "write", "copy", "fill", "map"])
    .map((id) => [id, crossed(["plain", "use_host_ptr"], ["whole", "part"])]),
  ["spirv/executionModes", ["LocalSize", "LocalSizeId"]],
  ["mine/sort", ["size=8", "size=1024"]],
]);

/** The titles of the causes of a run in which the subcases that `fails` picks have failed. */
function titles(fails, failureOf = () => ({ kind: "wrong-value" })) {
  const results = Array.from(CASES, ([id, keys]) => {
    const { bad = [], good = [] } = Object.groupBy(
      keys,
      (key) => fails(`${id}/${key}`) ? "bad" : "good",
    );
    const failure = failureOf(id);
    const outcome = failure.kind === "crash" ? "crash" : "fail";
    const failed = bad.map((key) => ({ key, outcome, message: "m", failure }));
    const subcases = { passed: good.length, passedKeys: groupKeys(good), skipped: 0, failed };
    return withImpacts(result(id, { outcome: bad.length > 0 ? outcome : "pass", subcases }));
  });
  return listCauses({ results }).map(({ title }) => title);
}
const matching = (pattern) => (id) => pattern.test(id);

Deno.test("one fault is one cause, with what its failures share and the passes lack", () => {
  const faults = [
    [/^spirv.*width=16/, "only float16, from SPIR-V"],
    [/^spirv\/math\/f4\/.*width=16/, "only vectors, from SPIR-V"],
    [/\/double\//, "only double"],
    [/\/u?long\//, "only long and ulong"],
    [/\/u(char|int|long)\//, "only uchar, uint and ulong"],
    [/width=3/, "only width 3"],
    [/^integer.*width=(?!1$)/, "only vectors"],
    [/relaxed/, 'only "relaxed"'],
    [/use_host_ptr/, 'only "use_host_ptr"'],
    [/RGBA\/UNORM_INT8/, 'only "RGBA/UNORM_INT8"'],
    [/3D/, 'only "3D"'],
    [/^integer/, undefined],
    [/^buffers/, undefined],
    [/^mine.*1024/, undefined],
  ];
  for (const [pattern, condition] of faults) {
    assert.deepEqual(
      titles(matching(pattern)).map((title) => title.split("; ")[1]),
      [condition],
      pattern,
    );
  }
});

Deno.test("a wrong query and miscompiled functions are two causes, and each says what is wrong", () => {
  const example = (id) =>
    id.includes("math") ? `${id.split("/")[2]}(1) is 1, not 2` : "the size is 0, not 2";
  assert.deepEqual(
    titles(
      matching(/^spirv.*(width=16|LocalSizeId)/),
      (id) => ({ kind: "wrong-value", example: example(id) }),
    ),
    [
      "f4(1) is 1, not 2; only float16, from SPIR-V (spirv/math/f4, spirv/math/f9 and 2 more)",
      "the size is 0, not 2 (spirv/executionModes/LocalSizeId)",
    ],
  );
});

Deno.test("a crash has its condition, and a call that is refused in many suites is one cause", () => {
  assert.deepEqual(
    titles(matching(/^buffers\/(read|copy).*part/), () => ({ kind: "crash", signal: "SIGSEGV" })),
    ['a crash (SIGSEGV) in buffers/read and buffers/copy; only "part"'],
  );
  const refusal = { kind: "refused", call: "clFinish", status: "CL_INVALID_VALUE" };
  assert.equal(titles(() => true, () => refusal).length, 1);
});

Deno.test("random failures of a suite are a few causes, and not dozens", () => {
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(0.02, 0.1, 0.5), (seed, rate) => {
      const random = createRandom(seed, "failures");
      const found = titles(
        (id) => id.startsWith("integer") && random.float() < rate,
        (id) => ({ kind: "wrong-value", example: id.slice(8) }),
      );
      assert.ok(found.length <= 10, found.join("\n"));
    }),
    { numRuns: 20 },
  );
});

Deno.test("the summary quotes an example, unless that may name a path or a host", () => {
  const summary = (example) =>
    toSummary(report([failing("mine/a", { kind: "other", example })], "secret-7.example.org"));
  for (const example of ["1 / 3 is 0.5, not 0.3333", '"%d" prints "1\\n"']) {
    assert.ok(summary(example).includes(`new: ${example} (mine/a)`), example);
  }
  const named = ["/secret", "~/secret", "C:\\secret", "secret.bin", "Secret-7", "10.0.0.7"];
  for (const name of named) {
    assert.match(summary(`${name} is wrong`), /new: failed checks in mine\/a/);
  }
});

Deno.test("a bug of another version is known only if the result says so", () => {
  const known = failing("a/b", { kind: "wrong-value" }, { ...knownBug("x"), knownIn: "PoCL 5.0" });
  const line = (each) => causeLine(listCauses({ results: [each] })[0]);
  assert.match(line(known), /^wrong result, known in PoCL 5.0:/);
  assert.match(line({ ...known, known: undefined }), /^wrong result, new here, known in PoCL 5.0:/);
});

Deno.test("in the terminal, an expected known bug has only its line in the summary", () => {
  const known = failing("a/known", { kind: "wrong-value" }, knownBug("x"));
  const expected = { ...known, expected: "fail" };
  const text = (results, detail = "worst") =>
    JSON.stringify(attentionBlocks(report(results), detail));
  assert.equal(text([expected]), "[]");
  assert.match(toSummary(report([expected])), /known: the cause of x/);
  assert.match(text([expected], "everything"), /clbench a\/known/);
  assert.match(text([known]), /clbench a\/known/);
  const beside = text([expected, failing("a/new", { kind: "wrong-value" })]);
  assert.match(beside, /clbench a\/new/);
  assert.doesNotMatch(beside, /a\/known/);
});

Deno.test("a suite's line says that a reason is a skip's, where it has failures too", () => {
  const skipped = result("a/b", { outcome: "skip", message: "it has no doubles" });
  assert.equal(quietSummary([skipped]), "1 skip (it has no doubles)");
  assert.equal(
    quietSummary([failing("a/a", { kind: "other" }), skipped]),
    "1 fail, 1 skip (skipped since it has no doubles)",
  );
});
