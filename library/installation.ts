/** This copy of clbench: its version, and how a user starts it. */
import { basename, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "../base/format.ts";
import { InputError } from "../base/input.ts";
import manifest from "../deno.json" with { type: "json" };

/** The version of clbench. */
export const VERSION: string = manifest.version;

/** The command that starts this copy again, from the current folder. `entry` is its main module. */
export function launchCommand(entry: string): string {
  const script = Deno.env.get("CLBENCH_COMMAND");
  if (script) return shellWord(script);
  if (Deno.build.standalone) return shellWord(basename(Deno.execPath()));
  if (entry.includes(`/${manifest.name}/${VERSION}/`)) {
    return `deno run -A jsr:${manifest.name}@${VERSION}`;
  }
  const local = entry.startsWith("file:");
  return `deno run -A ${shellWord(local ? relative(Deno.cwd(), fileURLToPath(entry)) : entry)}`;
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
