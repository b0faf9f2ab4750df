/** What suites are written with. The rest of the runner is imported file by file. */
export { type MemoryBudget, usableMemory } from "./memory/budget.ts";
export type { Calibration, Fixture } from "./cases/fixture.ts";
export { chartOfPoints, ROOFLINE } from "../base/chart.ts";
export * from "../base/format.ts";
export { createRandom, type Random } from "./cases/random.ts";
export * from "../base/result.ts";
export { type CaseRecord, recordOf, type Remarks, type Verdict } from "../base/verdicts.ts";
export { median, spread } from "../base/statistics.ts";
export * from "./cases/suite.ts";
export * from "./cases/built_in.ts";
export type { SubcaseFailures } from "./cases/subcase_failures.ts";
export { between, isOrdered, sleep, tolerance } from "./measurements/clock.ts";
export { judgeHealth } from "./measurements/health.ts";
export { asFailure, EarlierCrash, Failure, verdictForError } from "./cases/verdict.ts";
export type * from "./cases/known_bugs.ts";
export {
  classifyReruns,
  findRecurrence,
  openPart,
  rerunWorkloads,
} from "./measurements/recurrence.ts";
export { secondsOfRun } from "./measurements/workload.ts";
export { isOutOfMemory } from "./memory/shortage.ts";
export { needsCompiler } from "./cases/open_fixture.ts";
export { crashedStepCount, hasCrashed, retryingOnCrash } from "./cases/retried_steps.ts";
export type { OpenSlice } from "./cases/timed.ts";
export { Channel } from "./cases/channel.ts";
export { announceKernel } from "./cases/announced_kernel.ts";
export { type Probe, type ProbedMismatch, probeFor } from "./reproducers/comparison.ts";
export { noteElementType, noteFormula } from "./reproducers/hints.ts";
export { hostProgramInC } from "./reproducers/host_program.ts";
export { cLiteral, cTextLines } from "./reproducers/c_syntax.ts";
