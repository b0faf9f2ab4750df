/** The contents of a buffer from a user's file: raw bytes, or NumPy's `.npy`. */
import { InputError, messageOf } from "../../base/input.ts";
import type { ScalarName } from "../../ffi/mod.ts";
import { formatBytes, GiB } from "../../runner/mod.ts";
import { TYPES } from "../../suites/kit/numbers/types.ts";

const LARGEST_FILE = GiB;
const NPY_MAGIC = "\x93NUMPY";

/** NumPy's name for a type, such as `f4`. */
function numpyName(name: ScalarName): string {
  const type = TYPES[name];
  return `${type.kind === "float" ? "f" : type.signed ? "i" : "u"}${type.bytes}`;
}

/** The array of an `.npy` file. `type` is what it must hold, unless that is a struct. */
function unwrapNpy(path: string, bytes: Uint8Array, type: ScalarName | undefined): Uint8Array {
  const refuse = (cause: string): InputError => new InputError(`${path}: ${cause}`);
  if (bytes.length < 12) throw refuse("it is cut short");
  const view = new DataView(bytes.buffer);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = new TextDecoder().decode(bytes.subarray(0, start));
  const [, order, found] = header.match(/'descr': *'([<>|=])(\w+)'/) ?? [];
  const [, shape = ""] = header.match(/'shape': *\((.*?)\)/) ?? [];
  if (/'fortran_order': *True/.test(header)) {
    throw refuse("it is in Fortran order; save numpy.ascontiguousarray of it");
  }
  if (!type) return bytes.subarray(start);
  if (order === ">") throw refuse("it is big-endian");
  if (found !== numpyName(type)) {
    throw refuse(`it holds ${found ?? "records"}, but ${type} is NumPy's ${numpyName(type)}`);
  }
  const count = (shape.match(/\d+/g) ?? []).reduce((product, side) => product * Number(side), 1);
  if (bytes.length - start !== count * TYPES[type].bytes) throw refuse("it is cut short");
  return bytes.subarray(start);
}

/** The data of a file. Throws an {@linkcode InputError} that names the cause. */
export function readDataFile(path: string, type: ScalarName | undefined): Uint8Array<ArrayBuffer> {
  let bytes: Uint8Array;
  try {
    if (Deno.statSync(path).size > LARGEST_FILE) {
      throw new Error(`it is larger than the limit of ${formatBytes(LARGEST_FILE)}`);
    }
    bytes = Deno.readFileSync(path);
  } catch (error) {
    throw new InputError(
      `${path}: ${messageOf(error).replace(/ \(os error.*/s, "").toLowerCase()}`,
    );
  }
  const isNpy = String.fromCharCode(...bytes.subarray(0, NPY_MAGIC.length)) === NPY_MAGIC;
  if (!isNpy && /\.npy$/i.test(path)) throw new InputError(`${path}: it is not an .npy file`);
  return (isNpy ? unwrapNpy(path, bytes, type) : bytes).slice();
}
