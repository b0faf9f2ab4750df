/** Contents in a folder, each named by its SHA-256, so that equal ones are stored once. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatBytes, GiB } from "../../../base/format.ts";
import { InputError } from "../../../base/input.ts";
import { describeFileError, writeAtomically } from "../../../report/stored/files.ts";

const LARGEST = 4 * GiB;

const digestOf = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

/** Throws unless a path is a file or a folder itself. A link could lead out of a corpus. */
export function requirePlain(path: string, kind: "isFile" | "isDirectory"): Deno.FileInfo {
  let info: Deno.FileInfo;
  try {
    info = Deno.lstatSync(path);
  } catch (error) {
    throw new InputError(`${path}: ${describeFileError(error)}`);
  }
  if (!info[kind]) {
    throw new InputError(`${path}: it is not a plain ${kind === "isFile" ? "file" : "folder"}`);
  }
  return info;
}

export class Blobs {
  /** The size of all that this object has added. */
  bytesWritten = 0;
  readonly #folder: string;

  /** They are in the folder `data` of `parent`. */
  constructor(parent: string) {
    this.#folder = join(parent, "data");
  }

  /** Stores some bytes, and returns their digest. */
  put(bytes: Uint8Array): string {
    const digest = digestOf(bytes);
    const path = join(this.#folder, digest);
    if (existsSync(path)) return digest;
    Deno.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeAtomically(path, bytes, 0o600);
    this.bytesWritten += bytes.length;
    return digest;
  }

  /** The size of a blob. Throws an {@linkcode InputError} if it is missing. */
  sizeOf(digest: string): number {
    if (!/^[\da-f]{64}$/.test(digest)) {
      throw new InputError(`"${digest.slice(0, 80)}" is no SHA-256`);
    }
    requirePlain(this.#folder, "isDirectory");
    const path = join(this.#folder, digest);
    const { size } = requirePlain(path, "isFile");
    if (size > LARGEST) {
      throw new InputError(`${path}: it is larger than the limit of ${formatBytes(LARGEST)}`);
    }
    return size;
  }

  /** Throws an {@linkcode InputError} if it is missing or damaged. */
  get(digest: string): Uint8Array {
    this.sizeOf(digest);
    const path = join(this.#folder, digest);
    const bytes = Deno.readFileSync(path);
    if (digestOf(bytes) !== digest) throw new InputError(`${path}: it is damaged`);
    return bytes;
  }
}
