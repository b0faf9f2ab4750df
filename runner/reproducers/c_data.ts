/** Host data as C: in decimal, and computed by a loop wherever it follows a pattern. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { formatBytes, GiB, KiB } from "../../base/format.ts";
import { numeric, type ScalarName } from "../../ffi/mod.ts";
import { cInteger } from "./c_syntax.ts";
import { type Formula, notedElementType, notedFormulas } from "./hints.ts";

/** An array of the program. */
export interface CArray {
  type: ScalarName;
  /** Its declaration, and the statements that fill it. */
  lines: string[];
  /** The name of the file that it is loaded from, in the recording's folder. */
  file?: string;
  obstacle?: string;
}

/** The most data without a pattern that is written out in C, and that one recording puts into files. */
const MOST_LITERAL_BYTES = 64 * KiB;
const MOST_FILED_BYTES = GiB;
/** Data of up to this many elements is always written out. */
const FEW = 16;
/** The longest cycle that is looked for, in elements. */
const LONGEST_CYCLE = 256;
const LINE_WIDTH = 96;

/** A value of a type, as briefly as is exact. */
export function cValue(type: ScalarName, value: number | bigint): string {
  if (type !== "float" && type !== "double") return cInteger(value);
  if (!Number.isFinite(value)) {
    return String(value).replace("Infinity", "INFINITY").replace("NaN", "NAN");
  }
  const number = Number(value);
  if (Object.is(number, -0)) return "-0.0";
  if (Number.isInteger(number) && Math.abs(number) < 2 ** 24) return String(number);
  const asReal = (text: string): string => /[.e]/.test(text) ? text : `${text}.0`;
  if (type === "double") return asReal(String(number));
  const shortest = Array.from({ length: 9 }, (_, n) => Number(number.toPrecision(n + 1)))
    .find((each) => Math.fround(each) === number);
  return `${asReal(String(shortest ?? number))}f`;
}

/** C has no literal for a half, which is given by its bits. */
export const hostType = (type: ScalarName): ScalarName => type === "half" ? "ushort" : type;

/** The size of one element. */
export const sizeOf = (type: ScalarName): number => numeric(type)!.size;

/** The type to write some bytes in: the one that was noted, if they are whole elements of it. */
export function arrayType(bytes: Uint8Array): ScalarName {
  const noted = hostType(notedElementType(bytes) ?? "uchar");
  return bytes.length % sizeOf(noted) === 0 ? noted : "uchar";
}

/** The elements of some bytes, in C. A NaN keeps its bits. */
export function cElements(type: ScalarName, bytes: Uint8Array): string[] {
  const { scalar, size } = numeric(type)!;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const bits = numeric(size === 8 ? "ulong" : "uint")!.scalar;
  return Array.from({ length: bytes.length / size }, (_, n) => {
    const value = scalar.get(view, n * size);
    if (!Number.isNaN(value)) return cValue(type, value);
    const pattern = bits.get(view, n * size).toString(16);
    return /^7f(c0+|f80+)$/.test(pattern) ? "NAN" : `BITS(cl_${type}, 0x${pattern})`;
  });
}

/** An initialiser after `opening`, on as many lines as it takes. */
function initialised(opening: string, elements: readonly string[]): string[] {
  const text = elements.join(", ");
  if (opening.length + text.length < LINE_WIDTH) return [`${opening} = {${text}};`];
  const rows = text.match(new RegExp(`\\S.{0,${LINE_WIDTH - 4}}(,(?= (?!0x))|$)`, "g"))!;
  return [`${opening} = {`, ...rows.map((row) => `  ${row}`), "};"];
}

/** The length in bytes after which some bytes repeat themselves, if that is short. */
function findCycle(bytes: Uint8Array, size: number): number | undefined {
  for (let cycle = size; cycle <= Math.min(LONGEST_CYCLE * size, bytes.length / 2); cycle += size) {
    if (Buffer.compare(bytes.subarray(cycle), bytes.subarray(0, -cycle)) === 0) return cycle;
  }
}

