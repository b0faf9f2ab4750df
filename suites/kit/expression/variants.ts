/** From a case's rows to the variants that a run takes of them. */
import type { Device } from "../../../ffi/mod.ts";
import { createRandom } from "../../../runner/mod.ts";
import { vector } from "../device/opencl_c.ts";
import { needsType } from "../device/requirements.ts";
import { integerType, type ScalarType, TYPES } from "../numbers/types.ts";
import type { BuiltInRow } from "./built_in_row.ts";

/** Every vector width, and the scalar. */
export const WIDTHS: readonly number[] = [1, 2, 3, 4, 8, 16];
/** Those that make a vector. */
export const VECTOR_WIDTHS: readonly number[] = WIDTHS.slice(1);

const SPACES = ["private", "local", "global"] as const;

/** A case: its name within the suite, and its rows. */
export interface Expression {
  name: string;
  rows: readonly BuiltInRow[];
  /** Its keys name the type even if it has only one, since another run may take others. */
  isSample?: boolean;
}

/** An input or a result. */
export interface Operand {
  type: ScalarType;
  /** How many entries of a tuple it takes: more than one only for a whole vector. */
  lanes: number;
  /**
   * "array" is a whole vector, "scalar" is one value for all lanes, and "lane" is one value for
   * each independent lane.
   */
  shape: "lane" | "scalar" | "array";
}

/** A row at one type. Its variants share their inputs and what is expected of them. */
export interface Overload {
  /** The key of its sweep, which is the same whichever vector width a run takes. */
  sweepKey: string;
  row: BuiltInRow;
  type: ScalarType;
  inputs: Operand[];
  /** The result, and perhaps a second one. */
  outputs: Operand[];
  flags: string;
  /** The reason to skip it. */
  lacking: string | undefined;
  variants: Variant[];
}

/** One piece of code under test, and so one subcase. */
export interface Variant {
  key: string;
  /** The case's name and the key, which tell it from the other variants of a batch. */
  id: string;
  overload: Overload;
  code: string;
  width: number;
  /** The tuples that one work-item takes. */
  tuplesPerItem: number;
  /** Where the second result goes. */
  space?: typeof SPACES[number];
}

function typeNamed(name: string, own: ScalarType): ScalarType {
  if (name === "T") return own;
  if (name === "U" || name === "I") return integerType(own.bytes, name === "I");
  if (name === "W" && own.kind === "integer") return integerType(2 * own.bytes, own.signed);
  if (Object.hasOwn(TYPES, name)) return TYPES[name as keyof typeof TYPES];
  throw new TypeError(`a signature cannot have the type "${name}"`);
}

function parseOperand(text: string, own: ScalarType, width: number, whole: boolean): Operand {
  const [, scalar, name = text, lanes] = text.match(/^\*?(scalar )?(\w+)(?:\[(\d*)\])?$/) ?? [];
  const type = typeNamed(name, own);
  if (lanes !== undefined) return { type, lanes: Number(lanes || width), shape: "array" };
  return { type, lanes: 1, shape: scalar && !whole ? "scalar" : "lane" };
}

function parseSignature(
  signature: string,
  own: ScalarType,
  width: number,
): Pick<Overload, "inputs" | "outputs"> {
  const [, result, list] = signature.match(/^([^(]+)\((.+)\)$/) ?? [];
  const operands = list?.split(/, */) ?? [];
  const second = operands.at(-1)?.startsWith("*") ? operands.splice(-1) : [];
  if (operands.length < 1 || operands.length > 3) {
    throw new TypeError(`"${signature}" is not a signature with one to three inputs, like T(T, T)`);
  }
  const parse = (text: string): Operand => parseOperand(text, own, width, signature.includes("["));
  return { inputs: operands.map(parse), outputs: [result, ...second].map(parse) };
}

/** The type of a signature's result. */
export function resultType(signature: string, own: ScalarType): ScalarType {
  return parseSignature(signature, own, 1).outputs[0].type;
}

/** The names that a row's code has for its inputs and its results. */
export const INPUT_NAMES: readonly string[] = ["a", "b", "c"];
export const OUTPUT_NAMES: readonly string[] = ["r", "s"];

/** The call that a row stands for unless it gives its code. */
export function defaultCall(name: string, signature: string): string {
  const operands = signature.split(",").map((operand, index) =>
    operand.includes("*") ? OUTPUT_NAMES[1] : INPUT_NAMES[index]
  );
  return `${name}(${operands.join(", ")})`;
}

const joinKey = (...segments: (string | false | undefined)[]): string =>
  segments.filter(Boolean).join("/");

/** Tells apart the two rows of a built-in whose scalars and vectors follow different rules. */
function kindOfWidths({ widths = WIDTHS }: BuiltInRow): string | false {
  return widths.includes(1) ? widths.length === 1 && "scalar" : "vector";
}

/** The overload that holds the variants of some widths. */
function makeOverload(
  { name, rows, isSample }: Expression,
  row: BuiltInRow,
  type: ScalarType,
  widths: readonly number[],
  device: Device,
): Overload {
  const whole = row.signature.includes("[");
  const hasSeveralTypes = isSample || new Set(rows.flatMap(({ types }) => types)).size > 1;
  const prefix = joinKey(hasSeveralTypes && type.name, row.label);
  const { inputs, outputs } = parseSignature(row.signature, type, widths[0]);
  const reasons = [{ type }, ...inputs, ...outputs].map(({ type }) => needsType(device, type.name));
  const overload: Overload = {
    sweepKey: joinKey(prefix, "sweep", whole ? `width=${widths[0]}` : kindOfWidths(row)),
    row,
    type,
    inputs,
    outputs,
    flags: typeof row.flags === "function" ? row.flags(device) : row.flags ?? "",
    lacking: [...reasons, row.requires?.(device)].find(Boolean) || undefined,
    variants: [],
  };
  const { code = defaultCall(name.split("/")[0], row.signature) } = row;
  for (const width of widths) {
    for (const space of outputs.length > 1 ? SPACES : [undefined]) {
      const key = joinKey(prefix, `width=${width}`, space);
      const context = { type, width, vector: (scalar: string): string => vector(scalar, width) };
      overload.variants.push({
        key,
        id: `${name}/${key}`,
        overload,
        code: typeof code === "string" ? code : code(context),
        width,
        tuplesPerItem: whole ? 1 : width,
        space,
      });
    }
  }
  return overload;
}

/** The widths that a run takes: all if it is `wide`, or else the scalar and one that the seed picks. */
export function widthsTaken(
  name: string,
  widths: readonly number[],
  { wide, seed }: { wide: boolean; seed: number },
): number[] {
  const vectors = widths.filter((width) => width > 1);
  const chosen = vectors[Math.floor(createRandom(seed, name).float() * vectors.length)];
  return widths.filter((width) => wide || width === 1 || width === chosen);
}

/** A case's overloads, at the widths that a run takes. */
export function listOverloads(
  expression: Expression,
  run: { device: Device; wide: boolean; seed: number },
): Overload[] {
  const { device } = run;
  return expression.rows.flatMap((row) => {
    const taken = widthsTaken(expression.name, row.widths ?? WIDTHS, run);
    const groups = row.signature.includes("[") ? taken.map((width) => [width]) : [taken];
    return row.types.flatMap((type) =>
      groups.map((group) => makeOverload(expression, row, type, group, device))
    );
  });
}
