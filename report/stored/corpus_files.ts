/** Reading the folders that users keep: one versioned JSON file for each entry. */
import { MiB } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import { describeFileError, readText } from "./files.ts";
import { firstViolation, type Rule } from "./schema.ts";

const LARGEST_ENTRY = 16 * MiB;

/** A stored format. */
export interface EntryFormat {
  /** What one entry is called. */
  noun: string;
  /** The field that holds its version, and the version that this release writes. */
  field: string;
  version: number;
  schema: Rule;
}

/** The sorted names in a folder that have one of some extensions. Throws an {@linkcode InputError} if there are none. */
export function namesEndingIn(
  folder: string,
  extensions: readonly string[],
  plural: string,
): string[] {
  let names: string[];
  try {
    names = Array.from(Deno.readDirSync(folder), ({ name }) => name).filter((name) =>
      extensions.some((extension) => name.endsWith(extension))
    );
  } catch (error) {
    throw new InputError(`${folder}: ${describeFileError(error)}`);
  }
  if (names.length > 0) return names.sort();
  throw new InputError(
    `${folder} has no ${plural}: no name in it ends in ${extensions.join(" or ")}`,
  );
}

/** Reads one entry. Throws an {@linkcode InputError} if it is damaged, foreign or too new. */
export async function readVersioned<Entry>(
  path: string,
  { noun, field, version, schema }: EntryFormat,
): Promise<Entry> {
  const text = await readText(path, LARGEST_ENTRY);
  let entry: Record<string, number> | null;
  try {
    entry = JSON.parse(text);
  } catch {
    throw new InputError(`${path}: it is truncated or damaged`);
  }
  if (entry && entry[field] > version) {
    throw new InputError(
      `${path}: format ${entry[field]} is newer than this release's ${version}; upgrade clbench`,
    );
  }
  const wrong = firstViolation(entry, schema, 0);
  if (wrong) throw new InputError(`${path}: not a ${noun}: ${wrong.slice(1)}`);
  return entry as Entry;
}
