/** The variables of a generated kernel in OpenCL C: how each is declared, begins, is named and is stored. */
import { vector } from "../kit/device/opencl_c.ts";
import { times } from "../kit/numbers/inputs.ts";
import { cellsIn, isUnsigned, type Place, type Type, type Variable } from "./tree.ts";
import { INPUTS_APART, startingCells, WIDENING } from "./work_items.ts";

/** The parts that a union can be read and written in, by their bits. */
const UNION_PARTS: Readonly<Record<number, string>> = { 8: "uchar", 16: "ushort", 32: "uint" };

/** A constant of a type, in every lane. */
export function printConstant({ name, scalar, lanes }: Type, value: bigint): string {
  const suffix = { uint: "u", long: "L", ulong: "UL", float: ".0f", double: ".0" }[scalar.name];
  const text = `${value}${suffix ?? ""}`;
  if (lanes > 1) return `((${name})(${text}))`;
  return suffix || name === "int" ? value < 0n ? `(${text})` : text : `(${name})${text}`;
}

/** A whole variable, or the element `index` of an array. */
function printWhole(
  { root, members, length, storage }: Variable,
  index: string | number,
  gid: string,
): string {
  if (storage === "pointer") return `(*${root})`;
  if (storage === "global") return `${root}[${gid}]`;
  return [length ? `${root}[${index}]` : root, ...storage === "union" ? ["whole"] : members].join(
    ".",
  );
}

/** A place. `index` is that of its array, if it is in one. */
export function printPlace({ variable, lane, type }: Place, index: string, gid: string): string {
  if (lane === undefined) return printWhole(variable, index, gid);
  return variable.storage === "union"
    ? `${variable.root}.${type.name}s[${lane}]`
    : `${printWhole(variable, index, gid)}.s${lane.toString(16)}`;
}

/** The value that one element of a variable begins with. It is what `startingValue` computes. */
function printStart(variable: Variable, element: number, gid: string): string {
  const { type, modulus, number } = variable;
  const offset = INPUTS_APART * number + element * type.lanes;
  const at = offset > 0 ? `${gid} + ${offset}` : gid;
  const words = type.lanes > 1 ? `vload${type.lanes}(0, in + ${at})` : `in[${at}]`;
  const as = (name: string, code: string): string =>
    type.lanes > 1 ? `convert_${vector(name, type.lanes)}(${code})` : `(${name})(${code})`;
  const own = (code: string, from: string): string =>
    type.scalar.name === from ? code : as(type.scalar.name, code);
  if (!modulus) {
    return type.scalar.bits > 32 ? `${own(words, "uint")} * ${WIDENING}UL` : own(words, "uint");
  }
  return isUnsigned(type)
    ? own(`${words} % ${modulus}u`, "uint")
    : own(`${as("int", `${words} % ${modulus}u`)} - ${modulus >> 1}`, "int");
}

/** The type of a struct that has these members, from `depth` on. */
function printStruct(variables: readonly Variable[], depth: number): string {
  const fields = Array.from(
    Map.groupBy(variables, ({ members }) => members[depth]),
    ([name, own]) =>
      `${
        own[0].members.length > depth + 1 ? printStruct(own, depth + 1) : own[0].type.name
      } ${name};`,
  );
  return `struct { ${fields.join(" ")} }`;
}

/** The declaration of one name, with the values that it begins with. */
function declare(variables: readonly Variable[], gid: string): string[] {
  const [first] = variables;
  const { root, type, length, storage, members, targets } = first;
  const name = length ? `${root}[${length}]` : root;
  if (storage === "global") return [];
  if (targets) return [`${type.name} *${root} = &${targets[0].root};`];
  if (storage === "union") {
    const parts = Object.entries(UNION_PARTS).filter(([bits]) => Number(bits) < type.scalar.bits)
      .map(([bits, part]) => `${part} ${part}s[${type.scalar.bits / Number(bits)}];`);
    return [
      `union { ${type.name} whole; ${parts.join(" ")} } ${root} = {${printStart(first, 0, gid)}};`,
    ];
  }
  if (members.length > 0) {
    const assignments = (variable: Variable): string =>
      times(
        length ?? 1,
        (n) => `${printWhole(variable, n, gid)} = ${printStart(variable, n, gid)};`,
      ).join(" ");
    return [`${printStruct(variables, 0)} ${name};`, ...variables.map(assignments)];
  }
  const values = times(length ?? 1, (n) => printStart(first, n, gid)).join(", ");
  return [
    `${storage === "private" ? "" : `${storage} `}${type.name} ${name} = ${
      length ? `{${values}}` : values
    };`,
  ];
}

/** The declarations of some variables: those before the kernel, and those within it. */
export function declareVariables(
  variables: readonly Variable[],
  inputSeed: number,
  gid: string,
): { outside: string[]; inside: string[] } {
  const { constant = [], other = [] } = Object.groupBy(
    variables,
    ({ storage }) => storage === "constant" ? "constant" : "other",
  );
  return {
    outside: constant.map((each) => {
      const values = startingCells(each, inputSeed, 0).map((value) =>
        printConstant(each.type, value)
      );
      return `constant ${each.type.name} ${each.root}[] = {${values.join(", ")}};`;
    }),
    inside: [...Map.groupBy(other, ({ root }) => root).values()].flatMap((own) =>
      declare(own, gid)
    ),
  };
}

/** A cell of a kernel's output, as messages name it. */
export function outputNames(outputs: readonly Variable[]): string[] {
  return outputs.flatMap((variable) =>
    times(cellsIn(variable), (cell) => {
      const { lanes } = variable.type;
      return printWhole(variable, Math.floor(cell / lanes), "") +
        (lanes > 1 ? `.s${(cell % lanes).toString(16)}` : "");
    })
  );
}

/** The statements that store some variables as `long`s, one work-item after another. */
export function printStores(outputs: readonly Variable[], gid: string): string[] {
  const { length: total } = outputNames(outputs);
  let next = 0;
  return outputs.map((variable) =>
    times(variable.length ?? 1, (element) => {
      const { lanes, scalar } = variable.type;
      const value = printWhole(variable, element, gid);
      const at = [total > 1 ? `${gid} * ${total}` : gid, next].filter(Boolean).join(" + ");
      next += lanes;
      if (scalar.name === "ulong" || lanes > 1) {
        const longs = `${scalar.name === "ulong" ? "as" : "convert"}_${
          vector("long", lanes)
        }(${value})`;
        return lanes > 1 ? `vstore${lanes}(${longs}, 0, out + ${at});` : `out[${at}] = ${longs};`;
      }
      return `out[${at}] = ${value};`;
    }).join(" ")
  );
}
