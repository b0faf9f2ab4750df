/** Known bugs of NVIDIA's driver in the constructs of OpenCL C. */
import { openclApi, openclC } from "../kit/specification.ts";
import type { Bug } from "./bug.ts";
import { CONSTANT_NAN, GENERIC_BY_DEFAULT, VERSION_3_BY_DEFAULT } from "./clang.ts";
import { buildFails, crashes, gives, returns, type Symptom, value } from "./symptoms.ts";

/** The driver reports a kernel that has faulted at the next call that waits. */
const kernelFaults: Symptom = returns("clEnqueueReadBuffer", "OUT_OF_RESOURCES");

export const LANGUAGE: Bug[] = [
  { id: "nvidia-generic-by-default", ...GENERIC_BY_DEFAULT },
  { id: "nvidia-default-version", ...VERSION_3_BY_DEFAULT },
  {
    id: "nvidia-device-version-macro",
    cases: "language/versions/version={1.1,1.2}/__OPENCL_VERSION__",
    symptom: gives(0, 1),
    control: "language/versions/version=3.0/__OPENCL_VERSION__",
    cause: "with -cl-std=CL1.1 or CL1.2, __OPENCL_VERSION__ is not above 200",
    rule: "__OPENCL_VERSION__ is above 200 on a device of a version after 2.0",
    link: openclC("preprocessor-directives-and-macros"),
  },
  {
    id: "nvidia-constant-nan",
    ...CONSTANT_NAN,
    cases: "language/macros/{constantNaN,constantInfinity}",
    control: "language/initialisers/arrayLiteral",
    cause: "NAN and INFINITY are defined with a function, and so cannot initialise a constant",
    rule: "NAN and INFINITY are constant expressions",
    workaround: "write (0.0f / 0.0f) and (1.0f / 0.0f)",
  },
  {
    id: "nvidia-store-through-returned-pointer",
    sometimes: "language/pointers/returnedPointerToGlobal/{default,latest}",
    symptom: gives(2, 7),
    control: "language/pointers/returnedPointerToGlobal/unoptimised",
    cause: "a store through a global pointer that a noinline function returns can be lost",
    rule: "optimising must not change a result",
    link: openclC("addr-spaces-conversions"),
    workaround: "build with -cl-opt-disable",
  },
  {
    id: "nvidia-struct-and-its-address",
    cases: "language/functions/passedWithItsAddress/{default,latest}",
    symptom: gives(5, 1),
    control: "language/functions/passedWithItsAddress/unoptimised",
    cause: "a struct that is passed by value changes when the function writes to the original",
    rule: "as in C99, a parameter is a copy of its argument",
    link: openclC("restrictions"),
    workaround: "build with -cl-opt-disable",
  },
  {
    id: "nvidia-unoptimised-call-of-kernel",
    cases: [
      "language/functions/{calledKernel,calledKernelWithStruct}/unoptimised",
      "language/macros/kernel_exec/unoptimised",
    ],
    symptom: buildFails(/Illegal call target/),
    control: "language/functions/calledKernel/default",
    cause: "with -cl-opt-disable, a kernel that calls a kernel does not build",
    rule: "a kernel can be called like any other function",
    link: openclC("function-qualifiers"),
    workaround: "move the code into a function that both kernels call",
  },
  {
    id: "nvidia-initialised-three-lanes",
    cases:
      "language/initialisers/{threeLanesInPrivate,threeLanesInConstant,vectorInStructInConstant}",
    symptom: value({ gives: ({ actual }) => [0, 5].includes(Number(actual)) }),
    control: "language/initialisers/vectorsInConstant",
    cause: "what follows a vector of three lanes in an initialiser is read from the wrong place",
    rule: "a vector of three lanes has the size and alignment of one of four",
    link: openclC("alignment-of-types"),
    workaround: "use vectors of four lanes",
  },
  {
    id: "nvidia-packed-struct",
    cases: [
      "language/initialisers/packedStructsInPrivate/{default,latest}",
      "language/types/packedMember/{default,latest}",
    ],
    symptom: kernelFaults,
    control: "language/types/packedMember/unoptimised",
    cause: "a kernel that uses a packed struct faults",
    rule: "the members of a packed struct can be used wherever they lie",
    link: openclC("specifying-attributes-of-types"),
    workaround: "build with -cl-opt-disable",
  },
  {
    id: "nvidia-unoptimised-aggregates",
    cases: [
      "language/initialisers/{longsInPrivate,vectorsInPrivate,pointersToStrings}/unoptimised",
      "language/initialisers/{paddedStructInConstant,designatedMembersInConstant}/unoptimised",
      "language/pointers/linkedList/unoptimised",
    ],
    symptom: kernelFaults,
    control: "language/initialisers/longsInPrivate/default",
    cause: "with -cl-opt-disable, kernels that use some initialised aggregates fault",
    rule: "disabling optimisation must not change a result",
    link: openclApi("optimization-options"),
  },
  {
    id: "nvidia-program-without-kernels",
    cases: "language/programs/{noKernels,onlyComment}",
    symptom: crashes("SIGSEGV"),
    control: "language/programs/declaredKernel",
    cause: "building a program that has no kernel, and listing its kernels, crashes",
    rule: "a program need not have a kernel",
    link: openclApi("clCreateKernelsInProgram"),
  },
  {
    id: "nvidia-printf-in-linked-objects",
    cases: "language/programs/printfInObjects",
    symptom: crashes("SIGSEGV"),
    control: "language/programs/declaredKernel",
    cause: "a program that is linked from two objects which both call printf crashes",
    rule: "objects that are linked can use every built-in",
    link: openclApi("clLinkProgram"),
    workaround: "build the sources together",
  },
];
