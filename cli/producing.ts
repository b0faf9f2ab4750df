/** What the commands that run cases share: Ctrl-C, saving along the way, the outputs and the exit status. */
import { formatSeconds } from "../base/format.ts";
import { InputError } from "../base/input.ts";
import { NoDeviceError, NoMatchError } from "../ffi/mod.ts";
import { hasFailed, type Report } from "../report/stored/report.ts";
import { LONG_RUN } from "../report/views/overview.ts";
import type { Installation } from "../runner/installation.ts";
import { workerOptions } from "../runner/planning/options.ts";
import { emptyReport } from "../runner/planning/plan.ts";
import { EXIT, interruption } from "./command.ts";
import { explainNoDevice } from "./commands/doctor.ts";
import { showEnding } from "./ending.ts";
import type { Outputs } from "./outputs.ts";
import { checkpointsFor, rescue } from "./saving.ts";
import type { Terminal } from "./terminal.ts";

async function writeOutputs(
  report: Report,
  outputs: Outputs<Report>,
  interrupt: AbortSignal,
): Promise<void> {
  try {
    await outputs.write(report, interrupt);
    outputs.terminal.requireWritten();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}; ${await rescue(report, outputs)}`);
  }
}

/** How a report is made and shown. */
export interface ProducingOptions {
  timeout?: number;
  verbose?: boolean;
  bisect?: boolean;
  /** Shows the report on the terminal, in place of its failures and its summary. */
  view?(report: Report): void;
}

function showUsualEnding(
  terminal: Terminal,
  report: Report,
  verbose: boolean,
  interrupted: boolean,
): void {
  terminal.show([{
    kind: "paragraph",
    tone: "quiet",
    text: `That took ${formatSeconds(performance.now() / 1000)}.`,
  }]);
  const isPaired = report.devices.some(({ baseline }) => baseline);
  const hasShownWarnings = !isPaired && (verbose || report.results.length <= LONG_RUN);
  // The run's own warnings went to standard error as they came.
  showEnding(terminal, { ...report, warnings: [] }, { verbose, hasShownWarnings, interrupted });
}

/** Has `produce` make a report, which it may `save` whenever it changes. Returns the exit status. */
export async function produceReport(
  installation: Installation,
  outputs: Outputs<Report>,
  { timeout, verbose = false, bisect, view }: ProducingOptions,
  produce: (signal: AbortSignal, save: (partial: Report) => void) => Promise<Report>,
): Promise<number> {
  const { terminal } = outputs;
  using interrupt = interruption();
  const signal = AbortSignal.any([interrupt.signal, terminal.closed]);
  let report: Report;
  try {
    using checkpoints = checkpointsFor(outputs);
    report = await produce(signal, (partial) => checkpoints.update(partial));
  } catch (error) {
    if (interrupt.signal.aborted) return EXIT.interrupted;
    if (error instanceof NoDeviceError) {
      // A collector would otherwise go on reading the last run's success.
      await outputs.writeOnly("prometheus", { ...emptyReport([], {}), problems: [error.message] });
    }
    if (error instanceof NoDeviceError && !(error instanceof NoMatchError)) {
      return await explainNoDevice(workerOptions(installation, { timeout, signal }));
    }
    throw error;
  } finally {
    terminal.status("");
  }

  if (view) view(report);
  else showUsualEnding(terminal, report, verbose, interrupt.signal.aborted);
  // Before any device was found there is nothing to save, and an earlier report is worth more.
  if (report.devices.length > 0) await writeOutputs(report, outputs, interrupt.signal);
  if (interrupt.signal.aborted) return EXIT.interrupted;
  if (terminal.closed.aborted && report.results.some(({ outcome }) => outcome === "notrun")) {
    return EXIT.closedPipe;
  }
  if (bisect && report.results.every(({ outcome }) => outcome === "skip")) return EXIT.untestable;
  return hasFailed(report) ? EXIT.unexpected : EXIT.ok;
}
