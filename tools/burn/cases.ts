/** A burn of one device: memory, arithmetic, tensor cores, pulses and transfers take turns, and all of them are verified. */
import { memoryGauge } from "../../ffi/mod.ts";
import {
  type BuiltInCase,
  type CaseRecord,
  type Fixture,
  formatBytes,
  formatPercent,
  median,
  type OpenSlice,
  recordOf,
  type Remarks,
  type Suite,
  suite,
} from "../../runner/mod.ts";
import { DRIFT } from "../../suites/kit/measurements/figures.ts";
import { readRatings } from "../../suites/kit/measurements/peaks.ts";
import { needsTensorCores } from "../../suites/performance/matrix/mod.ts";
import { linkReader, type LinkState, linkUse } from "../../suites/performance/transfer/link.ts";
import { HealthHistory, LoadHistory } from "./history.ts";
import {
  type Load,
  MATRIX_TYPE,
  type PreparedLoad,
  prepareLoad,
  prepareMemoryLoad,
  pulsedLoad,
} from "./loads.ts";
import type { MemoryTest } from "./memory.ts";
import { TimeSeries } from "./series.ts";

/** The loads in the order of their results, each with its turn's seconds in a full round. */
const TURNS = { memory: 1.4, compute: 2, transfer: 0.6, matrix: 4, pulse: 1 };
/** A shorter burn has shorter turns. */
const FEWEST_ROUNDS = 4;

type LoadName = keyof typeof TURNS;

const now = (): number => performance.now() / 1000;

/** Repeats a load until a time, at least once. Returns its rate in billions a second, if any run was right. */
async function repeat(
  load: Load,
  until: number,
  history: LoadHistory,
): Promise<number | undefined> {
  const total = { amount: 0, seconds: 0 };
  do {
    const start = now();
    try {
      const [amount, seconds] = await load();
      total.amount += amount;
      total.seconds += seconds;
      history.pass();
      if (amount === 0) continue;
    } catch (error) {
      history.fail(error);
    }
    history.time(now() - start);
  } while (now() < until);
  return total.seconds > 0 ? total.amount / total.seconds / 1e9 : undefined;
}

/** The record with further remarks, and with `note` as its message if it has none. */
function annotated(record: CaseRecord, note: string | undefined, remarks: Remarks): CaseRecord {
  const [verdict] = record.verdicts;
  return recordOf({ message: note, ...verdict }, { ...record.remarks, ...remarks });
}

function memoryRecord(
  memory: MemoryTest | undefined,
  load: LoadHistory,
  free: number | undefined,
): CaseRecord {
  const own = load.toRecord();
  if (!memory) return own;
  const details = { bytes: memory.bytes, ...free && { freeBytes: free } };
  const found = memory.errors.summary();
  if (found) {
    const { errors, ...verdict } = found;
    // Where the search for the errors' recurrence was itself damaged, the load has the evidence.
    verdict.failure!.recurrence ??= own.verdicts[0].failure?.recurrence;
    return recordOf({ ...verdict, outcome: "fail" }, {
      ...own.remarks,
      details: { ...details, errors },
    });
  }
  const share = free ? `, ${formatPercent(memory.bytes / free)} of what was free` : "";
  return annotated(own, formatBytes(memory.bytes) + share, { details });
}

/** A load's record with the power that it drew at the ends of its turns, beside the device's limit. */
function withPower(
  record: CaseRecord,
  readings: TimeSeries,
  limit: number | undefined,
): CaseRecord {
  const values = readings.points().map(([, watts]) => watts);
  if (values.length === 0 || !limit) return record;
  const power = Math.round(median(values));
  const note = `${power} W, ${formatPercent(power / limit)} of the limit`;
  return annotated(record, note, { details: { power, powerLimit: limit } });
}

/**
 * The loads that the device supports, and that could be set up. Memory comes last, since it takes all
 * that the others leave.
 */
