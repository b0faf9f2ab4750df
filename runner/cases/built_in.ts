/** What clbench's own cases can declare and do, beyond what users' cases can. */
import type { LinkUse } from "../../base/result.ts";
import type { Fixture } from "./fixture.ts";
import type { OpenFixture } from "./open_fixture.ts";
import type { SubcaseFailures } from "./subcase_failures.ts";
import type { Case, Subcase } from "./suite.ts";
import type { OpenSlice, Timed } from "./timed.ts";

/** A subcase as the runner reads it. A user's subcase has none of these fields. */
export interface BuiltInSubcase extends Subcase {
  /** Why the specification does not demand what it checks. A failure, crash or hang is then a warning. */
  advisory?: string;
  /** What it tests, where that lowers the impact of its failures. */
  tests?: "invalid call" | "query";
  /**
   * When it may leave the driver or the heap damaged, so that later cases need a fresh worker.
   * `"beyondUse"` is like `"always"`, but the case's own later subcases need one too.
   */
  damagesWorker?: "onFailure" | "always" | "beyondUse";
  /** The seed has not drawn it, so it runs only with `--wide`, or where `--subcase` selects it. */
  isUndrawn?: boolean;
  /** A shorter timeout than the run's, in seconds, for a subcase that takes no time unless it deadlocks. */
  timeout?: number;
}

/** A case as the runner reads it. A user's case has none of these fields. */
export interface BuiltInCase extends Case {
  run?(t: Fixture, slice?: OpenSlice): unknown;
  subcases?(t: Fixture, slice?: OpenSlice): Iterable<BuiltInSubcase>;
  /** The pattern that selects it with all others of its kind. */
  readonly group?: "conformance" | "performance";
  /** A second id, by which patterns select it too. */
  readonly alias?: string;
  /**
   * For a check: does its work again after a wrong value, to see how that recurs. The seed must decide
   * all the data, including what a lost write leaves. A built-in measurement is rerun by its `setup`.
   */
  rerun?(t: Fixture): unknown;
  /** Cases with the same affinity go to the same worker, which can then reuse what it has compiled. */
  readonly affinity?: string;
  /**
   * A program of a measurement that is slow to compile. An idle worker builds it ahead, so that the
   * measurement finds it in the driver's cache.
   */
  slowSource?(): string;
  /** It runs for the run's duration, and its body gets a slice. */
  readonly timed?: Timed;
  /**
   * How it uses several selected devices. By default each gets its turn. `"at once"` starts it on all of
   * them together; with `"one context"`, `t.context` also has the others of the device's platform.
   */
  readonly devices?: "at once" | "one context";
}

/** Tests the failures of a case or a subcase against the known bugs that can show there. */
export const failuresOf = (t: Fixture): SubcaseFailures => (t as OpenFixture).failures;

/** Whether the case is being run for a reproducer, and so should fail with as little code and data as it can. */
export const prefersSmall = (t: Fixture): boolean => (t as OpenFixture).prefersSmall;

/** Gives the result the link that its transfers used. */
export function recordLink(t: Fixture, link: LinkUse): void {
  (t as OpenFixture).remarks.link = link;
}

/** Gives the case a multiple of its timeout, until its next verdict. */
export function extendTimeout(t: Fixture, factor: number): void {
  (t as OpenFixture).announce({ kind: "longerTimeout", factor });
}

/** Gives the case a shorter timeout than the run's, until its next verdict. */
export function shortenTimeout(t: Fixture, seconds: number): void {
  (t as OpenFixture).announce({ kind: "timeout", seconds });
}
