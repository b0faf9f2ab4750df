/** Judging a build on its own, for a program that never got as far as a launch. */
import { type CaseRecord, recordOf } from "../../base/verdicts.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import { BUILD } from "./cases.ts";
import { ParsedProgram } from "./front_end/mod.ts";
import type { Lab } from "./lab.ts";
import type { LaunchProgram } from "./launch.ts";
import { judgeRefusedProgram } from "./refusals.ts";
import { writeBuildReproducer } from "./reproducer.ts";
import { blameMessage } from "./result.ts";
import { builtAs, SHORT_TIMEOUT } from "./runs.ts";
import { ask } from "./workers.ts";

/** The kernels that clang finds in a program. There are none if it cannot compile that. */
export async function kernelNamesOf(
  lab: Lab,
  target: Target,
  program: LaunchProgram,
): Promise<string[]> {
  const described = await lab.traitsOf(target);
  const parsed = !described.problem && program.kind === "source" &&
    await lab.frontEndFor(described.output)?.parse(program.units);
  return parsed instanceof ParsedProgram ? parsed.kernelNames : [];
}

/** Builds a program alone. If the driver is at fault, this writes a reproducer under the name `id`. */
export async function recordOfBuild(
  lab: Lab,
  target: Target,
  program: LaunchProgram,
  id: string,
): Promise<CaseRecord> {
  const { problem } = await ask(lab.run, target, BUILD, { program });
  if (!problem) return recordOf({ outcome: "pass", message: "it builds alone" });
  const judgement = await judgeRefusedProgram(lab, target, { program }, problem);
  if (judgement.blame !== "driver") {
    const outcome = judgement.blame === "kernel" ? "error" : "notrun";
    return recordOf({ outcome, message: judgement.message });
  }
  const timeout = problem.outcome === "timeout" ? SHORT_TIMEOUT : undefined;
  const unoptimised = { program: builtAs(program, "unoptimised"), timeout };
  const isCured = !(await ask(lab.run, target, BUILD, unoptimised)).problem;
  return recordOf({
    ...problem,
    message: blameMessage(judgement.proof, problem, isCured),
    reproducer: await writeBuildReproducer(lab, target, { program, timeout }, problem, id),
  });
}
