import { check, type Suite } from "../../../runner/mod.ts";
import { checkLoads, checkRoundTrip } from "./loads.ts";
import { checkStores } from "./stores.ts";
import { builtInSuite } from "../../kit/built_in.ts";

const stores = [false, true].flatMap((aligned) =>
  ([undefined, "rte", "rtz", "rtp", "rtn"] as const).map((suffix) =>
    check(`vstore${aligned ? "a" : ""}_half${suffix ? `_${suffix}` : ""}`, {
      run: (t) => checkStores(t, aligned, suffix),
    })
  )
);

/** Conversions between half precision and float or double. None needs `cl_khr_fp16`. */
export const half: Suite = builtInSuite("half", [
  check("vload_half", { run: (t) => checkLoads(t, false) }),
  check("vloada_half", { run: (t) => checkLoads(t, true) }),
  check("roundTrip", { run: checkRoundTrip }),
  ...stores,
]);
