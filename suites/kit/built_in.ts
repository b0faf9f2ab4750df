import { type BuiltInCase, type Suite, suite, type SuiteOptions } from "../../runner/mod.ts";

const BIG_ENDIAN = "the device is big-endian, and clbench writes little-endian data";

/** A suite of clbench's own: its calls are legal, and it sizes its work by the memory budget. */
export function builtInSuite(
  name: string,
  declarations: readonly (BuiltInCase | readonly BuiltInCase[])[],
  { parallel = true }: Pick<SuiteOptions, "parallel"> = {},
): Suite {
  const cases = declarations.flat().map((each): BuiltInCase => ({
    ...each,
    group: each.setup ? "performance" : "conformance",
    requires: (device) => device.info("endianLittle") ? each.requires?.(device) : BIG_ENDIAN,
  }));
  return suite(name, cases, { blameDriver: true, shrinks: true, parallel });
}
