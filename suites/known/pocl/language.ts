/** Known bugs of PoCL in the constructs of OpenCL C. */
import { openclC } from "../../kit/specification.ts";
import type { Bug } from "../bug.ts";
import {
  ADDRESS_OF_LITERAL,
  CONSTANT_NAN,
  GENERIC_BY_DEFAULT,
  namesInHeader,
  VERSION_3_BY_DEFAULT,
} from "../clang.ts";
import { buildFails, crashes, hangs, value } from "../symptoms.ts";
import { OLDER } from "./releases.ts";

export const LANGUAGE: Bug[] = [
  {
    id: "pocl-endless-loop",
    cases: "language/kernels/endlessLoopNotEntered",
    symptom: [hangs, crashes(["SIGSEGV", "SIGABRT"])],
    control: "language/kernels/loopNotEntered",
    cause:
      "an endless loop before a barrier hangs or crashes the driver, even if it is never entered",
    rule: "a loop that no work-item enters has no effect",
    link: openclC("synchronization-functions"),
    inSource: /(for\s*\(\s*;\s*;\s*\)|while\s*\(\s*(1|true)\s*\))[^]*barrier\s*\(/,
    workaround: "give the loop an exit",
    triggers: ["barrier+endless-loop", "collective+endless-loop", "sub-group+endless-loop"],
  },
  {
    id: "pocl-exponential-build",
    cases: "language/growth/pattern=barriersInBranches/repeats={14,28,56}",
    sometimes: "language/growth/pattern=barriersInBranches/repeats=8",
    symptom: hangs,
    control: "language/growth/pattern=barriersInLoops",
    cause:
      "the code after a branch that has a barrier is copied for each side, so the time of a build doubles with each such branch",
    rule: "a valid kernel must compile",
    link: openclC("synchronization-functions"),
    workaround: "move the barriers out of the branches",
  },
  {
    id: "pocl-interleaved-reduction",
    cases: "workgroup/idioms/reduction/interleaved/loop=for/barrier=local/ids=call",
    symptom: value({ gives: ({ expected, actual }) => Number(actual) < Number(expected) }),
    control: "workgroup/idioms/reduction/halving",
    cause:
      "a tree reduction loses terms if its condition calls get_local_id and get_local_size in a loop that has a barrier",
    rule: "each work-item evaluates a branch's condition for itself",
    link: openclC("synchronization-functions"),
    inSource: /\bget_local_id\s*\(\s*0\s*\)\s*%[^]*barrier\s*\(/,
    seenOn: OLDER,
  },
  { id: "pocl-default-version", ...VERSION_3_BY_DEFAULT },
  { id: "pocl-generic-by-default", ...GENERIC_BY_DEFAULT, seenOn: ["5.0", "7.1"] },
  {
    // A build with the generic address space accepts it.
    id: "pocl-address-of-literal",
    ...ADDRESS_OF_LITERAL,
    cases: "language/initialisers/addressOfLiteral/unoptimised",
    sometimes: "language/initialisers/addressOfLiteral",
  },
  { id: "pocl-constant-nan", ...CONSTANT_NAN },
  {
    id: "pocl-names-in-header",
    ...namesInHeader(["p", "format"], ["val", "x", "data", "value", "ptr", "mask"]),
  },
  {
    id: "pocl-internal-names",
    cases: "language/names/{type_dev_image_t,type_dev_sampler_t,variable_INTTYPE}",
    sometimes: "language/names/variable_CLANG_MAJOR",
    symptom: buildFails(/typedef redefinition|expected identifier/),
    control: "language/names/type_image_t",
    cause: "PoCL's headers define dev_image_t, dev_sampler_t, INTTYPE and CLANG_MAJOR",
    rule: "a program may use any name that is not reserved",
    link: openclC("keywords"),
    inSource: /\b(dev_image_t|dev_sampler_t|INTTYPE|CLANG_MAJOR)\b/,
  },
  {
    id: "pocl-renamed-built-ins",
    cases: ["language/names/builtInNameAsToken", "language/programs/parametersNamedAsBuiltIns"],
    symptom: [
      buildFails(/reduce__cl_max/),
      value({ gives: ({ expected, actual }) => actual === `_cl_${expected}` }),
    ],
    control: "language/names/shadowed_step",
    cause:
      "each built-in's name is a macro for the same name after _cl_, which shows in pasted tokens and in the names of parameters",
    rule: "a built-in's name may be used for something else in an inner scope",
    link: openclC("keywords"),
  },
  {
    id: "pocl-unoptimised-globals",
    cases:
      "language/additions/{*Globals,addressOfGlobal,staticInFunction,tentativeDefinition}/unoptimised",
    symptom: [value({}), crashes("SIGSEGV")],
    control: "language/additions/initialisedGlobals/latest",
    cause:
      "with -cl-opt-disable, the launch of a kernel that uses a program-scope variable does nothing or runs an earlier kernel",
    rule: "-cl-opt-disable must not change a result",
    link: openclC("global-or-global"),
    workaround: "build with optimisation",
    seenOn: ["7.1"],
  },
  {
    id: "pocl-array-of-global-addresses",
    cases: "language/additions/addressOfGlobal",
    symptom: [crashes("SIGSEGV"), value({ when: ({ expected }) => expected === 6 })],
    control: "language/initialisers/tableOfAddresses",
    cause:
      "a global array that is initialised with addresses of global variables holds invalid ones",
    rule: "the address of a program-scope variable may initialise a pointer",
    link: openclC("global-or-global"),
    seenOn: ["5.0", "7.1"],
  },
];
