/** The loads that take turns in a burn, apart from the test of memory. */
import { setTimeout as delay } from "node:timers/promises";
import { type Fixture, GiB, MiB, secondsOfRun, type Workload } from "../../runner/mod.ts";
import { workingSet } from "../kit/device/sizing.ts";
import { duplex } from "../kit/measurements/transfers.ts";
import { multiplyAdds } from "../performance/compute/multiply_add.ts";
import { matrixProducts } from "../performance/matrix/mod.ts";
import { prepareTraffic } from "../performance/matrix/traffic.ts";
import { ELEMENT_TYPES } from "../performance/matrix/types.ts";

/** One verified run: how much it did, and the seconds that it took. */
export type Load = () => Promise<[amount: number, seconds: number]>;

/** The tensor cores draw most power on this type. */
export const MATRIX_TYPE = ELEMENT_TYPES.half;

/** The range of a pulse's length. Power supplies differ in the rhythm that they bear worst. */
const PULSE_MS = { least: 20, most: 250 };

const asLoad = (t: Fixture, work: Workload): Load => async () => [
  (work.bytes ?? work.operations)!,
  await secondsOfRun(t, work),
];

/** Multiply-adds at the vector width that is fastest. A wrong result is for the burn itself to report. */
export async function arithmeticLoad(t: Fixture): Promise<Load> {
  const trials: { load: Load; rate: number }[] = [];
  for (const work of multiplyAdds(t, "float")) {
    const unverified = asLoad(t, { ...work, verify(): void {} });
    const runs = [await unverified(), await unverified(), await unverified()];
    trials.push({
      load: asLoad(t, work),
      rate: Math.max(...runs.map(([amount, seconds]) => amount / seconds)),
    });
  }
  return trials.reduce((best, trial) => trial.rate > best.rate ? trial : best).load;
}

/** Transfers in both directions at once. */
export function transferLoad(t: Fixture): Load {
  const wanted = t.memory.shared ? 16 * MiB : 128 * MiB;
  return asLoad(t, duplex(t, workingSet(t, wanted, { device: 2, host: 2 })));
}

/** Products of random matrices on the tensor cores, in a kernel that also streams from memory. */
export function matrixLoad(t: Fixture): Load {
  const traffic = prepareTraffic(t, workingSet(t, GiB, { device: 2 }));
  return asLoad(t, matrixProducts(t, MATRIX_TYPE, traffic)("random"));
}

/** A burst of a load, and then a pause that is as long. Only the burst counts towards the rate. */
export function pulsedLoad(t: Fixture, load: Load): Load {
  return async () => {
    const milliseconds = t.random.integer(PULSE_MS.least, PULSE_MS.most);
    const total = { amount: 0, seconds: 0 };
    while (total.seconds < milliseconds / 1000) {
      const [amount, seconds] = await load();
      total.amount += amount;
      total.seconds += seconds;
    }
    await delay(milliseconds);
    return [total.amount, total.seconds];
  };
}
