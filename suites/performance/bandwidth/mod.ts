import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { atomics } from "./atomics.ts";
import { sizes, strided } from "./curves.ts";
import { copy, image, read, triad, write } from "./global.ts";
import { local } from "./local.ts";

/** How fast kernels reach each kind of device memory. */
export const bandwidth: Suite = builtInSuite("bandwidth", [
  read,
  write,
  copy,
  triad,
  local,
  image,
  sizes,
  strided,
  atomics,
]);
