/** Rewriting the IR of a kernel for a simulation. */
import { attachment, functionsOf, Metadata, reachedFrom, withBodies } from "../ir.ts";
import type { Launch } from "../launch.ts";
import { Garbage, type Variable } from "./garbage.ts";
import { Helpers } from "./helpers.ts";
import { dropHint, mendBuiltIn } from "./mending.ts";
import { OPEN_RESULTS } from "./open_results.ts";
import { ROUNDING } from "./rounding.ts";
import { type Circumstances, parseInstruction, type Rule } from "./rule.ts";
import { UNDEFINED_BEHAVIOUR } from "./undefined_behaviour.ts";

/** Whether the kernel checks its arithmetic, moves its inexact results, or only shows what an optimiser makes of it. */
export type Purpose = "checks" | "rounding" | "optimisation";

/** The rules of each purpose, in passes. In one pass, the first rule that fits an instruction rewrites it. */
const PASSES: Readonly<Record<Purpose, readonly (readonly Rule[])[]>> = {
  checks: [UNDEFINED_BEHAVIOUR],
  rounding: [OPEN_RESULTS, ROUNDING],
  optimisation: [],
};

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
    const fills = purpose !== "optimisation";
    const passes = [...fills ? [[garbage.ruleFor({ header, body })]] : [], ...PASSES[purpose], [
      dropHint,
      mendBuiltIn,
    ]];
    const place = attachment(body.join("\n"), "dbg")!;
    const [entryLabel, ...rest] = passes.reduce(
      (lines, rules) => lines.flatMap((code) => rewrite(code, rules, place)),
      body,
    );
    const prologue = fills && name === kernel ? garbage.prologueOf({ header, body }, args) : [];
    bodies.set(name, [entryLabel, ...prologue.map((each) => `  ${each}, !dbg ${place}`), ...rest]);
  }
  return {
    ir: `${withBodies(ir, bodies)}\n${helpers.declarations}\n`,
    helpers: helpers.source,
    variables: garbage.variables,
  };
}
