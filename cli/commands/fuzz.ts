import { formatCount, oneLine } from "../../base/format.ts";
import { problemsIn } from "../../base/result.ts";
import { describeFuzzing } from "../../report/analysis/key_figures.ts";
import type { Report } from "../../report/stored/report.ts";
import { requireWorkers } from "../../runner/installation.ts";
import { runCases } from "../../runner/runs/run_cases.ts";
import { fuzzJob, type FuzzOptions } from "../../tools/fuzz/mod.ts";
import { refuseOperands, runOptions } from "../arguments.ts";
import type { Command } from "../command.ts";
import { REPORT_FORMATS } from "../formats.ts";
import { Outputs } from "../outputs.ts";
import { produceReport } from "../producing.ts";
import { timedProgress } from "../progress.ts";
import { type Terminal, warn } from "../terminal.ts";

/** Shows the rate, and each finding as it comes. */
function showProgress(terminal: Terminal, seconds: number): (report: Report) => void {
  const shown = new Set<string>();
  const showRate = timedProgress(terminal, seconds);
  return (report) => {
    const findings = report.results.flatMap((result) =>
      problemsIn(result).filter(({ hits }) => hits).map(({ key }) => `${key} on ${result.device}`)
    );
    for (const finding of findings.filter((each) => !shown.has(each))) {
      shown.add(finding);
      terminal.line(`${terminal.tone("bad", "found")} ${oneLine(finding)}`);
    }
    showRate(
      report.results[0].seconds,
      `${describeFuzzing(report.results)}; ${formatCount(findings.length, "finding")}`,
    );
  };
}

export const fuzz: Command = async ({ args, installation }) => {
  refuseOperands(args);
  requireWorkers();
  const { target, duration, corpus, replay, without, resume, verbose } = args.options;
  args.options.json ??= resume?.slice(-1);
  const outputs = new Outputs(args, REPORT_FORMATS, resume);
  const job = await fuzzJob({
    ...runOptions(args),
    target: target?.at(-1) as FuzzOptions["target"],
    duration: duration?.at(-1),
    corpus: corpus?.at(-1),
    replay: !!replay,
    without,
  });
  const show = job.seconds ? showProgress(outputs.terminal, job.seconds) : undefined;
  return await produceReport(
    installation,
    outputs,
    { timeout: job.timeout, verbose: !!verbose },
    (signal, save) =>
      runCases(installation, { ...job, signal }, {
        onWarning: warn,
        onPlan({ tasks, report }): void {
          if (tasks.length > 0 || !job.seconds || report.results.length === 0) return;
          warn("the campaign had already ended, so nothing is run; a longer --duration extends it");
        },
        onChange(partial): void {
          save(partial);
          show?.(partial);
        },
      }),
  );
};
