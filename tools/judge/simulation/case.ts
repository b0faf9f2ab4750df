/** The worker's half of a simulation: one run of an instrumented kernel on Oclgrind. */
import { type Context, Llvm, openContext, type Program } from "../../../ffi/mod.ts";
import { Channel, type Fixture, shortenTimeout } from "../../../runner/mod.ts";
import type { Contents, Launch, Unit } from "../launch.ts";
import { Launcher } from "../launcher.ts";
import type { Variable } from "./garbage.ts";
import { CONFIGURE, SETTINGS } from "./helpers.ts";
import { instrument, type Purpose } from "./instrument.ts";
import type { Circumstances } from "./rule.ts";

/** How one run differs from the plain one. `helpers.ts` explains the fields. */
export type Variation = Partial<
  Record<Exclude<keyof typeof SETTINGS, "groups" | "offset">, number>
>;

/** One run. */
export interface SimulationRequest {
  /** Its units are preprocessed if there is a clang. */
  launch: Launch & { local: number[]; program: { units: Unit[] } };
  /** The ids of the groups to run, in order. */
  groups: number[][];
  purpose: Purpose;
  circumstances: Circumstances;
  variation: Variation;
  /** The most seconds for the kernel itself. */
  timeout: number;
  /** Oclgrind's variables, which it reads when a context is created. An empty value removes one. */
  environment: Record<string, string>;
  /** The path of Oclgrind's library. */
  library: string;
}

/** What a run has left, and how long the kernel itself took. */
export interface SimulationOutput {
  contents: Contents;
  seconds: number;
  variables: Variable[];
}

export const SIMULATE: Channel<SimulationRequest, SimulationOutput> = new Channel("judge/simulate");

/** In seconds. */
export const LONGEST_BUILD = 120;

/** An instrumented program, linked with its helpers. */
interface Built {
  bitcode: Uint8Array;
  variables: Variable[];
}

/** A launch is run several times with the same bitcode, and several kernels come from the same IR. */
const latest: { ir?: { key: string; text: string }; built?: Built & { key: string } } = {};

/** Oclgrind has no generic address space, so 1.2 comes first. */
function compileUnit(context: Context, { source, flags }: Unit, purpose: Purpose): Program {
  // It lacks some instructions that its optimiser makes, and has bugs in others.
  const level = purpose === "optimisation" ? "" : "-cl-opt-disable";
  const compileAs = (version: string): Program =>
    context.compile(source, { flags: `${flags} -w ${level} -cl-std=CL${version}` });
  try {
    return compileAs("1.2");
  } catch (error) {
    if (!/-cl-std=CL[23]/i.test(flags)) throw error;
    return compileAs("2.0");
  }
}

function buildInstrumented(context: Context, request: SimulationRequest): Built {
  const { launch: { program: { units }, kernel, args }, purpose, circumstances } = request;
  const llvm = new Llvm(request.library);
  const irKey = JSON.stringify([units, purpose === "optimisation"]);
  if (latest.ir?.key !== irKey) {
    const [bitcode] = context.link(units.map((unit) => compileUnit(context, unit, purpose)))
      .binaries();
    latest.ir = { key: irKey, text: llvm.disassemble(bitcode) };
  }
  const localArguments = args.map((each) => each.kind === "local" && each.size);
  const key = JSON.stringify([irKey, kernel, localArguments, purpose, circumstances]);
  if (latest.built?.key !== key) {
    const { ir, helpers, variables } = instrument(
      latest.ir.text,
      request.launch,
      purpose,
      circumstances,
    );
    const linked = context.link([
      context.loadBinary([llvm.assemble(ir)]),
      context.compile(`#pragma OPENCL FP_CONTRACT OFF\n${helpers}`, { flags: "-w -cl-std=CL2.0" }),
    ]);
    latest.built = { key, bitcode: linked.binaries()[0], variables };
  }
  return latest.built;
}

function settingsFor({ launch, groups, variation }: SimulationRequest): BigUint64Array {
  const inFour = (values: readonly number[], missing: number): number[] =>
    [0, 1, 2, 3].map((axis) => values[axis] ?? missing);
  const values: Partial<Record<string, number | number[]>> = {
    ...variation,
    groups: inFour(launch.global.map((size, axis) => size / launch.local[axis]), 1),
    offset: inFour(launch.offset ?? [], 0),
  };
  const fields = Object.keys(SETTINGS).flatMap((name) => values[name] ?? 0);
  return BigUint64Array.from([...fields, ...groups.flatMap((ids) => inFour(ids, 0))], BigInt);
}

/** The body of the case. */
export function simulate(t: Fixture): void {
  const request = SIMULATE.input(t);
  const { launch, groups, environment } = request;
  for (const [name, value] of Object.entries(environment)) {
    if (value) Deno.env.set(name, value);
    else Deno.env.delete(name);
  }
  using context = openContext(t.device);
  const queue = context.createQueue();
  const global = launch.local.with(0, launch.local[0] * groups.length);
  // Oclgrind numbers its buffers as they are made, so these come first. Guard cells would hide bad accesses from it.
  const launcher = new Launcher(queue, { ...launch, global, offset: undefined }, { guard: 0 });
  shortenTimeout(t, LONGEST_BUILD);
  t.step("build");
  const { bitcode, variables } = buildInstrumented(context, request);
  const program = context.buildBinary([bitcode]);
  queue.run(program.kernel(CONFIGURE), [context.createBuffer(settingsFor(request))], { global: 1 });
  shortenTimeout(t, request.timeout);
  t.step("run");
  const seconds = launcher.run(program.kernel(launch.kernel));
  const contents = launcher.read();
  SIMULATE.send(t, { contents, seconds, variables });
  launcher.discard([contents]);
}
