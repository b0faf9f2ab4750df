/** Telling a refusal that passes in a moment from one that lasts. */
import { OpenCLError } from "../../../ffi/mod.ts";
import { asFailure, failuresOf, type Fixture, type StatusEvidence } from "../../../runner/mod.ts";

/** How long a refused call is tried again. */
const PATIENCE_MILLISECONDS = 1000;

/**
 * Makes a call, and tries it again for a moment while it is refused with `status`. A refusal is a failure
 * either way, but only one that has passed can be put down to a known bug that is said to be momentary.
 */
export function retryingRefusal<T>(t: Fixture, status: number, call: () => T): T {
  let refusal: OpenCLError | undefined;
  let deadline = Infinity;
  for (;;) {
    let result: T;
    try {
      result = call();
    } catch (error) {
      const isRetried = error instanceof OpenCLError && error.code === status;
      if (!isRetried || performance.now() > deadline) throw error;
      if (!refusal) deadline = performance.now() + PATIENCE_MILLISECONDS;
      refusal = error;
      continue;
    }
    if (refusal) {
      const failure = asFailure(refusal, true)!;
      (failure.evidence as StatusEvidence).isMomentary = true;
      failuresOf(t).raise(failure);
    }
    return result;
  }
}
