/** Reduces a launch's source: lays out what C-Vise proposes, and tests what is new and no longer. */
import { createHash } from "node:crypto";
import type { Launch } from "../launch.ts";
import { runCVise } from "./cvise.ts";
import { LINE_PASSES, type PassGroup, THOROUGH_PASSES, UNUSED_PASSES } from "./passes.ts";
import { findProgram } from "./programs.ts";
import { type Search, unitOf } from "./search.ts";

const STYLE = "{BasedOnStyle: LLVM, ColumnLimit: 100, MaxEmptyLinesToKeep: 0}";
const LINE_DIRECTIVES = /^[ \t]*#[ \t]*(line\b|\d).*\n/gm;

/**
 * Reduces the source of the search's best launch until `end` aborts. Each candidate is laid out
 * before its test, so the best one is readable whenever the search stops. Returns what went wrong
 * with C-Vise, if anything did.
 */
export async function reduceSource(
  search: Search,
  cvise: string,
  end: AbortSignal,
): Promise<string | undefined> {
  // Debian's C-Vise depends on a clang-format that has its version in its name.
  const formatter = findProgram(/^clang-format(-\d+)?$/);
  const rejected = new Set<string>();

  async function isInteresting(proposal: string): Promise<boolean> {
    const unit = unitOf(search.best);
    const [proposed, best] = [proposal, unit.source].map((text) => text.replace(/\s+/g, ""));
    if (proposed.length > best.length) return false;
    if (bracketsLeftOpen(proposal) !== bracketsLeftOpen(unit.source)) return false;
    const source = formatter ? await formatted(proposal, formatter, end) : proposal;
    if (source === unit.source) return true;
    const key = createHash("sha256").update(source).digest("base64");
    if (rejected.has(key) || end.aborted) return false;
    const passed = await search.attempt({
      ...search.best,
      program: { ...search.best.program, kind: "source", units: [{ ...unit, source }] },
    });
    if (!passed) rejected.add(key);
    return passed;
  }

  await isInteresting(unitOf(search.best).source.replace(LINE_DIRECTIVES, ""));

  const run = (passes: PassGroup): Promise<string | undefined> =>
    runCVise({ program: cvise, source: unitOf(search.best).source, passes, isInteresting, end });

  /**
   * Deletes lines from `start` on, the last first. C-Vise works from the top, where later lines
   * still need what it deletes, so it gets them in reverse.
   */
  function deleteLines(start: number): Promise<string | undefined> {
    const { source } = unitOf(search.best);
    return runCVise({
      program: cvise,
      source: reversedLines(source.slice(start)),
      passes: LINE_PASSES,
      isInteresting: (lines) => isInteresting(source.slice(0, start) + reversedLines(lines)),
      end,
    });
  }

  // The kernel goes first, so that no tries are spent inside functions that it need not call.
  return await deleteLines(startOfKernel(search.best)) ?? await run(UNUSED_PASSES) ??
    await deleteLines(0) ?? await run(THOROUGH_PASSES);
}

function reversedLines(text: string): string {
  return text.trimEnd().split("\n").reverse().join("\n") + "\n";
}

/** The start of the last line that has the kernel's name before a bracket. A wrong guess only costs time. */
function startOfKernel(launch: Launch): number {
  const lines = new RegExp(`^.*\\b${RegExp.escape(launch.kernel)}\\s*\\(`, "gm");
  return [...unitOf(launch).source.matchAll(lines)].at(-1)?.index ?? 0;
}

/** Many proposals cut a block in two, which is seen here at less cost than by a compiler. */
function bracketsLeftOpen(source: string): string {
  const code = source.replace(/"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'/g, "");
  const count = (bracket: string): number => code.split(bracket).length;
  return ["{}", "()", "[]"].map(([open, close]) => count(open) - count(close)).join();
}

/** The source as clang-format lays it out, or as it is if that fails. */
async function formatted(source: string, program: string, signal: AbortSignal): Promise<string> {
  const child = new Deno.Command(program, {
    args: [`--style=${STYLE}`],
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
    signal,
  }).spawn();
  const [{ success, stdout }] = await Promise.all([
    child.output(),
    // If it ends before it has read everything, its status says so.
    new Blob([source]).stream().pipeTo(child.stdin).catch(() => {}),
  ]);
  return success ? new TextDecoder().decode(stdout) : source;
}
