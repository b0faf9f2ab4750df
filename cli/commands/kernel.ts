import { InputError } from "../../base/input.ts";
import type { Result } from "../../base/result.ts";
import { byDevice, deviceLabel, type Report } from "../../report/stored/report.ts";
import { toneFor } from "../../report/views/attention.ts";
import type { Block } from "../../report/views/document.ts";
import { explanation } from "../../report/views/explanation.ts";
import { figureLines } from "../../report/views/overview.ts";
import { requireWorkers } from "../../runner/installation.ts";
import { filesOf } from "../../tools/kernel/arguments/mod.ts";
import { checkKernelWith } from "../../tools/kernel/mod.ts";
import type { KernelOptions } from "../../tools/kernel/options.ts";
import { type Arguments, numberOption, runOptions } from "../arguments.ts";
import type { Command } from "../command.ts";
import { REPORT_FORMATS } from "../formats.ts";
import { Outputs } from "../outputs.ts";
import { produceReport } from "../producing.ts";

/** The values of an option that is given as `NAME=VALUE`. Without `otherwise`, the value cannot be left out. */
function namedValues(
  args: Arguments,
  option: "arg" | "define" | "reference",
  otherwise?: string,
): Record<string, string> {
  return Object.fromEntries((args.options[option] ?? []).map((text) => {
    const [, name, value = otherwise] = text.match(/^([^=]*)(?:=(.*))?$/s)!;
    if (value === undefined) throw new InputError(`--${option} needs NAME=VALUE, not "${text}"`);
    return [name.trim(), value];
  }));
}

function kernelOptions(args: Arguments): KernelOptions {
  const { operands, options } = args;
  if (operands.length === 0) {
    throw new InputError("kernel needs a file, and perhaps a kernel's name: FILE.cl… [NAME]");
  }
  const last = operands.at(-1)!;
  const isName = operands.length > 1 && /^\w+$/.test(last);
  const [file, name] = isName ? [operands.slice(0, -1), last] : [operands];
  const sizes = (option: "global" | "local" | "offset"): number[] | undefined =>
    options[option]?.at(-1)?.trim().split(/\s*[,;x×\s]\s*/i).map(Number);
  const global = sizes("global");
  if (!global) throw new InputError("kernel needs the number of work-items, such as --global 1024");
  const { device, seed, timeout, repro } = runOptions(args);
  return {
    ...{ file, name, global, device, seed, timeout, repro },
    local: sizes("local"),
    offset: sizes("offset"),
    references: namedValues(args, "reference"),
    duration: options.duration?.at(-1),
    reduce: options.reduce?.at(-1),
    args: namedValues(args, "arg"),
    defines: namedValues(args, "define", "1"),
    flags: options.flags?.join(" "),
    tolerance: numberOption(args, "tolerance"),
  };
}

/** The files that no output may overwrite. */
function inputFiles({ file, args = {}, references = {} }: KernelOptions): string[] {
  return [file, [...Object.values(args), ...Object.values(references)].map(String).flatMap(filesOf)]
    .flat();
}

function describeResult(result: Result): string {
  const { outcome, message = "", bugs = [] } = result;
  const known = bugs.map(({ id, cause, workaround }) =>
    `  ${id}: ${cause}${workaround ? `. Workaround: ${workaround}` : ""}`
  );
  return [
    ...outcome === "pass"
      ? [message, ...figureLines(result)]
      : [explanation({ ...result, step: undefined })],
    ...known.length > 0 ? ["Known bugs of this driver that may touch the kernel:", ...known] : [],
  ].join("\n");
}

function kernelBlocks(report: Report): Block[] {
  return byDevice(report).flatMap(({ device, results: [result] }): Block[] => [
    {
      kind: "title",
      text: `${result.outcome}: ${result.id} on ${
        deviceLabel(device)
      }, ${device.platform} ${device.driver}`,
      tone: toneFor(result),
    },
    { kind: "code", text: describeResult(result) },
  ]);
}

export const kernel: Command = ({ args, installation }) => {
  requireWorkers();
  const options = kernelOptions(args);
  const outputs = new Outputs(args, REPORT_FORMATS, [], inputFiles(options));
  return produceReport(
    installation,
    outputs,
    { timeout: options.timeout, view: (report) => outputs.terminal.show(kernelBlocks(report)) },
    (signal) =>
      checkKernelWith(installation, { ...options, signal }, {
        onProgress: (text) => outputs.terminal.status(text),
      }),
  );
};
