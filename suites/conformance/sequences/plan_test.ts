import assert from "node:assert/strict";
import { createRandom } from "../../../runner/mod.ts";
import { shrink } from "../../kit/checks/shrink.ts";
import { CIRCUMSTANCES } from "./circumstances.ts";
import { COMMANDS, commandTypeOf } from "./commands.ts";
import { DIRECTED, RACY } from "./directed.ts";
import { drawDirected, drawMixed } from "./draw.ts";
import { lower } from "./lowering/mod.ts";
import { MEMORY_KINDS } from "./memory_kinds.ts";
import { idOf, onEachKind, planFor } from "./plan.ts";
import { featuresOf, SEQUENCE_FEATURES, smallerSequences } from "./reduce.ts";
import { faultOf, isValidCombination } from "./validity.ts";

const [commands, kinds, circumstances] = [COMMANDS, MEMORY_KINDS, CIRCUMSTANCES].map(Object.keys);
const EVERYTHING = { commands, kinds, circumstances, allows: () => true };
const TRAITS = { alignment: 128, version: 3, isSimulator: false, pause: 1, patience: 1 };

const planOf = (level, seed) => [
  ...commands.flatMap((command) => onEachKind(command, [])),
  ...circumstances.flatMap((name) => planFor(name, level, createRandom(seed, name), () => true)),
];

/** Every valid combination with these lists of circumstances, found without the plan's code. */
const allValid = (lists) =>
  commands.flatMap((command) =>
    kinds.flatMap((kind) => lists.map((circumstances) => ({ command, kind, circumstances })))
  ).filter(isValidCombination);

const SINGLES = circumstances.map((name) => [name]);
const TWOS = circumstances.flatMap((last, n) =>
  circumstances.slice(0, n).map((first) => [first, last])
);

function pairsIn(combinations) {
  return new Set(combinations.flatMap(({ command, kind, circumstances }) => {
    const all = [command, kind, ...circumstances];
    return all.flatMap((a, n) => all.slice(n + 1).map((b) => `${a} with ${b}`));
  }));
}

Deno.test("the quick level covers every valid pair of a command, a kind of memory and two circumstances", () => {
  const wanted = pairsIn(allValid([[], ...SINGLES, ...TWOS]));
  for (const seed of [1, 2]) {
    assert.deepEqual([...wanted.difference(pairsIn(planOf("quick", seed)))], []);
  }
  // So that this cannot pass because too little is valid.
  for (
    const pair of [
      "buffers/kernel with callback",
      "use_host_ptr with destructors",
      "buffers/create with threads",
      "waitList with recorded",
      "buffers/kernel2D with recorded",
      "svm/unmap with event",
      "usm/fill with sub_device",
      "images/toBuffer with sub_plain",
    ]
  ) assert.ok(wanted.has(pair), pair);
});

Deno.test("the full level covers every valid triple, and no two subcases have one id", () => {
  const ids = planOf("full", 1).map(idOf);
  const planned = new Set(ids);
  assert.equal(planned.size, ids.length);
  assert.deepEqual(allValid([[], ...SINGLES]).map(idOf).filter((id) => !planned.has(id)), []);
});

Deno.test("each planned combination gives a valid sequence, whose program expects something", () => {
  const random = createRandom(1, "directed");
  for (const combination of planOf("quick", 3)) {
    const { circumstances: names } = combination;
    const sequence = drawDirected(random, combination, [names, names, names]);
    assert.equal(faultOf(sequence), undefined, idOf(combination));
    assert.notEqual(lower(sequence, TRAITS).expectations.length, 0, idOf(combination));
  }
  for (const sequence of Object.values({ ...DIRECTED, ...RACY })) {
    assert.equal(faultOf(sequence), undefined);
  }
});

Deno.test("every enqueued command has a type for its event", () => {
  for (const { call, isImmediate } of Object.values(COMMANDS)) {
    assert.ok(isImmediate || commandTypeOf(call) >= 0x11f0, call);
  }
});

Deno.test("a mixed sequence is valid, and reduces to the one feature that a failure needs", () => {
  const seen = new Set();
  for (let seed = 0; seed < 60; seed++) {
    const sequence = drawMixed(createRandom(seed, "mixed"), EVERYTHING, 24);
    assert.deepEqual([faultOf(sequence), sequence.steps.length], [undefined, 24]);
    lower(sequence, TRAITS);
    const features = featuresOf(sequence);
    for (const feature of features) seen.add(feature);
    const needed = features.findLast((feature) => feature in CIRCUMSTANCES);
    const reduced = shrink(sequence, smallerSequences, (each) => featuresOf(each).includes(needed));
    assert.deepEqual(reduced.steps.map((step) => step.circumstances), [[needed]]);
  }
  assert.deepEqual([...seen.difference(new Set(SEQUENCE_FEATURES))], []);
  assert.ok(seen.size > 0.9 * SEQUENCE_FEATURES.length, `${seen.size} features`);
});
