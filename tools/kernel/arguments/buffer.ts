/** The size and contents of a buffer, and the size of local memory. */
import { InputError } from "../../../base/input.ts";
import { numeric, type ScalarName } from "../../../ffi/mod.ts";
import { GiB, KiB, MiB } from "../../../runner/mod.ts";
import { TYPES } from "../../../suites/kit/numbers/types.ts";
import type { LaunchMemory } from "../../judge/launch.ts";
import { type Layout, numericLayout } from "../../judge/layout.ts";
import { readDataFile } from "./data_file.ts";
import { checkedSize, type Elements, typeName } from "./elements.ts";
import { DATA_WORDS, generateData } from "./generated_data.ts";
import { LENGTH, readWords } from "./words.ts";

/** The contents of a buffer or an image, and what the user left open. */
export interface Filling {
  memory: LaunchMemory;
  /** The type of scalar that the user has named for an untyped buffer. */
  type?: ScalarName;
  isSizeGuessed: boolean;
  isDataGuessed: boolean;
}

const UNITS: Record<string, number> = { b: 1, bytes: 1, kib: KiB, mib: MiB, gib: GiB };
const TYPE_NAMES = Object.keys(TYPES).flatMap((type) =>
  ["", 2, 3, 4, 8, 16].map((lanes) => type + lanes)
);

const isUntyped = (layout: Layout | undefined): boolean =>
  !layout || (layout.kind === "scalar" && layout.size === 1);

/** The elements of a pointer that is declared with `layout`, and for which the user may have named a type. */
function elementsOf(layout: Layout | undefined, word: string | undefined): Elements {
  if (word === undefined) return { layout, isUntyped: isUntyped(layout) };
  if (layout && !isUntyped(layout) && typeName(layout) !== word) {
    throw new InputError(`it points to ${typeName(layout)}, not to ${word}`);
  }
  return { layout: numericLayout(word.replace(/\d+$/, "") as ScalarName, numeric(word)!.lanes) };
}

/** The size in bytes that a length such as `256` or `4kib` gives. */
function sizeOf(length: string, { layout }: Elements): number {
  const [, count, unit] = length.match(LENGTH)!;
  if (!unit && !layout) {
    throw new InputError(
      "the size of its elements is unknown; give their type as in float, or bytes as in 1024B",
    );
  }
  return checkedSize(Number(count) * (unit ? UNITS[unit] : layout!.size));
}

/** Refuses a part of a scalar or a vector. A struct may be cut short, as one that ends in an open array is. */
function checkWhole(size: number, { layout }: Elements): void {
  if (layout && "type" in layout && size % layout.size !== 0) {
    throw new InputError(`${size} bytes are no whole number of elements of ${typeName(layout)}`);
  }
}

/** The bytes of local memory that a text asks for. */
export function localSize(layout: Layout | undefined, text: string): number {
  const advice = "give a number of elements, or of bytes as in 1024B";
  const { length, type } = readWords(text, { length: LENGTH, type: TYPE_NAMES }, advice);
  if (length === undefined) throw new InputError(advice);
  return sizeOf(length, elementsOf(layout, type));
}

/** The buffer that a text asks for, or `null` for a null pointer. By default it has an element for each of `items`. */
export function fillBuffer(
  layout: Layout | undefined,
  text: string,
  items: number,
  seed: number,
): Filling | null {
  const words = readWords(
    text,
    { ...DATA_WORDS, data: [...DATA_WORDS.data, "null"], length: LENGTH, type: TYPE_NAMES },
    "give a length as in 256 or 4KiB, a type, zeros, count, permutation, LOW..HIGH, null or a file",
  );
  const { length, type, data, range, file } = words;
  const elements = elementsOf(layout, type);
  const named = isUntyped(layout) && elements.layout?.kind === "scalar" && type
    ? elements.layout.type
    : undefined;
  if (data === "null") {
    if (length !== undefined) throw new InputError("a null pointer has no length");
    return null;
  }
  if (file === undefined) {
    const size = sizeOf(length ?? BigInt(items).toString(), elements);
    checkWhole(size, elements);
    return {
      memory: generateData(elements.layout ?? numericLayout("uchar"), size, { data, range, seed }),
      type: named,
      isSizeGuessed: length === undefined,
      isDataGuessed: (data ?? range) === undefined,
    };
  }
  const size = length === undefined ? undefined : sizeOf(length, elements);
  const count = size && elements.layout ? size / elements.layout.size : items;
  const bytes = readDataFile(file, { ...elements, count });
  if (size && size !== bytes.length) {
    throw new InputError(`${file} gives ${bytes.length} bytes, but the length is ${size} bytes`);
  }
  checkWhole(bytes.length, elements);
  return { memory: { bytes }, type: named, isSizeGuessed: false, isDataGuessed: false };
}

/** The contents of a buffer of `size` bytes from a file. A type may stand beside the file, as in `--arg`. */
export function readBufferFile(layout: Layout | undefined, text: string, size: number): Uint8Array {
  const { file, type } = readWords(text, { data: [], type: TYPE_NAMES }, "give a file");
  if (file === undefined) throw new InputError("give a file");
  const elements = elementsOf(layout, type);
  const bytes = readDataFile(file, { ...elements, count: size / (elements.layout?.size ?? 1) });
  if (bytes.length === size) return bytes;
  throw new InputError(`${file} gives ${bytes.length} bytes, but the buffer has ${size}`);
}
