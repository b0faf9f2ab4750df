/** Building a reproducer and running it, to see whether it fails by itself. */
import { join } from "node:path";
import type { Outcome } from "../../base/result.ts";
import type { WorkerOptions } from "../workers/process.ts";

/** How a program ended. It is `untried` where there is no C compiler, or no OpenCL header. */
export type TrialOutcome = Outcome | "untried";

/** Seconds after which a program counts as hung, if the run's own timeout is longer. */
const LONGEST = 30;

/** Not every build of MinGW has a `cc`. */
const COMPILER = Deno.build.os === "windows" ? "gcc" : "cc";

/** How to link with OpenCL. Linux and Windows have their loaders' files even without a development package. */
function linkerOptions(): string[] {
  if (Deno.build.os === "darwin") return ["-framework", "OpenCL"];
  if (Deno.build.os === "windows") {
    return [join(Deno.env.get("SystemRoot")!, "System32/OpenCL.dll")];
  }
  return ["-l:libOpenCL.so.1"];
}

/** Whether a program has been built. */
async function build(source: string, program: string): Promise<boolean> {
  const library = Deno.env.get("CLBENCH_LIBRARY");
  const args = ["-w", source, "-o", program, ...library ? [library] : [], ...linkerOptions()];
  try {
    return (await new Deno.Command(COMPILER, { args }).output()).success;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}

/** Builds a program in `folder`, and runs it in the environment of a worker. */
export async function tryProgram(
  text: string,
  folder: string,
  { env, timeout, signal }: Pick<WorkerOptions, "env" | "timeout" | "signal">,
): Promise<TrialOutcome> {
  const source = join(folder, "program.c");
  const program = join(folder, Deno.build.os === "windows" ? "program.exe" : "program");
  await Deno.writeTextFile(source, text);
  if (!await build(source, program)) return "untried";
  const late = AbortSignal.timeout(1000 * Math.min(timeout, LONGEST));
  const variables = Object.entries({ ...Deno.env.toObject(), ...env }).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value]]
  );
  const child = new Deno.Command(program, {
    clearEnv: true,
    env: Object.fromEntries(variables),
    stdin: "null",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  // A driver may catch the gentler signals.
  const kill = (): void => child.kill("SIGKILL");
  const stop = AbortSignal.any([late, ...signal ? [signal] : []]);
  stop.addEventListener("abort", kill);
  const { code, stdout } = await child.output().finally(() =>
    stop.removeEventListener("abort", kill)
  );
  if (stop.aborted) return late.aborted ? "timeout" : "notrun";
  if (/WRONG\r?\n/.test(new TextDecoder().decode(stdout))) return "fail";
  // With status 2, a call that had succeeded in the recording was refused.
  return code === 0 ? "pass" : code === 2 ? "error" : "crash";
}