async function prepareLoads(
  t: Fixture,
  histories: Record<LoadName, LoadHistory>,
): Promise<{ loads: Partial<Record<LoadName, PreparedLoad>>; memory?: MemoryTest }> {
  const compute = await prepareLoad(t, "compute", histories.compute);
  const transfer = await prepareLoad(t, "transfer", histories.transfer);
  const matrix = needsTensorCores(t.device, MATRIX_TYPE)
    ? undefined
    : await prepareLoad(t, "matrix", histories.matrix);
  const memory = await prepareMemoryLoad(t, histories.memory);
  const burst = matrix ?? compute;
  const pulse = burst && pulsedLoad(t, burst);
  return { loads: { memory, compute, transfer, matrix, pulse }, memory: memory?.test };
}

async function burnDevice(t: Fixture, { seconds: duration, report }: OpenSlice): Promise<void> {
  const health = new HealthHistory(t.device);
  const free = memoryGauge(t.device)?.read();
  const { powerLimit } = readRatings(t.device);
  const histories: Record<LoadName, LoadHistory> = {
    memory: new LoadHistory("Memory bandwidth", "GB/s"),
    compute: new LoadHistory("Arithmetic", "Gop/s"),
    transfer: new LoadHistory("Transfers, both ways", "GB/s", DRIFT.duplex),
    matrix: new LoadHistory("Tensor cores", "Gop/s"),
    pulse: new LoadHistory("Pulses", "Gop/s"),
  };
  const { loads, memory } = await prepareLoads(t, histories);
  const matrixPower = new TimeSeries();
  const readLink = linkReader(t.device);
  let link: LinkState | undefined;
  const lacking = needsTensorCores(t.device, MATRIX_TYPE);
  function reportAll(): void {
    report("burn/memory", memoryRecord(memory, histories.memory, free));
    report("burn/compute", histories.compute.toRecord());
    const transfers = histories.transfer.toRecord();
    const rate = transfers.remarks.metrics?.[0];
    report(
      "burn/transfer",
      annotated(transfers, undefined, { link: link && rate && linkUse(link, rate.value, 2) }),
    );
    report(
      "burn/matrix",
      lacking
        ? recordOf({ outcome: "skip", message: lacking })
        : withPower(histories.matrix.toRecord(), matrixPower, powerLimit),
    );
    report("burn/pulse", histories.pulse.toRecord());
    report("burn/device", health.toRecord());
  }

  const names = (Object.keys(TURNS) as LoadName[]).filter((name) => loads[name]);
  if (names.length === 0) return reportAll();
  const fullRound = names.reduce((sum, name) => sum + TURNS[name], 0);
  const round = Math.min(fullRound, duration / FEWEST_ROUNDS);
  const start = now();
  // A stall in the first round can only be recognised by comparison with a second round.
  for (let rounds = 0; rounds < 2 || now() - start < duration - round / 2; rounds++) {
    for (const name of names) {
      t.step(name);
      const until = now() + TURNS[name] * round / fullRound;
      const rate = await repeat(loads[name]!.run, until, histories[name]);
      if (rate) histories[name].rates.add(now() - start, rate);
      if (name === "transfer" && !t.memory.shared) link = readLink();
      // Transfers and pauses would only put dips into the charts.
      const reading = name === "transfer" || name === "pulse"
        ? undefined
        : health.read(now() - start);
      if (name === "matrix" && reading?.power) matrixPower.add(now() - start, reading.power);
      reportAll();
    }
  }
  t.step("memory");
  try {
    memory?.read();
  } catch (error) {
    histories.memory.fail(error);
  }
  health.read(now() - start);
  reportAll();
  for (const name of names) {
    const history = histories[name];
    if (!history.wrongValue) continue;
    history.recurrence = await loads[name]!.diagnose(history.wrongValue) ?? history.recurrence;
    reportAll();
  }
}

const BURN_CASE: BuiltInCase = {
  id: "device",
  description: "The device stays right, fast and healthy under a long load.",
  timed: { companions: Object.keys(TURNS).map((name) => `burn/${name}`) },
  devices: "at once",
  run: (t, slice) => burnDevice(t, slice!),
};

/** `burn/device` reports the device's health, and any crash or hang. Each load has a result of its own. */
export const burn: Suite = suite("burn", [BURN_CASE], { blameDriver: true });
