/** The three steps of `clbench kernel` that need a device. `mod.ts` decides which to take. */
import { InputError } from "../../base/input.ts";
import { BuildError } from "../../ffi/mod.ts";
import {
  Channel,
  check,
  type Experiment,
  type Fixture,
  measure,
  prefersSmall,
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
  type CheckedRequest,
  type KernelRequest,
  type Observation,
  type ObserveOutput,
} from "./request.ts";

/** Runs of each build, so that a race has a chance to show. */
const RUNS = 4;

export const OBSERVE: Channel<KernelRequest, ObserveOutput> = new Channel("kernel/observe");
export const COMPARE: Channel<CheckedRequest> = new Channel("kernel/compare");
export const TIME: Channel<CheckedRequest> = new Channel("kernel/time");

function observe(t: Fixture, build: Build): Observation {
  const request = OBSERVE.input(t);
  const { isSimulated, tolerance } = request;
  const launcher = new KernelLauncher(t, request, build, !isSimulated);
  const { buffers, kernel: { name } } = launcher;
  const contents = launcher.run();
  let isUnsteady = false;
  for (let run = 1; run < (isSimulated ? 1 : RUNS); run++) {
    isUnsteady ||= !findDifferences(buffers, contents, launcher.run(), tolerance).next().done;
  }
  const overrun = launcher.findOverrun();
  const nudged = !isSimulated && launcher.hasFloats ? launcher.run(true) : undefined;
  return { build, name, buffers, contents, nudged, overrun, isUnsteady };
}

function sendObservation(t: Fixture, build: Build): void {
  try {
    OBSERVE.send(t, { kind: "observation", observation: observe(t, build) });
  } catch (error) {
    if (error instanceof InputError) OBSERVE.send(t, { kind: "badInput", message: error.message });
    if (error instanceof BuildError) {
      OBSERVE.send(t, { kind: "buildError", log: error.log || error.message });
    }
    throw error;
  }
}

/** Fails unless the buffers are those of the reference. */
function expectReference(
  t: Fixture,
  launcher: KernelLauncher,
  { reference, tolerance }: CheckedRequest,
): void {
  const { buffers } = launcher;
  const contents = launcher.read();
  const wrong = new WrongValues(t);
  for (const difference of findDifferences(buffers, reference, contents, tolerance)) {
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
  const request = COMPARE.input(t);
  const launcher = new KernelLauncher(t, request, build, !prefersSmall(t));
  for (let run = 0; run < RUNS; run++) {
    t.step("run");
    launcher.reset();
    launcher.launch();
    expectReference(t, launcher, request);
  }
  const overrun = launcher.findOverrun();
  if (overrun) t.fail(`cells beside ${overrun} have been written`);
}

function timing(t: Fixture): Experiment {
  const request = TIME.input(t);
  const launcher = new KernelLauncher(t, request, "optimised", false);
  return {
    workloads: [{
      name: "time",
      calls: 1,
      reset: () => launcher.reset(),
      run: () => launcher.launch(),
      verify: () => expectReference(t, launcher, request),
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
    subcases: forEachBuild(sendObservation),
  }),
  check("compare", {
    description:
      "A kernel in which Oclgrind finds no fault leaves the same buffers as it does there.",
    subcases: forEachBuild(compare),
  }),
  measure("time", { description: "The time from the kernel's launch to its end.", setup: timing }),
], { blameDriver: true });
