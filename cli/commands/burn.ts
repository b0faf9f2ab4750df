import { formatValue } from "../../base/format.ts";
import { byDevice, type Report } from "../../report/stored/report.ts";
import { warningBlocks } from "../../report/views/attention.ts";
import { resultBlocks } from "../../report/views/overview.ts";
import { runCases } from "../../runner/runs/run_cases.ts";
import { burnJob } from "../../tools/burn/mod.ts";
import { refuseOperands, runOptions } from "../arguments.ts";
import type { Command } from "../command.ts";
import { REPORT_FORMATS } from "../formats.ts";
import { Outputs } from "../outputs.ts";
import { produceReport } from "../producing.ts";
import { timedProgress } from "../progress.ts";
import { warn } from "../terminal.ts";

/** Each device's latest rates and temperature, or its failure. */
function describeState(report: Report): string {
  return byDevice(report).map(({ device, results }) => {
    const parts = results.flatMap(({ id, outcome, metrics: [metric], health }) => {
      if (outcome !== "pass") return outcome === "notrun" ? [] : `${id} ${outcome}`;
      if (metric) return formatValue(metric.samples.at(-1)!, metric.unit);
      return health?.after.temperature === undefined ? [] : `${health.after.temperature} °C`;
    });
    return `${device.id} ${parts.join(", ") || "starting"}`;
  }).join("; ");
}

export const burn: Command = ({ args, installation }) => {
  refuseOperands(args);
  const options = burnJob({ ...runOptions(args), duration: args.options.duration?.at(-1) });
  const outputs = new Outputs(args, REPORT_FORMATS);
  const { terminal } = outputs;
  const show = timedProgress(terminal, options.seconds);
  return produceReport(installation, outputs, options, async (signal, save) => {
    const report = await runCases(installation, { ...options, signal }, {
      onWarning: warn,
      onChange(partial): void {
        save(partial);
        show(partial.results[0].seconds, describeState(partial));
      },
    });
    terminal.status("");
    terminal.show([...resultBlocks(report, true), ...warningBlocks(report, "every cause")]);
    return report;
  });
};
