/** The signs of faulty hardware in a device's results. */
import { formatCount, formatFew, formatValue } from "../../base/format.ts";
import { type FailedSubcase, type Health, problemsIn, type Result } from "../../base/result.ts";

/** A busy GPU is meant to reach its power cap. */
const POWER_CAP = "the power cap";
/** The cap is too tight if it takes the clock below this share of the highest. Sound H200s keep 0.7 and more. */
const STARVED_CLOCK = 0.5;

const SENSORS = [["temperature", "°C"], ["power", "W"], ["clock", "MHz"]] as const;

function counted(
  results: readonly Result[],
  counter: `${"un" | ""}correctedErrors` | "replays",
  noun: string,
): string[] {
  const readings = results.flatMap(({ health }) =>
    [health?.before[counter], health?.after[counter]].filter((count) => count !== undefined)
  );
  // A merged report may hold the runs of several days, between which the counter began again.
  const added = readings.slice(1).reduce(
    (sum, count, n) => sum + Math.max(0, count - readings[n]),
    0,
  );
  return added > 0 ? [formatCount(added, noun)] : [];
}

/** A slow transfer on a sound link is no sign: some drivers copy by way of the host's memory. */
function linkSigns(results: readonly Result[]): string[] {
  const degraded = results.map(({ link }) => link).find((link) => link?.best);
  return degraded ? [`the link runs as ${degraded.current}, but can do ${degraded.best}`] : [];
}

/** The readings before and after each case, and the highest values that a burn has recorded. */
const sensorReadings = (results: readonly Result[]): Health[] =>
  results.flatMap((each) =>
    each.health ? [each.health.before, each.health.after, each.health.highest ?? {}] : []
  );

const highestReading = (readings: readonly Health[], sensor: typeof SENSORS[number][0]): number =>
  readings.reduce((most, each) => Math.max(most, each[sensor] ?? 0), 0);

function powerCapSigns(results: readonly Result[]): string[] {
  const readings = sensorReadings(results);
  const highest = highestReading(readings, "clock");
  const capped = readings.filter(({ throttles }) => throttles?.includes(POWER_CAP));
  const lowest = Math.min(...capped.flatMap(({ clock }) => clock ?? []));
  if (lowest >= STARVED_CLOCK * highest) return [];
  const [from, to] = [highest, lowest].map((clock) => formatValue(clock, "MHz"));
  return [`the power cap lowers the clock from ${from} to ${to}`];
}

/** The ids of the cases that have a problem of some kind. */
export function casesWith(
  results: readonly Result[],
  test: (problem: FailedSubcase) => boolean,
): string[] {
  return [...new Set(results.filter((each) => problemsIn(each).some(test)).map(({ id }) => id))];
}

function recurrenceSigns(results: readonly Result[]): string[] {
  const signs = {
    stuck: "memory that keeps a wrong value",
    varying: "damage that differs from run to run",
  };
  return Object.entries(signs).flatMap(([recurrence, sign]) => {
    const ids = casesWith(results, ({ failure }) => failure?.recurrence === recurrence);
    return ids.length > 0 ? `${sign} in ${formatFew(ids, 2)}` : [];
  });
}

/** What in one device's results points at its hardware, each in a few words. */
export function hardwareSigns(results: readonly Result[]): string[] {
  const throttles = new Set(results.flatMap(({ health }) => health?.after.throttles ?? []));
  throttles.delete(POWER_CAP);
  return [
    ...counted(results, "uncorrectedErrors", "uncorrected memory error"),
    ...recurrenceSigns(results),
    ...counted(results, "correctedErrors", "corrected memory error"),
    ...throttles.size > 0 ? [`throttling by ${[...throttles].join(" and ")}`] : [],
    ...powerCapSigns(results),
    ...linkSigns(results),
    ...counted(results, "replays", "PCIe replay"),
  ];
}

/** The kinds of sign for which one device's results have no reading, so that their absence means nothing. */
export function unreadSigns(results: readonly Result[]): string[] {
  const readings = results.flatMap(({ health }) => health?.after ?? []);
  return [
    readings.every(({ uncorrectedErrors }) => uncorrectedErrors === undefined) && "memory errors",
    readings.every(({ throttlesUnknown }) => throttlesUnknown) && "throttling",
    !results.some(({ link }) => link) && "the link",
  ].filter((kind) => kind !== false);
}

/** The highest reading of each sensor, such as `61 °C`. */
export function peakReadings(results: readonly Result[]): string[] {
  const readings = sensorReadings(results);
  return SENSORS.flatMap(([sensor, unit]) => {
    const highest = highestReading(readings, sensor);
    return highest > 0 ? formatValue(highest, unit) : [];
  });
}
