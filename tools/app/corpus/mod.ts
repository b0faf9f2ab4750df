/** A corpus of launches: a folder with a `.launch.json` for each, and their contents in `data/`. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../../base/input.ts";
import { namesEndingIn, readVersioned } from "../../../report/stored/corpus_files.ts";
import { writeAtomically } from "../../../report/stored/files.ts";
import { Blobs, requirePlain } from "./blobs.ts";
import { findInconsistency, findOutsideReference, withHarmlessFlags } from "./checks.ts";
import SCHEMA from "./launch.schema.json" with { type: "json" };
import {
  blobsOf,
  familyOf,
  LAUNCH_FORMAT,
  loadProgram,
  segmentFor,
  type StoredLaunch,
} from "./stored_launch.ts";

const EXTENSION = ".launch.json";

/** The launch without the options that a corpus may not hold. */
function withoutVendorFlags(stored: StoredLaunch): StoredLaunch {
  const { program } = stored;
  if (program.kind === "spirv") {
    return { ...stored, program: { ...program, flags: withHarmlessFlags(program.flags) } };
  }
  const units = program.units.map((unit) => ({ ...unit, flags: withHarmlessFlags(unit.flags) }));
  return {
    ...stored,
    program: {
      ...program,
      units,
      linkFlags: program.linkFlags && withHarmlessFlags(program.linkFlags),
    },
  };
}

/** Adds a launch whose contents are in `source`, unless the corpus has it. Nothing is replaced. Returns why it cannot be kept, if it cannot. */
export function addToCorpus(
  folder: string,
  given: StoredLaunch,
  source: Blobs,
): string | undefined {
  const stored = withoutVendorFlags(given);
  const reference = findOutsideReference(loadProgram(source, stored));
  if (reference) return reference;
  const blobs = new Blobs(folder);
  for (const digest of new Set(blobsOf(stored))) blobs.put(source.get(digest));
  const text = `${JSON.stringify(stored)}\n`;
  for (let number = 1;; number++) {
    const path = join(folder, `${familyOf(stored).replace("/", "-")}-${number}${EXTENSION}`);
    if (!existsSync(path)) writeAtomically(path, text, 0o600);
    if (Deno.readTextFileSync(path) === text) return undefined;
  }
}

async function readLaunch(path: string, blobs: Blobs): Promise<StoredLaunch> {
  requirePlain(path, "isFile");
  const stored = await readVersioned<StoredLaunch>(path, {
    noun: "launch",
    field: "launchFormat",
    version: LAUNCH_FORMAT,
    schema: SCHEMA,
  });
  const problem = findInconsistency(blobs, stored) ??
    findOutsideReference(loadProgram(blobs, stored));
  if (problem) throw new InputError(`${path}: ${problem}`);
  return stored;
}

/** The launches of a corpus, by the ends of their ids. Throws an {@linkcode InputError} that names the cause. */
export async function readCorpus(
  folder: string,
): Promise<{ blobs: Blobs; launches: Map<string, StoredLaunch> }> {
  const blobs = new Blobs(folder);
  const launches = new Map<string, StoredLaunch>();
  for (const name of namesEndingIn(folder, [EXTENSION], "launches")) {
    const stored = await readLaunch(join(folder, name), blobs);
    const kernel = segmentFor(stored.kernel);
    const stem = name.slice(0, -EXTENSION.length).replace(`${kernel}-`, "").replace(
      /^\W|[^\w+=.-]/g,
      "_",
    );
    const key = `${kernel}/${stem.replace(/-(\d+)$/, "/$1") || "_"}`;
    if (launches.has(key)) {
      throw new InputError(`${join(folder, name)}: another launch has the same id; rename it`);
    }
    launches.set(key, stored);
  }
  return { blobs, launches };
}
