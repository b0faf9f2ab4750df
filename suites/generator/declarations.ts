/** The variables of a generated kernel in OpenCL C: how each is declared, begins, is named and is stored. */
import { vector } from "../kit/device/opencl_c.ts";
import { indices, times } from "../kit/numbers/inputs.ts";
import {
  ARRAY_LENGTH,
  cellsIn,
  isUnsigned,
  type Place,
  type Tree,
  type Type,
  type Variable,
} from "./tree.ts";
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

const isGiven = ({ given = Infinity }: Variable, element: number): boolean => element < given;

/** Whether a variable is an array of scalars that is filled and stored in a loop over `i`. */
const isLong = ({ length = 1 }: Variable): boolean => length > ARRAY_LENGTH;
const printLoop = ({ length }: Variable, body: string): string =>
  `for (uint i = 0; i < ${length}; i++) ${body}`;

/** The value that one element of a variable begins with. It is what `startingValue` computes. */
function printStart(variable: Variable, element: number | "i", gid: string): string {
  const { type, modulus, number } = variable;
  if (element !== "i" && !isGiven(variable, element)) return printConstant(type, 0n);
  const offsets = element === "i"
    ? [INPUTS_APART * number, element]
    : [INPUTS_APART * number + element * type.lanes];
  const at = [gid, ...offsets].filter(Boolean).join(" + ");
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

/** The type of a variable, or of its elements. For a member, it is that of the whole struct. */
export const printRootType = ({ root, members, type }: Variable): string =>
  members.length > 0 ? `${root}_t` : type.name;

/** One element's members from `depth` on, or its value, in the order of their declaration. */
function printList(
  variables: readonly Variable[],
  element: number,
  depth: number,
  gid: string,
): string {
  if (variables[0].members.length === depth) return printStart(variables[0], element, gid);
  const parts = Map.groupBy(variables, ({ members }) => members[depth]).values();
  return `{${Array.from(parts, (own) => printList(own, element, depth + 1, gid)).join(", ")}}`;
}

/** The initialiser of a struct or an array. It leaves out the zeros that it can. */
function printInitialiser(
  variables: readonly Variable[],
  isDesignated: boolean,
  gid: string,
): string {
  const [{ length }] = variables;
  const elements = indices(length ?? 1).filter((n) =>
    n === 0 || variables.some((each) => isGiven(each, n))
  );
  if (!isDesignated) {
    const lists = elements.map((n) => printList(variables, n, 0, gid));
    return length ? `{${lists.join(", ")}}` : lists[0];
  }
  const parts = elements.flatMap((n) =>
    variables.filter((each) => isGiven(each, n)).map((each) =>
      `${printWhole({ ...each, root: "" }, n, gid)} = ${printStart(each, n, gid)}`
    )
  );
  return parts.length > 0
    ? `{${parts.reverse().join(", ")}}`
    : printInitialiser(variables, false, gid);
}

/** The declaration of one name, with the values that it begins with. */
function declare(
  variables: readonly Variable[],
  style: Tree["initialisers"],
  gid: string,
): string[] {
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
  const declaration = `${storage === "private" ? "" : `${storage} `}${
    printRootType(first)
  } ${name}`;
  if (isLong(first)) {
    return [`${declaration};`, printLoop(first, `${root}[i] = ${printStart(first, "i", gid)};`)];
  }
  if (members.length > 0 && style === "plain") {
    const assignments = (variable: Variable): string =>
      times(
        length ?? 1,
        (n) => `${printWhole(variable, n, gid)} = ${printStart(variable, n, gid)};`,
      ).join(" ");
    return [`${declaration};`, ...variables.map(assignments)];
  }
  if (members.length === 0 && !length) return [`${declaration} = ${printStart(first, 0, gid)};`];
  const initialiser = printInitialiser(variables, style === "designated", gid);
  // An array cannot be assigned, so only a struct is copied from a compound literal.
  const cast = style === "compound" && !length ? `(${printRootType(first)})` : "";
  return [`${declaration} = ${cast}${initialiser};`];
}

/** The declarations of some variables: those before the kernel, and those within it. */
export function declareVariables(
  variables: readonly Variable[],
  { inputSeed, initialisers }: Pick<Tree, "inputSeed" | "initialisers">,
  gid: string,
): { outside: string[]; inside: string[] } {
  const { constant = [], other = [] } = Object.groupBy(
    variables,
    ({ storage }) => storage === "constant" ? "constant" : "other",
  );
  const roots = [...Map.groupBy(other, ({ root }) => root).values()];
  const tables = constant.map((each) => {
    const values = startingCells(each, inputSeed, 0).map((value) =>
      printConstant(each.type, value)
    );
    const parts = initialisers === "designated"
      ? values.map((value, n) => `[${n}] = ${value}`).reverse()
      : values;
    return `constant ${each.type.name} ${each.root}[] = {${parts.join(", ")}};`;
  });
  const structs = roots.filter(([{ members }]) => members.length > 0).map((own) =>
    `typedef ${printStruct(own, 0)} ${printRootType(own[0])};`
  );
  return {
    outside: [...structs, ...tables],
    inside: roots.flatMap((own) => declare(own, initialisers, gid)),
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

/** The statement that stores one element as `long`s, from the index `at` on. */
function printStore(variable: Variable, element: number | "i", at: string, gid: string): string {
  const { lanes, scalar } = variable.type;
  const value = printWhole(variable, element, gid);
  if (scalar.name !== "ulong" && lanes === 1) return `out[${at}] = ${value};`;
  const longs = `${scalar.name === "ulong" ? "as" : "convert"}_${vector("long", lanes)}(${value})`;
  return lanes > 1 ? `vstore${lanes}(${longs}, 0, out + ${at});` : `out[${at}] = ${longs};`;
}

/** The statements that store some variables as `long`s, one work-item after another. */
export function printStores(outputs: readonly Variable[], gid: string): string[] {
  const { length: total } = outputNames(outputs);
  const at = (...offsets: (number | string)[]): string =>
    [total > 1 ? `${gid} * ${total}` : gid, ...offsets].filter(Boolean).join(" + ");
  let next = 0;
  return outputs.map((variable) => {
    const first = next;
    next += cellsIn(variable);
    if (isLong(variable)) {
      return printLoop(variable, printStore(variable, "i", at(first, "i"), gid));
    }
    return times(
      variable.length ?? 1,
      (n) => printStore(variable, n, at(first + n * variable.type.lanes), gid),
    ).join(" ");
  });
}
