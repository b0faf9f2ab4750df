/** Going on from a saved run. Results of two kinds of run must not end up in one report. */
import { InputError } from "../../base/input.ts";
import type { Result } from "../../base/result.ts";
import { isFailure } from "../../base/verdicts.ts";
import type { DeviceIdentity } from "../../ffi/mod.ts";
import {
  byDevice,
  deviceLabel,
  hostOf,
  localId,
  type Report,
  type ReportDevice,
} from "../../report/stored/report.ts";
import type { CaseOptions } from "../cases/settings.ts";
import type { JobOptions } from "./job.ts";

/** The options with the saved run's level, seed and choice of variants. Throws if they ask for others. */
export function withSavedSettings<Options extends CaseOptions>(
  options: Options,
  saved: Report,
): Options {
  for (const name of ["level", "seed"] as const) {
    if (options[name] === undefined || options[name] === saved[name]) continue;
    throw new InputError(
      `cannot resume: the report has ${name} ${saved[name]}, not ${options[name]}`,
    );
  }
  if (options.wide && !saved.wide) {
    throw new InputError("cannot resume: the report was made without --wide");
  }
  return { ...options, level: saved.level, seed: saved.seed, wide: saved.wide };
}

/** Whether a saved stream is now given more time than it had. */
export function isExtended(saved: Result, seconds: number = 0): boolean {
  return seconds > (saved.campaign?.duration ?? Infinity);
}

/** The options for running again what had a problem in the saved report `name`, on the same inputs. */
export function withFailedCases(
  options: JobOptions,
  saved: Report,
  name: string,
): JobOptions & { ids: Set<string> } {
  const failed = saved.results.filter(isFailure);
  if (failed.length === 0) throw new InputError(`${name}: no case failed in it`);
  const { level = saved.level, seed = saved.seed, wide = saved.wide } = options;
  return { ...options, level, seed, wide, ids: new Set(failed.map(({ id }) => id)) };
}

/** Which of the `present` devices a saved one is. Throws if it is none of them. */
export function findSavedDevice(
  saved: Report,
  device: ReportDevice,
  present: readonly DeviceIdentity[],
): DeviceIdentity {
  const host = hostOf(saved, device)?.name;
  // A container has a new host name each time, but its GPU keeps its UUID.
  const isHere = host === Deno.hostname() || (device.type === "gpu" && device.uuid !== undefined);
  const fields = ["name", "platform", "driver", "uuid"] as const;
  const same = present.filter((each) => fields.every((field) => each[field] === device[field]));
  const found = same.find(({ id }) => id === localId(device)) ?? (same.length === 1 && same[0]);
  if (isHere && found) return found;
  const describe = (each: DeviceIdentity): string =>
    [deviceLabel(each), `driver ${each.driver}`, each.uuid].filter(Boolean).join(", ");
  throw new InputError(
    `cannot resume: the report is of ${describe(device)} on ${host}, ` +
      `not of ${present.map(describe).join(" or ")} on ${Deno.hostname()}`,
  );
}

/**
 * The ids of the cases that failed in a saved report, by the `present` device that they failed on. Its
 * driver may be of another version by now. Throws if a device that had failures is not there.
 */
export function failuresByDevice(
  saved: Report,
  present: readonly DeviceIdentity[],
): Map<DeviceIdentity, Set<string>> {
  const failures = new Map<DeviceIdentity, Set<string>>();
  for (const { device, results } of byDevice(saved)) {
    const ids = results.filter(isFailure).map(({ id }) => id);
    if (ids.length === 0) continue;
    const likeness = (each: DeviceIdentity): number =>
      8 * Number(each.name === device.name) + 4 * Number(each.uuid === device.uuid) +
      2 * Number(each.driver === device.driver) + Number(each.id === localId(device));
    const [found] = present
      .filter(({ platform, type }) => platform === device.platform && type === device.type)
      .sort((a, b) => likeness(b) - likeness(a));
    if (!found) {
      throw new InputError(
        `the cases failed on ${device.name} of ${device.platform}, which is not here; ` +
          "give --device to run them on another",
      );
    }
    failures.set(found, new Set([...failures.get(found) ?? [], ...ids]));
  }
  return failures;
}
