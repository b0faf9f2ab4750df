import { formatSeconds, plain } from "../base/format.ts";
import { InputError } from "../base/input.ts";
import { NoDeviceError, NoMatchError } from "../ffi/mod.ts";
import { requireWorkers } from "../library/installation.ts";
import { launchOf } from "../library/options.ts";
import { runCases } from "../library/run_cases.ts";
import { attentionBlocks, verdict } from "../report/overview.ts";
import { hasFailed, type Report } from "../report/report.ts";
import { runOptions } from "./arguments.ts";
import { type Command, EXIT, interruption } from "./command.ts";
import { explainNoDevice } from "./doctor.ts";
import { REPORT_FORMATS } from "./formats.ts";
import { Outputs } from "./outputs.ts";
import { progress } from "./progress.ts";
import { Checkpoints, rescue } from "./saving.ts";
import { stderr, type Terminal } from "./terminal.ts";

function showOutput(terminal: Terminal, text: string): void {
  terminal.status("");
  stderr.write(plain(text));
}

function showEnding(terminal: Terminal, report: Report, interrupted: boolean): void {
  const { text, tone } = verdict(report);
  const title = interrupted ? text.replace(/^\w+/, "Interrupted") : text;
  terminal.show(attentionBlocks(report));
  terminal.line();
  const seconds = formatSeconds(performance.now() / 1000);
  terminal.show([{ kind: "title", tone, text: `${title} (${seconds})` }]);
}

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

export const run: Command = async ({ args, entry }) => {
  requireWorkers();
  const resumed = args.options.resume?.slice(-1);
  args.options.json ??= resumed;
  const outputs = new Outputs(args, REPORT_FORMATS, [
    ...resumed ?? [],
    ...args.options["only-failed"] ?? [],
  ]);
  const { terminal } = outputs;
  using interrupt = interruption();
  const options = {
    ...runOptions(args),
    signal: AbortSignal.any([interrupt.signal, terminal.closed]),
  };
  let report: Report;
  try {
    const { verbose, wrap } = args.options;
    const onOutput = verbose || wrap
      ? (text: string): void => showOutput(terminal, text)
      : undefined;
    using checkpoints = new Checkpoints(outputs);
    const onChange = (partial: Report): void => checkpoints.update(partial);
    report = await runCases(entry, options, {
      ...progress(terminal, !!verbose),
      onChange,
      onOutput,
    });
  } catch (error) {
    if (interrupt.signal.aborted) return EXIT.interrupted;
    if (error instanceof NoDeviceError && !(error instanceof NoMatchError)) {
      return await explainNoDevice(launchOf(entry, options));
    }
    throw error;
  } finally {
    terminal.status("");
  }

  showEnding(terminal, report, interrupt.signal.aborted);
  // Before any device was found there is nothing to save, and an earlier report is worth more.
  if (report.devices.length > 0) await writeOutputs(report, outputs, interrupt.signal);
  if (interrupt.signal.aborted) return EXIT.interrupted;
  if (terminal.closed.aborted && report.results.some(({ outcome }) => outcome === "notrun")) {
    return EXIT.closedPipe;
  }
  return hasFailed(report) ? EXIT.unexpected : EXIT.ok;
};
