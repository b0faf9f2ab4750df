/** The loads that take turns in a burn. */
import { setTimeout as delay } from "node:timers/promises";
import {
  classifyReruns,
  findRecurrence,
  type Fixture,
  GiB,
  MiB,
  openPart,
  type Recurrence,
  rerunWorkloads,
  secondsOfRun,
  verdictForError,
  type Workload,
} from "../../runner/mod.ts";
import { workingSet } from "../../suites/kit/device/sizing.ts";
import { duplex } from "../../suites/kit/measurements/transfers.ts";
import { multiplyAdds } from "../../suites/performance/compute/multiply_add.ts";
import { matrixProducts } from "../../suites/performance/matrix/mod.ts";
import { prepareTraffic } from "../../suites/performance/matrix/traffic.ts";
import { ELEMENT_TYPES } from "../../suites/performance/matrix/types.ts";
import type { LoadHistory } from "./history.ts";
import { MemoryTest, PAGED_SLOWDOWN } from "./memory.ts";

/** One verified run: how much it did, and the seconds that it took. Both are 0 for a run that does not count. */
export type Load = () => Promise<[amount: number, seconds: number]>;

/** The tensor cores draw most power on this type. */
export const MATRIX_TYPE = ELEMENT_TYPES.half;

/** The range of a pulse's length. Power supplies differ in the frequency that they handle worst. */
const PULSE_MS = { least: 20, most: 250 };

/** How often a load is set up before the burn goes on without it. */
const SET_UPS = 3;

const asLoad = (t: Fixture, work: Workload): Load => async () => [
  (work.bytes ?? work.operations)!,
  await secondsOfRun(t, work),
];

/** How the workloads of a load are set up. Of several, the burn takes the fastest. */
const WORKLOADS = {
  /** Multiply-adds at each vector width. */
  compute: (t: Fixture): Workload[] => multiplyAdds(t, "float"),
  /** Transfers in both directions at once. */
  transfer(t: Fixture): Workload[] {
    const wanted = t.memory.shared ? 16 * MiB : 128 * MiB;
    return [duplex(t, workingSet(t, wanted, { device: 2, host: 2 }))];
  },
  /** Products of random matrices on the tensor cores, in a kernel that also streams from memory. */
  matrix(t: Fixture): Workload[] {
    const traffic = prepareTraffic(t, workingSet(t, GiB, { device: 2 }));
    return [matrixProducts(t, MATRIX_TYPE, traffic)("random")];
  },
};

/** The fastest of some workloads. Their results are not verified here, since the burn reports wrong ones. */
async function fastestLoad(t: Fixture, workloads: readonly Workload[]): Promise<Load> {
  if (workloads.length === 1) return asLoad(t, workloads[0]);
  const candidates: { load: Load; rate: number }[] = [];
  for (const work of workloads) {
    const unverified = asLoad(t, { ...work, verify(): void {} });
    const runs = [await unverified(), await unverified(), await unverified()];
    candidates.push({
      load: asLoad(t, work),
      rate: Math.max(...runs.map(([amount, seconds]) => amount / seconds)),
    });
  }
  return candidates.reduce((best, each) => each.rate > best.rate ? each : best).load;
}

/** A load that is ready to run. */
export interface PreparedLoad {
  run: Load;
  /** Ends the load, and sets it up afresh to see how the failure with this message recurs. */
  diagnose(message: string): Promise<Recurrence | undefined>;
}

/** A fixture for one load alone. */
type Part = Fixture & AsyncDisposable;

/** Sets a load up, and again after a failed check, which `history` notes. Gives nothing if that never ends well. */
async function setUp<T>(
  t: Fixture,
  name: string,
  history: LoadHistory,
  prepare: (part: Part) => T | Promise<T>,
): Promise<T | undefined> {
  const damage: string[] = [];
  while (damage.length < SET_UPS) {
    const part = openPart(t, `burn/${name}`);
    try {
      const prepared = await prepare(part);
      history.pass();
      return prepared;
    } catch (error) {
      history.fail(error);
      const { message, mismatches } = verdictForError(error);
      damage.push(JSON.stringify([message, mismatches]));
      await part[Symbol.asyncDispose]();
    }
  }
  history.recurrence = classifyReruns(damage);
}

/** A load's `diagnose`, given how to do its work afresh. */
const diagnosis =
  (part: Part, rerun: Parameters<typeof findRecurrence>[2]): PreparedLoad["diagnose"] =>
  async (message) => {
    await part[Symbol.asyncDispose]();
    return findRecurrence(part, message, rerun);
  };

/** Sets a load of workloads up. */
export function prepareLoad(
  t: Fixture,
  name: keyof typeof WORKLOADS,
  history: LoadHistory,
): Promise<PreparedLoad | undefined> {
  return setUp(t, name, history, async (part) => ({
    run: await fastestLoad(part, WORKLOADS[name](part)),
    diagnose: diagnosis(
      part,
      (again, tryCheck) => rerunWorkloads(again, WORKLOADS[name](again), tryCheck),
    ),
  }));
}

/** Sets the test of memory up, which takes all the memory that is left. */
export function prepareMemoryLoad(
  t: Fixture,
  history: LoadHistory,
): Promise<PreparedLoad & { test: MemoryTest } | undefined> {
  return setUp(t, "memory", history, (part) => {
    const test = new MemoryTest(part);
    let quickest = Infinity;
    function run(): ReturnType<Load> {
      const start = performance.now();
      test.advance();
      const seconds = (performance.now() - start) / 1000;
      quickest = Math.min(quickest, seconds);
      // Another program may have grown since the burn began.
      const wasPaged = seconds > PAGED_SLOWDOWN * quickest && test.releasePagedBlocks();
      return Promise.resolve(wasPaged ? [0, 0] : [2 * test.bytes, seconds]);
    }
    return { test, run, diagnose: diagnosis(part, (again) => new MemoryTest(again).read()) };
  });
}

/** A burst of a load, and then a pause that is as long. Only the burst counts towards the rate. */
export function pulsedLoad(t: Fixture, load: PreparedLoad): PreparedLoad {
  const run: Load = async () => {
    const milliseconds = t.random.integer(PULSE_MS.least, PULSE_MS.most);
    const total = { amount: 0, seconds: 0 };
    while (total.seconds < milliseconds / 1000) {
      const [amount, seconds] = await load.run();
      total.amount += amount;
      total.seconds += seconds;
    }
    await delay(milliseconds);
    return [total.amount, total.seconds];
  };
  return { ...load, run };
}
