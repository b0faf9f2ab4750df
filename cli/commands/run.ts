import { plain } from "../../base/format.ts";
import { requireWorkers } from "../../runner/installation.ts";
import { runCases } from "../../runner/runs/run_cases.ts";
import { againstOptions, runOptions } from "../arguments.ts";
import type { Command } from "../command.ts";
import { REPORT_FORMATS } from "../formats.ts";
import { Outputs } from "../outputs.ts";
import { produceReport } from "../producing.ts";
import { progress } from "../progress.ts";
import { stderr } from "../terminal.ts";

export const run: Command = ({ args, installation }) => {
  requireWorkers();
  const resumed = args.options.resume?.slice(-1);
  args.options.json ??= resumed;
  const outputs = new Outputs(args, REPORT_FORMATS, [
    ...resumed ?? [],
    ...args.options["only-failed"] ?? [],
  ]);
  const { terminal } = outputs;
  const { verbose, wrap, bisect } = args.options;
  function showOutput(text: string): void {
    terminal.status("");
    stderr.write(plain(text));
  }
  const options = { ...runOptions(args), ...againstOptions(args) };
  return produceReport(
    installation,
    outputs,
    { ...options, verbose: !!verbose, bisect: !!bisect },
    async (signal, onChange) => {
      using view = progress(terminal, !!verbose);
      const onOutput = verbose || wrap ? showOutput : undefined;
      return await runCases(installation, { ...options, signal }, { ...view, onChange, onOutput });
    },
  );
};
