/** The front end: what clang says about a program. */
import { functionsOf, Metadata, parseCall } from "../ir.ts";
import type { Unit } from "../launch.ts";
import {
  type ClangOutput,
  type Dialect,
  IMAGES,
  languageOf,
  preprocessorFlags,
  runClang,
} from "./clang.ts";
import { type Definition, factsOf, type KernelFacts } from "./kernel_facts.ts";
import { withOnlyFunctionsAt } from "./reached_code.ts";
import { SourceMap } from "./source_map.ts";

/** A function that is declared `inline` gets a definition, as it does from drivers. */
const TO_IR = "-S -emit-llvm -O0 -g -w -cl-kernel-arg-info -fno-discard-value-names -fgnu89-inline"
  .split(" ");

/** Clang's quick declarations lack some built-ins, such as `vload_half` without cl_khr_fp16. Its header takes five times as long. */
const FULL_HEADER = ["-cl-no-stdinc", "-include", "opencl-c.h"];

/** What clang accepts with a warning or as an extension, and a driver may refuse or run in any way. */
const STRICTLY = [
  "-pedantic-errors",
  ..."implicit return-type uninitialized int-conversion incompatible-pointer-types unsequenced"
    .split(" ").map((warning) => `-Werror=${warning}`),
  ..."extra-semi strict-prototypes newline-eof".split(" ").map((warning) => `-Wno-${warning}`),
];

/** Capabilities that a kernel may need. Each list is enabled together, and is named by its first. */
const OPTIONAL: readonly string[][] = [
  ["cl_khr_fp64", "__opencl_c_fp64"],
  ["cl_khr_fp16"],
  ["cl_khr_subgroups", "__opencl_c_subgroups"],
  [IMAGES, "__opencl_c_images"],
  ["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"],
  ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"],
  ..."extended_types non_uniform_vote ballot non_uniform_arithmetic shuffle shuffle_relative clustered_reduce"
    .split(" ").map((name) => [`cl_khr_subgroup_${name}`]),
  ..."generic_address_space program_scope_global_variables read_write_images work_group_collective_functions atomic_order_seq_cst atomic_order_acq_rel atomic_scope_device atomic_scope_all_devices"
    .split(" ").map((name) => [`__opencl_c_${name}`]),
  ["cl_khr_extended_bit_ops"],
  ["cl_khr_depth_images"],
];

/** A program that clang has compiled. */
export class ParsedProgram {
  readonly sourceMap: SourceMap;
  readonly #definitions: ReadonlyMap<string, Definition>;

  constructor(sourceMap: SourceMap, definitions: ReadonlyMap<string, Definition>) {
    this.sourceMap = sourceMap;
    this.#definitions = definitions;
  }

  get kernelNames(): string[] {
    return [...this.#definitions].filter(([, { header }]) => header.includes(" spir_kernel "))
      .map(([name]) => name);
  }

  /** The functions that it calls and does not define, apart from built-ins. Those are overloaded, or have reserved names. */
  get undefinedFunctions(): string[] {
    const callees = [...this.#definitions.values()].flatMap(({ body }) => body).flatMap((line) =>
      parseCall(line)?.callee ?? []
    );
    return callees.filter((name) =>
      !this.#definitions.has(name) && !/^(_[Z_]|llvm\.|printf$)/.test(name)
    );
  }

  factsOf(kernel: string): KernelFacts {
    return factsOf(kernel, this.#definitions);
  }

  /** The preprocessed text, without the functions that a kernel does not reach. */
  codeOf({ functionLines }: KernelFacts): string {
    return withOnlyFunctionsAt(this.sourceMap.lines.join("\n"), functionLines);
  }
}

/** Clang, set up like one device's compiler. */
export class FrontEnd {
  readonly #clang: string;
  readonly #dialect: Dialect;
  /** The launches of one program mostly come together. */
  #latest?: { key: string; parsed: Promise<ParsedProgram | { errors: string }> };

  constructor(clang: string, dialect: Dialect) {
    this.#clang = clang;
    this.#dialect = dialect;
  }

  #dialectWith(added: readonly string[]): Dialect {
    return { ...this.#dialect, capabilities: [...this.#dialect.capabilities, ...added] };
  }

  async #findErrors(
    units: readonly Unit[],
    dialect: Dialect,
    options: readonly string[],
  ): Promise<string | undefined> {
    for (const unit of units) {
      const output = await runClang(this.#clang, dialect, unit, [
        "-fsyntax-only",
        ...FULL_HEADER,
        ...options,
        ...preprocessorFlags(unit.flags),
      ]);
      if ("errors" in output) return output.errors;
    }
  }

