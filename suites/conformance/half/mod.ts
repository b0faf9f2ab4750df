import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { loadSubcases, roundTripSubcases } from "./loads.ts";
import { storeSubcases } from "./stores.ts";

const stores = [false, true].flatMap((aligned) =>
  ([undefined, "rte", "rtz", "rtp", "rtn"] as const).map((suffix) =>
    check(`vstore${aligned ? "a" : ""}_half${suffix ? `_${suffix}` : ""}`, {
      subcases: (t) => storeSubcases(t, aligned, suffix),
    })
  )
);

/** Conversions between half precision and float or double. None needs `cl_khr_fp16`. */
export const half: Suite = builtInSuite("half", [
  check("vload_half", { subcases: (t) => loadSubcases(t, false) }),
  check("vloada_half", { subcases: (t) => loadSubcases(t, true) }),
  check("roundTrip", { subcases: roundTripSubcases }),
  ...stores,
]);
