/** Known bugs of Intel's CPU runtime. */
import { type KnownBug, seenOn, SIGN_AT_POLES, ZERO_OF_FRACT } from "./bug.ts";

export const INTEL: readonly KnownBug[] = seenOn("Intel(R) OpenCL", /^202[56]\./, [
  { ...ZERO_OF_FRACT, where: /^math\/fract\/half\// },
  SIGN_AT_POLES,
  {
    where: /^math\/ldexp\/half\/scalar\//,
    symptom: /Symbols not found: \[ _Z5ldexp/,
    cause: "ldexp of a half vector and a scalar exponent is missing",
    rule: "cl_khr_fp16 declares it",
  },
]);
