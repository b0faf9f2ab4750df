/** The bit fields and the unpacked dot products, which OpenCL C 3.1 has made core. */
import type { Device } from "../../../ffi/mod.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsFeature, needsPromoted } from "../../kit/device/requirements.ts";
import { type BuiltInRow, builtInRow } from "../../kit/expression/mod.ts";
import { exactly } from "../../kit/numbers/accuracy.ts";
import { type IntegerType, toBits, TYPES } from "../../kit/numbers/types.ts";
import { operation } from "./operation.ts";

const OF_BITS = {
  flags: languageFlag,
  requires: (device: Device) => needsPromoted(device, "cl_khr_extended_bit_ops"),
};

/** A field that lies within the type, from any one `uint`. */
function fieldIn(choice: bigint, { bits }: IntegerType): { offset: bigint; count: bigint } {
  const places = BigInt(bits + 1);
  const offset = choice % places;
  return { offset, count: choice / places % (places - offset) };
}

/** The same in OpenCL C. */
const fieldInC = (choice: string, { bits }: IntegerType): string =>
  `${choice} % ${bits + 1}, ${choice} / ${bits + 1} % (${bits + 1} - ${choice} % ${bits + 1})`;

function extraction(kind: "signed" | "unsigned"): BuiltInRow {
  return operation(
    `${kind === "signed" ? "I" : "U"}(T, scalar uint)`,
    ({ a, b, type }) => {
      const { offset, count } = fieldIn(b, type);
      return BigInt[kind === "signed" ? "asIntN" : "asUintN"](Number(count), a >> offset);
    },
    undefined,
    { ...OF_BITS, code: ({ type }) => `bitfield_extract_${kind}(a, ${fieldInC("b", type)})` },
  );
}

/** The four forms, by the signedness of each operand. */
function dotProducts(accumulates: boolean): BuiltInRow[] {
  return ["uu", "ss", "us", "su"].map((signs) => {
    const result = signs === "uu" ? TYPES.uint : TYPES.int;
    const vectors = Array.from(signs, (sign) => sign === "u" ? "uchar[4]" : "char[4]");
    return builtInRow({
      signature: `${result.name}(${
        [...vectors, ...accumulates ? [result.name] : []].join(", ")
      })` as "T(T[], T[], T)",
      types: [TYPES.uint],
      widths: [4],
      label: signs,
      flags: languageFlag,
      requires: (device) =>
        needsPromoted(device, "cl_khr_integer_dot_product") ||
        needsFeature(device, "integer_dot_product_input_4x8bit"),
      expected: (a, b, c) =>
        exactly(
          result.saturate(a.reduce((sum, each, n) => sum + each * b[n], accumulates ? c : 0n)),
        ),
    });
  });
}

export const PROMOTED: Readonly<Record<string, BuiltInRow | BuiltInRow[]>> = {
  bitfield_insert: operation(
    "T(T, T, scalar uint)",
    ({ a, b, c, type }) => {
      const { offset, count } = fieldIn(c, type);
      const mask = (1n << count) - 1n << offset;
      return a & ~mask | b << offset & mask;
    },
    undefined,
    { ...OF_BITS, code: ({ type }) => `bitfield_insert(a, b, ${fieldInC("c", type)})` },
  ),
  bitfield_extract_signed: extraction("signed"),
  bitfield_extract_unsigned: extraction("unsigned"),
  bit_reverse: operation(
    "T(T)",
    ({ a, type }) =>
      BigInt(`0b${[...toBits(type, a).toString(2).padStart(type.bits, "0")].reverse().join("")}`),
    undefined,
    OF_BITS,
  ),
  dot: dotProducts(false),
  dot_acc_sat: dotProducts(true),
};
