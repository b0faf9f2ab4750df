/** What the IR of a program says about one of its kernels. */
import { IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import {
  attachment,
  demangle,
  type IrCall,
  type IrFunction,
  type Metadata,
  parseCall,
  reachedFrom,
} from "../ir.ts";
import type { Parameter, ParameterType } from "../parameter.ts";
import { layoutOf, underlying } from "./debug_types.ts";

/** A function, with the metadata of the unit that defines it. */
export interface Definition extends IrFunction {
  metadata: Metadata;
}

/** What is known of a kernel. All of it is about the functions that the kernel reaches, and no others. */
export interface KernelFacts {
  parameters: Parameter[];
  /** The size of a group that its attribute requires, in three dimensions. */
  requiredLocal?: number[];
  /** The functions that it calls and the program does not define. */
  builtIns: string[];
  /** The preprocessed line at which each reached function is named. */
  functionLines: number[];
  /** Its results may depend on the size of a group. */
  usesGroups: boolean;
  usesSubGroups: boolean;
  /** It uses a global variable of the program, which keeps its value from one launch to the next. */
  hasState: boolean;
  hasLoops: boolean;
  /** It turns a pointer into a number, or stores one for the host to see. */
  usesAddresses: boolean;
  /** It stores a vector of three as one of four, whose last lane may hold anything. */
  widensVectors: boolean;
  usesAtomics: boolean;
  /** Its results may depend on the order in which work-items make their atomic operations. */
  usesOrderOfAtomics: boolean;
  /** It has floating-point values, which two correct drivers may round differently. */
  usesFloats: boolean;
  /** The bits of each sampler that the source declares. */
  samplers: number[];
}

const SPACES = ["", "global ", "constant ", "local "];
const CHANNELS: Readonly<Record<string, "float" | "int" | "uint">> = {
  _f: "float",
  _h: "float",
  _i: "int",
  _ui: "uint",
};
const OF_GROUPS =
  /^(get_(local|group|num_groups|enqueued)|barrier$|(async_)?work_group_|wait_group)|sub_group/;

/** The kind of value in an image, by the calls that the kernel passes it to, or else by all of its calls if those agree. */
function channelsOf(
  name: string,
  body: string[],
  calls: IrCall[],
): "float" | "int" | "uint" | undefined {
  const loads = body.filter((line) => line.includes(" = load ") && line.includes(` %${name}.addr,`))
    .map((line) => line.trim().split(" ")[0]);
  const own = body.flatMap((line) => parseCall(line) ?? [])
    .filter(({ operands: [image = ""] }) => loads.includes(image.split(" ").at(-1)!));
  const kindsIn = (some: IrCall[]): Set<"float" | "int" | "uint"> =>
    new Set(
      some.flatMap(({ callee }) =>
        CHANNELS[demangle(callee).name.replace(/^(read|write)_image/, "_")] ?? []
      ),
    );
  const [kind, other] = kindsIn(own).size > 0 ? kindsIn(own) : kindsIn(calls);
  return other ? undefined : kind;
}

function parametersOf({ header, body, metadata }: Definition, calls: IrCall[]): Parameter[] {
  const [names, spaces, declared, bases, qualifiers, accesses] = [
    "name",
    "addr_space",
    "type",
    "base_type",
    "type_qual",
    "access_qual",
  ].map((column) => metadata.items(attachment(header, `kernel_arg_${column}`)));
  const signature = metadata.field(attachment(header, "dbg"), "type");
  const [, ...types] = metadata.items(metadata.field(signature, "types"));

  function typeOf(n: number): ParameterType {
    const [image] =
      Object.entries(IMAGE_TYPES).find(([, { inKernel }]) => bases[n] === `${inKernel}_t`) ?? [];
    if (image) {
      const channels = channelsOf(names[n], body, calls);
      return {
        kind: "image",
        type: image as ImageType,
        channels,
        isConst: accesses[n] === "read_only",
      };
    }
    if (bases[n] === "sampler_t") return { kind: "sampler" };
    if (/^(image\w+|queue)_t$/.test(bases[n]) || qualifiers[n].includes("pipe")) {
      return { kind: "unsupported" };
    }
    if (spaces[n] === "0") return { kind: "value", layout: layoutOf(metadata, types[n]) };
    const layout = layoutOf(metadata, metadata.field(underlying(metadata, types[n]), "baseType"));
    return spaces[n] === "3"
      ? { kind: "local", layout }
      : { kind: "buffer", layout, isConst: qualifiers[n].includes("const") };
  }

  return names.map((name, n) => {
    const type = typeOf(n);
    const declaration = type.kind === "buffer" || type.kind === "local"
      ? `${SPACES[Number(spaces[n])]}${declared[n].replace(/\*$|$/, (star) => ` ${star}`)}${name}`
      : `${declared[n]} ${name}`;
    return { ...type, name, declaration };
  });
}

/** Whether a function exchanges a value atomically, or uses what an atomic operation returns. */
function dependsOnAtomicOrder({ body }: IrFunction): boolean {
  const uses = (register: string): number =>
    body.join(" ").split(/[\s,()]+/).filter((word) => word === register).length;
  return body.flatMap((line) => parseCall(line) ?? []).some(({ callee, result }) => {
    const { name } = demangle(callee);
    return /^atom(ic)?_/.test(name) &&
      (/xchg|exchange|store/.test(name) || (result !== undefined && uses(result) > 1));
  });
}

/** The facts about one kernel among a program's definitions. */
export function factsOf(kernel: string, definitions: ReadonlyMap<string, Definition>): KernelFacts {
  const reached = [...reachedFrom(kernel, definitions).values()] as Definition[];
  const [{ header, metadata }] = reached;
  const instructions = reached.flatMap(({ body }) => body);
  const calls = instructions.flatMap((line) => parseCall(line) ?? []);
  const external = calls.filter(({ callee }) => !definitions.has(callee));
  const builtIns = [...new Set(external.map(({ callee }) => demangle(callee).name))];
  const has = (pattern: RegExp): boolean => builtIns.some((name) => pattern.test(name));
  const contains = (pattern: RegExp): boolean => instructions.some((line) => pattern.test(line));
  const required = metadata.items(attachment(header, "reqd_work_group_size")).map(Number);
  return {
    parameters: parametersOf(reached[0], calls),
    requiredLocal: required.length > 0 ? required : undefined,
    builtIns,
    functionLines: reached.flatMap((each) => each.metadata.lineOf(each.header) ?? []),
    usesGroups: has(OF_GROUPS) || instructions.some((line) => line.includes("addrspace(3)")),
    hasState: contains(/addrspace\(1\)\*? @/),
    usesSubGroups: has(/sub_group/),
    hasLoops: contains(/^(for\.cond|while\.(cond|body)|do\.body)/),
    usesAddresses: contains(
      /^ *%(?!sub\.ptr)\S+ = ptrtoint |^ *store [^,]*addrspace\(\d\)\*? [^,]*, [^,]*addrspace\(1\)\*? %/,
    ),
    widensVectors: contains(/shufflevector <3 x .*, i32 (undef|poison)>/),
    usesAtomics: has(/^atom(ic)?_/),
    usesOrderOfAtomics: reached.some(dependsOnAtomicOrder),
    usesFloats: contains(/[^%@.\w](half|float|double)\b/),
    samplers: external.filter(({ callee }) => callee === "__translate_sampler_initializer")
      .map(({ operands: [bits] }) => Number(bits.split(" ").at(-1))),
  };
}
