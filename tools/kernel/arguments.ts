/** The arguments of a user's kernel, from its parameters and from `--arg`. */
import { InputError } from "../../base/input.ts";
import { type Argument, CL, type Kernel, numeric, type ScalarName } from "../../ffi/mod.ts";
import { formatBytes, GiB, noteElementType, noteFormula, type Random } from "../../runner/mod.ts";
import { times } from "../../suites/kit/numbers/inputs.ts";
import { encodeAll, paddedWidth, TYPES } from "../../suites/kit/numbers/types.ts";
import { mix, MIX_IN_C } from "../../suites/kit/patterns/pattern.ts";
import { readDataFile } from "./data_files.ts";
import type { KernelRequest } from "./request.ts";

/** What is passed for one parameter. */
export type KernelInput =
  | {
    kind: "buffer";
    name: string;
    type: ScalarName;
    lanes: number;
    bytes: Uint8Array<ArrayBuffer>;
  }
  | { kind: "local"; size: number }
  | { kind: "value"; value: Argument };

interface Parameter {
  name: string;
  /** As the source declares it, such as `global float *in`. */
  declaration: string;
  kind: KernelInput["kind"] | "opaque";
  isTypedef: boolean;
  /** The parameter's type or pointee type, if that is a built-in scalar or vector. */
  element?: { type: ScalarName; lanes: number; size: number };
}

const LARGEST_BUFFER = 2 * GiB;
const SPACES: Readonly<Record<number, string>> = {
  [CL.KERNEL_ARG_ADDRESS_GLOBAL]: "global ",
  [CL.KERNEL_ARG_ADDRESS_CONSTANT]: "constant ",
  [CL.KERNEL_ARG_ADDRESS_LOCAL]: "local ",
};

function describeParameter(
  kernel: Kernel,
  index: number,
  typedefs: ReadonlyMap<string, string>,
): Parameter {
  const name = kernel.argumentInfo(index, "name");
  const declared = kernel.argumentInfo(index, "type");
  const isPointer = declared.endsWith("*");
  const base = declared.replace(/\s*\*$/, "");
  const space = isPointer ? SPACES[kernel.argumentInfo(index, "space")] : "";
  const spelt = (typedefs.get(base) ?? base).replace(/^unsigned /, "u");
  const known = numeric(spelt);
  return {
    name,
    declaration: `${space}${base} ${isPointer ? "*" : ""}${name}`,
    kind: /^(image|sampler_t|queue_t)/.test(spelt)
      ? "opaque"
      : !isPointer
      ? "value"
      : space === "local "
      ? "local"
      : "buffer",
    isTypedef: typedefs.has(base),
    element: known &&
      { type: spelt.replace(/\d+$/, "") as ScalarName, lanes: known.lanes, size: known.size },
  };
}

/** Seeded values: integers from 0 to 99, or floats from 0 to 1. */
function seededValues(name: ScalarName, size: number, random: Random): Uint8Array<ArrayBuffer> {
  const type = TYPES[name];
  const seed = random.uint32();
  const word = (i: number): number => mix(seed + i | 0) >>> 0;
  const valueAt = (i: number): number =>
    type.kind === "float" ? (word(i) >>> 8) / 2 ** 24 : word(i) % 100;
  const inC = `MIX(${seed}u + (cl_uint)i)`;
  if (name !== "half") {
    noteFormula({
      type: name,
      definition: MIX_IN_C,
      expression: type.kind === "float" ? `(${inC} >> 8) / 16777216.0` : `${inC} % 100`,
      valueAt,
    });
  }
  const view = new DataView(new ArrayBuffer(size));
  for (let i = 0; i < size / type.bytes; i++) type.write(view, i * type.bytes, valueAt(i));
  return new Uint8Array(view.buffer);
}

/** The size in bytes that a length such as `256` (elements) or `1024B` gives, or `undefined` if the text is no length. */
function parseLength(text: string, { declaration, element }: Parameter): number | undefined {
  const [, count, unit] = text.match(/^(\d+) *(b|bytes)?$/i) ?? [];
  if (count === undefined) return undefined;
  if (!unit && !element) {
    throw new InputError(
      `the size of an element of ${declaration} is unknown; give a file, or bytes as in 1024B`,
    );
  }
  const size = Number(count) * (unit ? 1 : element!.size);
  if (size > 0 && size <= LARGEST_BUFFER) return size;
  throw new InputError(
    `${declaration} must have from 1 byte to ${formatBytes(LARGEST_BUFFER)}, not ${text}`,
  );
}

