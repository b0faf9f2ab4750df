/** Finds the outside programs that a reduction uses. */
import { readdirSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The first file on the PATH whose name matches. */
export function findProgram(name: RegExp): string | undefined {
  for (const folder of Deno.env.get("PATH")?.split(delimiter) ?? []) {
    try {
      const found = readdirSync(folder).find((file) => name.test(file));
      if (found) return resolve(folder, found);
    } catch {
      // The PATH may name folders that are missing or private.
    }
  }
}
