/** The judge's work that needs a device: describing it, and running a launch on it. */
import {
  BuildError,
  CL,
  type Device,
  type Kernel,
  MissingCallError,
  OpenCLError,
  type Program,
  type ScalarName,
} from "../../ffi/mod.ts";
import {
  Channel,
  check,
  Failure,
  type Fixture,
  KiB,
  measure,
  prefersSmall,
  shortenTimeout,
  type Suite,
  suite,
  type Workload,
} from "../../runner/mod.ts";
import { TYPES } from "../../suites/kit/numbers/types.ts";
import { describeParameters } from "./driver_parameters.ts";
import { type Dialect, IMAGES } from "./front_end/clang.ts";
import { type Contents, discard, type Launch, type LaunchProgram } from "./launch.ts";
import { Launcher } from "./launcher.ts";
import type { Parameter } from "./parameter.ts";
import { findGreatNeed, isShortage } from "./resources.ts";
import { simulate } from "./simulation/case.ts";

/** What the judge must know of a device. */
export interface DeviceTraits {
  dialect: Dialect;
  /** The most work-items in a group, and along each of its dimensions. */
  largestGroup: number;
  largestSides: number[];
  takesSpirv: boolean;
}

/** A kernel as a driver describes it. */
export interface KernelSignature {
  parameters: Parameter[];
  requiredLocal?: number[];
}

/** A value that is known to be wrong. The numbers are in decimal, since JSON has no bigints and no NaN. */
export interface WrongScalar {
  /** Such as `p[33].x`. */
  name: string;
  memory: number;
  /** In bytes, within the memory. */
  offset: number;
  type: ScalarName;
  expected: string;
  /** How far from that it may be. */
  allowed: number;
}

/** A program to build. */
export interface BuildRequest {
  program: LaunchProgram;
  /** Without it, all its kernels are created and described. */
  kernel?: string;
  /** As in a {@linkcode RunRequest}. */
  timeout?: number;
}

/** How a launch is to be run. */
export interface RunRequest {
  launch: Launch;
  /** Run it often enough to time it. */
  isTimed?: boolean;
  /** For a reproducer: fail if this value is wrong, or if a guard cell is overwritten. */
  failure?: WrongScalar | "overrun";
  /** A shorter timeout than the run's, in seconds, where a hang has been seen already. */
  timeout?: number;
}

/** What some runs of a launch on one device have left. */
export interface Observation {
  /** The distinct results. There are several if the runs differ. */
  results: Contents[];
  /** The index of a memory whose guard cells the kernel has overwritten. */
  overrun?: number;
  /** The time of each run but the first, in which some drivers compile. */
  seconds: number[];
  /** For a kernel with a given size of group, on a device that has sub-groups. */
  subGroupSize?: number;
}

export const DESCRIBE: Channel<undefined, DeviceTraits> = new Channel("judge/describe");
/** It sends the signatures of the program's kernels by their names, if it is asked for them, and the seconds that the build took. */
export const BUILD: Channel<
  BuildRequest,
  { signatures: Record<string, KernelSignature>; seconds: number }
> = new Channel("judge/build");
export const RUN: Channel<RunRequest, Observation> = new Channel("judge/run");
/** A launch that has been judged right, and the indices of the memories that it changed in every run. */
export const TIME: Channel<{ launch: Launch; changed: number[] }> = new Channel("judge/time");

/** It is a multiple of every device's alignment. */
const GUARD = 4 * KiB;
/** Runs of a launch, so that a race has a chance to show. A timed one gets more, for as long as they take little time. */
const RUNS = { least: 4, most: 16, seconds: 0.25 };
const MOST_RESULTS = 3;

function describeDevice(device: Device): DeviceTraits {
  const isModern = device.version >= 3;
  const languages = isModern
    ? device.info("openclCAllVersions").map(({ version }) => version.replace(/\.\d+$/, ""))
    : ["1.0", "1.1", "1.2", "2.0"].filter((each) =>
      each <= device.info("openclCVersion").match(/\d\.\d/)![0]
    );
  const capabilities = [
    ...device.info("extensions"),
    ...isModern ? device.info("openclCFeatures").map(({ name }) => name) : [],
    ...device.info("imageSupport") ? [IMAGES] : [],
  ];
  return {
    dialect: { version: Math.round(100 * device.version), languages, capabilities },
    largestGroup: device.info("maxWorkGroupSize"),
    largestSides: [...device.info("maxWorkItemSizes")],
    takesSpirv: device.version >= 2.1 && device.info("ilVersion").includes("SPIR-V"),
  };
}

function buildProgram(t: Fixture, program: LaunchProgram): Program {
  t.step("build");
  if (program.kind === "spirv") {
    const { module, flags, constants } = program;
    return t.context.buildSpirv(module, { flags, constants });
  }
  const { units, linkFlags: flags } = program;
  if (units.length === 1) return t.context.build(units[0].source, { flags: units[0].flags });
  const compiled = units.map(({ source, flags }) => t.context.compile(source, { flags }));
  return t.context.link(compiled, { flags });
}

/** A program of one unit is kept for further launches. */
function buildKernel(t: Fixture, program: LaunchProgram, name: string): Kernel {
  if (program.kind === "spirv" || program.units.length > 1) {
    return buildProgram(t, program).kernel(name);
  }
  t.step("build");
  return t.kernel(program.units[0].source, name, program.units[0].flags);
}

