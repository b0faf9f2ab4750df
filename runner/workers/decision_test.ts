import assert from "node:assert/strict";
import { recordOf } from "../../base/verdicts.ts";
import { decide, GIVE_UP, NOT_BEGUN } from "./decision.ts";

const verdict = (outcome, more) => ({ key: "", outcome, message: outcome, ...more });
const verdicts = (count, outcome, failure) =>
  Array.from({ length: count }, (_, n) => ({ key: `n=${n}`, outcome, failure, ranAfter: [] }));
const WRONG = { key: "wrong", outcome: "fail" };
const KNOWN = { kind: "crash", bugs: ["a-bug"], explained: true };
const DURING = { key: "b" };

const finished = (more) => ({ kind: "finished", record: recordOf(verdict("pass")), ...more });
const crashed = (during, failure) => ({
  kind: "died",
  verdict: verdict("crash", { key: during?.key ?? "", failure }),
  retriedStep: during?.retriedStep,
});
const hung = (during) => ({ kind: "died", verdict: verdict("timeout", during) });
const threw = { kind: "exception", verdict: verdict("error", DURING) };

const SHARED_CRASH = { step: { name: "shared", isOwn: false }, verdict: verdict("crash") };
const CROWDED = { isCrowded: true };
const EXPECTED = { isExpected: () => true };

/** The circumstances; then the action, the problems that are on record, and the number of warnings. */
const TABLE = {
  "a case ends": [{ ending: finished() }, "finish", ""],
  "a case ends after a wrong value": [
    { seen: [WRONG], ending: finished() },
    "finish",
    "fail wrong",
  ],
  "memory runs out": [{ ending: finished({ isOutOfMemory: true, ceiling: 1 }) }, "resume", ""],
  "memory runs out in company": [
    { seen: [WRONG], ending: finished({ isOutOfMemory: true }), policy: CROWDED },
    "retryAlone",
    "fail wrong, notrun",
  ],
  "a worker asks to be replaced": [
    { seen: [WRONG], ending: { kind: "restart" } },
    "resume",
    "fail wrong",
  ],
  "the run is stopped": [
    { seen: [WRONG], ending: { kind: "stopped", reason: "why" } },
    "finish",
    "fail wrong, notrun",
  ],
  "a subcase crashes": [{ ending: crashed(DURING), policy: CROWDED }, "resume", "crash b"],
  "the set-up crashes": [{ ending: crashed() }, "finish", "crash"],
  "a worker crashes after a verdict": [
    { seen: [WRONG], ending: crashed() },
    "resume",
    "fail wrong, crash",
  ],
  "a batch crashes": [
    { ending: crashed({ key: "b", retriedStep: { isOwn: true } }) },
    "resume",
    "",
  ],
  "no subcase of a batch crashes alone": [
    {
      before: { crashedSteps: [{ step: { isOwn: true }, verdict: verdict("crash") }] },
      ending: finished(),
    },
    "finish",
    "crash",
  ],
  "nor of one that other cases share": [
    {
      before: { crashedSteps: [SHARED_CRASH, SHARED_CRASH] },
      ending: finished(),
    },
    "finish",
    "",
    1,
  ],
  "a shared batch crashes only once": [
    { before: { crashedSteps: [SHARED_CRASH] }, ending: finished() },
    "finish",
    "crash",
  ],
  "a subcase hangs": [{ ending: hung(DURING) }, "resume", "timeout b"],
  "a worker is killed in company": [
    { seen: [WRONG], ending: { ...crashed(DURING), mayBeLoad: true }, policy: CROWDED },
    "retryAlone",
    "fail wrong, notrun",
    1,
  ],
  "a subcase hangs in company": [
    { ending: hung(DURING), policy: CROWDED },
    "resume",
    "timeout b",
  ],
  "a second subcase hangs": [
    { before: { verdicts: verdicts(1, "timeout") }, ending: hung(DURING) },
    "finish",
    "timeout n=0, timeout b, notrun",
  ],
  "a second subcase hangs, as expected": [
    { before: { verdicts: verdicts(1, "timeout") }, ending: hung(DURING), policy: EXPECTED },
    "resume",
    "timeout n=0, timeout b",
  ],
  "too many crash in a row": [
    { before: { verdicts: verdicts(GIVE_UP.crashesInARow - 1, "crash") }, ending: crashed(DURING) },
    "finish",
    /^(crash n=\d, ){7}crash b, notrun$/,
  ],
  "a known bug crashes too many in a row": [
    {
      before: { verdicts: verdicts(7, "crash", KNOWN) },
      ending: crashed(DURING, KNOWN),
      policy: EXPECTED,
    },
    "resume",
    /^(crash n=\d, ){7}crash b$/,
    1,
  ],
  "a known bug hangs two in a row": [
    {
      before: { verdicts: verdicts(1, "timeout", KNOWN) },
      ending: { kind: "died", verdict: verdict("timeout", { ...DURING, failure: KNOWN }) },
      policy: EXPECTED,
    },
    "resume",
    "timeout n=0, timeout b",
    1,
  ],
  "too many workers are lost": [
    { before: { lostWorkers: GIVE_UP.lostWorkers - 1 }, ending: crashed(DURING) },
    "finish",
    "crash b, notrun",
  ],
  "an exception in a fresh worker": [{ ending: threw }, "resume", "error b"],
  "an exception in a used worker": [{ ending: threw, ranAfter: ["a"] }, "resume", "", 1],
};

function problemsAndWarnings({ record, progress }) {
  const problems = (record ?? progress).verdicts.filter(({ outcome }) => outcome !== "pass");
  const { warnings } = record?.remarks ?? progress;
  return [
    problems.map(({ outcome, key }) => `${outcome} ${key}`.trim()).join(", "),
    warnings.length,
  ];
}

for (const [name, [given, action, problems, warnings = 0]] of Object.entries(TABLE)) {
  Deno.test(`decision: ${name}`, () => {
    const { before, seen = [], ending, ranAfter = [], policy } = given;
    const decision = decide({ ...NOT_BEGUN, ...before }, { verdicts: seen, ending, ranAfter }, {
      isCrowded: false,
      isExpected: () => false,
      ...policy,
    });
    const [found, warned] = problemsAndWarnings(decision);
    assert.deepEqual([decision.action, warned], [action, warnings]);
    (problems instanceof RegExp ? assert.match : assert.equal)(found, problems);
  });
}
