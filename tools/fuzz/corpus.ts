/** The corpus: a folder with each finding's kernel, its launch and its right results. Users keep it, so it has a version. */
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { namesEndingIn, readVersioned } from "../../report/stored/corpus_files.ts";
import { writeAtomically } from "../../report/stored/files.ts";
import type { Specimen } from "../../suites/generator/specimen.ts";
import SCHEMA from "./corpus.schema.json" with { type: "json" };

/** The version of the format that this release writes. It reads every earlier one. */
const CORPUS_FORMAT = 1;
const EXTENSION = ".finding.json";

/** One finding, as it is stored. */
export interface CorpusEntry {
  corpusFormat: number;
  /** The finding's key. */
  signature: string;
  /** The device and the driver on which the kernel failed. */
  foundOn: string;
  specimen: Specimen;
}

/** Stores a finding, with its source beside it for people to read. Returns the path without an extension. */
export function saveFinding(folder: string, finding: Omit<CorpusEntry, "corpusFormat">): string {
  const { signature, specimen } = finding;
  const digest = createHash("sha256").update(JSON.stringify(specimen)).digest("hex").slice(0, 8);
  const path = join(folder, `${signature.replaceAll("/", "_")}-${digest}`);
  const entry = { corpusFormat: CORPUS_FORMAT, ...finding };
  writeAtomically(path + EXTENSION, `${JSON.stringify(entry)}\n`);
  writeAtomically(`${path}.cl`, `${specimen.source}\n`);
  return path;
}

/** Removes the files that {@linkcode saveFinding} wrote. */
export function removeFinding(path: string): void {
  for (const extension of [EXTENSION, ".cl"]) rmSync(path + extension, { force: true });
}

/** The words after `clbench` that replay a corpus. */
export const replayCommand = (folder: string): string[] => ["fuzz", "--replay", "--corpus", folder];

/** The specimens of a corpus, by the keys that a replay gives them. Throws an `InputError` that names the cause. */
export async function readCorpus(folder: string): Promise<Record<string, Specimen>> {
  const format = { noun: "finding", field: "corpusFormat", version: CORPUS_FORMAT, schema: SCHEMA };
  const specimens = new Map<string, Specimen>();
  for (const name of namesEndingIn(folder, EXTENSION, "findings")) {
    const stem = name.slice(0, -EXTENSION.length).replace(/^\W|[^\w+=.-]/g, "_") || "_";
    // Two names may differ only in characters that a key cannot have.
    let key = stem;
    for (let n = 2; specimens.has(key); n++) key = `${stem}_${n}`;
    specimens.set(key, (await readVersioned<CorpusEntry>(join(folder, name), format)).specimen);
  }
  return Object.fromEntries(specimens);
}
