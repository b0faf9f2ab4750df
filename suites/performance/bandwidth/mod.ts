import { type Suite, suite } from "../../../runner/mod.ts";
import { copy, image, read, write } from "./global.ts";
import { local } from "./local.ts";

/** How fast kernels reach each kind of device memory. */
export const bandwidth: Suite = suite("bandwidth", [read, write, copy, local, image], {
  blameDriver: true,
});
