import { Failure, SpoilingFailure, type Subcase } from "../../runner/mod.ts";

/**
 * For subcases whose commands move bytes. Where the device's memory is the host's, bytes that missed
 * their place may have hit the heap, and would crash a later case. So a failure spoils the worker.
 */
export function* containStrayWrites(subcases: Iterable<Subcase>): Generator<Subcase> {
  for (const { key, run } of subcases) {
    yield {
      key,
      async run(t): Promise<unknown> {
        try {
          return await run(t);
        } catch (error) {
          if (!t.memory.shared || !(error instanceof Failure)) throw error;
          throw new SpoilingFailure(error.message, error.mismatches);
        }
      },
    };
  }
}
