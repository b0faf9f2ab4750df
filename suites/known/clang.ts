/** Bugs of Clang's front end for OpenCL C, which most drivers use. */
import { openclApi, openclC } from "../kit/specification.ts";
import type { Bug } from "./bug.ts";
import { buildFails, gives } from "./symptoms.ts";

type Shared = Omit<Bug, "id">;

export const ADDRESS_OF_LITERAL: Shared = {
  cases: "language/initialisers/addressOfLiteral",
  symptom: buildFails(/changes address space of pointer/),
  control: "language/initialisers/arrayLiteral",
  cause: "a compound literal is in no address space, so no pointer can hold its address",
  rule: "a compound literal in a function is an object in private memory",
  link: openclC("addr-spaces-inference"),
  workaround: "declare a variable",
};

export const CONSTANT_NAN: Shared = {
  cases: "language/macros/constantNaN",
  symptom: buildFails(/initializer element is not a compile-time constant/),
  control: "language/macros/constantInfinity",
  cause: "NAN is defined with as_float, and so cannot initialise a constant",
  rule: "NAN is a constant expression",
  link: openclC("math-functions"),
  workaround: "write (0.0f / 0.0f)",
};

const defining = (name: string): string => `language/defines/macro_${name}`;

/** A header that the driver includes has parameters or attributes with these names, in all versions or in some. */
export const namesInHeader = (always: string[], sometimes: string[] = []): Shared => ({
  cases: always.map(defining),
  sometimes: sometimes.map(defining),
  symptom: buildFails(/(opencl-c[\w-]*\.h|OPENCL_CTH_\w+):\d+/),
  control: "language/defines/macro_N",
  cause: `-D breaks the compiler's own header if the macro's name is one of ${
    [...always, ...sometimes].join(", ")
  }`,
  rule: "a macro may have any name that is not reserved",
  link: openclC("keywords"),
  workaround: "define the macro in the source",
});

/** A driver that passes `-fgnu89-inline` drops the function, which shows wherever the call is not inlined. */
export const EXTERN_INLINE: Omit<Shared, "symptom"> = {
  cases: "language/functions/externInline/unoptimised",
  control: "language/functions/inlineWithDeclaration",
  cause: "extern inline has its meaning in GNU C89, so the function is not defined",
  rule: "as in C99, extern inline gives a function an external definition",
  link: openclC("storage-class-specifiers"),
  workaround: "write static inline",
};

/** The default is OpenCL C 2.0 or later, with the generic address space. */
export const GENERIC_BY_DEFAULT: Shared = {
  cases: "language/functions/pointerToArrayParameter/default",
  sometimes: [
    "language/functions/{memberAsArrayArgument,arrayDeclaredAsPointer}/default",
    "language/pointers/unqualified{ToPrivate,Argument}/default",
    "language/versions/version=default/privatePointers",
  ],
  symptom: buildFails(/changes address space of pointer|conflicting types for/),
  control: "language/functions/pointerToArrayParameter/unoptimised",
  cause:
    "without -cl-std, a pointer without an address space is generic, and so cannot be passed as an array or as a private pointer",
  rule: "without -cl-std a program is OpenCL C 1.2, where such a pointer is private",
  link: openclApi("opencl-c-version"),
  inSource: /\w\s*\([^()]*\w\s*\[[^()]*\)\s*\{/,
  workaround: "build with -cl-std=CL1.2",
};

export const VERSION_3_BY_DEFAULT: Shared = {
  cases: "language/versions/version=default/{__OPENCL_C_VERSION__,laterFunctions,laterTypes}",
  symptom: [gives(300, 120), buildFails(/'(_cl_)?ctz' must have|typedef redefinition/)],
  control: "language/versions/version=1.2",
  cause: "without -cl-std a program is OpenCL C 3.0, whose new names it then cannot use",
  rule: "without -cl-std a program is in the device's highest version 1.x",
  link: openclApi("opencl-c-version"),
  workaround: "build with -cl-std=CL1.2",
};
