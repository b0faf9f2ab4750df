/** OpenCL C as people write it: the constructs of C99, and OpenCL's changes to them. */
import type { Device } from "../../../ffi/mod.ts";
import { check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { kernelSubcases } from "../../kit/checks/directed_kernel.ts";
import {
  needsC11,
  needsFeature,
  needsLocalMemory,
  needsVersion,
} from "../../kit/device/requirements.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import { errorSubcases } from "./errors.ts";
import { growthSubcases, PATTERNS } from "./growth.ts";
import { LOCAL_BYTES } from "./kernel.ts";
import { KERNELS } from "./kernels.ts";
import { checkGlobals, programSubcases } from "./programs.ts";
import { chapterSubcases } from "./subcases.ts";
import { CHAPTERS } from "./table/mod.ts";
import { VERSIONS, versionSubcases } from "./versions.ts";

const LANGUAGE = openclC("the-opencl-c-programming-language");

const requires = (device: Device): string | false =>
  needsCompiler(device) || needsVersion(device, 1.2);

const CASES = [
  ...CHAPTERS.map((chapter) =>
    check(chapter.name, {
      description: chapter.description,
      specification: LANGUAGE,
      requires: (device) =>
        requires(device) || needsLocalMemory(device, LOCAL_BYTES) ||
        (!!chapter.needsLatest && needsC11(device)),
      subcases: (t) => chapterSubcases(t, chapter),
    })
  ),
  check("globals", {
    description: "Program-scope variables are initialised, and keep their values between launches.",
    specification: openclC("global-or-global"),
    requires: (device) => needsFeature(device, "program_scope_global_variables"),
    run: checkGlobals,
  }),
  check("programs", {
    description:
      "Programs list their kernels, see changed headers, and link static names and printf.",
    specification: openclApi("clBuildProgram"),
    requires,
    subcases: programSubcases,
  }),
  check("versions", {
    description: "Each version of OpenCL C has its own macros, rules and built-ins.",
    specification: openclApi("opencl-c-version"),
    axes: { version: ["default", ...VERSIONS] },
    requires: needsCompiler,
    subcases: (t, { version }) => versionSubcases(t, version),
  }),
  check("errors", {
    description: "The compiler refuses what the specification calls an error.",
    specification: LANGUAGE,
    requires: needsCompiler,
    subcases: errorSubcases,
  }),
  // These two can hang, so they come last, where no new worker has to start its compiler after them.
  check("growth", {
    description: "A kernel that repeats a pattern builds in time, and gives the right values.",
    specification: openclApi("clBuildProgram"),
    axes: { pattern: Object.keys(PATTERNS) },
    requires: needsCompiler,
    subcases: (t, { pattern }) => growthSubcases(t, PATTERNS[pattern]),
  }),
  check("kernels", {
    description: "A kernel's own variables and parameters work, also across a barrier.",
    specification: openclC("kernel-or-kernel"),
    requires,
    subcases: () => kernelSubcases(KERNELS),
  }),
].flat();

/** Cases that an id in the suite `compiler` selects too. */
const ALIASED = ["macros", "generic", "globals"];

export const language: Suite = builtInSuite(
  "language",
  CASES.map((each) => ALIASED.includes(each.id) ? { ...each, alias: `compiler/${each.id}` } : each),
);
