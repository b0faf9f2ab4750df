/** The three steps of `clbench kernel` that need a device. `mod.ts` decides which to take. */
import { InputError, messageOf } from "../../base/input.ts";
import { BuildError } from "../../ffi/mod.ts";
import {
  check,
  type Experiment,
  type Fixture,
  measure,
  type Suite,
  suite,
} from "../../runner/mod.ts";
import { WrongValues } from "../../suites/kit/checks/wrong_values.ts";
import { derived } from "../../suites/kit/measurements/figures.ts";
import { TYPES } from "../../suites/kit/numbers/types.ts";
import { findDifferences, placeOf } from "./differences.ts";
import { KernelLauncher } from "./launcher.ts";
import {
  type Build,
  BUILDS,
  type KernelObservation,
  type KernelRequest,
  observationFiles,
} from "./request.ts";

/** Runs of each build, so that a race has a chance to show. */
const RUNS = 4;

const requestOf = (t: Fixture): KernelRequest => t.parameters as KernelRequest;

/** Writes a file for the parent. A full disk is neither the kernel's fault nor the driver's. */
function save(path: string, bytes: Uint8Array): void {
  try {
    Deno.writeFileSync(path, bytes);
  } catch (error) {
    throw new InputError(`cannot write a temporary file: ${messageOf(error)}`);
  }
}

function observe(t: Fixture, build: Build): void {
  const request = requestOf(t);
  const { isSimulated, tolerance } = request;
  const launcher = new KernelLauncher(t, request, build, !isSimulated);
  const { buffers, local, kernel: { name } } = launcher;
  const files = observationFiles(request.files, build);
  const first = launcher.run();
  let isUnsteady = false;
  for (let run = 1; run < (isSimulated ? 1 : RUNS); run++) {
    isUnsteady ||= !findDifferences(buffers, first, launcher.run(), tolerance).next().done;
  }
  const observation: KernelObservation = {
    name,
    buffers,
    local,
    overrun: launcher.findOverrun(),
    isUnsteady,
  };
  save(files.contents, first);
  if (!isSimulated && launcher.hasFloats) save(files.nudged, launcher.run(true));
  save(files.summary, new TextEncoder().encode(JSON.stringify(observation)));
}

/** Bad input and a build's log are for the user, and so are passed on as they are. */
function observeOrExplain(t: Fixture, build: Build): void {
  try {
    observe(t, build);
  } catch (error) {
    if (error instanceof InputError) t.record({ badInput: error.message });
    if (error instanceof BuildError) t.record({ buildLog: error.log || error.message });
    throw error;
  }
}

/** Fails unless the buffers are those of the reference. */
function expectReference(t: Fixture, launcher: KernelLauncher, reference: Uint8Array): void {
  const { buffers } = launcher;
  const contents = launcher.read();
  const wrong = new WrongValues(t);
  for (const difference of findDifferences(buffers, reference, contents, requestOf(t).tolerance)) {
    const { buffer: { type, offset, size }, index, expected, actual, limit } = difference;
    const right = [
      limit
        ? [Number(expected) - limit, Number(expected) + limit] as const
        : [expected, expected] as const,
    ];
    const probe = {
      values: contents.subarray(offset, offset + size),
      index,
      type,
      right: type === "half" ? undefined : right,
    };
    wrong.add({
      evidence: { kind: "difference" },
      describe: () => ({
        what: placeOf(difference),
        expected: String(expected),
        actual: String(actual),
        probe,
      }),
    });
  }
  wrong.concludeAbout(
    "its buffers",
    buffers.reduce((sum, { type, size }) => sum + size / TYPES[type].bytes, 0),
  );
}

function compare(t: Fixture, build: Build): void {
  const request = requestOf(t);
  const launcher = new KernelLauncher(t, request, build, !t.prefersSmall);
  const reference = Deno.readFileSync(request.reference!);
  for (let run = 0; run < RUNS; run++) {
    t.step("run");
    launcher.reset();
    launcher.launch();
    expectReference(t, launcher, reference);
  }
  const overrun = launcher.findOverrun();
  if (overrun) t.fail(`cells beside ${overrun} have been written`);
}

function timing(t: Fixture): Experiment {
  const request = requestOf(t);
  const launcher = new KernelLauncher(t, request, "optimised", false);
  const reference = Deno.readFileSync(request.reference!);
  return {
    workloads: [{
      name: "time",
      calls: 1,
      reset: () => launcher.reset(),
      run: () => launcher.launch(),
      verify: () => expectReference(t, launcher, reference),
    }],
    summarize: ([time]) => [
      {
        ...time,
        unit: "ms",
        value: time.value / 1e3,
        samples: time.samples.map((each) => each / 1e3),
      },
      ...launcher.size > 0
        ? [
          derived(
            "throughput, with each buffer counted once",
            launcher.size / time.value / 1e3,
            "GB/s",
            "higher",
          ),
        ]
        : [],
    ],
  };
}

const forEachBuild = (run: (t: Fixture, build: Build) => void) => () =>
  BUILDS.map((key) => ({ key, run: (t: Fixture) => run(t, key) }));

export const kernel: Suite = suite("kernel", [
  check("observe", {
    description: "The kernel builds and runs.",
    subcases: forEachBuild(observeOrExplain),
  }),
  check("compare", {
    description:
      "A kernel in which Oclgrind finds no fault leaves the same buffers as it does there.",
    subcases: forEachBuild(compare),
  }),
  measure("time", { description: "The time from the kernel's launch to its end.", setup: timing }),
], { blameDriver: true });
