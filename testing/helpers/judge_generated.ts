/**
 * A script: judges generated kernels, which are known to be sound, on the first device. Its arguments are the
 * index of the first kernel and their number. It prints a line of JSON for each.
 */
import { openRun } from "../../runner/runs/run_cases.ts";
import { paintHost } from "../../suites/kit/patterns/pattern.ts";
import { encodeAll, TYPES } from "../../suites/kit/numbers/types.ts";
import { KERNEL } from "../../suites/generator/print.ts";
import type { Specimen } from "../../suites/generator/specimen.ts";
import { knownBugsOf } from "../../suites/known/mod.ts";
import { CAPABILITIES, fuzz, generateKernel } from "../../tools/fuzz/cases.ts";
import { Lab } from "../../tools/judge/lab.ts";
import type { Launch, LaunchArgument, LaunchMemory } from "../../tools/judge/launch.ts";
import { Judge } from "../../tools/judge/mod.ts";
import { ask } from "../../tools/judge/workers.ts";

/** A specimen as a launch, and the bytes that the host's evaluator expects in each output. */
function toLaunch({ source, flags, global, local, args }: Specimen) {
  const memories: LaunchMemory[] = [];
  const expected = new Map<number, Uint8Array>();
  const launchArgs = args.map((each): LaunchArgument => {
    if (each.kind === "uint") return { kind: "value", bytes: encodeAll(TYPES.uint, [each.value]) };
    if (each.kind === "input") {
      memories.push({ bytes: new Uint8Array(4 * each.length) });
      paintHost(memories.at(-1)!.bytes, each.seed);
    }
    if (each.kind === "output") {
      const right = encodeAll(TYPES[each.type], each.expected.map(BigInt));
      expected.set(memories.length, right);
      memories.push({ bytes: new Uint8Array(right.length).fill(each.fill) });
    }
    const size = memories.at(-1)!.bytes.length;
    return { kind: "buffer", memory: memories.length - 1, offset: 0, size };
  });
  const program = { kind: "source" as const, units: [{ source, flags }] };
  const launch: Launch = { program, kernel: KERNEL, global, local, args: launchArgs, memories };
  return { launch, expected };
}

const [first, count] = Deno.args.map(Number);
const installation = { entry: import.meta.resolve("../../mod.ts"), suites: [], knownBugsOf };
await using probe = await openRun(installation, {
  builtIn: [fuzz],
  patterns: [CAPABILITIES.caseId],
}, {});
const { output: capabilities } = await ask(probe, probe.tasks[0].target, CAPABILITIES, [
  "spirv",
  "images",
  "large-kernels",
]);
await using lab = await Lab.open(installation, {}, {});
const [target] = lab.devices;

for (let index = first; index < first + count; index++) {
  const { specimen } = generateKernel(1, capabilities, { index, avoided: [] });
  const { launch, expected } = toLaunch(specimen);
  const { judgement, trial } = await new Judge(lab, launch).rule(target);
  const [contents] = (await trial.runs.observationOn(target))?.results ?? [];
  const isRight = !!contents &&
    !trial.analysis.comparison.firstDifference(
      contents.map((bytes, n) => expected.get(n) ?? bytes),
      contents,
    );
  console.log(
    JSON.stringify({ index, isRight, blame: judgement.blame, message: judgement.message }),
  );
}
