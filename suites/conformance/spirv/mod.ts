/** SPIR-V, through which SYCL and HIP programs reach OpenCL. */
import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { needsSpirv, needsType, needsVersion } from "../../kit/device/requirements.ts";
import { spirvEnvironment } from "../../kit/specification.ts";
import { generatedSubcases } from "../compiler/generated.ts";
import { BUILT_IN_CASES } from "./built_ins.ts";
import { groupSubcases } from "./groups.ts";
import { INSTRUCTIONS, VERSIONS } from "./instructions.ts";
import {
  decorationSubcases,
  executionModeSubcases,
  linkageSubcases,
  specializationSubcases,
} from "./module_features.ts";
import { nestedLoopSubcases } from "./nested_loops.ts";
import { privateArraySubcases } from "./private_array.ts";
import { smallKernelSubcases } from "./small_kernel.ts";

const specification = spirvEnvironment("_common_properties");

export const spirv: Suite = builtInSuite("spirv", [
  check("versions", {
    description:
      "A module of each version that the device lists runs, with what that version has added.",
    specification,
    requires: needsSpirv,
    subcases: () => smallKernelSubcases(VERSIONS),
  }),
  check("instructions", {
    description:
      "Instructions on vectors, structs, truths, memory and atomics give the right values.",
    specification,
    requires: needsSpirv,
    subcases: () => [
      ...smallKernelSubcases(INSTRUCTIONS),
      ...privateArraySubcases(),
      ...nestedLoopSubcases(),
    ],
  }),
  check("groups", {
    description: "Reductions, scans and votes of work-groups and sub-groups give the right values.",
    specification,
    requires: needsSpirv,
    subcases: groupSubcases,
  }),
  check("specialization", {
    description:
      "Specialisation constants have the values that the host gives, or else their defaults.",
    specification,
    requires: (device) => needsSpirv(device) || needsVersion(device, 2.2),
    subcases: specializationSubcases,
  }),
  check("decorations", {
    description: "Packing, alignment and groups of decorations have their effects.",
    specification,
    requires: needsSpirv,
    subcases: decorationSubcases,
  }),
  check("executionModes", {
    description:
      "A required size of group is reported and kept, and contraction can be switched off.",
    specification,
    requires: needsSpirv,
    subcases: executionModeSubcases,
  }),
  check("linkage", {
    description: "A function that one module exports can be called from another.",
    specification,
    requires: needsSpirv,
    subcases: linkageSubcases,
  }),
  check("generated", {
    description:
      "Seeded random kernels, as SPIR-V with phi nodes, compute what the host's evaluator does.",
    specification,
    axes: { part: [1, 2] },
    requires: (device) => needsSpirv(device) || needsType(device, "long"),
    subcases: (t) => generatedSubcases(t, "spirv"),
  }),
  BUILT_IN_CASES,
]);
