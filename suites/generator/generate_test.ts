import assert from "node:assert/strict";
import { createRandom } from "../../runner/cases/random.ts";
import { times } from "../kit/numbers/inputs.ts";
import { TYPES } from "../kit/numbers/types.ts";
import { constructsIn, signatureOf } from "./constructs.ts";
import { cellsOf, evaluate } from "./evaluate.ts";
import { constant, operation, source } from "./expressions.ts";
import { generateTree } from "./generate.ts";
import { printKernel } from "./print.ts";
import { isWellFormed, reduceKernel } from "./reduce.ts";
import { describeSpecimen, toSpecimen } from "./specimen.ts";
import { typeFor, UINT } from "./tree.ts";

const CAPABILITIES = {
  without: ["large-groups", "long-loops"],
  avoided: [],
  addressBits: 64,
  groupSize: 64,
  groupSides: [64, 4, 2],
  languageFlag: "-cl-std=CL3.0",
  subGroupPragma: "",
};
const treeFor = (seed, changes) =>
  generateTree(createRandom(seed, "kernel"), { ...CAPABILITIES, ...changes });
const sourceFor = (seed, changes) => printKernel(treeFor(seed, changes), CAPABILITIES).source;

Deno.test("the seed decides the kernel", () => {
  assert.equal(sourceFor(1), sourceFor(1));
  assert.equal(new Set([1, 2, 3, 4, 5].map((seed) => sourceFor(seed))).size, 5);
});

Deno.test("every kernel is defined, and fits the device", () => {
  for (const tree of times(60, (seed) => treeFor(seed))) {
    assert.ok(isWellFormed(tree.statements) && evaluate(tree));
    assert.ok(tree.local.every((side, axis) => side <= CAPABILITIES.groupSides[axis]));
  }
});

Deno.test("a feature appears in some kernels, and in none once it is switched off", () => {
  const MARKS = {
    goto: /\bgoto\b/,
    return: /return;/,
    continue: /continue;/,
    do: /\bdo \{/,
    barriers: /barrier\(/,
    double: /double/,
    vectors: /vload/,
    structs: /struct/,
    unions: /union/,
    restrict: /restrict/,
    atomics: /atomic_(xor|or|max)/,
    "sub-groups": /sub_group_/,
    "work-group-functions": /work_group_/,
    "constant-memory": /^constant/m,
    helpers: /helper_/,
    dimensions: /get_global_id\(1\)/,
  };
  const all = times(60, (seed) => sourceFor(seed)).join();
  const without = [...CAPABILITIES.without, ...Object.keys(MARKS)];
  const plain = times(60, (seed) => sourceFor(seed, { without })).join();
  for (const [name, mark] of Object.entries(MARKS)) {
    assert.deepEqual([name, mark.test(all), mark.test(plain)], [name, true, false]);
  }
});

Deno.test("constructs that are avoided together still appear apart", () => {
  const sets = times(
    60,
    (seed) => constructsIn(treeFor(seed, { avoided: [["barrier", "loop"]] })),
  );
  const forms = new Set(
    sets.map((set) => ["barrier", "loop"].filter((name) => set.has(name)).join()),
  );
  assert.deepEqual([...forms].sort(), ["", "barrier", "loop"]);
});

Deno.test("one operation can be avoided without the rest of its family", () => {
  const avoided = [["operation mulHi"]];
  const sources = (capabilities) => times(60, (seed) => sourceFor(seed, capabilities)).join();
  assert.match(sources({}), /mul_hi/);
  assert.doesNotMatch(sources({ avoided }), /mul_hi/);
  assert.ok(
    times(60, (seed) => constructsIn(treeFor(seed, { avoided }))).some((set) => set.has("product")),
  );
});

const evaluated = (statements) =>
  evaluate({ statements, local: [2], groups: [1], inputSeed: 1, bound: 1 });

Deno.test("the evaluator refuses arithmetic that is undefined or inexact", () => {
  function result(scalar, name, ...values) {
    const type = typeFor(TYPES[scalar]);
    const variable = { root: "v", members: [], type, storage: "private", number: 0 };
    const value = operation(name, ...values.map((each) => constant(type, each)));
    const state = evaluated([{
      kind: "assign",
      place: { kind: "place", type, variable, args: [] },
      value,
      blocks: [],
    }]);
    return state && cellsOf(state.groups[0][0], variable, {})[0];
  }
  assert.equal(result("uint", "add", 2n ** 32n - 1n, 2n), 1n);
  assert.equal(result("uchar", "multiply", 255n, 255n), 1n);
  // Both operands are promoted to int, which overflows.
  assert.equal(result("ushort", "multiply", 65535n, 65535n), undefined);
  assert.equal(result("int", "add", 2n ** 31n - 1n, 1n), undefined);
  assert.equal(result("int", "negate", -(2n ** 31n)), undefined);
  assert.equal(result("uint", "divide", 1n, 0n), undefined);
  assert.equal(result("int", "clamp", 0n, 2n, 1n), undefined);
  assert.equal(result("float", "add", 2n ** 24n, 1n), undefined);
});

Deno.test("the evaluator refuses a barrier that only some work-items reach", () => {
  const barrier = { kind: "barrier", blocks: [] };
  const exit = (value) => ({ kind: "exit", jump: "return", value, blocks: [] });
  assert.ok(evaluated([exit(source("zero")), barrier]));
  assert.ok(evaluated([exit(constant(UINT, 1n)), barrier]));
  assert.equal(evaluated([exit(source("lid")), barrier]), undefined);
  assert.equal(
    evaluated([{ kind: "if", value: source("lid"), blocks: [[barrier], []] }]),
    undefined,
  );
});

Deno.test("whatever kernel a fault shows in, it reduces to a few lines with one signature", async () => {
  const hasFault = (tree) => /popcount\(/.test(toSpecimen(tree, CAPABILITIES)?.source);
  const failing = times(80, (seed) => treeFor(seed)).filter(hasFault).slice(0, 8);
  assert.equal(failing.length, 8);
  for (const whole of failing) {
    const tried = new Set();
    const [{ tree, specimen: { source } }] = await reduceKernel(
      { tree: whole, specimen: toSpecimen(whole, CAPABILITIES) },
      {
        capabilities: CAPABILITIES,
        fails({ tree, specimen }) {
          assert.ok(!tried.has(describeSpecimen(specimen)), "a program is tried twice");
          tried.add(describeSpecimen(specimen));
          return hasFault(tree);
        },
        shouldStop: () => false,
      },
    );
    assert.ok(source.split("\n").length <= 8, source);
    assert.ok(signatureOf(tree).includes("bit-count"), source);
  }
});
