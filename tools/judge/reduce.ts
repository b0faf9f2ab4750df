/** `--reduce`: the smallest kernel and launch that the judge still blames a driver for in the same way. */
import { join } from "node:path";
import { portableName } from "../../base/file_names.ts";
import { isDeepStrictEqual } from "node:util";
import { formatCount, oneLine } from "../../base/format.ts";
import { describeFileError, isSystemError, writeAtomically } from "../../report/stored/files.ts";
import { withoutPreprocessorFlags } from "./front_end/clang.ts";
import { ParsedProgram } from "./front_end/mod.ts";
import type { Symptom } from "./judgement.ts";
import { digestOf, type Launch } from "./launch.ts";
import { Judge } from "./mod.ts";
import { reduceLaunch } from "./reduction/mod.ts";
import { writeReproducer } from "./reproducer.ts";
import type { Trial } from "./trial.ts";

/** A launch on which a driver goes wrong. */
interface Blamed {
  trial: Trial;
  symptom: Symptom;
}

/** What a reduction must keep of a symptom, so that it does not drift to another bug. */
function signatureOf(symptom: Symptom): string {
  if (symptom.kind !== "problem") return symptom.kind;
  const { outcome, failure } = symptom.problem;
  // The first error of a build, without the names and types that it quotes.
  return [outcome, failure?.signal, failure?.example?.replace(/'[^']*'|\d+/g, "")].join(" ");
}

/** The launch with one preprocessed unit that has only what the kernel reaches. It stays portable, so built-in macros stay. */
async function withReachedCodeOnly(
  { lab, analysis: { launch, traits } }: Trial,
): Promise<Launch | undefined> {
  if (launch.program.kind !== "source" || launch.program.units.length > 1) return undefined;
  const { units } = launch.program;
  const parsed = await lab.frontEndFor(traits)?.parse(units, { keepsBuiltInMacros: true });
  if (!(parsed instanceof ParsedProgram)) return undefined;
  const source = parsed.codeOf(parsed.factsOf(launch.kernel));
  const flags = withoutPreprocessorFlags(units[0].flags);
  return { ...launch, program: { kind: "source", units: [{ source, flags }] } };
}

/** Judges a candidate, with the arguments of the parameters that it still has. */
async function judgeCandidate(
  { trial: { lab, target, analysis, reference }, symptom }: Blamed,
  candidate: Launch,
): Promise<Blamed | undefined> {
  const frontEnd = lab.frontEndFor(analysis.traits)!;
  const units = candidate.program.kind === "source" ? candidate.program.units : [];
  const parsed = await frontEnd.parse(units);
  if (!(parsed instanceof ParsedProgram) || !parsed.kernelNames.includes(candidate.kernel)) {
    return undefined;
  }
  if (parsed.undefinedFunctions.length > 0) return undefined;
  const args = parsed.factsOf(candidate.kernel).parameters.map((parameter) =>
    candidate.args[
      analysis.facts!.parameters.findIndex((earlier) =>
        isDeepStrictEqual({ ...earlier, declaration: "", isConst: 0 }, {
          ...parameter,
          declaration: "",
          isConst: 0,
        })
      )
    ]
  );
  if (args.some((each) => !each)) return undefined;
  if (await frontEnd.findInvalidCode(units)) return undefined;
  const judge = new Judge(lab, { ...candidate, args }, { isQuick: true });
  const { judgement, trial } = await judge.rule(target);
  const isSame = judgement.blame === "driver" &&
    signatureOf(judgement.symptom) === signatureOf(symptom);
  const hasNewSuspicions =
    (trial?.reference?.suspicions.length ?? 0) > (reference?.suspicions.length ?? 0);
  return isSame && !hasNewSuspicions ? { trial: trial!, symptom: judgement.symptom } : undefined;
}

/** The source, under a comment that says how it is launched. */
function withHeading({ trial: { target: { identity }, analysis: { launch } } }: Blamed): string {
  const { program, kernel, global, local, offset } = launch;
  const [{ source, flags }] = program.kind === "source" ? program.units : [];
  const sizes = Object.entries({ global, local, offset }).flatMap(([name, value]) =>
    value ? `${name} ${value}` : []
  );
  const heading = `${kernel} goes wrong on ${identity.platform} ${identity.driver}: ${
    [...sizes, ...flags ? [flags] : []].join("; ")
  }`;
  return `// ${oneLine(heading)}.\n${source}`;
}

/** Reduces a launch, and writes its source and its reproducer into the lab's folder. Returns where they are, or why there are none. */
export async function writeReduced(original: Blamed, id: string, seconds: number): Promise<string> {
  const { lab } = original.trial;
  const start = await withReachedCodeOnly(original.trial);
  let best = start && await judgeCandidate(original, start);
  if (!best) {
    return start
      ? "It is not reduced, since the fault needs more than plain OpenCL C that the kernel reaches"
      : "It is not reduced, since that needs clang and a program of one source";
  }
  const blamed = new WeakMap([[best.trial.analysis.launch, best]]);
  let latestTry: Promise<Blamed | undefined> | undefined;
  const { launch, remark } = await reduceLaunch(best.trial.analysis.launch, {
    seconds,
    signal: lab.signal,
    onProgress: (text) => lab.observer.onProgress?.(`${id}: ${text}`),
    async test(candidate): Promise<Launch | undefined> {
      const found = await (latestTry = judgeCandidate(best!, candidate));
      if (found) blamed.set((best = found).trial.analysis.launch, found);
      return found?.trial.analysis.launch;
    },
  });
  // The workers are still busy with it if the time ran out.
  await latestTry;
  const reduced = blamed.get(launch)!;
  const { options: { repro }, onWriteFailure } = lab.run.context;
  const name = `${portableName(id)}-${digestOf(launch).slice(0, 8)}`;
  const path = join(repro!, `${name}.reduced.cl`);
  const text = withHeading(reduced);
  try {
    writeAtomically(path, text);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const message = `cannot write ${path}: ${describeFileError(error)}`;
    onWriteFailure(message);
    return message;
  }
  const reproducer = await writeReproducer(reduced.trial, reduced.symptom, `${id}.reduced`);
  return [
    `Reduced: ${path} (${formatCount(text.trimEnd().split("\n").length, "line")})${
      remark ? `; ${remark}` : ""
    }`,
    ...reproducer ? [`Its reproducer: ${reproducer}`] : [],
  ].join("\n");
}
