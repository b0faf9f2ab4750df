/** This copy of clbench: its version, and how a user starts it. */
import { existsSync } from "node:fs";
import { basename, delimiter, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../base/input.ts";
import manifest from "../deno.json" with { type: "json" };
import type { DeviceIdentity } from "../ffi/mod.ts";
import type { DriverBug } from "./cases/known_bugs.ts";
import type { Suite } from "./cases/suite.ts";

/** What the main module hands to the runner, which imports neither it nor any suite. */
export interface Installation {
  /** The URL of the main module, which workers start too. */
  entry: string;
  /** The suites of `clbench run`. */
  suites: readonly Suite[];
  knownBugsOf(device: DeviceIdentity): readonly DriverBug[];
}

/** The version of clbench. */
export const VERSION: string = manifest.version;

const LONGEST_SCRIPT = 4096;

const isFromJsr = (entry: string): boolean => entry.includes(`/${manifest.name}/${VERSION}/`);

/** Whether the `clbench` on the PATH is the script that `deno install` has written for this copy. */
function isInstalled(entry: string): boolean {
  const script = (Deno.env.get("PATH") ?? "").split(delimiter).map((folder) =>
    join(folder, "clbench")
  ).find(existsSync);
  if (!script || Deno.statSync(script).size > LONGEST_SCRIPT) return false;
  const text = Deno.readTextFileSync(script);
  return text.includes(entry) || (isFromJsr(entry) && text.includes(`jsr:${manifest.name}`));
}

/** The words of the command that starts this copy again, from the current folder. `entry` is its main module. */
export function launchCommand(entry: string): string[] {
  const script = Deno.env.get("CLBENCH_COMMAND");
  if (script) return [script];
  if (Deno.build.standalone) return [basename(Deno.execPath())];
  if (isInstalled(entry)) return ["clbench"];
  const run = ["deno", "run", "-A"];
  if (isFromJsr(entry)) return [...run, `jsr:${manifest.name}@${VERSION}`];
  const local = entry.startsWith("file:");
  return [...run, local ? relative(Deno.cwd(), fileURLToPath(entry)) : entry];
}

/** An import map in which the package and each of its entry points stand for this copy, which has every export. */
export function ownImportMap(entry: string): string {
  const names = Object.keys(manifest.exports).map((path) => manifest.name + path.slice(1));
  const imports = Object.fromEntries(names.map((name) => [name, entry]));
  return `data:application/json,${encodeURIComponent(JSON.stringify({ imports }))}`;
}

/** The oldest Deno on which clbench has been seen to work. */
const OLDEST_DENO = "2.7";

/** What starting workers takes. `ffi` is the workers' need, but they must not get what the user denied. */
const WORKER_PERMISSIONS = ["ffi", "run", "env", "read", "write", "sys"] as const;

/** Throws, naming the flags to add, unless Deno has granted each permission without a scope. */
export function requirePermissions(names: readonly typeof WORKER_PERMISSIONS[number][]): void {
  const missing = names.filter((name) => {
    const { state, partial } = Deno.permissions.querySync({ name });
    return state !== "granted" || (partial && name === "ffi");
  });
  if (missing.length === 0) return;
  const flags = missing.map((name) => `--allow-${name}`).join(" ");
  throw new InputError(`Deno permissions are missing; add ${flags} (without a list), or just -A`);
}

/** Throws, saying what to change, unless this process can start workers. */
export function requireWorkers(): void {
  if (Deno.version.deno.localeCompare(OLDEST_DENO, "en", { numeric: true }) < 0) {
    throw new InputError(
      `Deno ${OLDEST_DENO} or later is needed, and this is ${Deno.version.deno}`,
    );
  }
  requirePermissions(WORKER_PERMISSIONS);
}
