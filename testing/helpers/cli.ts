/** Running clbench as users do. */
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Result } from "../../mod.ts";
import { noteCaught } from "../faults/caught.ts";
import { DRIVERS, type Fault, planting } from "./drivers.ts";
import { ROOT, type Scratch, scratch } from "./files.ts";

export const MAIN: string = join(ROOT, "mod.ts");

/** Where and on what a process runs. The default is PoCL, as it is. */
export interface Setting {
  driver?: keyof typeof DRIVERS;
  faults?: readonly Fault[];
  env?: Record<string, string>;
  cwd?: string;
}

export const withFaults = (...faults: Fault[]): Setting => ({ faults });

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

export function start(
  program: string,
  args: readonly string[],
  setting: Setting = {},
): Deno.ChildProcess {
  const { driver = "pocl", faults, env, cwd } = setting;
  return new Deno.Command(program, {
    args: [...args],
    cwd,
    env: {
      NO_COLOR: "1",
      RUSTICL_ENABLE: "",
      ...DRIVERS[driver],
      ...faults && planting(faults),
      ...env,
    },
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

export async function finished(child: Deno.ChildProcess): Promise<Finished> {
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

export function deno(args: readonly string[], setting?: Setting): Promise<Finished> {
  return finished(start(Deno.execPath(), args, setting));
}

/** Runs the body of a script, in which all of clbench's exports are in scope. */
export async function script(body: string, setting?: Setting): Promise<Finished> {
  const names = Object.keys(await import(MAIN)).join(", ");
  return deno(["eval", `import { ${names} } from "${MAIN}"; ${body}`], setting);
}

/** A scratch folder with a user's suite in `module`, whose source has `check`, `suite` and `names` in scope. */
export function userSuite(source: string, ...names: string[]): Scratch & { module: string } {
  const folder = scratch();
  const imports = `import { ${["check", "suite", ...names].join(", ")} } from "${MAIN}";`;
  return { ...folder, module: folder.file("suite.ts", `${imports}\n${source}`) };
}

/** Runs a bash script in which `clbench` and `deno` are commands, whatever the PATH holds. */
export function shell(commands: string, setting?: Setting): Promise<Finished> {
  const define = `deno() { "$0" "$@"; }; clbench() { deno run -A "${MAIN}" "$@"; }`;
  return finished(start("bash", ["-c", `${define}; ${commands}`, Deno.execPath()], setting));
}

export function clbench(args: readonly string[], setting?: Setting): Promise<Finished> {
  return deno(["run", "-A", MAIN, ...args], setting);
}

/** The results of a run. `line` holds its arguments, separated by spaces. */
export async function resultsOf(line: string, setting?: Setting): Promise<Result[]> {
  const { code, stdout, stderr } = await clbench([...line.split(" "), "--json", "-"], setting);
  assert.ok(code <= 1 && stdout !== "", stderr);
  const { results } = JSON.parse(stdout);
  if (setting?.faults?.length || setting?.env?.CLBENCH_LIBRARY) noteCaught(results);
  return results;
}

/** Asserts that every case of a run ends as `outcome`, with a fitting message. Returns the results. */
export async function expectAll(
  outcome: Result["outcome"],
  line: string,
  faults: readonly Fault[],
  message: RegExp = /(?:)/,
): Promise<Result[]> {
  const results = await resultsOf(line, { faults });
  assert.notEqual(results.length, 0);
  for (const result of results) {
    assert.equal(result.outcome, outcome, `${result.id}: ${result.outcome}: ${result.message}`);
    assert.match(result.message ?? "", message);
    if (outcome !== "pass") assert.deepEqual(result.metrics, []);
  }
  return results;
}

/** Asserts that the one case of a run fails, and not by a known bug. Returns its result. */
export async function expectCaught(line: string, setting: Setting): Promise<Result> {
  const [result, ...others] = await resultsOf(line, setting);
  assert.deepEqual([result.outcome, result.known, others], ["fail", undefined, []], result.message);
  // A fault that only breaks the build would prove nothing.
  assert.doesNotMatch(result.message!, /CL_(BUILD|COMPILE)_PROGRAM_FAILURE/);
  return result;
}

/** Asserts a refusal: exit 2, and one line that fits. */
export function assertRefused({ code, stderr }: Finished, message: RegExp): void {
  assert.equal(code, 2, stderr);
  assert.match(stderr, /^clbench: [^\n]*\n$/);
  assert.match(stderr, message);
}

/** Waits, for up to 30 seconds, until `ready` returns something. */
export async function until<T>(ready: () => T): Promise<NonNullable<T>> {
  for (let tries = 0; tries < 600; tries++) {
    const value = ready();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error(`never true: ${ready}`);
}
