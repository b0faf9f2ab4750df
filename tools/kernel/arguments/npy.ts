/** NumPy's `.npy` files. */
import { InputError } from "../../../base/input.ts";
import type { ScalarName } from "../../../ffi/mod.ts";
import { TYPES } from "../../../suites/kit/numbers/types.ts";
import { volumeOf } from "../../judge/launch.ts";
import { type Layout, leavesOf } from "../../judge/layout.ts";
import { checkedSize, type Elements, typeName, valuesPerElement } from "./elements.ts";
import type { OpenFile } from "./open_file.ts";

/** What every `.npy` file begins with. */
export const NPY_MAGIC = "\x93NUMPY";

/** A type such as `<f4`, or the fields of a record. */
type Description = string | [name: unknown, type: Description, shape?: number[]][];

/** What the header of an `.npy` file says. */
export interface NpyArray {
  shape: number[];
  /** Such as `f4`. Missing for records. */
  type?: string;
  /** The types of all its numbers, in records too. */
  fieldTypes: string[];
  /** In bytes. */
  itemSize: number;
  /** Where the data begins. */
  start: number;
}

/** NumPy's name for a type, such as `f4`. */
export function numpyName(name: ScalarName): string {
  const type = TYPES[name];
  return `${type.kind === "float" ? "f" : type.signed ? "i" : "u"}${type.bytes}`;
}

/** The value of a Python literal, with tuples as arrays. */
function parsePython(text: string): Record<string, unknown> {
  const json: Record<string, string> = { "(": "[", ")": "]", True: "true", False: "false" };
  return JSON.parse(text.replace(
    /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[()]|True|False|,(?=\s*[)\]}])/g,
    (token) => token === "," ? "" : json[token] ?? JSON.stringify(token.slice(1, -1)),
  ));
}

function describeItem(description: Description): Pick<NpyArray, "itemSize" | "fieldTypes"> {
  if (typeof description !== "string") {
    const fields = description.map(([, type, shape = []]) => ({ ...describeItem(type), shape }));
    return {
      itemSize: fields.reduce((sum, { itemSize, shape }) => sum + itemSize * volumeOf(shape), 0),
      fieldTypes: fields.flatMap(({ fieldTypes }) => fieldTypes),
    };
  }
  const [, order, kind, bytes] = description.match(/^([<>|=])([biufcSV])(\d+)$/) ?? [];
  if (!kind) throw new InputError(`it holds ${description}, which is no type of number`);
  if (order === ">") throw new InputError("it is big-endian; save it as little-endian");
  return { itemSize: Number(bytes), fieldTypes: kind === "V" ? [] : [kind + bytes] };
}

/** Reads the header, and checks that the file has the data that the header announces. */
export function readNpyHeader(file: OpenFile): NpyArray {
  const cutShort = new InputError("it is cut short");
  if (file.size < 12) throw cutShort;
  const view = new DataView(file.read(0, 12).buffer);
  const [from, length] = view.getUint8(6) === 1
    ? [10, view.getUint16(8, true)]
    : [12, view.getUint32(8, true)];
  const start = from + length;
  if (start > file.size) throw cutShort;
  let array: NpyArray;
  try {
    const header = parsePython(new TextDecoder().decode(file.read(from, length)));
    const shape = header.shape as number[];
    if (!shape.every((side) => Number.isInteger(side) && side >= 0)) throw new RangeError();
    if (header.fortran_order) {
      throw new InputError("it is in Fortran order; save numpy.ascontiguousarray of it");
    }
    const item = describeItem(header.descr as Description);
    const type = typeof header.descr === "string" ? item.fieldTypes[0] : undefined;
    array = { shape, type, start, ...item };
  } catch (error) {
    throw error instanceof InputError ? error : new InputError("its header is damaged");
  }
  const size = volumeOf(array.shape) * array.itemSize;
  if (size === 0) throw new InputError("its array is empty");
  if (file.size - start < size) throw cutShort;
  if (file.size - start !== size) throw new InputError("it has more data than one array");
  return array;
}

/** Refuses an array whose numbers or records are not those of an element. */
function checkType({ type, fieldTypes, itemSize }: NpyArray, layout: Layout): void {
  const needed = [...new Set(Array.from(leavesOf(layout), (leaf) => numpyName(leaf.type)))];
  if (!type && itemSize !== layout.size) {
    throw new InputError(
      `its records have ${itemSize} bytes, but ${typeName(layout)} has ${layout.size}`,
    );
  }
  if ("type" in layout) {
    const other = fieldTypes.find((each) => each !== needed[0]);
    if (other) throw new InputError(`it holds ${other}, but ${layout.type} is NumPy's ${needed}`);
  } else if (type && itemSize > 1 && needed.some((each) => each !== type)) {
    throw new InputError(
      `it holds ${type}, but ${typeName(layout)} has NumPy's ${needed.join(" and ")}`,
    );
  }
}

/** The array of an `.npy` file as elements. Vectors of three get their padding. */
export function readNpy(file: OpenFile, elements: Elements): Uint8Array {
  const array = readNpyHeader(file);
  const { shape, type, itemSize, start } = array;
  const { layout, isUntyped } = elements;
  const size = file.size - start;
  if (!layout || isUntyped) return file.read(start, size);
  checkType(array, layout);
  if (!type) return file.read(start, size);
  const width = layout.kind === "vector" ? layout.lanes : layout.size / itemSize;
  const packed = itemSize * valuesPerElement(shape, width, { ...elements, layout });
  const count = size / packed;
  const bytes = file.read(start, size, checkedSize(count * layout.size));
  for (let n = count - 1; n >= 0 && packed < layout.size; n--) {
    bytes.copyWithin(n * layout.size, n * packed, (n + 1) * packed);
    bytes.fill(0, n * layout.size + packed, (n + 1) * layout.size);
  }
  return bytes;
}
