/** What `run` and `burn` share: Ctrl-C, saving along the way, the outputs and the exit status. */
import { formatSeconds } from "../base/format.ts";
import { InputError } from "../base/input.ts";
import { NoDeviceError, NoMatchError } from "../ffi/mod.ts";
import { workerOptions } from "../library/options.ts";
import { emptyReport } from "../library/plan.ts";
import { LONG_RUN } from "../report/overview.ts";
import { hasFailed, type Report } from "../report/report.ts";
import { EXIT, interruption } from "./command.ts";
import { explainNoDevice } from "./doctor.ts";
import { showEnding } from "./ending.ts";
import type { Outputs } from "./outputs.ts";
import { checkpointsFor, rescue } from "./saving.ts";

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

/** Has `produce` make a report, which it may `save` whenever it changes. Returns the exit status. */
export async function produceReport(
  entry: string,
  outputs: Outputs<Report>,
  { timeout, verbose = false, bisect }: { timeout?: number; verbose?: boolean; bisect?: boolean },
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
      return await explainNoDevice(workerOptions(entry, { timeout, signal }));
    }
    throw error;
  } finally {
    terminal.status("");
  }

  terminal.show([{
    kind: "paragraph",
    tone: "quiet",
    text: `That took ${formatSeconds(performance.now() / 1000)}.`,
  }]);
  // The run's own warnings went to standard error as they came.
  showEnding(terminal, { ...report, warnings: [] }, {
    verbose,
    hasShownWarnings: verbose || report.results.length <= LONG_RUN,
    interrupted: interrupt.signal.aborted,
  });
  // Before any device was found there is nothing to save, and an earlier report is worth more.
  if (report.devices.length > 0) await writeOutputs(report, outputs, interrupt.signal);
  if (interrupt.signal.aborted) return EXIT.interrupted;
  if (terminal.closed.aborted && report.results.some(({ outcome }) => outcome === "notrun")) {
    return EXIT.closedPipe;
  }
  if (bisect && report.results.every(({ outcome }) => outcome === "skip")) return EXIT.untestable;
  return hasFailed(report) ? EXIT.unexpected : EXIT.ok;
}
