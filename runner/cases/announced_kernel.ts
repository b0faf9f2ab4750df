/** Telling the parent what a subcase runs, since a worker that dies can no longer say. */
import type { CSource } from "../../base/verdicts.ts";
import type { Fixture } from "./fixture.ts";
import type { OpenFixture } from "./open_fixture.ts";

/**
 * If the subcase now crashes, hangs or is refused, its failure shows `text`: a kernel and how it is run, or
 * some commands. However it fails, `program` is its reproducer.
 */
export function announceKernel(t: Fixture, text: string, program?: CSource): void {
  (t as OpenFixture).announce({ kind: "kernel", text, program });
}
