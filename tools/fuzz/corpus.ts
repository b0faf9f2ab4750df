/** The corpus: a folder with the kernel or the sequence of each finding. Users keep it, so each kind has a versioned format. */
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { portableName } from "../../base/file_names.ts";
import { InputError } from "../../base/input.ts";
import { namesEndingIn, readVersioned } from "../../report/stored/corpus_files.ts";
import { writeAtomically } from "../../report/stored/files.ts";
import { describeSequence } from "../../suites/conformance/sequences/description.ts";
import type { Sequence } from "../../suites/conformance/sequences/sequence.ts";
import { faultOf } from "../../suites/conformance/sequences/validity.ts";
import type { Specimen } from "../../suites/generator/specimen.ts";
import KERNEL_SCHEMA from "./corpus.schema.json" with { type: "json" };
import SEQUENCE_SCHEMA from "./sequence.schema.json" with { type: "json" };

/** What a finding runs. */
export type Input = { specimen: Specimen } | { sequence: Sequence };

/** The formats that this release writes. It reads every earlier one. */
const KERNEL = {
  noun: "finding",
  extension: ".finding.json",
  field: "corpusFormat",
  version: 2,
  schema: KERNEL_SCHEMA,
};
const SEQUENCE = {
  noun: "sequence",
  extension: ".sequence.json",
  field: "sequenceFormat",
  version: 1,
  schema: SEQUENCE_SCHEMA,
};

/** One finding, as it is stored beside the version of its format. */
export type CorpusEntry = Input & {
  /** The finding's key. */
  signature: string;
  /** The device and the driver on which it failed. */
  foundOn: string;
};

/** Stores a finding, with its source or its description beside it for people to read. Returns the path without an extension. */
export function saveFinding(folder: string, finding: CorpusEntry): string {
  const [{ extension, field, version }, input, readable, text] = "specimen" in finding
    ? [KERNEL, finding.specimen, ".cl", finding.specimen.source]
    : [SEQUENCE, finding.sequence, ".txt", describeSequence(finding.sequence)];
  const digest = createHash("sha256").update(JSON.stringify(input)).digest("hex").slice(0, 8);
  const path = join(folder, `${portableName(finding.signature)}-${digest}`);
  writeAtomically(path + extension, `${JSON.stringify({ [field]: version, ...finding })}\n`);
  writeAtomically(path + readable, `${text}\n`);
  return path;
}

/** Removes the files that {@linkcode saveFinding} wrote. */
export function removeFinding(path: string): void {
  for (const extension of [KERNEL.extension, ".cl", SEQUENCE.extension, ".txt"]) {
    rmSync(path + extension, { force: true });
  }
}

/** The words after `clbench` that replay a corpus. */
export const replayCommand = (folder: string): string[] => ["fuzz", "--replay", "--corpus", folder];

async function readInput(path: string): Promise<Input> {
  if (path.endsWith(KERNEL.extension)) {
    return { specimen: (await readVersioned<{ specimen: Specimen }>(path, KERNEL)).specimen };
  }
  const { sequence } = await readVersioned<{ sequence: Sequence }>(path, SEQUENCE);
  const fault = faultOf(sequence);
  if (fault) throw new InputError(`${path}: not a valid sequence: ${fault}`);
  return { sequence };
}

/** The inputs of a corpus, by the keys that a replay gives them. Throws an `InputError` that names the cause. */
export async function readCorpus(folder: string): Promise<Record<string, Input>> {
  const inputs = new Map<string, Input>();
  for (const name of namesEndingIn(folder, [KERNEL.extension, SEQUENCE.extension], "findings")) {
    const stem = name.replace(/\.\w+\.json$/, "").replace(/^\W|[^\w+=.-]/g, "_") || "_";
    // Two names may differ only in characters that a key cannot have.
    let key = stem;
    for (let n = 2; inputs.has(key); n++) key = `${stem}_${n}`;
    inputs.set(key, await readInput(join(folder, name)));
  }
  return Object.fromEntries(inputs);
}
