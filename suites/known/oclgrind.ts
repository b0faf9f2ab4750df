/** Known bugs of Oclgrind. Its built-ins are in `src/core/WorkItemBuiltins.cpp`, and call the C library. */
import {
  type KnownBug,
  SATURATED_NAN,
  seenOn,
  SIGN_AT_POLES,
  SIGN_OF_ZERO,
  ZERO_OF_FRACT,
} from "./bug.ts";

export const OCLGRIND: readonly KnownBug[] = seenOn("Oclgrind", /\b21\.10\b/, [
  { ...ZERO_OF_FRACT, symptom: /wrong for \d+ of .* a = -0x0p/ },
  SIGN_AT_POLES,
  SATURATED_NAN,
  {
    where: /^math\/(sin|cos|tan)pi\//,
    symptom: /is wrong for/,
    cause: "sinpi, cospi and tanpi multiply by a rounded π",
    rule: "their limits are 4 to 6 ulp",
  },
  {
    where: /^math\/(sin|cos|tan|sincos)\/double\//,
    symptom: /by up to \d+\.\d+ ulp: a = -?0x\S+p\+([2-9]\d|\d{3,}) /,
    cause: "glibc loses bits for the huge angles that are nearest to a multiple of π/2",
    rule: "the limits are 4 and 5 ulp",
  },
  {
    where: /^math\/cbrt\/double\//,
    symptom: /by up to [23]\.\d+ ulp/,
    cause: "glibc's cbrt is off by up to 4 ulp",
    rule: "the limit is 2 ulp",
  },
  {
    where: /^math\/remquo\//,
    symptom: /second result gives/,
    cause: "glibc's remquo keeps three bits of the quotient, and leaves it unset for a NaN",
    rule: "OpenCL C asks for seven bits, and for 0",
  },
  {
    where: /^(math\/ldexp|integer\/(max|min|clamp))\/\w+\/scalar\//,
    symptom: /is wrong for/,
    cause: "ldexp and the integer max, min and clamp read a scalar operand as a vector",
    rule: "it holds for every lane",
  },
  {
    where: /^convert\/(char|short|int|long)\/(float|double)\/\w+\/rt[pn]\//,
    symptom: /a = -0x/,
    cause: "_rtp and _rtn round the magnitude of a negative number",
    rule: "they round toward an infinity",
  },
  {
    where: /^convert\/float\/long\//,
    symptom: /by up to 0\.500 ulp/,
    cause: "a long becomes a float by way of a double, and so is rounded twice",
    rule: "it must be correctly rounded",
  },
  {
    where: /^integer\/mad_sat\/long\//,
    symptom: /gives 0x(8000000000000000|7fffffffffffffff)/,
    cause: "mad_sat of longs takes a negative product for an overflow",
    rule: "only a result beyond the type saturates",
  },
  {
    where: /^integer\/divide\/u\w+\/by=-5\/width=(?!1$)/,
    symptom: /gives 0x0*ff /,
    cause: "the comparison that such a division is compiled to is widened as 255 in a vector",
    rule: "the quotient is 1",
  },
  {
    where: /^relational\/(isnormal|bitselect)\/float\//,
    symptom: /is wrong for/,
    cause: "isnormal and bitselect look at a float after it has been made a double",
    rule: "they are defined on the float",
  },
  {
    where: /^common\/clamp\//,
    symptom: /= NaN.* gives /,
    cause: "clamp passes a NaN on",
    rule: "it is defined by fmin and fmax, which do not",
  },
  {
    where: /^common\/sign\//,
    symptom: SIGN_OF_ZERO,
    cause: "sign(+0) is -0",
    rule: "OpenCL C prescribes +0",
  },
  {
    where: /^geometric\/normalize\/double\//,
    symptom: /p\+10[12]\d /,
    cause: "normalize scales huge doubles too little, and their squares still overflow",
    rule: "it must not overflow",
  },
  {
    where: /^api\/errors\/(?!.*\/valid$)/,
    symptom: / returned CL_/,
    cause: "Oclgrind checks few of a call's arguments",
    rule: "the API specification names each error",
  },
  {
    where: /^api\/errors\/.*\/(null_\w+|no_wait_list)$/,
    outcome: "crash",
    symptom: /SIGSEGV/,
    cause: "Oclgrind follows null pointers",
    rule: "the API specification names each error",
  },
  {
    where: /^api\/minimums\/printfBufferSize$/,
    symptom: /below/,
    cause: "it reports a printf buffer of 1 KiB",
    rule: "the full profile has 1 MiB",
  },
  {
    where: /^api\/consistency\/extensions\/cl_khr_fp16$/,
    symptom: /defined is true/,
    cause: "the compiler defines cl_khr_fp16",
    rule: "the device does not list it",
  },
  {
    where: /^api\/queries\/kernel\/attributes$/,
    symptom: /CL_KERNEL_ATTRIBUTES/,
    cause: "CL_KERNEL_ATTRIBUTES is read from freed memory",
    rule: "it is what was declared",
  },
]);