function signatureOf(kernel: Kernel): KernelSignature {
  const required = [...kernel.info("compileWorkGroupSize")];
  return {
    parameters: describeParameters(kernel),
    requiredLocal: required[0] ? required : undefined,
  };
}

function build(t: Fixture): void {
  const { program, kernel, timeout } = BUILD.input(t);
  if (timeout) shortenTimeout(t, timeout);
  const start = performance.now();
  const signatures: Record<string, KernelSignature> = {};
  if (kernel !== undefined) buildKernel(t, program, kernel);
  else {
    const built = buildProgram(t, program);
    for (const name of built.info("kernelNames").split(";").filter(Boolean)) {
      signatures[name] = signatureOf(built.kernel(name));
    }
  }
  BUILD.send(t, { signatures, seconds: (performance.now() - start) / 1000 });
}

function expectRight(
  { name, memory, offset, type, expected, allowed }: WrongScalar,
  { memories }: Launch,
  contents: Contents,
): void {
  const bytes = contents[memory] ?? memories[memory].bytes;
  const scalar = TYPES[type];
  const actual = scalar.read(new DataView(bytes.buffer, bytes.byteOffset), offset);
  const right = scalar.kind === "float"
    ? [Number(expected) - allowed, Number(expected) + allowed] as const
    : [-1n, 1n].map((sign) =>
      scalar.saturate(BigInt(expected) + sign * BigInt(Math.floor(allowed)))
    ) as [bigint, bigint];
  if (Object.is(actual, right[0]) || (actual >= right[0] && actual <= right[1])) return;
  const start = offset % scalar.bytes;
  const probe = {
    values: bytes.subarray(start),
    index: (offset - start) / scalar.bytes,
    type,
    right: type === "half" ? undefined : [right],
  };
  throw new Failure(`${name} is ${actual}, not ${expected}`, [
    { what: name, expected, actual: String(actual), probe },
  ]);
}

function subGroupSizeOf(kernel: Kernel, local: number[] | undefined): number | undefined {
  try {
    return local && kernel.subGroupInfo("maxSubGroupSize", local);
  } catch (error) {
    if (error instanceof OpenCLError && error.code === CL.INVALID_OPERATION) return undefined;
    if (error instanceof MissingCallError) return undefined;
    throw error;
  }
}

function run(t: Fixture): void {
  const { launch, isTimed, failure, timeout } = RUN.input(t);
  if (timeout) shortenTimeout(t, timeout);
  const kernel = buildKernel(t, launch.program, launch.kernel);
  const guard = prefersSmall(t) && failure !== "overrun" ? 0 : GUARD;
  const launcher = new Launcher(t.queue, launch, {
    guard,
    isRecorded: failure !== undefined,
  });
  const results: Contents[] = [];
  const seconds: number[] = [];
  const start = performance.now();
  const wantsMore = (): boolean =>
    seconds.length < RUNS.least ||
    (!!isTimed && seconds.length < RUNS.most && performance.now() - start < 1000 * RUNS.seconds);
  while (wantsMore() && results.length < MOST_RESULTS) {
    t.step("run");
    try {
      seconds.push(launcher.run(kernel));
    } catch (error) {
      if (!(error instanceof OpenCLError) || !isShortage(error.call, error.codeName)) throw error;
      const need = findGreatNeed(t.device, kernel, launch);
      throw need ? new Error(`${error.message}, and the launch needs ${need}`) : error;
    }
    const contents = launcher.read(results[0]);
    if (typeof failure === "object") expectRight(failure, launch, contents);
    if (contents.some((bytes, memory) => bytes !== results[0]?.[memory]) || !results[0]) {
      results.push(contents);
    }
  }
  const overrun = launcher.findOverrun();
  if (failure === "overrun" && overrun !== undefined) t.fail("a guard cell has been written");
  const subGroupSize = subGroupSizeOf(kernel, launch.local);
  RUN.send(t, { results, overrun, seconds: seconds.slice(1), subGroupSize });
  launcher.discard(results);
}

/** Right results may differ from run to run, so each timed run is only held to change what the judged ones did. */
function timedLaunch(t: Fixture): Workload {
  const { launch, changed } = TIME.input(t);
  const kernel = buildKernel(t, launch.program, launch.kernel);
  const launcher = new Launcher(t.queue, launch, { guard: GUARD });
  t.defer(() => launcher.discard([]));
  return {
    name: "time",
    calls: 1,
    reset: () => launcher.reset(),
    run: launcher.prepare(kernel),
    verify(): void {
      const contents = launcher.read();
      const isUnwritten = changed.some((memory) => !contents[memory]);
      discard(contents);
      if (isUnwritten) t.fail("a timed launch has not written what the judged ones wrote");
    },
  };
}

/** A failed build's message is its whole log. */
const withLog = (body: (t: Fixture) => void) => (t: Fixture): void => {
  try {
    body(t);
  } catch (error) {
    if (error instanceof BuildError) error.message = error.log.trim() || error.message;
    throw error;
  }
};

export const judgeCases: Suite = suite("judge", [
  check("describe", { run: (t) => DESCRIBE.send(t, describeDevice(t.device)) }),
  check("build", { description: "Valid OpenCL C must build.", run: withLog(build) }),
  check("run", {
    description:
      "A kernel without undefined behaviour must leave the results that its source prescribes.",
    run: withLog(run),
  }),
  measure("time", { setup: timedLaunch }),
  check("simulate", { run: withLog(simulate) }),
], { blameDriver: true });
