/** Offsets, sizes, pitches and ids that do not fit in 32 bits. */
import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import { idSubcases, launchSubcases } from "./ids.ts";
import { indexSubcases } from "./indices.ts";
import { offsetSubcases, sizeSubcases } from "./linear.ts";
import { rectangleSubcases } from "./rectangles.ts";

// Its cases run alone, since each may need the whole memory budget.
export const large: Suite = builtInSuite("large", [
  check("ids", {
    description: "Global ids and offsets are right beyond 2^31 and 2^32.",
    specification: openclC("work-item-functions"),
    subcases: idSubcases,
  }),
  check("launches", {
    description: "A launch of 2^31 or 2^32 work-items, or of more, runs each of them once.",
    specification: openclApi("clEnqueueNDRangeKernel"),
    subcases: launchSubcases,
  }),
  check("indices", {
    description: "A kernel loads and stores the right elements beyond 2 GiB and 4 GiB.",
    specification: openclC("built-in-scalar-data-types"),
    subcases: indexSubcases,
  }),
  check("offsets", {
    description: "Each command works on the right bytes at offsets beyond 2 GiB and 4 GiB.",
    specification: openclApi("clEnqueueReadBuffer"),
    subcases: offsetSubcases,
  }),
  check("rectangles", {
    description: "Origins and pitches that reach beyond 2 GiB and 4 GiB select the right rows.",
    specification: openclApi("clEnqueueReadBufferRect"),
    subcases: rectangleSubcases,
  }),
  check("sizes", {
    description: "Each command works on every byte of 2 GiB and 4 GiB, and of a little more.",
    specification: openclApi("clEnqueueFillBuffer"),
    subcases: sizeSubcases,
  }),
], { parallel: false });
