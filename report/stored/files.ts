/** Reading what users have saved, and writing files that are never left half written. */
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { formatBytes, MiB } from "../../base/format.ts";
import { InputError, messageOf } from "../../base/input.ts";
import { parseReport } from "./json.ts";
import type { Report } from "./report.ts";

/** The limit on a saved report's size. */
export const LARGEST_REPORT: number = 256 * MiB;

/** The reason in a file system error, without the call and the path that Deno appends. */
export function describeFileError(error: unknown): string {
  return messageOf(error).replace(/ \(os error.*/s, "").toLowerCase();
}

/** Whether an error is the operating system's, such as a full disk, rather than a fault in clbench. */
export function isSystemError(error: unknown): error is Error {
  return error instanceof Error && /\(os error \d+\)/.test(error.message);
}

/** Writes a file under another name and then renames it, so that a failure or a kill leaves the old file or none. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const draft = join(dirname(path), `.${basename(path).slice(0, 64)}.${crypto.randomUUID()}`);
  Deno.writeTextFileSync(draft, "", { createNew: true, mode });
  try {
    Deno.writeFileSync(
      draft,
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    );
    Deno.renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The text of a UTF-8 file of at most `limit` bytes. Pipes are cut off at the limit too. */
export async function readText(path: string, limit: number): Promise<string> {
  const tooLarge = new InputError(`${path}: it is larger than the limit of ${formatBytes(limit)}`);
  try {
    if ((await Deno.stat(path)).size > limit) throw tooLarge;
    const chunks: BlobPart[] = [];
    const file = await Deno.open(path);
    let size = 0;
    for await (const chunk of file.readable) {
      if ((size += chunk.length) > limit) throw tooLarge;
      chunks.push(chunk);
    }
    return await new Blob(chunks).text();
  } catch (error) {
    throw error === tooLarge ? error : new InputError(`${path}: ${describeFileError(error)}`);
  }
}

/** What the results of like machines have alike, and makes up most of their size. */
const REPEATED = [
  "message",
  "repeat",
  "known",
  "bugs",
  "output",
  "subcases",
  "mismatches",
  "accuracy",
  "details",
] as const;

/** Reads many reports. What is the same in several of them is held once. */
export async function readReports(paths: readonly string[]): Promise<Report[]> {
  const seen = new Map<string, unknown>();
  const reports: Report[] = [];
  for (const path of paths) {
    const report = await readReport(path);
    for (const result of report.results) {
      for (const name of REPEATED.filter((each) => each in result)) {
        const text = JSON.stringify(result[name]);
        if (!seen.has(text)) seen.set(text, result[name]);
        Reflect.set(result, name, seen.get(text));
      }
    }
    reports.push(report);
  }
  return reports;
}

/**
 * Reads a saved report of up to 256 MiB. Throws an {@linkcode InputError} that names the cause.
 *
 * @param path A file that `--json` wrote, in this or an earlier release.
 * @throws {InputError} If it cannot be read, or is no report.
 */
export async function readReport(path: string): Promise<Report> {
  return parseReport(await readText(path, LARGEST_REPORT), path);
}
