/** Rewriting the IR of a kernel for a simulation. */
import { attachment, functionsOf, Metadata, reachedFrom, withBodies } from "../ir.ts";
import type { Launch } from "../launch.ts";
import { Garbage, type Variable } from "./garbage.ts";
import { Helpers } from "./helpers.ts";
import { mendBuiltIn } from "./mending.ts";
import { ROUNDING } from "./rounding.ts";
import { type Circumstances, parseInstruction, type Rule } from "./rule.ts";
import { UNDEFINED_BEHAVIOUR } from "./undefined_behaviour.ts";

/** Whether the rewritten kernel checks its arithmetic, or moves its inexact results. */
export type Purpose = "checks" | "rounding";

/** A rewritten module. */
export interface Instrumented {
  ir: string;
  /** The source of the helpers that it must be linked with. */
  helpers: string;
  variables: Variable[];
}

/** Rewrites the functions that a launch's kernel reaches. */
export function instrument(
  ir: string,
  { kernel, args }: Pick<Launch, "kernel" | "args">,
  purpose: Purpose,
  circumstances: Circumstances,
): Instrumented {
  const functions = functionsOf(ir);
  const metadata = new Metadata(ir);
  const helpers = new Helpers();
  const garbage = new Garbage(ir, metadata, helpers);
  const isDefined = (callee: string): boolean => functions.has(callee);

  /** Each new instruction keeps the place of the old one. LLVM drops all places if a call has none, so `otherwise` stands in. */
  function rewrite(code: string, rules: readonly Rule[], otherwise: string): string[] {
    const instruction = parseInstruction(code, metadata.lineOf(code) ?? 0, isDefined);
    const place = attachment(code, "dbg") ?? otherwise;
    const replacement = rules.values().map((rule) => rule(instruction, helpers, circumstances))
      .find(Boolean);
    return replacement?.map((each) => `  ${each}, !dbg ${place}`) ?? [code];
  }

  const bodies = new Map<string, string[]>();
  for (const [name, { header, body }] of reachedFrom(kernel, functions)) {
    const rules = [
      ...purpose === "checks" ? UNDEFINED_BEHAVIOUR : ROUNDING,
      garbage.ruleFor({ header, body }),
    ];
    const place = attachment(body.join("\n"), "dbg")!;
    const [entryLabel, ...rest] = body.flatMap((code) => rewrite(code, rules, place))
      .flatMap((code) => rewrite(code, [mendBuiltIn], place));
    const prologue = name === kernel ? garbage.prologueOf({ header, body }, args) : [];
    bodies.set(name, [entryLabel, ...prologue.map((each) => `  ${each}, !dbg ${place}`), ...rest]);
  }
  return {
    ir: `${withBodies(ir, bodies)}\n${helpers.declarations}\n`,
    helpers: helpers.source,
    variables: garbage.variables,
  };
}
