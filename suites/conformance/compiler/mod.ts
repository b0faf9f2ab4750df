/** The compiler: its options, its ways to build, the language, and kernels that are generated. */
import type { Device } from "../../../ffi/mod.ts";
import { check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { needsFeature, needsType } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { checkBinary, checkSpirv, linkSubcases, logSubcases, optionSubcases } from "./building.ts";
import { directedSubcases } from "./directed.ts";
import { generatedSubcases, PARTS } from "./generated/mod.ts";
import {
  argumentInfoSubcases,
  checkGlobals,
  checkStructArguments,
  genericSubcases,
  macroSubcases,
} from "./language.ts";

const needsSpirv = (device: Device): string | false =>
  !(device.version >= 2.1 && device.info("ilVersion").includes("SPIR-V")) &&
  "the device does not take SPIR-V";

export const compiler: Suite = builtInSuite("compiler", [
  check("options", { requires: needsCompiler, subcases: optionSubcases }),
  check("log", { requires: needsCompiler, subcases: logSubcases }),
  check("link", { requires: needsCompiler, subcases: linkSubcases }),
  check("binary", { requires: needsCompiler, run: checkBinary }),
  check("spirv", {
    requires: (device) => needsCompiler(device) || needsSpirv(device),
    run: checkSpirv,
  }),
  check("macros", { subcases: macroSubcases }),
  check("argumentInfo", { subcases: argumentInfoSubcases }),
  check("structArguments", { run: checkStructArguments }),
  check("globals", {
    requires: (device) => needsFeature(device, "program_scope_global_variables"),
    run: checkGlobals,
  }),
  check("generic", {
    requires: (device) => needsFeature(device, "generic_address_space"),
    subcases: genericSubcases,
  }),
  check("directed", { subcases: directedSubcases }),
  check("generated", {
    axes: { part: times(PARTS, (n) => n + 1) },
    requires: (device) => needsCompiler(device) || needsType(device, "long"),
    subcases: generatedSubcases,
  }),
]);