/** Whether some bytes are the start of what a formula computes. The last value may be cut short. */
function follows(bytes: Uint8Array, { type, valueAt }: Formula): boolean {
  const { scalar, size } = numeric(type)!;
  const value = new DataView(new ArrayBuffer(size));
  for (let at = 0; at < bytes.length; at++) {
    if (at % size === 0) scalar.set(value, 0, valueAt(at / size));
    if (value.getUint8(at % size) !== bytes[at]) return false;
  }
  return true;
}

/** The formula that counts on from the first two words of some bytes. */
function counting(bytes: Uint8Array): Formula {
  const [first, second] = new Uint32Array(bytes.slice(0, 8).buffer);
  const stride = second - first >>> 0;
  return {
    type: "uint",
    definition: "",
    expression: `${first}u + ${stride}u * i`,
    valueAt: (i) => first + Math.imul(stride, i) >>> 0,
  };
}

function computed(storage: string, name: string, bytes: Uint8Array): CArray | undefined {
  const formula = [...notedFormulas(), counting(bytes)].find((each) => follows(bytes, each));
  if (!formula) return undefined;
  const { type, definition, expression } = formula;
  const lines = [
    definition,
    `${storage} cl_${type} ${name}[${Math.ceil(bytes.length / sizeOf(type))}];`,
    `EACH(i, ${name}) ${name}[i] = ${expression};`,
  ];
  return { type, lines: lines.filter(Boolean) };
}

/** Where large data goes, and the sizes of the files there. */
let filed: { folder: string; sizes: Map<string, number> } | undefined;

/** From now on, large data without a pattern is written into files in this folder. */
export function fileDataIn(folder: string): void {
  filed = { folder, sizes: new Map() };
}

/** Returns the name of the file, unless there is too much. */
function writeDataFile(bytes: Uint8Array): string | undefined {
  if (!filed || filed.sizes.values().reduce((a, b) => a + b, bytes.length) > MOST_FILED_BYTES) {
    return undefined;
  }
  const file = `data-${createHash("sha256").update(bytes).digest("hex").slice(0, 16)}.bin`;
  if (!filed.sizes.has(file)) Deno.writeFileSync(join(filed.folder, file), bytes);
  filed.sizes.set(file, bytes.length);
  return file;
}

/** The declaration of an array that holds these bytes. */
export function cArray(name: string, bytes: Uint8Array, isPageAligned: boolean = false): CArray {
  const type = arrayType(bytes);
  const size = sizeOf(type);
  const length = Math.max(1, bytes.length / size);
  const aligned = isPageAligned ? "_Alignas(4096) " : "";
  const opening = `${aligned}cl_${type} ${name}[${length}]`;
  const cycle = length > 1 ? findCycle(bytes, size) : size;
  if (cycle === size && bytes.subarray(0, size).every((byte) => byte === 0)) {
    return { type, lines: [`static ${opening};`] };
  }
  if (length <= FEW) return { type, lines: initialised(opening, cElements(type, bytes)) };
  if (cycle) {
    const elements = cElements(type, bytes.subarray(0, cycle));
    const lines = elements.length === 1
      ? [`static ${opening};`, `EACH(i, ${name}) ${name}[i] = ${elements[0]};`]
      : [
        `static ${opening};`,
        ...initialised(`cl_${type} ${name}_cycle[]`, elements),
        `EACH(i, ${name}) ${name}[i] = ${name}_cycle[i % ${elements.length}];`,
      ];
    return { type, lines };
  }
  const formula = computed(`static ${aligned}`.trim(), name, bytes);
  if (formula) return formula;
  if (bytes.length <= MOST_LITERAL_BYTES) {
    return { type, lines: initialised(opening, cElements(type, bytes)) };
  }
  const file = writeDataFile(bytes);
  return file
    ? { type, file, lines: [`static ${opening};`, `load("${file}", ${name}, sizeof ${name});`] }
    : {
      type,
      lines: [],
      obstacle: `it needs more than ${
        formatBytes(MOST_FILED_BYTES)
      } of data that follows no pattern`,
    };
}
