/** Each case's headline figure on all the devices of one model, beside its limit. */
import type { Metric } from "../../base/result.ts";
import { isFor, isOn, meets } from "../limits/check.ts";
import { byDevice, hostOf, type Limit, type Report, type ReportDevice } from "../stored/report.ts";
import { comparableReadings } from "./fleet.ts";

/** One figure of one case. */
export interface Headline {
  id: string;
  model: string;
  /** As the first device has it. */
  metric: Metric;
  limit?: Limit;
  standings: { host: string; device: ReportDevice; value: number; isMissed: boolean }[];
}

/** The headline is the figure that has a limit, or else the first. */
export function headlinesOf(report: Report): Headline[] {
  const cases = Map.groupBy(
    comparableReadings(byDevice(report)),
    ({ device, id }) => `${device.name}\0${id}`,
  );
  return Array.from(cases.values(), (readings) => {
    const [first] = readings;
    const { id, device } = first;
    const limits = (report.limits ?? []).filter((limit) => isFor(limit, device));
    const limitOn = (metric: Metric): Limit | undefined =>
      limits.find((limit) => isOn(limit, id, metric));
    const { metric } = readings.find((each) => each.device === device && limitOn(each.metric)) ??
      first;
    const limit = limitOn(metric);
    const standings = readings.filter((each) => each.metric.name === metric.name)
      .map(({ device, metric: { value } }) => ({
        host: hostOf(report, device)?.name ?? device.id,
        device,
        value,
        isMissed: limit !== undefined && !meets(limit, value),
      }));
    return { id, model: device.name, metric, limit, standings };
  });
}
