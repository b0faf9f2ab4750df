/** A module that some driver has been seen to miscompile: a vector that lives across two nested, empty loops. */
import type { Subcase } from "../../../runner/mod.ts";
import { describeSpecimen, runSpecimen, toSpecimen } from "../../generator/specimen.ts";
import { type Statement, type Tree, typeFor } from "../../generator/tree.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { TYPES } from "../../kit/numbers/types.ts";

const loop = (id: number, ...block: Statement[]): Statement => ({
  kind: "loop",
  id,
  form: "for",
  turns: 1,
  blocks: [block],
});

const TREE: Omit<Tree, "flags"> = {
  statements: [loop(0, loop(1))],
  outputs: [{
    root: "kept",
    members: [],
    type: typeFor(TYPES.float, 2),
    storage: "private",
    number: 0,
    modulus: 61,
  }],
  local: [2],
  groups: [1],
  inputSeed: 1,
  bound: 1,
  idType: "size_t",
  initialisers: "plain",
  isLocalVolatile: false,
  isRestrict: false,
  hasArgumentInfo: false,
  isSpirv: true,
};

export const nestedLoopSubcases = (): Subcase[] =>
  Object.entries({ optimised: "", unoptimised: "-cl-opt-disable" }).map(([build, flags]) => ({
    key: `nestedLoops/${build}`,
    run(t): void {
      skipFor(t, needsType(t.device, "long"));
      const specimen = toSpecimen({ ...TREE, flags }, {
        without: [],
        addressBits: t.device.info("addressBits"),
        languageFlag: "",
        subGroupPragma: "",
      })!;
      const found = runSpecimen(t, specimen);
      found?.wrong.concludeAbout("the results", found.total, `, on ${describeSpecimen(specimen)}`);
    },
  }));
