/** How the values of a type lie in memory. */
import type { ScalarName } from "../../ffi/mod.ts";
import { paddedWidth, TYPES } from "../../suites/kit/numbers/types.ts";

/** One member of a struct or a union. An anonymous one has an empty name. */
export interface Field {
  name: string;
  /** In bytes. */
  offset: number;
  layout: Layout;
}

/** A type without its typedefs and qualifiers. `size` is in bytes, and includes padding. */
export type Layout =
  | { kind: "scalar"; size: number; type: ScalarName }
  | { kind: "vector"; size: number; type: ScalarName; lanes: number }
  | { kind: "array"; size: number; element: Layout; length: number }
  | { kind: "struct" | "union"; size: number; fields: Field[] };

/** One scalar inside a type. */
export interface Leaf {
  /** What follows the element's name, such as `.position.x` or `.cells[2]`. */
  path: string;
  /** In bytes, from the start of the type. */
  offset: number;
  type: ScalarName;
  /** A union holds it, so another member may be the one in use. */
  isInUnion: boolean;
}

/** The layout of a scalar, or of a vector if `lanes` is above 1. */
export function numericLayout(type: ScalarName, lanes: number = 1): Layout {
  const size = TYPES[type].bytes * paddedWidth(lanes);
  return lanes === 1 ? { kind: "scalar", size, type } : { kind: "vector", size, type, lanes };
}

/** The direct parts of a type, with `name` as the path to each. A union has only its first largest member. */
function* partsOf(layout: Exclude<Layout, { kind: "scalar" }>): Generator<Field> {
  if (layout.kind === "vector") {
    const lane = numericLayout(layout.type);
    for (let n = 0; n < layout.lanes; n++) {
      const name = layout.lanes <= 4 ? "xyzw"[n] : `s${n.toString(16)}`;
      yield { name: `.${name}`, offset: n * lane.size, layout: lane };
    }
  } else if (layout.kind === "array") {
    const { element, length } = layout;
    for (let n = 0; n < length; n++) {
      yield { name: `[${n}]`, offset: n * element.size, layout: element };
    }
  } else {
    const fields = layout.kind === "struct"
      ? layout.fields
      : layout.fields.toSorted((a, b) => b.layout.size - a.layout.size).slice(0, 1);
    for (const field of fields) yield { ...field, name: field.name && `.${field.name}` };
  }
}

/** The scalars of a type, in the order of their offsets. Padding has none. */
export function* leavesOf(layout: Layout): Generator<Leaf> {
  if (layout.kind === "scalar") {
    return yield { path: "", offset: 0, type: layout.type, isInUnion: false };
  }
  for (const part of partsOf(layout)) {
    for (const { path, offset, type, isInUnion } of leavesOf(part.layout)) {
      yield {
        path: part.name + path,
        offset: part.offset + offset,
        type,
        isInUnion: isInUnion || layout.kind === "union",
      };
    }
  }
}
