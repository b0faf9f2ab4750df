import type { BuiltInSubcase, Fixture } from "../../../runner/mod.ts";

/**
 * For subcases whose commands move bytes. Where the device's memory is the host's, bytes that missed
 * their place may have hit the heap, and would crash a later case in the same worker.
 */
export function* containStrayWrites(
  t: Fixture,
  subcases: Iterable<BuiltInSubcase>,
): Generator<BuiltInSubcase> {
  const damagesWorker = t.memory.shared ? "onFailure" : undefined;
  for (const subcase of subcases) yield { damagesWorker, ...subcase };
}