function parseNumber(name: ScalarName, text: string): number | bigint | undefined {
  const type = TYPES[name];
  if (type.kind === "float") {
    const value = Number(
      text.replace(/^([-+]?)inf(inity)?$/i, "$1Infinity").replace(/(?<=[\d.])[fh]$/i, ""),
    );
    return text === "" || (Number.isNaN(value) && !/^nan$/i.test(text)) ? undefined : value;
  }
  const [, sign, digits] = text.match(/^([-+]?)(\d+|0x[\da-f]+)[ul]*$/i) ?? [];
  const value = digits === undefined ? undefined : BigInt(digits) * (sign === "-" ? -1n : 1n);
  return value !== undefined && type.wrap(value) === value ? value : undefined;
}

function valueInput(text: string, { declaration, element, isTypedef }: Parameter): KernelInput {
  if (!element) return { kind: "value", value: readDataFile(text, undefined) };
  const { type, lanes } = element;
  const given = text.replace(/^[([{]|[)\]}]$/g, "").trim().split(/\s*[,;\s]\s*/).map((each) =>
    parseNumber(type, each)
  );
  if (given.includes(undefined) || ![1, lanes].includes(given.length)) {
    throw new InputError(
      `${declaration} needs ${
        lanes > 1 ? `1 or ${lanes} numbers` : "a number"
      } that ${type} can hold, not "${text}"`,
    );
  }
  const values = times(paddedWidth(lanes), (lane) => given[lane] ?? given[0]!);
  if (isTypedef) return { kind: "value", value: encodeAll(TYPES[type], values) };
  const numbers = values.slice(0, lanes).map((value) =>
    TYPES[type].bytes < 8 ? Number(value) : value
  );
  return { kind: "value", value: lanes > 1 ? numbers : numbers[0] };
}

function inputFor(parameter: Parameter, text: string, random: Random): KernelInput {
  const { kind, name, declaration, element } = parameter;
  if (kind === "value") return valueInput(text, parameter);
  const size = parseLength(text, parameter);
  if (kind === "local") {
    if (size === undefined) {
      throw new InputError(`${declaration} needs a number of elements, not "${text}"`);
    }
    return { kind, size };
  }
  const { type = "uchar", lanes = 1 } = element ?? {};
  const file = size === undefined ? readDataFile(text.replace(/^@/, ""), element?.type) : undefined;
  const length = size ?? file!.length;
  if (length === 0 || length % (element?.size ?? 1)) {
    throw new InputError(`"${text}" is no whole number of elements of ${declaration}`);
  }
  const bytes = file ?? seededValues(type, length, random);
  noteElementType(bytes, type);
  return { kind: "buffer", name, type, lanes, bytes };
}

/** An input for each parameter. Throws an {@linkcode InputError} that lists the parameters, if one is missing or unknown. */
export function makeInputs(
  kernel: Kernel,
  typedefs: ReadonlyMap<string, string>,
  { args, global }: KernelRequest,
  random: Random,
): KernelInput[] {
  const parameters = Array.from(
    { length: kernel.kernelInfo("numArgs") },
    (_, n) => describeParameter(kernel, n, typedefs),
  );
  const refuse = (problem: string): InputError =>
    new InputError(
      `${problem}; the kernel is ${kernel.name}(${
        parameters.map(({ declaration }) => declaration).join(", ")
      })`,
    );
  const opaque = parameters.find(({ kind }) => kind === "opaque");
  if (opaque) throw refuse(`images and samplers such as ${opaque.name} are not supported`);
  const unknown = Object.keys(args).find((name) => !parameters.some((each) => each.name === name));
  if (unknown) throw refuse(`there is no parameter "${unknown}"`);
  const missing = parameters.filter(({ name, kind }) =>
    kind !== "buffer" && !Object.hasOwn(args, name)
  );
  if (missing.length > 0) {
    throw refuse(
      `give ${
        missing.map(({ name, kind }) => `--arg ${name}=${kind === "local" ? "ELEMENTS" : "VALUE"}`)
          .join(" ")
      }`,
    );
  }
  const items = String(global.reduce((product, side) => product * side));
  return parameters.map((each) =>
    inputFor(
      each,
      Object.hasOwn(args, each.name) ? args[each.name].trim() : items,
      random.fork(each.name),
    )
  );
}
