/** The cases that have caught a planted fault, noted across all the test processes of one run. */
import { problemsIn, type Result } from "../base/result.ts";

/** The file that holds their ids, one a line. `scripts/test` sets it. */
export const CAUGHT_FILE: string | undefined = Deno.env.get("CLBENCH_CAUGHT");

/** Notes the cases that failed in a run with planted faults. A broken build or a crash proves no check. */
export function noteCaught(results: readonly Result[]): void {
  const caught = results.filter((result) =>
    problemsIn(result).some(({ outcome, known, failure }) =>
      outcome === "fail" && !known && failure?.kind !== "build"
    )
  );
  const lines = caught.map(({ id }) => `${id}\n`).join("");
  if (CAUGHT_FILE) Deno.writeTextFileSync(CAUGHT_FILE, lines, { append: true });
}
