import { NoDeviceError, NoMatchError } from "../ffi/mod.ts";
import { launchOf, runCases } from "../library/run_cases.ts";
import { requireWorkers } from "../library/installation.ts";
import { attentionBlocks, verdict } from "../report/overview.ts";
import { isUnexpected, type Report } from "../report/report.ts";
import { formatSeconds } from "../base/format.ts";
import { runOptions } from "./arguments.ts";
import { type Command, EXIT, interruption } from "./command.ts";
import { explainNoDevice } from "./doctor.ts";
import { Outputs, REPORT_FORMATS } from "./outputs.ts";
import { progress } from "./progress.ts";

export const run: Command = async ({ args, entry }) => {
  requireWorkers();
  const outputs = new Outputs(args, REPORT_FORMATS);
  const { terminal } = outputs;
  using interrupt = interruption();
  const options = {
    ...runOptions(args),
    signal: AbortSignal.any([interrupt.signal, terminal.closed]),
  };
  let report: Report;
  try {
    report = await runCases(entry, options, progress(terminal));
  } catch (error) {
    if (interrupt.signal.aborted) return EXIT.interrupted;
    if (error instanceof NoDeviceError && !(error instanceof NoMatchError)) {
      return await explainNoDevice(launchOf(entry, options));
    }
    throw error;
  } finally {
    terminal.status("");
  }

  const { text, tone } = verdict(report);
  const title = interrupt.signal.aborted ? text.replace(/^\w+/, "Interrupted") : text;
  terminal.show(attentionBlocks(report));
  terminal.line();
  terminal.show([{
    kind: "title",
    tone,
    text: `${title} (${formatSeconds(performance.now() / 1000)})`,
  }]);
  // Before any device was found there is nothing to save, and an earlier report is worth more.
  if (report.devices.length > 0) outputs.write(report);
  if (interrupt.signal.aborted) return EXIT.interrupted;
  if (terminal.closed.aborted && report.results.some(({ outcome }) => outcome === "notrun")) {
    return EXIT.closedPipe;
  }
  return report.results.some(isUnexpected) ? EXIT.unexpected : EXIT.ok;
};
