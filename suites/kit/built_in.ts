import { type BuiltInCase, type Suite, suite } from "../../runner/mod.ts";

const BIG_ENDIAN = "the device is big-endian, and clbench writes little-endian data";

/** A suite of clbench's own: its calls are legal, and it sizes its work by the memory budget. */
export function builtInSuite(
  name: string,
  declarations: readonly (BuiltInCase | readonly BuiltInCase[])[],
  { parallel = true, allocatesOften }: Pick<BuiltInCase, "parallel" | "allocatesOften"> = {},
): Suite {
  const cases = declarations.flat().map((each): BuiltInCase => ({
    ...each,
    allocatesOften,
    group: each.setup ? "performance" : "conformance",
    requires: (device) => device.info("endianLittle") ? each.requires?.(device) : BIG_ENDIAN,
  }));
  return suite(name, cases, { blameDriver: true, shrinks: true, parallel });
}
