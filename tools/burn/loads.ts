/** The loads that take turns in a burn, apart from the test of memory. */
import { setTimeout as delay } from "node:timers/promises";
import {
  findRecurrence,
  type Fixture,
  GiB,
  MiB,
  openPart,
  type Recurrence,
  rerunWorkloads,
  secondsOfRun,
  type Workload,
} from "../../runner/mod.ts";
import { workingSet } from "../../suites/kit/device/sizing.ts";
import { duplex } from "../../suites/kit/measurements/transfers.ts";
import { multiplyAdds } from "../../suites/performance/compute/multiply_add.ts";
import { matrixProducts } from "../../suites/performance/matrix/mod.ts";
import { prepareTraffic } from "../../suites/performance/matrix/traffic.ts";
import { ELEMENT_TYPES } from "../../suites/performance/matrix/types.ts";

/** One verified run: how much it did, and the seconds that it took. */
export type Load = () => Promise<[amount: number, seconds: number]>;

/** The tensor cores draw most power on this type. */
export const MATRIX_TYPE = ELEMENT_TYPES.half;

/** The range of a pulse's length. Power supplies differ in the frequency that they handle worst. */
const PULSE_MS = { least: 20, most: 250 };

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
  diagnose?(message: string): Promise<Recurrence | undefined>;
}

/** Sets a load up in a fixture of its own. */
export async function prepareLoad(t: Fixture, name: keyof typeof WORKLOADS): Promise<PreparedLoad> {
  const part = openPart(t, `burn/${name}`);
  return {
    run: await fastestLoad(part, WORKLOADS[name](part)),
    async diagnose(message) {
      await part[Symbol.asyncDispose]();
      return findRecurrence(
        part,
        message,
        (again, tryCheck) => rerunWorkloads(again, WORKLOADS[name](again), tryCheck),
      );
    },
  };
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
