/** The compiler: its options, its ways to build, and kernels that are generated. */
import { check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { idiomSubcases } from "../../kit/checks/directed_kernel.ts";
import { needsSpirv, needsType } from "../../kit/device/requirements.ts";
import { inBatches } from "../../kit/expression/mod.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import { argumentInfoSubcases, checkStructArguments } from "./arguments.ts";
import { checkBinary, checkSpirv, linkSubcases, logSubcases, optionSubcases } from "./building.ts";
import { CONTRACTIONS } from "./contraction.ts";
import { directedSubcases } from "./directed.ts";
import { generatedSubcases, PARTS } from "./generated.ts";
import { HASHES } from "./hashes.ts";
import { programSubcases } from "./programs.ts";
import { sourceSubcases } from "./sources.ts";

export const compiler: Suite = builtInSuite("compiler", [
  check("options", {
    description: "Each standard build option is accepted, and has its effect.",
    specification: openclApi("compiler-options"),
    requires: needsCompiler,
    subcases: optionSubcases,
  }),
  check("sources", {
    description:
      "Long names, quoted paths, many strings and kernels that call kernels build and run.",
    specification: openclApi("clCreateProgramWithSource"),
    requires: needsCompiler,
    subcases: sourceSubcases,
  }),
  check("log", {
    description: "A failed build has the right status, and a log.",
    specification: openclApi("clGetProgramBuildInfo"),
    requires: needsCompiler,
    subcases: logSubcases,
  }),
  check("link", {
    description: "Separately compiled parts, headers and libraries link into a working program.",
    specification: openclApi("clLinkProgram"),
    requires: needsCompiler,
    subcases: linkSubcases,
  }),
  check("binary", {
    description: "A program's binary can be loaded again, and computes the same.",
    specification: openclApi("clCreateProgramWithBinary"),
    requires: needsCompiler,
    run: checkBinary,
  }),
  check("programs", {
    description:
      "Programs can be rebuilt, also after a failure, and their parts can be loaded from binaries.",
    specification: openclApi("clBuildProgram"),
    requires: needsCompiler,
    subcases: programSubcases,
  }),
  check("spirv", {
    description: "A SPIR-V module builds and runs.",
    specification: openclApi("clCreateProgramWithIL"),
    requires: (device) => needsCompiler(device) || needsSpirv(device),
    run: checkSpirv,
  }),
  check("argumentInfo", {
    description: "A kernel tells its parameters' names, types and qualifiers.",
    specification: openclApi("clGetKernelArgInfo"),
    subcases: argumentInfoSubcases,
  }),
  check("structArguments", {
    description: "Structs that are passed by value arrive whole.",
    specification: openclApi("setting-kernel-arguments"),
    run: checkStructArguments,
  }),
  inBatches([{ name: "contraction", rows: CONTRACTIONS }], 1, {
    describe: () => "Under FP_CONTRACT OFF, a product is rounded before it is added.",
    specification: openclC("floating-point-macros-and-pragmas"),
  }),
  check("directed", {
    description: "Small kernels that some driver has miscompiled give the right values.",
    specification: openclC("the-opencl-c-programming-language"),
    subcases: directedSubcases,
  }),
  check("hashes", {
    description: "Rounds of hash functions give the right values, however they are written.",
    specification: openclC("operators-bitwise"),
    subcases: (t) => idiomSubcases(t, HASHES),
  }),
  check("generated", {
    description: "Seeded random kernels compute what the host's evaluator does.",
    specification: openclC("the-opencl-c-programming-language"),
    axes: { part: [...times(PARTS, (n) => n + 1), "large"] },
    requires: (device) => needsCompiler(device) || needsType(device, "long"),
    subcases: (t, { part }) => generatedSubcases(t, part === "large" ? "large" : "mixed"),
  }),
]);
