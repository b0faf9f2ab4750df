/** What suites are written with. The rest of the runner is imported file by file. */
export { type MemoryBudget, usableMemory } from "./budget.ts";
export type { Calibration, Fixture } from "./fixture.ts";
export * from "./format.ts";
export type { Random } from "./random.ts";
export * from "./result.ts";
export { median, spread } from "./statistics.ts";
export * from "./suite.ts";
