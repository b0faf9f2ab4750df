/** From an exception to an outcome. */
import { messageOf } from "../../base/input.ts";
import type { Mismatch, Result } from "../../base/result.ts";

/** Thrown by `t.skip`. */
export class Skip extends Error {
  override readonly name = "Skip";
}

/** Thrown by `t.fail`. */
export class Failure extends Error {
  override readonly name: string = "Failure";
  readonly mismatches: Mismatch[];

  constructor(message: string, mismatches: Mismatch[] = []) {
    super(message);
    this.mismatches = mismatches;
  }
}

/** A failure after which the worker is replaced, since the driver may be in a bad state. */
export class SpoilingFailure extends Failure {
  override readonly name = "SpoilingFailure";
}

/** The part of a result that says how the case ended. */
export type Verdict = Pick<Result, "outcome" | "message" | "mismatches" | "stack">;

/** The most examples of wrong values that a result keeps. */
export const MOST_MISMATCHES = 64;
const MOST_CHARACTERS = 16384;

const clip = (text: string): string =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;

function asserted(error: Error): Mismatch[] | undefined {
  if (!("actual" in error && "expected" in error) || error.actual === error.expected) return;
  const [expected, actual] = [error.expected, error.actual].map((v) => clip(Deno.inspect(v)));
  return [{ what: "assertion", expected, actual }];
}

/** Errors are known by name: a user's suite may bring its own copy of clbench or of an assert module. */
export function verdictOf(error: unknown, blameDriver: boolean = false): Verdict {
  const message = clip(messageOf(error)) || "an exception without a message";
  if (!(error instanceof Error)) return { outcome: "error", message };
  if (error instanceof Skip) return { outcome: "skip", message };
  if (error instanceof Failure) {
    const mismatches = error.mismatches.slice(0, MOST_MISMATCHES).map((mismatch) => ({
      what: clip(String(mismatch.what)),
      expected: clip(String(mismatch.expected)),
      actual: clip(String(mismatch.actual)),
    }));
    return { outcome: "fail", message, mismatches: mismatches.length ? mismatches : undefined };
  }
  if (error.name === "AssertionError") {
    return { outcome: "fail", message, mismatches: asserted(error) };
  }
  if (blameDriver && /^(OpenCL|Build)Error$/.test(error.name)) return { outcome: "fail", message };
  return { outcome: "error", message, stack: clip(error.stack ?? "") };
}

/** Whether an exception may have left the device lost or the process in a bad state. */
export function spoils(error: unknown): boolean {
  return !/^(Skip|Failure|AssertionError|BuildError)$/.test(
    (error as Error | undefined)?.name ?? "",
  );
}
