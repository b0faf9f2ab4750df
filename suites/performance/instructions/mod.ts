import type { Kernel } from "../../../ffi/mod.ts";
import {
  type BuiltInCase,
  type Experiment,
  type Fixture,
  measure,
  type Metric,
  type Suite,
  type Workload,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { barsOf, derived } from "../../kit/measurements/figures.ts";
import { loopWorkload } from "../../kit/measurements/loop.ts";
import { clockUnderLoad } from "../../kit/measurements/peaks.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { verifyHost } from "../../kit/patterns/pattern.ts";
import {
  chainSource,
  CONSTANTS,
  hostResults,
  kernelName,
  leastRounds,
  shapeOf,
  startsOf,
} from "./chains.ts";
import { FAMILIES, type Family, type Instruction } from "./table.ts";

const LAUNCH_SECONDS = { quick: 0.004, full: 0.02 };
/** Some drivers end a loop after 65,535 turns. For the rate, more work-items take the place of more rounds. */
const MOST_ROUNDS = { rate: 256, latency: 32768 };
const LATENCY = ": latency";

function rateOf(
  t: Fixture,
  instruction: Instruction,
  kernel: Kernel,
  inspector: Inspector,
): Workload {
  const { name, count = 1 } = instruction;
  const local = groupSize(t, kernel);
  const starts = startsOf(instruction, local);
  const { rounds, ...work } = loopWorkload(t, inspector, {
    kernel,
    local,
    args: [1, starts, ...CONSTANTS],
    leastRounds: leastRounds(instruction),
    mostRounds: MOST_ROUNDS.rate,
    seconds: LAUNCH_SECONDS[t.level],
    results: (count) => hostResults(instruction, "rate", starts, count),
  }, 1 / 32);
  const { chains, steps } = shapeOf(instruction, "rate");
  return { ...work, name, operations: rounds * chains * steps * count };
}

/** The work-items of a launch for the latency. A GPU takes no longer for one wave of them than for one. */
function itemsForLatency(t: Fixture, { together }: Instruction, kernel: Kernel): number {
  if (together === "group") return groupSize(t, kernel);
  if (!together && t.device.type !== "gpu") return 1;
  const wave = kernel.info("preferredWorkGroupSizeMultiple");
  return groupSize(t, kernel, Math.max(2, wave));
}

function latencyOf(t: Fixture, instruction: Instruction, kernel: Kernel): Workload {
  const { name, steps, count = 1 } = instruction;
  const items = itemsForLatency(t, instruction, kernel);
  const starts = startsOf(instruction, items);
  const out = t.context.createBuffer(new Uint32Array(items));
  let seed = t.random.uint32();
  const launch = (rounds: number): void =>
    t.queue.run(kernel, [out, seed, rounds, 0, starts, ...CONSTANTS], {
      global: items,
      local: items,
    });
  const rounds = t.calibrate(
    {
      least: leastRounds(instruction),
      most: MOST_ROUNDS.latency,
      seconds: LAUNCH_SECONDS[t.level],
    },
    launch,
  );
  const addends = hostResults(instruction, "latency", starts, rounds);
  return {
    name: name + LATENCY,
    calls: rounds * steps * count,
    reset: () => seed = (seed + 1) >>> 0,
    run: () => launch(rounds),
    verify: () =>
      verifyHost(`the results of ${kernel.name}`, t.queue.read(out, new Uint8Array(out.size)), {
        seed,
        addends,
      }),
  };
}

/** A rate or a latency in cycles of a clock, which is in MHz. */
function inCycles(t: Fixture, { name, value }: Metric, clock: number): Metric {
  if (name.endsWith(LATENCY)) return derived(`${name} in cycles`, value * clock, "cycles", "lower");
  const perCycle = 1000 * value / clock / t.device.info("maxComputeUnits");
  return derived(`${name}: per compute unit`, perCycle, "a cycle", "higher");
}

function experimentOf(t: Fixture, family: string, { instructions, dialect }: Family): Experiment {
  const { prelude, flags } = dialect?.(t.device) ?? {};
  const source = chainSource(instructions, prelude);
  const kernels = instructions.map((each) => t.kernel(source, kernelName(each), flags));
  if (instructions.some(({ together }, n) => together && groupSize(t, kernels[n]) < 2)) {
    t.skip("its groups have only one work-item");
  }
  const inspector = new Inspector(t);
  const rates = instructions.map((each, n) => rateOf(t, each, kernels[n], inspector));
  const latencies = instructions.map((each, n) => latencyOf(t, each, kernels[n]));
  const clock = clockUnderLoad(t, rates[0]);
  function summarize(metrics: Metric[]): Metric[] {
    if (rates.length > 1) {
      t.chart(barsOf(`Rate of instructions: ${family}`, metrics.slice(0, rates.length)));
      t.chart(barsOf(`Latency of instructions: ${family}`, metrics.slice(rates.length)));
    }
    return [...metrics, ...clock ? metrics.map((each) => inCycles(t, each, clock)) : []];
  }
  return { workloads: [...rates, ...latencies], summarize };
}

function casesOf([name, family]: [string, Family]): BuiltInCase[] {
  const { description, requires, instructions, dialect } = family;
  return measure(name, {
    description: `The rate and the latency of ${description}.`,
    requires,
    setup: (t) => experimentOf(t, name, family),
  }).map((each) => dialect ? each : { ...each, slowSource: () => chainSource(instructions) });
}

/** The rate and the latency of single instructions. */
export const instructions: Suite = builtInSuite(
  "instructions",
  Object.entries(FAMILIES).map(casesOf),
);
