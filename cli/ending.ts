/** How the terminal's view of a report ends: its warnings, its failures, and last its summary. */
import type { Report } from "../report/stored/report.ts";
import { attentionBlocks, warningBlocks } from "../report/views/attention.ts";
import { baselineBlocks } from "../report/views/baseline.ts";
import { textOf, toneOf } from "../report/views/document.ts";
import { summaryLines, verdict } from "../report/views/summary.ts";
import type { Terminal } from "./terminal.ts";

/** The rows of the table of ratios, unless all are asked for. */
export const MOST_RATIOS = 20;

/** What differs between the endings of commands. */
export interface EndingOptions {
  verbose: boolean;
  /** Its warnings have been shown already, beside its results. */
  hasShownWarnings?: boolean;
  interrupted?: boolean;
}

export function showEnding(
  terminal: Terminal,
  report: Report,
  { verbose, hasShownWarnings, interrupted }: EndingOptions,
): void {
  const detail = verbose ? "everything" : "worst";
  if (!hasShownWarnings) terminal.show(warningBlocks(report, detail));
  terminal.show(baselineBlocks(report, verbose ? Infinity : MOST_RATIOS));
  terminal.show(attentionBlocks(report, detail));
  showSummary(terminal, report, interrupted);
}

/** The summary, and last the verdict. */
export function showSummary(
  terminal: Terminal,
  report: Report,
  interrupted: boolean = false,
): void {
  terminal.line();
  for (const line of summaryLines(report)) terminal.line(terminal.tone(toneOf(line), textOf(line)));
  const title = verdict(report);
  terminal.show([
    interrupted ? { ...title, text: title.text.replace(/^\w+/, "Interrupted") } : title,
  ]);
}
