/** The bytes of a parameter that is passed by value. */
import { InputError } from "../../../base/input.ts";
import { TYPES } from "../../../suites/kit/numbers/types.ts";
import { type Layout, leavesOf } from "../../judge/layout.ts";
import { readDataFile } from "./data_file.ts";
import { parseNumber, parseReal } from "./numbers.ts";

const itemsOf = (text: string): string[] => text.split(/[\s,;()[\]{}]+/).filter(Boolean);

/** One number for each scalar. A vector also takes one for all its lanes. */
function fromNumbers(declaration: string, layout: Layout, text: string): Uint8Array {
  const leaves = [...leavesOf(layout)];
  const items = itemsOf(text);
  const refuse = (needs: string): InputError =>
    new InputError(`${declaration} needs ${needs}, not "${text}"`);
  const needs = "type" in layout
    ? `${
      leaves.length > 1 ? `1 or ${leaves.length} numbers` : "a number"
    } that ${layout.type} can hold`
    : `a file, or one number for each of its ${leaves.length} scalars`;
  const isSpread = "type" in layout && items.length === 1;
  if (!isSpread && items.length !== leaves.length) throw refuse(needs);
  const view = new DataView(new ArrayBuffer(layout.size));
  leaves.forEach(({ path, offset, type }, n) => {
    const value = parseNumber(type, items[isSpread ? 0 : n]);
    if (value === undefined) {
      throw refuse("type" in layout ? needs : `a number that ${type} can hold for ${path}`);
    }
    TYPES[type].write(view, offset, value);
  });
  return new Uint8Array(view.buffer);
}

/** The bytes of a scalar or a vector from numbers, or of a struct from numbers or a file. */
export function valueBytes(
  { declaration, layout }: { declaration: string; layout?: Layout },
  text: string,
): Uint8Array {
  const items = itemsOf(text);
  const hasNumbers = /^\s*({|$)/.test(text) || items.every((item) => parseReal(item) !== undefined);
  if (layout && (hasNumbers || "type" in layout)) return fromNumbers(declaration, layout, text);
  if (hasNumbers) {
    throw new InputError(
      `it takes clang to lay out ${declaration}; install clang, or give a file with its bytes`,
    );
  }
  const path = text.trim().replace(/^@/, "");
  const bytes = readDataFile(path, { layout, count: 1 });
  if (!layout || bytes.length === layout.size) return bytes;
  throw new InputError(
    `${path} gives ${bytes.length} bytes, but ${declaration} has ${layout.size}`,
  );
}
