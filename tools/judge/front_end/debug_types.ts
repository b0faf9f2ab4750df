/** The layouts of types, from the debug information that clang writes. */
import type { ScalarName } from "../../../ffi/mod.ts";
import { FLOATS, integerType } from "../../../suites/kit/numbers/types.ts";
import type { Metadata } from "../ir.ts";
import { type Layout, numericLayout } from "../layout.ts";

const TRANSPARENT = /^DW_TAG_(typedef|(const|volatile|restrict|atomic)_type)$/;

/** The type behind any typedefs and qualifiers. */
export function underlying(metadata: Metadata, type: string | undefined): string | undefined {
  return TRANSPARENT.test(metadata.field(type, "tag") ?? "")
    ? underlying(metadata, metadata.field(type, "baseType"))
    : type;
}

function scalarName(encoding: string, bytes: number): ScalarName | undefined {
  const type = encoding === "DW_ATE_float"
    ? FLOATS.find((each) => each.bytes === bytes)
    : integerType(bytes, encoding.startsWith("DW_ATE_signed"));
  return type?.name as ScalarName | undefined;
}

/** The layout of a type. `undefined` for `void` and for a type that is only declared. */
export function layoutOf(metadata: Metadata, given: string | undefined): Layout | undefined {
  const type = underlying(metadata, given);
  const field = (name: string): string | undefined => metadata.field(type, name);
  const size = Number(field("size")) / 8;
  const elements = metadata.items(field("elements"));
  if (!size) return undefined;

  switch (field("tag")) {
    case "DW_TAG_pointer_type":
      return numericLayout("ulong");
    case "DW_TAG_enumeration_type":
      return numericLayout("int");
    case "DW_TAG_array_type": {
      const element = layoutOf(metadata, field("baseType"));
      const lengths = elements.map((range) => Number(metadata.field(range, "count")));
      if (element?.kind === "scalar" && field("flags")?.includes("DIFlagVector")) {
        return numericLayout(element.type, lengths[0]);
      }
      return element && lengths.reduceRight(
        (inner, length): Layout => ({
          kind: "array",
          size: inner.size * length,
          element: inner,
          length,
        }),
        element,
      );
    }
    case "DW_TAG_structure_type":
    case "DW_TAG_union_type": {
      const fields = elements.flatMap((member) => {
        const layout = layoutOf(metadata, metadata.field(member, "baseType"));
        const offset = Number(metadata.field(member, "offset") ?? 0) / 8;
        return layout ? [{ name: metadata.field(member, "name") ?? "", offset, layout }] : [];
      });
      return { kind: field("tag") === "DW_TAG_union_type" ? "union" : "struct", size, fields };
    }
    default: {
      const name = scalarName(field("encoding") ?? "", size);
      return name && numericLayout(name);
    }
  }
}
