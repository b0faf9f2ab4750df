/** `clbench kernel`: makes up a launch for a user's kernel, and has the judge say whose fault a wrong result is. */
import { InputError, misspelt } from "../../base/input.ts";
import type { Result } from "../../base/result.ts";
import type { Report } from "../../report/stored/report.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import type { Installation } from "../../runner/installation.ts";
import { BUILD, type KernelSignature } from "../judge/cases.ts";
import { withHeadersInlined } from "../judge/front_end/includes.ts";
import { ParsedProgram } from "../judge/front_end/mod.ts";
import type { Judgement } from "../judge/judgement.ts";
import type { Observer } from "../../runner/runs/run_cases.ts";
import { Lab } from "../judge/lab.ts";
import type { Launch, LaunchProgram, Unit } from "../judge/launch.ts";
import { Judge, type Ruling } from "../judge/mod.ts";
import { judgeRefusedProgram } from "../judge/refusals.ts";
import { resultOf } from "../judge/result.ts";
import { ask } from "../judge/workers.ts";
import { makeArguments, readReference } from "./arguments/mod.ts";
import { Guesses } from "./guesses.ts";
import { checkedGeometry, type Geometry, kernelCommand, type KernelOptions } from "./options.ts";
import { readUnit } from "./source.ts";

/** The program, and the kernel that the user means. */
interface Chosen extends KernelSignature {
  program: LaunchProgram;
  kernel: string;
}

function chooseKernel(names: string[], name: string | undefined): string {
  if (names.length === 0) throw new InputError("the file has no kernel");
  if (name !== undefined && !names.includes(name)) {
    throw misspelt(`the file has no kernel "${name}"`, name, names);
  }
  if (name === undefined && names.length > 1) {
    throw new InputError(`name one of the file's kernels: ${names.join(", ")}`);
  }
  return name ?? names[0];
}

/** Asks clang about the kernel or, failing that, the device. If neither builds it, that is the judgement. */
async function findKernel(
  lab: Lab,
  target: Target,
  { unit, folders }: { unit: Unit; folders: string[] },
  name: string | undefined,
): Promise<Chosen | Judgement> {
  const described = await lab.traitsOf(target);
  if (described.problem) {
    return {
      blame: "undecided",
      message: `the device cannot be used: ${described.problem.message}`,
    };
  }
  const inlined = await withHeadersInlined(unit, folders, described.output.dialect);
  const searched = folders.map((folder) => `-I ${/\s/.test(folder) ? `"${folder}"` : folder}`);
  const units = [
    "errors" in inlined ? { ...unit, flags: [...searched, unit.flags].join(" ") } : inlined,
  ];
  const program = { kind: "source" as const, units };
  const parsed = await lab.frontEndFor(described.output)?.parse(units);
  if (parsed instanceof ParsedProgram) {
    const kernel = chooseKernel(parsed.kernelNames, name);
    return { program, kernel, ...parsed.factsOf(kernel) };
  }
  const built = await ask(lab.run, target, BUILD, { program });
  if (built.problem) return await judgeRefusedProgram(lab, target, { program }, built.problem);
  const kernel = chooseKernel(Object.keys(built.output.signatures), name);
  return { program, kernel, ...built.output.signatures[kernel] };
}

function requireLocal(
  { global, local }: Geometry,
  required: number[] | undefined,
): number[] | undefined {
  const fitting = required?.slice(0, global.length);
  const isFitting = required?.every((side, axis) =>
    (global[axis] ?? 1) % side === 0 && side === (local?.[axis] ?? side)
  );
  if (!required || isFitting) return local ?? fitting;
  throw new InputError(
    `the kernel requires groups of ${required}, which ${
      local ? `--local ${local} is not` : `do not divide --global ${global}`
    }`,
  );
}

/** Makes up the launch. Throws an {@linkcode InputError} if the arguments do not fit the kernel. */
function judgeFor(lab: Lab, chosen: Chosen, geometry: Geometry, options: KernelOptions): Judge {
  const { program, kernel, parameters, requiredLocal } = chosen;
  const local = requireLocal(geometry, requiredLocal);
  const args = Object.fromEntries(
    Object.entries(options.args ?? {}).map(([name, value]) => [name, String(value)]),
  );
  const make = (texts: Record<string, string>): ReturnType<typeof makeArguments> =>
    makeArguments(kernel, parameters, { ...geometry, args: texts, seed: lab.seed });
  const complete = ({ args, memories }: Pick<Launch, "args" | "memories">): Launch => ({
    program,
    kernel,
    ...geometry,
    local,
    args,
    memories,
  });
  const made = make(args);
  const launch = complete(made);

  const expected = new Map(
    Object.entries(options.references ?? {}).map(([name, path]) => {
      const names = parameters.filter((_, n) => "memory" in launch.args[n]).map((each) =>
        each.name
      );
      const index = parameters.findIndex((each) => each.name === name);
      const argument = launch.args[index];
      if (!argument || !("memory" in argument)) {
        throw misspelt(`--reference names no buffer or image: "${name}"`, name, names);
      }
      return [argument.memory, readReference(parameters[index], argument, path)];
    }),
  );
  const madeUp = {
    parameters,
    args,
    guessed: { ...made.guessed, local: !local },
    launchWith: (texts: Record<string, string>) => complete(make(texts)),
  };
  return new Judge(lab, launch, {
    expected,
    parameters,
    sift: (faults, analysis, faultsOf) => new Guesses(madeUp, analysis, faultsOf).sift(faults),
  });
}

/** Made-up data may never take a kernel to its work. That is no pass. */
function requireWrites(ruling: Ruling): Ruling {
  const { judgement } = ruling;
  if (judgement.blame !== "nobody" || judgement.observation.results[0].some(Boolean)) return ruling;
  const message =
    "it wrote nothing, or only the values that were there, so nothing was checked. Give it other data or sizes with --arg";
  return { ...ruling, judgement: { blame: "undecided", message } };
}

/** Checks a kernel on the selected devices. */
export async function checkKernelWith(
  installation: Installation,
  options: KernelOptions,
  observer: Observer = {},
): Promise<Report> {
  const geometry = checkedGeometry(options);
  const source = await readUnit(options);
  const { device, seed, timeout, signal, repro, duration, reduce, tolerance } = options;
  await using lab = await Lab.open(installation, {
    ...{ device, seed, timeout, signal, repro, duration, reduce, tolerance },
    command: kernelCommand(options),
  }, observer);

  // Devices that see the same kernel share its launch, and with that all that Oclgrind finds.
  const judges = new Map<string, Judge>();
  const results: Result[] = [];
  for (const target of lab.devices) {
    const start = performance.now();
    const found = await findKernel(lab, target, source, options.name);
    if ("blame" in found) {
      results.push(
        await resultOf(lab, target, `kernel/${options.name ?? "source"}`, start, {
          judgement: found,
        }),
      );
      continue;
    }
    const key = JSON.stringify([found.program, found.parameters]);
    if (!judges.has(key)) judges.set(key, judgeFor(lab, found, geometry, options));
    const ruling = requireWrites(await judges.get(key)!.rule(target));
    results.push(await resultOf(lab, target, `kernel/${found.kernel}`, start, ruling));
  }
  return { ...lab.run.report, results };
}
