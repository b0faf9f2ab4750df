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
import { allStatements, placeOf, typeFor, UINT } from "./tree.ts";
import { TriggerFilter } from "./triggers.ts";

const CAPABILITIES = {
  without: ["large-groups", "long-loops", "large-kernels"],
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
    calls: /call\d+\(/,
    "compound-literals": /\[\]\)\{/,
    enums: /^enum/m,
    "endless-loops": /for \(;;\)/,
    half: /half/,
    images: /read_imageui[^]*write_imageui/,
    initialisers: /\{\.first = |, \.first = /,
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

Deno.test("a kernel loses a variable that would be a trigger, and keeps its statements", () => {
  const changes = { always: ["arrays", "structs"], avoided: [["array", "struct"]] };
  for (const tree of times(10, (seed) => treeFor(seed, changes))) {
    assert.ok(tree.statements.length > 0 && !constructsIn(tree).has("struct"));
  }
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

const word = (number) =>
  placeOf({ root: `v${number}`, members: [], type: UINT, storage: "private", number });
const assign = (place, value) => ({ kind: "assign", place, value, blocks: [] });

Deno.test("a data flow is avoided, directly and through variables, and its two ends are not", () => {
  function isAdmitted(...statements) {
    const empty = { statements: [], outputs: [], flags: "", local: [2] };
    const filter = new TriggerFilter(empty, [["integer-negation into comparison"]]);
    return statements.every((statement) => {
      const commit = filter.offer(statement);
      commit?.();
      return commit !== undefined;
    });
  }
  const [a, b, c] = [0, 1, 2].map(word);
  const negation = assign(a, operation("negate", b));
  const maximumOf = (operand) => assign(c, operation("max", operand, c));
  assert.ok(isAdmitted(negation, maximumOf(b)));
  assert.ok(isAdmitted(maximumOf(a), negation));
  assert.ok(isAdmitted(assign(a, operation("negate", operation("max", b, c)))));
  assert.ok(!isAdmitted(maximumOf(operation("subtract", constant(UINT, 0n), b))));
  assert.ok(!isAdmitted(negation, maximumOf(a)));
  assert.ok(!isAdmitted(negation, assign(b, a), maximumOf(b)));
  assert.ok(!isAdmitted({ kind: "loop", blocks: [[maximumOf(a), negation]] }));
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
  assert.equal(result("half", "add", 2047n, 1n), 2048n);
  assert.equal(result("half", "add", 2048n, 1n), undefined);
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

Deno.test("the evaluator refuses an endless loop that is entered, and a pixel that is written twice", () => {
  const endless = (name) => ({ kind: "endless", value: source(name), blocks: [] });
  const paint = (row) => ({ kind: "paint", row, value: source("lid"), blocks: [] });
  assert.ok(evaluated([endless("zero"), paint(0), paint(1)]));
  assert.equal(evaluated([endless("lid")]), undefined);
  assert.equal(evaluated([paint(0), paint(0)]), undefined);
});

Deno.test("a callee's changes reach its caller, except those to a copy", () => {
  const words = [0, 1, 2].map(word);
  const setAll = (value) => words.map((each) => assign(each, constant(UINT, value)));
  const state = evaluated([...setAll(1n), {
    kind: "call",
    copied: [1],
    returned: 2,
    blocks: [setAll(2n)],
  }]);
  assert.deepEqual(words.map(({ variable }) => cellsOf(state.groups[0][0], variable, {})[0]), [
    2n,
    1n,
    2n,
  ]);
});

const LARGE = times(6, (seed) => treeFor(seed, { always: ["large-kernels", "arrays", "calls"] }));
const linesIn = ({ source }) => source.split("\n").length;
const callDepth = (statements) =>
  Math.max(
    0,
    ...statements.map(({ kind, blocks }) => Number(kind === "call") + callDepth(blocks.flat())),
  );

Deno.test("large kernels have up to 2,000 lines, hundreds of values, long arrays and deep calls", () => {
  const most = (measure) => Math.max(...LARGE.map(measure));
  const lines = most((tree) => linesIn(toSpecimen(tree, CAPABILITIES)));
  assert.ok(lines > 1200 && lines <= 2000, `${lines}`);
  assert.ok(most(({ outputs }) => outputs.length) > 200);
  assert.ok(most(({ outputs }) => Math.max(...outputs.map(({ length = 1 }) => length))) >= 256);
  assert.ok(most(({ statements }) => callDepth(statements)) >= 8);
});

Deno.test("a fault that needs a large kernel reduces to 30 lines in a campaign's 300 tries", async () => {
  const FAULTS = {
    "a long array": (tree) =>
      /long_array\d\[.* & 63\]/.test(printKernel(tree, CAPABILITIES).source),
    "six nested calls": ({ statements }) => callDepth(statements) >= 6,
    "two distant statements": ({ statements }) =>
      [150, 190].every((number) =>
        allStatements(statements).some(({ place }) => place?.variable.number === number)
      ),
  };
  for (const [name, hasFault] of Object.entries(FAULTS)) {
    const tree = LARGE.find(hasFault);
    let built = 0;
    const [{ specimen }] = await reduceKernel({ tree, specimen: toSpecimen(tree, CAPABILITIES) }, {
      capabilities: CAPABILITIES,
      fails(kernel) {
        built += linesIn(kernel.specimen);
        return hasFault(kernel.tree);
      },
      shouldStop: (tries) => tries >= 300,
    });
    assert.ok(linesIn(specimen) <= 30, `${name}: ${specimen.source}`);
    assert.ok(
      built < 8 * linesIn(toSpecimen(tree, CAPABILITIES)),
      `${name}: ${built} lines were built`,
    );
  }
});

Deno.test("a fault that most changes to a large kernel hide still reduces to 30 lines", async () => {
  const hasArray = ({ statements }) =>
    allStatements(statements).some(({ place }) => place?.variable.length >= 64);
  const tree = LARGE.find(hasArray);
  const random = createRandom(1, "registers");
  const [{ specimen }] = await reduceKernel({ tree, specimen: toSpecimen(tree, CAPABILITIES) }, {
    capabilities: CAPABILITIES,
    fails: ({ tree, specimen }) =>
      hasArray(tree) && (linesIn(specimen) < 60 || random.float() < 1 / 6),
    shouldStop: (tries) => tries >= 300,
  });
  assert.ok(linesIn(specimen) <= 30, `${linesIn(specimen)} lines`);
});

Deno.test("the statements that only carry a wrong value to a result are dropped", async () => {
  const words = times(6, word);
  const faulty = assign(words[0], operation("popcount", words[0]));
  const copies = times(5, (n) => assign(words[n + 1], words[n]));
  const tree = { ...treeFor(1), statements: [faulty, ...copies], outputs: [words[5].variable] };
  const resultsOf = (tree) => JSON.stringify(toSpecimen(tree, CAPABILITIES).args.at(-1).expected);
  const [smallest] = await reduceKernel({ tree, specimen: toSpecimen(tree, CAPABILITIES) }, {
    capabilities: CAPABILITIES,
    fails: ({ tree }) =>
      resultsOf(tree) !==
        resultsOf({ ...tree, statements: tree.statements.filter((each) => each !== faulty) }),
    shouldStop: () => false,
  });
  assert.deepEqual(smallest.tree.statements, [faulty]);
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

Deno.test("atomics span work-groups only on a device that claims their scope", () => {
  const spansGroups = (lacksDeviceAtomics) =>
    times(20, (seed) => treeFor(seed, { always: ["atomics", "groups"], lacksDeviceAtomics })).some(
      ({ groups }) => groups.some((count) => count > 1),
    );
  assert.deepEqual([spansGroups(false), spansGroups(true)], [true, false]);
});
