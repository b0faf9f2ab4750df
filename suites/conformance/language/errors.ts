/** Programs for which the specification demands an error from the compiler. */
import { announceKernel, type BuiltInSubcase, type Fixture } from "../../../runner/mod.ts";
import { pick } from "../../kit/numbers/inputs.ts";
import { logOfRefusal } from "../compiler/building.ts";

/** Statements with one error each. */
const ERRORS = {
  shortVectorLiteral: "i = (int4)(1, 2);",
  missingLane: "f.xy.z = 1.0f;",
  repeatedLaneAssigned: "i.xx = (int2)(3, 4);",
  mixedLaneNames: "i = i.x12w;",
  addressOfLane: "float *p = &f.x;",
  implicitVectorConversion: "f = i;",
  vectorCast: "i = (int4)f;",
  mixedVectors: "f = f + i;",
  scalarOfHigherRank: "i = i + 1.5f;",
  reinterpretedSize: "i.xy = as_int2(f);",
  storeToConstant: "*fixed = 1;",
  mixedAddressSpaces: "local int *p = out;",
};

/** A subcase for each error. Each costs a build, so without `--wide` the seed draws one. */
export function errorSubcases({ random }: Fixture): BuiltInSubcase[] {
  const drawn = pick(random, Object.keys(ERRORS));
  return Object.entries(ERRORS).map(([key, statement]) => ({
    key,
    isUndrawn: key !== drawn,
    run(t): void {
      const source = `
  kernel void k(global int *out, constant int *fixed, int4 i, float4 f) {
    ${statement}
  }`;
      announceKernel(t, `this invalid code:${source}`);
      logOfRefusal(t, source);
    },
  }));
}
