/** Prometheus's text format, for node_exporter's textfile collector. */
import { oneLine } from "../../base/format.ts";
import type { Health, Result } from "../../base/result.ts";
import { listCauses } from "../analysis/causes.ts";
import {
  byNode,
  hasFailed,
  isUnexpected,
  localId,
  mainFigures,
  pairedFigures,
  type Report,
  suiteOf,
} from "../stored/report.ts";

/** Each metric's help. A name that ends in `_total` is a counter, and any other a gauge. */
const METRICS = {
  success: "1 if the run had no unexpected result, no slowdown and no missed limit.",
  run_timestamp_seconds: "When the run began.",
  device_info: "The device's model and driver.",
  cases: "Cases by suite and outcome.",
  case_unexpected: "A case whose result was not the expected one.",
  causes: "Causes of failures, by their impact and by whether they are new.",
  limit_missed: "A limit that was missed.",
  throughput_bytes_per_second: "A verified transfer rate or bandwidth.",
  compute_operations_per_second: "A verified rate of operations.",
  latency_seconds: "A verified time for one call.",
  speed_ratio:
    "A figure's speed over the baseline's: the estimate, and the ends of its 95% interval.",
  baseline_verdict: "Whether a figure is slower than the baseline.",
  temperature_celsius: "The temperature after the last measurement.",
  power_watts: "The power after the last measurement.",
  clock_hertz: "The processors' clock after the last measurement.",
  memory_clock_hertz: "The memory's clock after the last measurement.",
  throttled: "A reason for which the clocks were held down during some measurement.",
  corrected_errors_total: "Memory errors that ECC has mended.",
  uncorrected_errors_total: "Memory errors that ECC could not mend.",
  pcie_replays_total: "Packets that the PCIe link had to send again.",
};

type Name = keyof typeof METRICS;
type Labels = Record<string, string>;
type Sample = [name: Name, labels: Labels, value: number];

/** Prometheus wants base units. */
const UNITS = new Map<string, [Name, factor: number]>([
  ["GB/s", ["throughput_bytes_per_second", 1e9]],
  ["Gop/s", ["compute_operations_per_second", 1e9]],
  ["µs", ["latency_seconds", 1e-6]],
]);

const SENSORS: [Exclude<keyof Health, `throttles${string}`>, Name, factor: number][] = [
  ["temperature", "temperature_celsius", 1],
  ["power", "power_watts", 1],
  ["clock", "clock_hertz", 1e6],
  ["memoryClock", "memory_clock_hertz", 1e6],
  ["correctedErrors", "corrected_errors_total", 1],
  ["uncorrectedErrors", "uncorrected_errors_total", 1],
  ["replays", "pcie_replays_total", 1],
];

function* resultSamples(results: readonly Result[], labels: Labels): Generator<Sample> {
  for (const [suite, own] of Map.groupBy(results, ({ id }) => suiteOf(id))) {
    for (const [outcome, { length }] of Map.groupBy(own, ({ outcome }) => outcome)) {
      yield ["cases", { ...labels, suite, outcome }, length];
    }
  }
  const causes = Map.groupBy(
    listCauses({ results }),
    ({ impact, status }) => `${impact} ${status}`,
  );
  for (const [{ impact = "unknown", status }, ...others] of causes.values()) {
    yield ["causes", { ...labels, impact, status }, 1 + others.length];
  }
  for (const result of results) {
    if (isUnexpected(result)) yield ["case_unexpected", { ...labels, case: result.id }, 1];
    for (const { name: figure, unit, value } of mainFigures(result)) {
      const known = UNITS.get(unit);
      if (known) yield [known[0], { ...labels, case: result.id, figure }, value * known[1]];
    }
    for (const reason of result.health?.after.throttles ?? []) {
      yield ["throttled", { ...labels, reason }, 1];
    }
  }
  for (const { result, metric, ratio } of pairedFigures(results)) {
    const own = { ...labels, case: result.id, figure: metric.name };
    for (const part of ["value", "low", "high"] as const) {
      yield ["speed_ratio", { ...own, part }, ratio[part]];
    }
    yield ["baseline_verdict", { ...own, verdict: ratio.verdict }, 1];
  }
  const health = results.findLast(({ health }) => health)?.health?.after ?? {};
  for (const [sensor, name, factor] of SENSORS) {
    if (health[sensor] !== undefined) yield [name, labels, health[sensor] * factor];
  }
}

function* listSamples(report: Report): Generator<Sample> {
  yield ["success", {}, Number(!hasFailed(report))];
  const began = Date.parse(report.date ?? "");
  if (began) yield ["run_timestamp_seconds", {}, began / 1000];
  for (const { host, id, figure } of report.misses ?? []) {
    yield ["limit_missed", { host, case: id, figure }, 1];
  }
  for (const { host, devices } of byNode(report)) {
    for (const { device, results } of devices) {
      const labels = { host, device: localId(device) };
      yield ["device_info", { ...labels, model: device.name, driver: device.driver }, 1];
      yield* resultSamples(results, labels);
    }
  }
}

function seriesName([name, labels]: Sample): string {
  const pairs = Object.entries(labels)
    .map(([label, text]) => `${label}="${oneLine(text).replace(/["\\]/g, "\\$&")}"`);
  return `clbench_${name}${pairs.length > 0 ? `{${pairs.join()}}` : ""}`;
}

/** A report as metrics. Of a device that is there twice, the later run counts. */
export function toPrometheus(report: Report): string {
  const families = Map.groupBy(listSamples(report), ([name]) => name);
  const lines = [...families].flatMap(([name, samples]) => [
    `# HELP clbench_${name} ${METRICS[name]}`,
    `# TYPE clbench_${name} ${name.endsWith("_total") ? "counter" : "gauge"}`,
    ...Array.from(
      new Map(samples.map((sample) => [seriesName(sample), sample[2]])),
      ([series, value]) => `${series} ${Number(value.toPrecision(13))}`,
    ),
  ]);
  return `${lines.join("\n")}\n`;
}
