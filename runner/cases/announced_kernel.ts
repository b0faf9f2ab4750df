/** Telling the parent which kernel a subcase runs, since a worker that dies can no longer say. */
import type { Fixture } from "./fixture.ts";
import type { OpenFixture } from "./open_fixture.ts";

/** If the subcase now crashes, hangs or is refused, its failure shows `text`: the source, and how it is run. */
export function announceKernel(t: Fixture, text: string): void {
  (t as OpenFixture).announce({ kind: "kernel", text });
}
