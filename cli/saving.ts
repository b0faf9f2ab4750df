/** Keeping a run's results safe, while it goes on and when an output fails. */
import { tmpdir } from "node:os";
import { toJson } from "../report/stored/json.ts";
import type { Report } from "../report/stored/report.ts";
import type { Outputs } from "./outputs.ts";
import { Throttle } from "./throttle.ts";

/** The least milliseconds between two saves, and so the most by which the file is behind. */
const INTERVAL = 2000;

/** Saves the `--json` files of a report that is still changing. A failure is left for the last save to tell. */
export function checkpointsFor(outputs: Outputs<Report>): Throttle<Report> {
  return new Throttle(INTERVAL, (report) => outputs.saveJson(report));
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
