/** Known bugs of PoCL's CPU device. The paths in their causes are those of its `lib/kernel`. */
import type { Driver } from "../bug.ts";
import { COMPILER } from "./compiler.ts";
import { HOST, INVALID_CALLS } from "./host.ts";
import { IMAGES } from "./images.ts";
import { LANGUAGE } from "./language.ts";
import { MATH } from "./math.ts";
import { PRINTF } from "./printf.ts";
import { USM } from "./usm.ts";

export const POCL: Driver = {
  name: "PoCL",
  platform: "Portable Computing Language",
  tried: ["3.1", "5.0", "7.1"],
  deviceType: "cpu",
  bugs: [
    ...COMPILER,
    ...LANGUAGE,
    ...MATH,
    ...IMAGES,
    ...HOST,
    ...PRINTF,
    ...INVALID_CALLS,
    ...USM,
  ],
};
