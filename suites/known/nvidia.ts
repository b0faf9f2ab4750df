/** Known bugs of NVIDIA's driver. */
import { type KnownBug, seenOn, ZERO_OF_FRACT, ZERO_OF_HALF_TURNS } from "./bug.ts";

export const NVIDIA: readonly KnownBug[] = seenOn("NVIDIA CUDA", /^580\./, [ZERO_OF_FRACT, {
  ...ZERO_OF_HALF_TURNS,
  where: /^math\/tanpi\/(float|double)\//,
  cause: "tanpi gives +0 for every integer",
}, {
  where: /^math\/lgamma_r\//,
  symptom: /second result gives 0x(0000000[01]|ffffffff) /,
  cause: "lgamma_r stores signbit of its argument",
  rule: "it must store the sign of the gamma function",
}]);
