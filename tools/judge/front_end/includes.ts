/** Making a source self-contained, so that it builds on any machine and in a reproducer. */
import { resolve } from "node:path";
import type { Unit } from "../launch.ts";
import { type Dialect, findClang, preprocessorFlags, runClang } from "./clang.ts";
import { withPlacesOf } from "./source_map.ts";

const COMMENT_OR_LITERAL = /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;
const READS_FILE =
  /(#|%:|\?\?=)\s*(include|import|embed|pragma\s+\w+\s+(dependency|module))|__has_(include|embed)/;
/** A directive that clang has disabled, and what stood before it on its line: blanks, or the end of a comment. */
const EXPANDED =
  /^(.*)#if 0 \/\* expanded by -frewrite-includes \*\/\n[^]*?^#endif \/\* expanded .*\n/gm;
/** A condition that clang has disabled, and the directive with its value. */
const EVALUATED =
  /^#if 0 \/\* disabled by -frewrite-includes \*\/\n([^]*?)\n#endif\n#endif \/\* disabled .*\n(#(?:el)?if \d) \/\* evaluated .*/gm;
const INCLUDE_FLAG = /(?<=^|\s)-I\s*(?:"[^"]*"|\\.|\S)+/g;

/** Whether a source could make a compiler read or look for another file, however that is spelt. */
export function readsFile(source: string): boolean {
  const joined = source.replace(/\r\n?/g, "\n").replace(/(\\|\?\?\/)[ \t]*\n/g, "");
  return READS_FILE.test(joined.replace(COMMENT_OR_LITERAL, " ")) ||
    /\.(incbin|include)\b\s*\\?"/.test(joined);
}

/** The driver must decide a condition, since it has macros of its own; but it will not find the headers. */
function conditionFor(disabled: string, evaluated: string): string {
  if (readsFile(disabled)) return evaluated;
  return evaluated.startsWith("#elif") ? disabled.replace("#if 0\n", "") : disabled;
}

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
  if (!readsFile(unit.source)) return { ...unit, flags };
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
    .replace(EXPANDED, (_, before) => before.trim() && `${before}\n`)
    .replace(EVALUATED, (_, disabled, evaluated) => conditionFor(disabled, evaluated))
    // A header's folder says something about the user's machine, and nothing about the kernel.
    .replace(/^(#line \d+ ").*[\\/]/gm, "$1");
  return { source, flags };
}
