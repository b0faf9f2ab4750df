/** Judging a program that does not build on a device. */
import { formatFew } from "../../base/format.ts";
import type { Verdict } from "../../base/verdicts.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import { NO_CLANG } from "./by_reference.ts";
import { BUILD } from "./cases.ts";
import { ParsedProgram } from "./front_end/mod.ts";
import { type Judgement, undecided } from "./judgement.ts";
import type { Lab } from "./lab.ts";
import type { LaunchProgram } from "./launch.ts";
import { ask } from "./workers.ts";

/** What a log says where valid code needs more registers, memory or arguments than the device has. */
const OVER_A_LIMIT = /too (much|many|large|big)|exceed|out of (\w+ )?(memory|resources)|limit/i;

const UNKNOWN_EXTENSION = /(?:unknown|unsupported) OpenCL extension '(\w+)'/;

/** A program that has been refused. */
export interface Refused {
  program: LaunchProgram;
  /** Missing if no compiler has listed the program's kernels. */
  kernel?: string;
  hasBuiltOnOclgrind?: boolean;
}

/** The name of another driver that builds the program, if there is one. */
async function findBuilder(
  lab: Lab,
  target: Target,
  { program, kernel, hasBuiltOnOclgrind }: Refused,
): Promise<string | undefined> {
  if (hasBuiltOnOclgrind) return "Oclgrind";
  for (const witness of lab.witnessesFor(target)) {
    if (!(await ask(lab.run, witness, BUILD, { program, kernel })).problem) {
      return witness.identity.platform;
    }
  }
  return await lab.oclgrind?.builds({ program, kernel }) ? "Oclgrind" : undefined;
}

/** `problem` is the build's refusal, crash or hang. The device must have been described. */
export async function judgeRefusedProgram(
  lab: Lab,
  target: Target,
  refused: Refused,
  problem: Verdict,
): Promise<Judgement> {
  const { program, kernel } = refused;
  const described = await lab.traitsOf(target);
  const { outcome, message = "", failure } = problem;
  // Some drivers name a temporary file of their own.
  const log = message.replace(/\S*\/tempfile_\w+\.cl/g, "<source>");
  const isRefusal = outcome === "fail";
  const symptom = isRefusal ? "it does not build here" : `${log} in its build`;
  const withLog = (text: string): string => isRefusal ? `${text}:\n${log}` : text;
  const lacks = (what: string): Judgement => ({
    blame: "lacking",
    message: `the device lacks ${what}, which the kernel needs`,
  });
  const blames = (proof: string): Judgement => ({
    blame: "driver",
    symptom: { kind: "problem", problem },
    proof,
  });
  if (described.problem || outcome === "error" || outcome === "notrun") {
    return { blame: "undecided", message: log };
  }
  if (program.kind === "spirv") {
    return described.output.takesSpirv
      ? undecided(symptom, withLog("it is SPIR-V, which may need what the device lacks"))
      : lacks("SPIR-V");
  }

  const frontEnd = lab.frontEndFor(described.output);
  const language = frontEnd?.findLackedLanguage(program.units);
  if (language) return lacks(language);
  if (failure?.status?.match(/INVALID_\w+_OPTIONS/)) {
    return { blame: "lacking", message: withLog("the driver does not take these options") };
  }
  const parsed = await frontEnd?.parse(program.units);
  if (failure?.status === "CL_INVALID_KERNEL_NAME" && parsed instanceof ParsedProgram) {
    const { kernelNames } = parsed;
    if (!kernelNames.includes(kernel!)) {
      const others = kernelNames.length > 0 ? `; it has ${formatFew(kernelNames, 5)}` : "";
      return { blame: "undecided", message: `its program has no kernel ${kernel}${others}` };
    }
  }
  const lacked = await frontEnd?.findLackedCapabilities(program.units) ?? [];
  if (lacked.length > 0) return lacks(lacked.join(" and "));

  const complaints = frontEnd ? await frontEnd.findInvalidCode(program.units) : NO_CLANG;
  // No limit of a device excuses a crash, unless the system has killed the compiler.
  if (outcome === "crash" && failure?.signal !== "SIGKILL" && !complaints) {
    return blames("clang accepts the program");
  }
  const builder = await findBuilder(lab, target, refused);
  if (!builder) {
    const [, extension] = log.match(UNKNOWN_EXTENSION) ?? [];
    if (extension && complaints?.match(/implicit declaration|undeclared/)) return lacks(extension);
    const isUndefined = parsed instanceof ParsedProgram && parsed.undefinedFunctions.length > 0;
    return isRefusal && (complaints || isUndefined)
      ? { blame: "kernel", message: withLog("the kernel does not build") }
      : undecided(symptom, withLog("no second driver shows that it should"));
  }
  if (
    complaints || (isRefusal && OVER_A_LIMIT.test(log)) ||
    /-Werror/.test(program.units.map(({ flags }) => flags).join())
  ) {
    return undecided(
      symptom,
      withLog(`it does on ${builder}, so it may need what this device lacks`),
    );
  }
  return blames(`clang and ${builder} accept the program`);
}
