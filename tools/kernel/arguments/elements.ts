/** How the rows of a file's array divide into the elements of a buffer. */
import { InputError } from "../../../base/input.ts";
import { formatBytes, GiB } from "../../../runner/mod.ts";
import { volumeOf } from "../../judge/launch.ts";
import type { Layout } from "../../judge/layout.ts";

const LARGEST_BUFFER = 2 * GiB;

/** What a file's values are read as. */
export interface Elements {
  /** Missing if it is unknown. */
  layout?: Layout;
  /** The buffer is one of `void` or bytes, or of an unknown type, and so can hold anything. */
  isUntyped?: boolean;
  /** How many elements are expected. It only settles whether vectors of three are padded. */
  count?: number;
}

/** The name of a scalar or vector type, or else the words "the struct". */
export function typeName(layout: Layout): string {
  if (layout.kind === "scalar") return layout.type;
  return layout.kind === "vector" ? `${layout.type}${layout.lanes}` : `the ${layout.kind}`;
}

/** Returns the size of a buffer or an image, if it is within the limits. */
export function checkedSize(size: number): number {
  if (size > 0 && size <= LARGEST_BUFFER) return size;
  throw new InputError(
    `it must have from 1 byte to ${formatBytes(LARGEST_BUFFER)}, not ${formatBytes(size)}`,
  );
}

/**
 * How many of an array's values make one element, which is `width` except where vectors of three
 * come with their padding. Refuses a shape whose rows are not whole elements.
 */
export function valuesPerElement(
  shape: readonly number[],
  width: number,
  { layout, count }: Elements & { layout: Layout },
): number {
  const row = shape.findLast((side) => side !== 1) ?? 1;
  const isTriple = layout.kind === "vector" && layout.lanes === 3;
  const widths = (isTriple ? [3, 4] : [width]).filter((each) => row % each === 0);
  if (widths.length === 1) return widths[0];
  const expected = widths.find((each) => volumeOf(shape) / each === count);
  if (expected) return expected;
  throw new InputError(
    widths.length === 0
      ? `its shape is (${shape.join(", ")}), but ${typeName(layout)} takes ${width} values each`
      : `its shape (${shape.join(", ")}) fits ${typeName(layout)} both with and without padding; ` +
        "give it rows of 3 or of 4 values",
  );
}
