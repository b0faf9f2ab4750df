/** Known bugs of NVIDIA's driver. */
import {
  type KnownBug,
  SATURATED_NAN,
  seenOn,
  SIGN_OF_ZERO,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "./bug.ts";

export const NVIDIA: readonly KnownBug[] = seenOn("NVIDIA CUDA", /^580\./, [ZERO_OF_FRACT, {
  ...ZERO_OF_HALF_TURNS,
  where: /^math\/tanpi\/(float|double)\//,
  cause: "tanpi gives +0 for every integer",
}, {
  where: /^math\/lgamma_r\//,
  symptom: /second result gives 0x(0000000[01]|ffffffff) /,
  cause: "lgamma_r stores signbit of its argument",
  rule: "it must store the sign of the gamma function",
}, {
  where: /^math\/rootn\/float\/sweep/,
  symptom: /p\+127 .* b = 0x00000001 \(1\) gives -?Infinity/,
  cause: "rootn(x, 1) overflows for the largest floats",
  rule: "the limit is 16 ulp",
}, {
  where: /^math\/log\/relaxed\//,
  symptom: /by up to 3\.\d+ ulp/,
  cause: "the relaxed log is off by up to 3.4 ulp just below 0.5",
  rule: "the limit there is 3 ulp",
}, {
  ...SATURATED_NAN,
  where: /^convert\/(\w+\/double|u?long\/float)\/sat\//,
}, {
  where: /^integer\/mad_sat\/long\//,
  symptom: /gives 0x(8|7)/,
  cause: "mad_sat of longs lets the sum wrap around",
  rule: "it must saturate",
}, {
  where: /^(common\/sign|geometric\/normalize)\//,
  symptom: SIGN_OF_ZERO,
  cause: "sign and normalize give +0 for -0",
  rule: "OpenCL C prescribes -0",
}]);
