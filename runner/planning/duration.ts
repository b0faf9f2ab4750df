import { InputError } from "../../base/input.ts";

const SECONDS_IN: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86400 };
const LONGEST = 30 * SECONDS_IN.d;

/** The seconds of a duration such as `90s` or `1h30m`. A bare number is of seconds. */
export function parseDuration(duration: number | string): number {
  const text = String(duration).trim().toLowerCase().replace(/^[\d.]+$/, "$&s");
  const part = /(\d+(?:\.\d+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?) */g;
  const seconds = text.matchAll(part).reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * SECONDS_IN[unit[0]],
    0,
  );
  if (text.replace(part, "") === "" && seconds >= 1 && seconds <= LONGEST) return seconds;
  throw new InputError(
    `"${duration}" is no duration from 1 s to 30 days; write it like 90s, 10m or 1h30m`,
  );
}
