import { InputError } from "../../base/input.ts";
import type { Report } from "../../report/stored/report.ts";
import { reproducerBlocks, warningBlocks } from "../../report/views/attention.ts";
import { baselineBlocks } from "../../report/views/baseline.ts";
import { type Installation, requireWorkers } from "../../runner/installation.ts";
import type { Observer } from "../../runner/runs/run_cases.ts";
import { type Capture, captureProgram, judgeCapture, replayCorpus } from "../../tools/app/mod.ts";
import type { AppOptions } from "../../tools/app/options.ts";
import { againstOptions, type Arguments, numberOption, runOptions } from "../arguments.ts";
import { type Command, EXIT, interruption } from "../command.ts";
import { MOST_RATIOS, showSummary } from "../ending.ts";
import { REPORT_FORMATS } from "../formats.ts";
import { Outputs } from "../outputs.ts";
import { produceReport } from "../producing.ts";
import { stderr, warn } from "../terminal.ts";

function appOptions(args: Arguments): AppOptions {
  const { device, seed, timeout, expect, failOn, skip, shard, repro, memory } = runOptions(args);
  const { against, threshold } = againstOptions(args);
  const { corpus, replay, duration, reduce } = args.options;
  return {
    ...{ device, seed, timeout, expect, failOn, skip, shard, repro, memory, against, threshold },
    ...replay ? { replay: true, patterns: args.operands } : { command: args.operands },
    corpus: corpus?.at(-1),
    duration: duration?.at(-1),
    reduce: reduce?.at(-1),
    launches: numberOption(args, "launches"),
    tolerance: numberOption(args, "tolerance"),
  };
}

/** Many programs end only by Ctrl-C, so that ends the program alone. Another then ends the judging. */
async function captureUntilInterrupted(
  installation: Installation,
  options: AppOptions,
): Promise<Capture> {
  using interrupt = interruption();
  return await captureProgram(installation, options, interrupt.signal, { onWarning: warn });
}

export const app: Command = async ({ args, installation }) => {
  requireWorkers();
  const options = appOptions(args);
  const outputs = new Outputs(args, REPORT_FORMATS);
  if (!options.replay) {
    if (outputs.terminal === stderr) {
      throw new InputError("standard output is the program's, so a report needs a file");
    }
    outputs.terminal = stderr;
  }
  const { terminal } = outputs;
  using capture = options.replay ? undefined : await captureUntilInterrupted(installation, options);
  const verbose = !!args.options.verbose;
  const view = (report: Report): void => {
    terminal.show(reproducerBlocks(report));
    if (options.against) terminal.show(warningBlocks(report, "worst"));
    terminal.show(baselineBlocks(report, MOST_RATIOS));
    showSummary(terminal, report);
  };
  const status = await produceReport(
    installation,
    outputs,
    { timeout: options.timeout, verbose, view: verbose ? undefined : view },
    (signal, onChange) => {
      const observer: Observer = {
        onChange,
        onWarning: warn,
        onProgress: (text) => terminal.status(text),
      };
      return capture
        ? judgeCapture(installation, capture, { ...options, signal }, observer)
        : replayCorpus(installation, { ...options, signal }, observer);
    },
  );
  return status === EXIT.interrupted ? status : capture?.ending.status || status;
};
