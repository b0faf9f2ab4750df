/** Making a source self-contained, so that it builds on any machine and in a reproducer. */
import type { Unit } from "../launch.ts";
import { type Dialect, findClang, preprocessorFlags, runClang } from "./clang.ts";
import { withPlacesOf } from "./source_map.ts";

const EXPANDED =
  /^#if 0 \/\* expanded by -frewrite-includes \*\/\n[^]*?^#endif \/\* expanded .*\n/gm;
/** Clang replaces each condition by its value. The driver must decide it, since it has macros of its own. */
const EVALUATED =
  /^#if 0 \/\* disabled by -frewrite-includes \*\/\n(?:#if 0\n(?=\s*#\s*elif))?([^]*?)\n#endif\n#endif \/\* disabled .*\n#(?:el)?if \d \/\* evaluated .*/gm;
const INCLUDE_FLAG = /(?<=^|\s)-I\s*(?:"[^"]*"|\\.|\S)+/g;

/**
 * The unit with its headers in place of its `#include` lines. Macros and comments stay. Headers are sought
 * in `folders`, and then in those of its `-I` options. If clang is missing or finds no header, the driver is
 * left to search the same folders.
 */
export async function withHeadersInlined(
  unit: Unit,
  folders: readonly string[],
  dialect: Dialect,
): Promise<Unit> {
  if (!/^\s*#\s*include/m.test(unit.source)) return unit;
  const clang = findClang();
  const output = clang && await runClang(clang, dialect, unit, [
    ...["-E", "-frewrite-includes", "-fuse-line-directives", "-cl-no-stdinc"],
    ...folders.map((folder) => `-I${folder}`),
    ...preprocessorFlags(unit.flags),
  ]);
  if (output && "text" in output) {
    const source = withPlacesOf(unit.source, output.text).replace(/^.*"<built-in>"\n/, "").replace(
      EXPANDED,
      "",
    )
      .replace(EVALUATED, "$1");
    return { source, flags: unit.flags.replace(INCLUDE_FLAG, "").trim() };
  }
  const searched = folders.map((folder) => `-I ${/\s/.test(folder) ? `"${folder}"` : folder}`);
  return { ...unit, flags: [...searched, unit.flags].join(" ") };
}
