/** Making a source self-contained, so that it builds on any machine and in a reproducer. */
import { resolve } from "node:path";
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
 * in `folders`, and then in those of its `-I` options, which are relative to `cwd`.
 */
export async function withHeadersInlined(
  unit: Unit,
  folders: readonly string[],
  dialect: Dialect,
  cwd: string = Deno.cwd(),
): Promise<Unit | { errors: string }> {
  const flags = unit.flags.replace(INCLUDE_FLAG, "").trim();
  if (!/^\s*#\s*include/m.test(unit.source)) return { ...unit, flags };
  const clang = findClang();
  if (!clang) return { errors: "clang is not installed" };
  const output = await runClang(clang, dialect, unit, [
    ...["-E", "-frewrite-includes", "-fuse-line-directives", "-cl-no-stdinc"],
    ...folders.map((folder) => `-I${folder}`),
    ...preprocessorFlags(unit.flags).map((word) =>
      word.startsWith("-I") ? `-I${resolve(cwd, word.slice(2))}` : word
    ),
  ]);
  if ("errors" in output) return output;
  const source = withPlacesOf(unit.source, output.text).replace(/^.*"<built-in>"\n/, "")
    .replace(EXPANDED, "").replace(EVALUATED, "$1")
    // A header's folder says something about the user's machine, and nothing about the kernel.
    .replace(/^(#line \d+ ").*\//gm, "$1");
  return { source, flags };
}
