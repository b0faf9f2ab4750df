/** Known bugs of Oclgrind. Its built-ins are in `src/core/WorkItemBuiltins.cpp`, and call the C library. */
import { type KnownBug, seenOn, SIGN_AT_POLES, ZERO_OF_FRACT } from "./bug.ts";

export const OCLGRIND: readonly KnownBug[] = seenOn("Oclgrind", /\b21\.10\b/, [
  ZERO_OF_FRACT,
  SIGN_AT_POLES,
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
    where: /^math\/ldexp\/\w+\/scalar\//,
    symptom: /is wrong for/,
    cause: "ldexp reads a scalar exponent as a vector",
    rule: "it holds for every lane",
  },
]);
