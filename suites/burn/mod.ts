/** A burn of one device: memory, arithmetic and transfers take turns, and all of them are verified. */
import { memoryGauge } from "../../ffi/mod.ts";
import {
  type Findings,
  type Fixture,
  formatBytes,
  formatPercent,
  MiB,
  type OpenSlice,
  secondsOfRun,
  type Suite,
  suite,
  verdictForError,
  type Workload,
} from "../../runner/mod.ts";
import { workingSet } from "../kit/device/sizing.ts";
import { DRIFT } from "../kit/measurements/figures.ts";
import { duplex } from "../kit/measurements/transfers.ts";
import { multiplyAdds } from "../performance/compute/mod.ts";
import { MemoryTest } from "./memory.ts";
import { HealthRecord, LoadRecord } from "./records.ts";

/** The share of a round that each load takes. The memory keeps its pattern through the other two. */
const SHARES = { memory: 0.35, compute: 0.5, transfer: 0.15 };
const LONGEST_ROUND = 4;
const FEWEST_ROUNDS = 4;

/** One verified run: how much it did, and the seconds that it took. */
type Load = () => Promise<[amount: number, seconds: number]>;

const now = (): number => performance.now() / 1000;

const asLoad = (t: Fixture, work: Workload): Load => async () => [
  (work.bytes ?? work.operations)!,
  await secondsOfRun(t, work),
];

/** The vector width at which the device computes fastest. A wrong result is for the burn itself to report. */
async function fastestArithmetic(t: Fixture): Promise<Load> {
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

/** Repeats a load until a time, at least once. Returns its rate in billions a second, if any run was right. */
async function repeat(load: Load, until: number, record: LoadRecord): Promise<number | undefined> {
  const total = { amount: 0, seconds: 0 };
  do {
    const start = now();
    try {
      const [amount, seconds] = await load();
      total.amount += amount;
      total.seconds += seconds;
    } catch (error) {
      // After an error of the driver's there is no going on.
      if ((error as Error).name !== "Failure") throw error;
      record.fail(verdictForError(error));
    }
    record.time(now() - start);
  } while (now() < until);
  return total.seconds > 0 ? total.amount / total.seconds / 1e9 : undefined;
}

function memoryFindings(
  memory: MemoryTest,
  record: LoadRecord,
  free: number | undefined,
): Findings {
  const own = record.findings();
  const details = { bytes: memory.bytes, ...free && { freeBytes: free } };
  const found = memory.errors.summary();
  if (found) {
    const { errors, ...rest } = found;
    return { ...own, ...rest, outcome: "fail", metrics: [], details: { ...details, errors } };
  }
  const share = free ? `, ${formatPercent(memory.bytes / free)} of what was free` : "";
  return { message: formatBytes(memory.bytes) + share, ...own, details };
}

async function burnDevice(t: Fixture, { seconds: duration, report }: OpenSlice): Promise<void> {
  const health = new HealthRecord(t.device);
  const free = memoryGauge(t.device)?.read();
  const compute = await fastestArithmetic(t);
  const transfer = asLoad(
    t,
    duplex(t, workingSet(t, t.memory.shared ? 16 * MiB : 128 * MiB, { device: 2, host: 2 })),
  );
  const memory = new MemoryTest(t);
  const loads: Record<keyof typeof SHARES, Load> = {
    memory(): ReturnType<Load> {
      const start = now();
      memory.advance();
      return Promise.resolve([2 * memory.bytes, now() - start]);
    },
    compute,
    transfer,
  };
  const records = {
    memory: new LoadRecord("Memory bandwidth", "GB/s"),
    compute: new LoadRecord("Arithmetic", "Gop/s"),
    transfer: new LoadRecord("Transfers, both ways", "GB/s", DRIFT.duplex),
  };
  function reportAll(): void {
    report("burn/memory", memoryFindings(memory, records.memory, free));
    report("burn/compute", records.compute.findings());
    report("burn/transfer", records.transfer.findings());
    report("burn/device", health.findings());
  }

  const round = Math.min(LONGEST_ROUND, duration / FEWEST_ROUNDS);
  const start = now();
  // A stall in the first round shows only beside a second one.
  for (let rounds = 0; rounds < 2 || now() - start < duration - round / 2; rounds++) {
    for (const name of ["memory", "compute", "transfer"] as const) {
      t.step(name);
      const rate = await repeat(loads[name], now() + SHARES[name] * round, records[name]);
      if (rate) records[name].rates.add(now() - start, rate);
      if (name !== "transfer") health.read(now() - start);
      reportAll();
    }
  }
  t.step("memory");
  memory.read();
  health.read(now() - start);
  reportAll();
}

/** `burn/device` holds the health, and stands for a crash or a hang. Each load has a result of its own. */
export const burn: Suite = suite("burn", [{
  id: "device",
  description: "The device stays right, fast and healthy under a long load.",
  timed: { companions: ["burn/memory", "burn/compute", "burn/transfer"] },
  devices: "at once",
  run: (t, slice) => burnDevice(t, slice!),
}], { blameDriver: true });
