import type { Fixture, Subcase } from "../../runner/mod.ts";

/**
 * For subcases whose commands move bytes. Where the device's memory is the host's, bytes that missed
 * their place may have hit the heap, and would crash a later case in the same worker.
 */
export function* containStrayWrites(t: Fixture, subcases: Iterable<Subcase>): Generator<Subcase> {
  for (const subcase of subcases) yield { ...subcase, mayCorrupt: t.memory.shared };
}
