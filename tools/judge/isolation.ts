/** A launch in which only some groups do anything, so that no others can race with them. */
import { withoutPreprocessorFlags } from "./front_end/clang.ts";
import { ParsedProgram } from "./front_end/mod.ts";
import type { Launch } from "./launch.ts";
import type { Reference } from "./simulation/reference.ts";
import type { Trial } from "./trial.ts";

/** OpenCL C that tells by bisection whether a work-item's group is one of `groups`. */
function membership(groups: readonly number[][], [width, height = 1]: readonly number[]): string {
  const ids = groups.map(([x, y = 0, z = 0]) => (z * height + y) * width + x).sort((a, b) => a - b);
  return `constant uint clbench_groups[] = {${ids}};
    static bool clbench_is_chosen(void) {
      uint id = (get_group_id(2) * ${height} + get_group_id(1)) * ${width} + get_group_id(0);
      uint low = 0, high = ${ids.length};
      while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (clbench_groups[middle] <= id) low = middle;
        else high = middle;
      }
      return clbench_groups[low] == id;
    }\n`;
}

/** The launch with all groups returning at once, except those that Oclgrind has run. */
export async function withSampledGroupsOnly(
  { lab, analysis: { launch, traits } }: Trial,
  { groups, simulation }: Reference,
): Promise<Launch | undefined> {
  const { program, kernel } = launch;
  if (program.kind !== "source") return undefined;
  const parsed = await lab.frontEndFor(traits)?.parse(program.units, { keepsBuiltInMacros: true });
  if (!(parsed instanceof ParsedProgram)) return undefined;
  const opening = new RegExp(`\\b${kernel.replaceAll("$", "\\$")}\\s*\\([^;{]*\\{`);
  const units = parsed.sourceMap.units.map((source, n) => ({
    source: opening.test(source)
      ? membership(groups, simulation.counts) +
        source.replace(opening, "$& if (!clbench_is_chosen()) return;")
      : source,
    flags: withoutPreprocessorFlags(program.units[n].flags),
  }));
  return { ...launch, local: simulation.launch.local, program: { ...program, units } };
}
