import { formatCount, oneLine } from "../../base/format.ts";
import { diagnose, type Observation } from "../../runner/drivers/diagnosis.ts";
import { requireWorkers } from "../../runner/installation.ts";
import { workerOptions } from "../../runner/planning/options.ts";
import type { WorkerOptions } from "../../runner/workers/process.ts";
import { refuseOperands, runOptions } from "../arguments.ts";
import { type Command, EXIT, interruption } from "../command.ts";
import { stderr, stdout, type Terminal } from "../terminal.ts";

const TONES = { ok: "good", note: "warn", problem: "bad" } as const;

function show(terminal: Terminal, observations: Observation[]): void {
  for (const { status, subject, text, remedy } of observations) {
    terminal.line(
      `${terminal.tone(TONES[status], status.padEnd(8))}${oneLine(`${subject}: ${text}`)}`,
    );
    if (remedy) terminal.line(`${" ".repeat(8)}${oneLine(remedy)}`);
  }
}

/** What other commands do when they find no device: say why. Returns their exit status. */
export async function explainNoDevice(launch: WorkerOptions): Promise<number> {
  const observations = await diagnose(launch);
  if (launch.signal?.aborted) return EXIT.interrupted;
  stderr.line("clbench: no usable OpenCL device was found");
  show(stderr, observations);
  return EXIT.noDevice;
}

export const doctor: Command = async ({ args, installation }) => {
  refuseOperands(args);
  requireWorkers();
  using interrupt = interruption();
  const observations = await diagnose(
    workerOptions(installation, { ...runOptions(args), signal: interrupt.signal }),
  );
  if (interrupt.signal.aborted) return EXIT.interrupted;
  show(stdout, observations);
  const usable = observations.filter(({ usable }) => usable).length;
  const problems = observations.filter(({ status }) => status === "problem").length;
  stdout.line(`\n${formatCount(usable, "usable device")}, ${formatCount(problems, "problem")}`);
  return usable === 0 ? EXIT.noDevice : problems > 0 ? EXIT.unexpected : EXIT.ok;
};
