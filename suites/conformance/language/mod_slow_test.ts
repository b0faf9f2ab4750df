/** Each case notices a planted fault, and a batch that fails is narrowed down to its row. */
import assert from "node:assert/strict";
import { expectCaught, resultsOf } from "../../../testing/helpers/cli.ts";
import { ALL_DRIVERS, rewriting } from "../../../testing/helpers/drivers.ts";

/** The case, one of its subcases, what is changed, what it becomes, and a driver other than Oclgrind. */
const CHANGES = [
  ["conversions", "signedChar", "char c = -one; signed", "uchar c = -one; signed"],
  ["operators", "shortAnd", "zero) && shortAnd_f", "zero) & shortAnd_f"],
  ["pointers", "narrowSubscripts", "char down = -two", "char down = two"],
  ["functions", "passedTwice", "return y.a;", "return x.a;"],
  ["initialisers", "overriddenInPrivate", ", [1] = 9}", "}"],
  ["types", "packedLayout", "__attribute__((packed))", ""],
  ["statements", "fallThrough", "r += 1; case 1:", "r += 1; break; case 1:"],
  ["vectors", "assignedSwizzle", "v.wx =", "v.xw ="],
  ["preprocessor", "unsignedCondition", "-1 > 0u", "-1 > 0"],
  ["macros", "CHAR_MAX", "(CHAR_MAX)", "(255)"],
  ["names", "variable_linux", "int linux = 5", "int linux = 1"],
  ["defines", "macro_N", "(N + one)", "(1 + one)"],
  ["generic", "store", "*p *= 2", "*p *= 1", "intel"],
  ["additions", "colourLanes/latest", "v.ar =", "v.ra =", "pocl"],
  ["globals", "", "static int calls;", "int calls = 0;", "intel"],
  ["kernels", "parameters", "*p += count", "*p = count"],
  ["programs", "changedHeader", "*out = FOUND", "*out = 5"],
  ["programs", "firstLines", "__LINE__", "__LINE__ + 1"],
  ["versions/version=1.2", "__OPENCL_C_VERSION__", "= __OPENCL_C_VERSION__", "= 300"],
  ["growth/pattern=barriersInLoops", "repeats=14", "^ 13;", "^ 12;"],
];

for (const [name, key, from, to, driver = "oclgrind"] of CHANGES) {
  const ignore = driver === "intel" && !ALL_DRIVERS;
  Deno.test(
    `language/${name} notices ${JSON.stringify(to)} for "${from}"`,
    { ignore },
    async () => {
      const line = key ? `language/${name} --subcase ${key}` : `language/${name}`;
      await expectCaught(line, { driver, faults: [rewriting(from, to)] });
    },
  );
}

Deno.test("each version and each pattern of growth compares its results", async () => {
  const results = await resultsOf(
    "language/versions/version={default,1.1,3.0} language/growth --subcase __IMAGE_SUPPORT__ --subcase repeats=2",
    { faults: [{ at: "read", do: "flip" }] },
  );
  assert.deepEqual(results.map(({ outcome }) => outcome), Array(8).fill("fail"));
});

Deno.test("language/errors notices that an invalid program builds", async () => {
  const [{ outcome, message }] = await resultsOf("language/errors --subcase storeToConstant", {
    driver: "oclgrind",
    faults: [rewriting("*fixed = 1;", "")],
  });
  assert.equal(outcome, "fail");
  assert.match(message, /status is CL_SUCCESS/);
});

const IN_ONE_ROW = {
  "build error": rewriting("void row_digraphs", "vod row_digraphs"),
  crash: { at: "source", do: "crash", match: "row_digraphs" },
};

for (const [name, fault] of Object.entries(IN_ONE_ROW)) {
  Deno.test(`a ${name} in a batch fails only the row that causes it`, async () => {
    const [{ subcases }] = await resultsOf("language/preprocessor", {
      driver: "oclgrind",
      faults: [fault],
    });
    assert.deepEqual(subcases.failed.map(({ key }) => key), ["digraphs/default"]);
    assert.ok(subcases.passed > 40);
  });
}

Deno.test("a batch that does not build fails its case, although each row builds alone", async () => {
  const [{ subcases, message }] = await resultsOf("language/preprocessor", {
    driver: "oclgrind",
    faults: [rewriting("chosen == 40)", "chosen == )")],
  });
  assert.deepEqual(subcases.failed.map(({ key }) => key), [""]);
  assert.match(message, /CL_BUILD_PROGRAM_FAILURE/);
});

Deno.test("a build that does not end times out", async () => {
  const [{ outcome }] = await resultsOf("language/growth/pattern=nestedLoops --timeout 2", {
    driver: "oclgrind",
    faults: [{ at: "source", do: "hang", match: "n13" }],
  });
  assert.equal(outcome, "timeout");
});
