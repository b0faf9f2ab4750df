import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { openclC } from "../../kit/specification.ts";
import { loadSubcases, roundTripSubcases } from "./loads.ts";
import { storeSubcases } from "./stores.ts";

const stores = [false, true].flatMap((aligned) =>
  ([undefined, "rte", "rtz", "rtp", "rtn"] as const).map((suffix) =>
    check(`vstore${aligned ? "a" : ""}_half${suffix ? `_${suffix}` : ""}`, {
      description: `${aligned ? "Aligned" : "Unaligned"} stores of halves round ${
        suffix ? `by the mode ${suffix}` : "by the default mode"
      }, and touch nothing else.`,
      specification: openclC("vector-data-load-and-store-functions"),
      subcases: (t) => storeSubcases(t, aligned, suffix),
    })
  )
);

/** Conversions between half precision and float or double. None needs `cl_khr_fp16`. */
export const half: Suite = builtInSuite("half", [
  check("vload_half", {
    description: "vload_half gives the exact float of every half.",
    specification: openclC("vector-data-load-and-store-functions"),
    subcases: (t) => loadSubcases(t, false),
  }),
  check("vloada_half", {
    description: "vloada_half gives the exact float of every half.",
    specification: openclC("vector-data-load-and-store-functions"),
    subcases: (t) => loadSubcases(t, true),
  }),
  check("roundTrip", {
    description: "Every half is unchanged after it is loaded and stored again.",
    specification: openclC("vector-data-load-and-store-functions"),
    subcases: roundTripSubcases,
  }),
  ...stores,
]);
