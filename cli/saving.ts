/** Keeping a run's results safe, while it goes on and when an output fails. */
import { tmpdir } from "node:os";
import { isIncomplete, problemsIn } from "../base/result.ts";
import { isFailure } from "../base/verdicts.ts";
import { toJson } from "../report/stored/json.ts";
import type { Report } from "../report/stored/report.ts";
import type { Outputs } from "./outputs.ts";
import { Throttle } from "./throttle.ts";

/** The least milliseconds between two saves, and so the most by which the file is behind. */
const INTERVAL = 2000;

/** The failures of burns and campaigns that are under way. A resumed run may never meet one of those again. */
const failuresUnderWay = ({ results }: Report): number =>
  results.filter(isIncomplete).flatMap(problemsIn).filter(isFailure).length;

/**
 * Saves the `--json` files of a report that is still changing, and at once if it has a further such failure.
 * An error is left for the last save to tell.
 */
export function checkpointsFor(
  outputs: Outputs<Report>,
): { update(report: Report): void } & Disposable {
  const throttle = new Throttle<Report>(INTERVAL, (report) => outputs.saveJson(report));
  let saved = 0;
  return {
    update(report): void {
      const failures = failuresUnderWay(report);
      throttle.update(report, failures > saved);
      saved = failures;
    },
    [Symbol.dispose]: () => throttle[Symbol.dispose](),
  };
}

/** Gets the report into some file after an output has failed, and says where it is. */
export async function rescue(report: Report, outputs: Outputs<Report>): Promise<string> {
  const saved = await outputs.saveJson(report);
  if (saved) return `the report is in ${saved}`;
  // The working folder comes first, since a batch job's temporary one is wiped when the job ends.
  for (const dir of [".", tmpdir()]) {
    let path: string | undefined;
    try {
      path = Deno.makeTempFileSync({ dir, prefix: "clbench-", suffix: ".json" });
      Deno.writeTextFileSync(path, toJson(report));
      return `the report was saved as ${path}`;
    } catch {
      if (path) Deno.removeSync(path);
    }
  }
  return "the report could not be saved anywhere else";
}
