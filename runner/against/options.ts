/** What `--against` is given, and the checks of it. */
import { InputError } from "../../base/input.ts";
import { DEFAULT_THRESHOLD } from "../../report/compare/change.ts";
import { parseDuration } from "../planning/duration.ts";

/** How figures are measured in pairs against a baseline. */
export interface AgainstOptions {
  /**
   * The environment variables under which the same device is the baseline: by their names, or as text
   * such as `"OCL_ICD_VENDORS=old/ NAME='two words'"`. An empty value removes a variable.
   */
  against?: string | Readonly<Record<string, string>>;
  /** With `against`: the loss of speed, as a fraction, that is no slowdown. Default: 0.05. */
  threshold?: number;
  /** With `against`: the most time for the pairs on each device. Default: ten times that of the measurements, and at least 3 minutes. */
  duration?: number | string;
}

/** {@linkcode AgainstOptions}, checked. */
export interface Against {
  env: Record<string, string>;
  threshold: number;
  seconds?: number;
}

/** Words are parted by white space, except between quotes. A backslash is plain text, as in a Windows path. */
function parseVariables(text: string): Record<string, string> {
  const word = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
  if (text.replace(word, "").trim()) throw new InputError(`--against has an open quote: ${text}`);
  return Object.fromEntries(Array.from(text.matchAll(word), ([setting]) => {
    const [, name, value] = setting.match(/^(\w+)=(.*)$/s) ?? [];
    if (!name) {
      throw new InputError(
        `--against needs NAME=VALUE, not "${setting}"; put a value with a space in quotes`,
      );
    }
    return [name, value.replace(/(['"])(.*?)\1/gs, "$2")];
  }));
}

/** Returns `undefined` for a run without a baseline. Throws an {@linkcode InputError} if an option is wrong. */
export function readAgainst({ against, threshold, duration }: AgainstOptions): Against | undefined {
  if (against === undefined) {
    if (threshold === undefined && duration === undefined) return undefined;
    throw new InputError(`--${duration === undefined ? "threshold" : "duration"} needs --against`);
  }
  const env = typeof against === "string" ? parseVariables(against) : { ...against };
  const variables = Object.entries(env);
  if (variables.length === 0) throw new InputError("--against needs at least one NAME=VALUE");
  for (const [name, value] of variables) {
    if (/^\w+$/.test(name) && typeof value === "string" && !value.includes("\0")) continue;
    throw new InputError(`--against cannot set the variable "${name}" to ${JSON.stringify(value)}`);
  }
  if (threshold !== undefined && !(threshold >= 0 && threshold < 1)) {
    throw new InputError(`the threshold is a fraction from 0 to below 1, not ${threshold}`);
  }
  return {
    env,
    threshold: threshold ?? DEFAULT_THRESHOLD,
    seconds: duration === undefined ? undefined : parseDuration(duration),
  };
}
