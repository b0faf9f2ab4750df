/** The kernel under test. Compiling costs far more than running, so one kernel holds many variants. */
import { enable, vector } from "../device/opencl_c.ts";
import { GUARD, tupleBytes } from "./columns.ts";
import { INPUT_NAMES, type Operand, type Variant } from "./variants.ts";

/** The kernel's name. */
export const KERNEL = "evaluate";

/** The room that each work-item has for a second result. */
export const SLOT_BYTES = 128;

/** OpenCL C for the start of a column in `buffer`, whose tuples are counted by `count`. */
export function columnStart(
  buffer: string,
  operands: readonly Operand[],
  index: number,
  gap: number,
): string {
  const before = tupleBytes(operands.slice(0, index));
  const terms = [buffer, gap * (index + 1), before && `(size_t)count * ${before}`];
  return `(global ${operands[index].type.name} *)(${terms.filter(Boolean).join(" + ")})`;
}

/** The pragmas that some types need. */
export function pragmasFor(operands: readonly Pick<Operand, "type">[]): string[] {
  return [...new Set(operands.map(({ type }) => enable(type.name)))].filter(Boolean);
}

/**
 * OpenCL C that loads and stores a work-item's element of a column. Vectors of three are packed, so
 * they need vload3 and vstore3.
 */
function access(
  { type, lanes, shape }: Operand,
  column: string,
  { tuplesPerItem }: Variant,
): { type: string; load: string; store(value: string): string } {
  const width = shape === "scalar" ? 1 : lanes * tuplesPerItem;
  const name = vector(type.name, width);
  if (width === 3) {
    return {
      type: name,
      load: `vload3(i, ${column})`,
      store: (value) => `vstore3(${value}, i, ${column});`,
    };
  }
  const index = shape === "scalar" ? `i * ${tuplesPerItem}` : "i";
  const element = `(${column.replace(`${type.name} *`, `${name} *`)})[${index}]`;
  return { type: name, load: element, store: (value) => `${element} = ${value};` };
}

function printVariant(variant: Variant): string[] {
  const { overload: { inputs, outputs }, code, space } = variant;
  const loads = inputs.map((operand, index) => {
    const { type, load } = access(operand, columnStart("in", inputs, index, 0), variant);
    return `${type} ${INPUT_NAMES[index]} = ${load};`;
  });
  const [result, second] = outputs.map((operand, index) =>
    access(operand, columnStart("out", outputs, index, GUARD), variant)
  );
  const evaluation = [`${result.type} r = ${code};`, result.store("r")];
  if (!space) return [...loads, ...evaluation];
  // In global memory, second results of n bytes lie from n × `items` on. Each size thus has a region of
  // its own, and a branch that stores when it is not taken cannot spoil another's results.
  const slot = {
    private: "&own",
    local: `(local ${second.type} *)local_slots + get_local_id(0)`,
    global: `(global ${second.type} *)global_slots + items + i`,
  }[space];
  return [
    ...loads,
    `${second.type} own = ${second.load};`,
    `${space} ${second.type} *s = ${slot};`,
    "*s = own;",
    ...evaluation,
    second.store("*s"),
  ];
}

/** The source of a kernel in which variant number `arm` is run. */
export function printKernel(variants: readonly Variant[]): string {
  const overloads = variants.map(({ overload }) => overload);
  const preamble = new Set([
    ...pragmasFor(overloads.flatMap((each) => [each, ...each.inputs, ...each.outputs])),
    ...overloads.flatMap(({ row }) => row.definitions ?? []),
  ]);
  // rusticl would turn a switch into nested conditions, and ignores those past the eightieth.
  const arms = variants.map((variant, arm) =>
    `    if (arm == ${arm}) {\n      ${printVariant(variant).join("\n      ")}\n    }`
  );
  // long16 has the alignment that any second result needs, but not every device has long.
  const hasLongs = overloads.some(({ outputs }) => outputs[1]?.type.bytes === 8);
  return `${[...preamble].join("\n")}
kernel void ${KERNEL}(global const uchar *in, global uchar *out, global uchar *global_slots,
                     local ${hasLongs ? "long16" : "int16"} *local_slots,
                     uint count, uint items, uint arm) {
  for (size_t i = get_global_id(0); i < items; i += get_global_size(0)) {
${arms.join("\n")}
  }
}
`;
}
