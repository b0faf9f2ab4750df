/** The command that repeats a result's failure, in any shell. */
import { byUrgency } from "../base/combine.ts";
import { shellWord } from "../base/format.ts";
import { type Findings, problemsIn } from "../base/result.ts";
import { resolveSettings } from "../runner/cases/settings.ts";
import { launchCommand } from "./installation.ts";
import type { JobOptions } from "./options.ts";
import type { PlannedTask } from "./plan.ts";

/** The environment variables that decide which drivers are loaded, and which devices those have. */
const DRIVER_VARIABLES = [
  "CLBENCH_LIBRARY",
  "OCL_ICD_VENDORS",
  "OCL_ICD_FILENAMES",
  "RUSTICL_ENABLE",
  "POCL_DEVICES",
];

/** The command that runs the subcase which the findings' message describes, on the same driver. */
export function repeatCommand(
  main: string,
  options: JobOptions,
  { entry, deviceSpec }: PlannedTask,
  findings: Findings,
): string {
  const { level, seed } = resolveSettings(options);
  const { memory, timeout, wide } = options;
  const [described] = problemsIn(findings).toSorted(byUrgency);
  // A timed case has a command of its own, which is named after its suite.
  const command = entry.timed ? [entry.id.split("/")[0]] : ["run", entry.id];
  const values = entry.timed
    ? { device: deviceSpec, duration: options.seconds, seed, memory, timeout }
    : {
      device: deviceSpec,
      level,
      seed,
      memory,
      timeout,
      suite: entry.module?.given,
      subcase: described?.key || options.subcase,
    };
  const flags = Object.entries(values).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((each) => [`--${name}`, String(each)])
  );
  const settings = DRIVER_VARIABLES.filter((name) => Deno.env.get(name))
    .map((name) => `${name}=${shellWord(Deno.env.get(name)!)}`);
  const words = [...command, ...flags, ...wide ? ["--wide"] : []];
  return [...settings, launchCommand(main), ...words.map(shellWord)].join(" ");
}
