/** Every command on every kind of memory in every circumstance, held to one model in host memory. */
import {
  type BuiltInCase,
  type BuiltInSubcase,
  check,
  type Fixture,
  formatCount,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { intelUsm, openclApi } from "../../kit/specification.ts";
import { checkSequence, replaySequence, TIMEOUT } from "./check.ts";
import { CIRCUMSTANCES } from "./circumstances.ts";
import { COMMANDS } from "./commands.ts";
import { DIRECTED, RACY } from "./directed.ts";
import { drawBetweenKinds, drawDirected, drawMixed } from "./draw.ts";
import { kindsOf, MEMORY_KINDS } from "./memory_kinds.ts";
import { keyOf, onEachKind, planFor } from "./plan.ts";
import type { Combination, Sequence } from "./sequence.ts";
import { Stage } from "./stage.ts";
import { isValidCombination } from "./validity.ts";

/** Enough for each size of a fill's pattern. */
const PLAIN_TURNS = 8;
const MIXED = { quick: 32, full: 2000, simulator: 8 };
const MIXED_LENGTH = 24;

const subcase = (stage: Stage, key: string, make: (t: Fixture) => Sequence): BuiltInSubcase => ({
  key,
  timeout: TIMEOUT,
  damagesWorker: "onFailure",
  run(t): void {
    const sequence = make(t);
    skipFor(t, stage.lacksAnyOf(sequence));
    checkSequence(t, stage, sequence);
  },
});

/**
 * A subcase for each combination. Those with a known bug come last, since it may damage the worker. A bug that
 * costs a worker each time is shown once, and more often only with `--wide`.
 */
function subcasesOf(
  stage: Stage,
  planned: readonly Combination[],
  draw: (t: Fixture, combination: Combination) => Sequence,
): BuiltInSubcase[] {
  const isKnown = (each: Combination): number => Number(stage.hasKnownBug(each));
  const combinations = planned.toSorted((a, b) => isKnown(a) - isKnown(b));
  const bugs = combinations.map((each) => stage.fatalBugIn(each));
  return combinations.map((each, n) => ({
    ...subcase(stage, keyOf(each), (t) => draw(t, each)),
    ...bugs[n] && { damagesWorker: "always" },
    isUndrawn: bugs[n] !== undefined && bugs.indexOf(bugs[n]) < n,
  }));
}

/** A copy from each kind of memory to all the others. `pixels/copy` does that for the types of image. */
function betweenKinds(stage: Stage, possible: readonly Combination[]): BuiltInSubcase[] {
  const sound = possible.filter((each) => stage.isSound(each));
  return sound.flatMap((combination) => {
    const { kind } = combination;
    const others = sound.map((each) => each.kind).filter((other) => other !== kind);
    const draw = ({ random }: Fixture): Sequence => drawBetweenKinds(random, combination, others);
    return others.length > 0 ? subcase(stage, `toOthers/${kind}`, draw) : [];
  });
}

/** One command on each kind of memory, blocking and not. */
function plainSubcases(t: Fixture, command: string): BuiltInSubcase[] {
  const stage = new Stage(t);
  const all = onEachKind(command, []);
  const possible = all.filter((each) => !stage.lacks(each));
  skipFor(t, possible.length === 0 && stage.lacks(all[0]));
  const onOneKind = subcasesOf(stage, possible, ({ random }, combination) => {
    const blocks = COMMANDS[command].canBlock &&
      stage.isSound({ ...combination, circumstances: ["blocking"] });
    const lists = times(PLAIN_TURNS, (n) => blocks && n % 2 ? ["blocking"] : []);
    return drawDirected(random, combination, lists);
  });
  const isLinearCopy = /^(buffers|svm|usm)\/copy$/.test(command);
  return [...isLinearCopy ? betweenKinds(stage, possible) : [], ...onOneKind];
}

/** The steps of several sequences in one, which then waits for callbacks that are called again. */
function lingering(sequences: readonly Sequence[]): Sequence {
  const all: Sequence = { memories: [], steps: [], lingers: true };
  for (const { memories, steps } of sequences) {
    const first = all.memories.push(...memories) - memories.length;
    for (const step of steps) {
      for (const place of [step.source, step.target]) if (place) place.memory += first;
      all.steps.push(step);
    }
  }
  return all;
}

function circumstanceSubcases(t: Fixture, name: string): BuiltInSubcase[] {
  const stage = new Stage(t);
  skipFor(t, stage.lacksCircumstance(name));
  const planned = planFor(name, t.level, t.random, (each) => stage.isUsable(each));
  const draw = ({ random }: Fixture, combination: Combination): Sequence => {
    const { circumstances } = combination;
    const turns = circumstances.length > 1 ? 1 : CIRCUMSTANCES[name].turns ?? 1;
    // A command that ignores its wait list in just this circumstance would take three things to show.
    const waiting = [name, "waitList"];
    const lists = times(turns, () => circumstances);
    const longer = circumstances.length === 1 && !CIRCUMSTANCES[name].holdsBack &&
      isValidCombination({ ...combination, circumstances: waiting }) &&
      drawDirected(random, combination, [...lists, waiting]);
    return longer && stage.allows(longer) ? longer : drawDirected(random, combination, lists);
  };
  const subcases = subcasesOf(stage, planned, draw);
  const sound = planned.filter((each) => each.circumstances.length === 1 && stage.isSound(each));
  const oneOfEach = [...Map.groupBy(sound, ({ command }) => command).values()].map(([first]) =>
    first
  );
  const again = (t: Fixture): Sequence => lingering(oneOfEach.map((each) => draw(t, each)));
  return [
    ...subcases,
    ...CIRCUMSTANCES[name].lingers && sound.length > 0 ? [subcase(stage, "again", again)] : [],
  ];
}

function mixedSubcases(t: Fixture): BuiltInSubcase[] {
  const stage = new Stage(t);
  const count = MIXED[stage.traits.isSimulator ? "simulator" : t.level];
  t.note(`${formatCount(count, "sequence")} of ${MIXED_LENGTH} commands`);
  return times(
    count,
    (n) =>
      subcase(
        stage,
        `sequence=${n}`,
        ({ random }) => drawMixed(random, stage.vocabulary(), MIXED_LENGTH),
      ),
  );
}

function directedSubcases(t: Fixture): BuiltInSubcase[] {
  const stage = new Stage(t);
  return [
    ...Object.entries(DIRECTED).map(([key, sequence]) => subcase(stage, key, () => sequence)),
    ...Object.entries(RACY).map(([key, sequence]) => ({
      ...subcase(stage, key, () => sequence),
      run: (t: Fixture) => replaySequence(t, stage, sequence),
    })),
  ];
}

/** A case that its id without `sequences/` selects too, so that `svm` or `events` takes all that is about it. */
function topicCase(
  id: string,
  description: string,
  specification: string,
  subcases: (t: Fixture) => BuiltInSubcase[],
  more?: Partial<BuiltInCase>,
): BuiltInCase[] {
  return check(id, {
    description,
    specification,
    subcases,
  })
    .map((each) => ({ ...each, alias: id, ...more }));
}

export const sequences: Suite = builtInSuite("sequences", [
  ...Object.entries(COMMANDS).filter(([, { isEmpty }]) => !isEmpty).map(([id, { call, family }]) =>
    topicCase(
      id,
      `The command "${
        id.split("/")[1]
      }" (${call}) leaves every byte right, on each kind of memory that has it.`,
      family === "usm" ? intelUsm("_new_section_5_x_unified_shared_memory") : openclApi(call),
      (t) => plainSubcases(t, id),
      { requires: (device) => MEMORY_KINDS[kindsOf(family)[0]].requires?.(device) ?? false },
    )
  ),
  ...Object.entries(CIRCUMSTANCES).map(([name, { caseId, rule, anchor, requires }]) =>
    topicCase(caseId, rule, openclApi(anchor), (t) => circumstanceSubcases(t, name), {
      requires,
      devices: name === "otherDevice" ? "one context" : undefined,
    })
  ),
  topicCase(
    "mixed",
    "Seeded sequences of any commands in any circumstances do what a model in host memory says.",
    openclApi("memory-consistency-model"),
    mixedSubcases,
    { alias: "buffers/sequences" },
  ),
  topicCase(
    "directed",
    "Sequences that have gone wrong on some driver do what a model in host memory says.",
    openclApi("memory-consistency-model"),
    directedSubcases,
    { alias: undefined },
  ),
]);
