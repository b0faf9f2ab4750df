/** Known bugs of rusticl on llvmpipe. Its math functions are those of libclc. */
import {
  type KnownBug,
  SATURATED_NAN,
  seenOn,
  SIGN_AT_POLES,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "./bug.ts";

export const RUSTICL: readonly KnownBug[] = seenOn("rusticl", /^22\.3\b/, [
  ZERO_OF_HALF_TURNS,
  ZERO_OF_FRACT,
  SIGN_AT_POLES,
  SATURATED_NAN,
  {
    where: /^queue\/finish$/,
    symptom: /after clFlush and clFinish, commands of the queue were still unfinished/,
    cause: "rusticl's clFinish does not wait for commands that have already been flushed",
    rule: "it must wait for all of them",
  },
  {
    where: /^queue\/finish$/,
    symptom: /after clFinish, the last command was complete/,
    cause: "rusticl's clFinish waits for the last event only, and marks the others complete later",
    rule: "it must wait for all of them",
  },
  {
    where: /^queue\/profiling$/,
    symptom: /every command has the same ones/,
    cause: "rusticl answers every profiling query with the constants 0, 1, 2 and 3",
    rule: "they are readings of the device's clock",
  },
  {
    where: /^math\/erfc\/float\//,
    symptom: /by up to \d\d\.\d+ ulp: a = 0x1\.f\w+p\+[012] /,
    cause: "erfc loses precision just below a power of two",
    rule: "the limit is 16 ulp",
  },
  {
    where: /^math\/tgamma\/float\//,
    symptom: /a = -0x0p\+0 \(-0\) gives Infinity/,
    cause: "tgamma is worked out as exp(lgamma(x)), which loses a sign and dozens of ulps",
    rule: "the limit is 16 ulp",
  },
  {
    where: /^math\/lgamma\/float\//,
    symptom: /wrong for 1 of .*a = -Infinity gives -Infinity/,
    cause: "lgamma(-∞) is -∞",
    rule: "C99 F.9 prescribes +∞",
  },
  {
    where: /^math\/(remainder|nextafter|fma)\/float\//,
    symptom: /a = -?0x0p\+0 .* gives -?0x0p\+0 /,
    cause: "remainder, nextafter and fma give a zero the wrong sign",
    rule: "C99 F.9 prescribes it",
  },
  {
    where: /^integer\/mad_sat\/long\//,
    symptom: /gives 0x(8000000000000000|7fffffffffffffff)/,
    cause: "mad_sat of longs saturates for some products that are zero or small",
    rule: "only a result beyond the type saturates",
  },
  {
    where: /^(common\/sign|geometric\/(fast_)?normalize)\//,
    symptom: /a = \(?-0x0p\+0 .* gives 0x0p\+0/,
    cause: "sign and normalize give +0 for -0",
    rule: "OpenCL C prescribes -0",
  },
  {
    where: /^vectors\/alignment\/u?long\/width=16$/,
    symptom: /constant_u?long16.* is 64/,
    cause: "constants are aligned to 64 bytes at most",
    rule: "each is aligned to its size",
  },
]);