  /** Compiles a program. With `keepsBuiltInMacros`, macros such as `as_float` are not expanded. */
  parse(
    units: readonly Unit[],
    { keepsBuiltInMacros = false } = {},
  ): Promise<ParsedProgram | { errors: string }> {
    const key = JSON.stringify([units, keepsBuiltInMacros]);
    if (this.#latest?.key !== key) {
      this.#latest = { key, parsed: this.#compile(units, keepsBuiltInMacros) };
    }
    return this.#latest.parsed;
  }

  async #compile(
    units: readonly Unit[],
    keepsBuiltInMacros: boolean,
  ): Promise<ParsedProgram | { errors: string }> {
    const sourceMap = new SourceMap();
    const definitions = new Map<string, Definition>();
    for (const unit of units) {
      const preprocessed = await runClang(this.#clang, this.#dialect, unit, [
        ...keepsBuiltInMacros ? ["-E", "-cl-no-stdinc"] : ["-E"],
        ...preprocessorFlags(unit.flags),
      ]);
      if ("errors" in preprocessed) return preprocessed;
      sourceMap.add(unit.source, preprocessed.text);
      const toIr = (...header: string[]): Promise<ClangOutput> =>
        runClang(this.#clang, this.#dialect, { ...unit, source: sourceMap.units.at(-1)! }, [
          ...TO_IR,
          ...header,
        ]);
      const quick = await toIr();
      const ir = "errors" in quick ? await toIr(...FULL_HEADER) : quick;
      if ("errors" in ir) return ir;
      const metadata = new Metadata(ir.text);
      for (const [name, each] of functionsOf(ir.text)) definitions.set(name, { ...each, metadata });
    }
    return new ParsedProgram(sourceMap, definitions);
  }

  /** Clang's complaints unless the units are plain OpenCL C, which every driver of this dialect must accept. */
  findInvalidCode(units: readonly Unit[]): Promise<string | undefined> {
    return this.#findErrors(units, this.#dialect, STRICTLY);
  }

  /** The version of OpenCL C that the units ask for, if the device lacks it. */
  findLackedLanguage(units: readonly Unit[]): string | undefined {
    const { languages } = this.#dialect;
    const lacked = units.map(({ flags }) => languageOf(flags))
      .find((version) => /^\d\.\d$/.test(version) && !languages.includes(version));
    return lacked && `OpenCL C ${lacked}`;
  }

  /** The fewest capabilities that the device lacks and with which the units would compile. None if no such list helps. */
  async findLackedCapabilities(units: readonly Unit[]): Promise<string[]> {
    const { capabilities } = this.#dialect;
    const compilesWith = async (added: readonly string[][]): Promise<boolean> =>
      !await this.#findErrors(units, this.#dialectWith(added.flat()), []);
    let needed = OPTIONAL.filter(([name]) => !capabilities.includes(name));
    if (await compilesWith([]) || !await compilesWith(needed)) return [];
    for (const candidate of needed.toReversed()) {
      const others = needed.filter((each) => each !== candidate);
      if (await compilesWith(others)) needed = others;
    }
    return needed.map(([name]) => name === IMAGES ? "images" : name);
  }
}
