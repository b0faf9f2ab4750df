/** The formats of a report, by the option that asks for each. */
import { existsSync } from "node:fs";
import { formatBytes } from "../base/format.ts";
import { InputError } from "../base/input.ts";
import { LARGEST_FILE } from "../report/expectations/mod.ts";
import { toExpectations } from "../report/expectations/write.ts";
import { toBenchmarkAction } from "../report/formats/benchmark_action.ts";
import { toCsv } from "../report/formats/csv.ts";
import { toHtml } from "../report/formats/html/page.ts";
import { toJunit } from "../report/formats/junit.ts";
import { toMarkdown } from "../report/formats/markdown.ts";
import { toPrometheus } from "../report/formats/prometheus.ts";
import { toLimits } from "../report/limits/write.ts";
import { LARGEST_REPORT, readText } from "../report/stored/files.ts";
import { toJson } from "../report/stored/json.ts";
import type { Report } from "../report/stored/report.ts";
import { toSummary } from "../report/views/summary.ts";
import type { Formats } from "./outputs.ts";

function readableJson(report: Report): string {
  const text = toJson(report);
  if (new Blob([text]).size <= LARGEST_REPORT) return text;
  throw new Error(`a report above ${formatBytes(LARGEST_REPORT)} could not be read again`);
}

/** Updates the expectations that the file holds. A file that holds something else is replaced. */
async function updatedExpectations(report: Report, file: string | undefined): Promise<string> {
  if (file === undefined || !existsSync(file)) return toExpectations(report);
  try {
    return toExpectations(report, await readText(file, LARGEST_FILE));
  } catch (error) {
    if (error instanceof InputError) return toExpectations(report);
    throw error;
  }
}

export const REPORT_FORMATS: Formats<Report> = {
  "json": readableJson,
  "summary": toSummary,
  "junit": toJunit,
  "csv": toCsv,
  "markdown": toMarkdown,
  "html": toHtml,
  "benchmark-action": toBenchmarkAction,
  "prometheus": toPrometheus,
  "write-expect": updatedExpectations,
  "write-limits": toLimits,
};
