import { oneLine, plain } from "../base/format.ts";
import { InputError } from "../base/input.ts";
import { AmbiguousDeviceError, NoDeviceError } from "../ffi/mod.ts";
import { isSystemError } from "../report/stored/files.ts";
import { type Installation, requirePermissions, VERSION } from "../runner/installation.ts";
import { parseArguments } from "./arguments.ts";
import { type Command, EXIT } from "./command.ts";
import { app } from "./commands/app.ts";
import { burn } from "./commands/burn.ts";
import { compare } from "./commands/compare.ts";
import { completion } from "./commands/completion.ts";
import { devices } from "./commands/devices.ts";
import { doctor } from "./commands/doctor.ts";
import { fuzz } from "./commands/fuzz.ts";
import { kernel } from "./commands/kernel.ts";
import { list } from "./commands/list.ts";
import { report } from "./commands/report.ts";
import { run } from "./commands/run.ts";
import type { CommandName } from "./grammar.ts";
import { helpFor, SUITE_PATTERNS } from "./help.ts";
import { stderr, stdout } from "./terminal.ts";

const COMMANDS: Record<CommandName, Command> = {
  run,
  burn,
  fuzz,
  kernel,
  app,
  list,
  devices,
  doctor,
  report,
  compare,
  completion,
};

/** Carries out one `--env`. */
function setVariable(setting: string): void {
  const [, name, value] = setting.match(/^([^=]+)=(.*)$/s) ?? [];
  if (!name) throw new InputError(`--env needs NAME=VALUE, not "${setting}"`);
  requirePermissions(["env"]);
  Deno.env.set(name, value);
}

async function runCommand(installation: Installation, words: readonly string[]): Promise<number> {
  try {
    const args = parseArguments(words, SUITE_PATTERNS);
    const { help, version, env } = args.options;
    env?.forEach(setVariable);
    let status: number = EXIT.ok;
    if (help || version) stdout.line(help ? helpFor(args) : `clbench ${VERSION}`);
    else status = await COMMANDS[args.command]({ args, installation });
    stdout.requireWritten();
    return status;
  } catch (error) {
    const listsDevices = error instanceof NoDeviceError || error instanceof AmbiguousDeviceError;
    if (!listsDevices && !(error instanceof InputError) && !isSystemError(error)) throw error;
    stderr.line(`clbench: ${listsDevices ? plain(error.message) : oneLine(error.message)}`);
    return error instanceof NoDeviceError ? EXIT.noDevice : EXIT.badInput;
  }
}

/** Runs the command line, and returns the exit status. */
export async function main(installation: Installation, words: readonly string[]): Promise<number> {
  const status = await runCommand(installation, words);
  return status === EXIT.noDevice && words.includes("--bisect") ? EXIT.untestable : status;
}
