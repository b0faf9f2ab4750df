/** The figures that people quote, under their usual names. This is the one file here that knows cases by id. */
import {
  formatBytes,
  formatCount,
  formatNumber,
  formatPercent,
  formatValue,
} from "../../base/format.ts";
import type { Result } from "../../base/result.ts";
import { median } from "../../base/statistics.ts";
import { isFailure } from "../../base/verdicts.ts";

/** One quoted figure. Of several devices, it is their median. */
export interface KeyFigure {
  name: string;
  /** The case that measures it. */
  id: string;
  /** Its value and unit. */
  text: string;
  /** Its share of the theoretical peak, in words, where that is known. */
  share?: string;
}

/** `PCIe` gives way to `Transfer` where no link was found. */
const NAMES: Readonly<Record<string, string>> = {
  "compute/float": "FP32",
  "compute/double": "FP64",
  "matrix/half": "FP16 tensor cores",
  "bandwidth/global/read": "Memory bandwidth",
  "transfer/write/memory=pinned": "PCIe to the device",
  "transfer/read/memory=pinned": "PCIe from the device",
  "latency/launch": "Launch latency",
  "burn/compute": "FP32 under load",
  "burn/matrix": "Tensor cores under load",
  "burn/memory": "Memory under load",
  "burn/transfer": "Transfers under load",
};

/** A figure further above its peak shows that the peak is wrong, as where a GPU outruns the clock that it states. */
const MOST_SHARE = 1.02;

/** Every rate of operations that has a usual name is of floating-point ones. */
export function formatQuoted(value: number, unit: string): string {
  if (unit !== "Gop/s") return formatValue(value, unit);
  return value >= 1e3 ? `${formatNumber(value / 1e3)} TFLOP/s` : `${formatNumber(value)} GFLOP/s`;
}

/** The quoted figures that some devices of one model have. */
export function keyFigures(results: readonly Result[]): KeyFigure[] {
  const measured = Map.groupBy(results.filter(({ metrics }) => metrics.length > 0), ({ id }) => id);
  return Object.entries(NAMES).flatMap(([id, name]) => {
    const own = measured.get(id);
    if (!own) return [];
    const [{ link }] = own;
    const [{ metrics: [{ unit }], details: { peak = link?.limit } = {} }] = own;
    const value = median(own.map(({ metrics }) => metrics[0].value));
    const source = link ? `${link.current}'s` : "the peak of";
    return {
      name: link ? name : name.replace("PCIe", "Transfer"),
      id,
      text: formatQuoted(value, unit),
      share: typeof peak === "number" && value <= MOST_SHARE * peak
        ? `${formatPercent(value / peak)} of ${source} ${formatQuoted(peak, unit)}`
        : undefined,
    };
  });
}

/** How long a burn lasted, how much memory it covered and what it found, if the results are of one. */
export function describeBurn(results: readonly Result[]): string | undefined {
  const own = results.filter(({ id }) => id.startsWith("burn/"));
  if (own.length === 0) return undefined;
  const seconds = Math.round(Math.max(...own.map(({ seconds }) => seconds)));
  const covered = own.flatMap(({ id, details }) =>
    id === "burn/memory" && Number(details?.bytes) || []
  );
  const wrong = own.reduce((sum, { failure }) => sum + (failure?.wrong ?? 0), 0);
  const failed = own.filter(isFailure);
  return [
    `${formatNumber(seconds)} s`,
    covered.length > 0 && `${formatBytes(Math.min(...covered))} of memory covered`,
    wrong > 0
      ? formatCount(wrong, "wrong word")
      : failed.length > 0
      ? formatCount(failed.length, "failed load")
      : "no errors",
  ].filter(Boolean).join(", ");
}

/** How many kernels or sequences were run and how fast, if the results are of fuzzing. */
export function describeFuzzing(results: readonly Result[]): string | undefined {
  const own = results.filter(({ id }) => id === "fuzz/kernels" || id === "fuzz/api");
  if (own.length === 0) return undefined;
  const noun = own[0].id === "fuzz/api" ? "sequence" : "kernel";
  const count = own.flatMap((
    { subcases },
  ) => [subcases?.passed ?? 0, ...subcases?.failed.map(({ hits = 0 }) => hits) ?? []]).reduce(
    (a, b) => a + b,
    0,
  );
  const seconds = Math.max(...own.map(({ seconds }) => seconds));
  return `${formatCount(count, noun)} in ${formatNumber(Math.round(seconds))} s, ${
    formatNumber(count / (seconds || 1))
  } a second`;
}
