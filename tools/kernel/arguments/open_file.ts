/** Reading parts of a user's data file, within the limits. */
import { InputError } from "../../../base/input.ts";
import { describeFileError } from "../../../report/stored/files.ts";
import { formatBytes, GiB } from "../../../runner/mod.ts";

const LARGEST_FILE = GiB;

/** An ordinary file that is not empty. */
export interface OpenFile {
  path: string;
  size: number;
  /** Reads `size` bytes into the start of a new array of `capacity` bytes. */
  read(start: number, size: number, capacity?: number): Uint8Array;
}

/** Calls `use` with a file. Whatever goes wrong is an {@linkcode InputError} that names the file. */
export function withFile<T>(path: string, use: (file: OpenFile) => T): T {
  try {
    // Opening a pipe would wait for its writer, so the kind of file is checked first.
    const { size, isFile, isDirectory } = Deno.statSync(path);
    if (isDirectory) throw new InputError("it is a folder");
    if (!isFile) {
      throw new InputError('it is a device or a pipe; give an ordinary file, or the word "zeros"');
    }
    if (size === 0) throw new InputError("it is empty");
    if (size > LARGEST_FILE) {
      throw new InputError(`it is larger than the limit of ${formatBytes(LARGEST_FILE)}`);
    }
    using file = Deno.openSync(path);
    return use({
      path,
      size,
      read(start, length, capacity = length): Uint8Array {
        const bytes = new Uint8Array(capacity);
        file.seekSync(start, Deno.SeekMode.Start);
        for (let done = 0; done < length;) {
          const count = file.readSync(bytes.subarray(done, length));
          if (!count) throw new InputError("it is cut short");
          done += count;
        }
        return bytes;
      },
    });
  } catch (error) {
    throw new InputError(
      `${path}: ${error instanceof InputError ? error.message : describeFileError(error)}`,
    );
  }
}
