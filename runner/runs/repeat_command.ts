/** The command that repeats a result's failure. */
import { commandLine, posixWord } from "../../base/shell.ts";
import { resolveSettings } from "../cases/settings.ts";
import { type Installation, launchCommand } from "../installation.ts";
import type { JobOptions, PlannedTask } from "../planning/job.ts";

/** The environment variables that decide which drivers are loaded, and which devices those have. */
const DRIVER_VARIABLES = [
  "CLBENCH_LIBRARY",
  "OCL_ICD_VENDORS",
  "OCL_ICD_FILENAMES",
  "OPENCL_VENDOR_PATH",
  "RUSTICL_ENABLE",
  "POCL_DEVICES",
];

/** The command that runs one subcase on the same driver or, without a key, all that the task ran. */
export function repeatCommand(
  installation: Installation,
  options: JobOptions,
  { entry, deviceSpec, only }: PlannedTask,
  key?: string,
): string {
  const { level, seed } = resolveSettings(options);
  const { memory, timeout, wide, repeat, wrap } = options;
  const variables = DRIVER_VARIABLES.filter((name) => Deno.env.get(name));
  // cmd and PowerShell have no common way to set a variable.
  const [inOptions, inFront] = Deno.build.os === "windows" ? [variables, []] : [[], variables];
  const env = inOptions.map((name) => `${name}=${Deno.env.get(name)}`);
  const command = options.command ?? ["run", entry.id];
  const values = options.command ? { device: deviceSpec, seed, memory, timeout } : {
    device: deviceSpec,
    level,
    seed,
    memory,
    timeout,
    repeat,
    wrap,
    suite: entry.module?.given,
    subcase: key || only,
  };
  const flags = Object.entries({ ...values, env }).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((each) => [`--${name}`, String(each)])
  );
  const settings = inFront.map((name) => `${name}=${posixWord(Deno.env.get(name)!)}`);
  // What follows `--` is another program's.
  const end = command.includes("--") ? command.indexOf("--") : command.length;
  const words = command.toSpliced(end, 0, ...flags, ...wide ? ["--wide"] : []);
  return [...settings, commandLine([...launchCommand(installation.entry), ...words])].join(" ");
}
