/** The cases that have caught a planted fault, noted across all the test processes of one run. */
import { type FailureKind, problemsIn, type Result } from "../../base/result.ts";

/** The file that holds them, one {@linkcode caughtLine} a line. `scripts/test` sets it. */
export const CAUGHT_FILE: string | undefined = Deno.env.get("CLBENCH_CAUGHT");

/** Says that a case has had a failure of some kind. */
export const caughtLine = (id: string, kind: FailureKind): string => `${id} ${kind}`;

/** How a case has failed, apart from known bugs. A check that shows an expected and an actual value has found a wrong one. */
function failureKindsIn(result: Result): FailureKind[] {
  return problemsIn(result).flatMap(({ key, known, failure, mismatches }) => {
    if (known || !failure) return [];
    const hasValues = key === "" ? result.mismatches : mismatches;
    return failure.kind === "other" && hasValues ? "wrong-value" : failure.kind;
  });
}

/** Notes how the cases failed in a run with planted faults. */
export function noteCaught(results: readonly Result[]): void {
  const lines = results.flatMap((result) =>
    [...new Set(failureKindsIn(result))].map((kind) => `${caughtLine(result.id, kind)}\n`)
  );
  if (CAUGHT_FILE) Deno.writeTextFileSync(CAUGHT_FILE, lines.join(""), { append: true });
}
