/** What a run is asked to do, checked once for the command line and for scripts. */
import { InputError, misspelt, nearest } from "../../base/input.ts";
import type { Level } from "../../base/result.ts";

/** How cases run. */
export interface CaseOptions {
  /** Default: `"quick"`. */
  level?: Level;
  /** With the case's id, it decides the case's random stream. Default: 1. */
  seed?: number;
  /** Take every variant of each case. The full level implies it. */
  wide?: boolean;
  /** The most device memory that a case aims to use: bytes, or `"512MiB"`, `"2g"`, `"90%"`. */
  memory?: number | string;
}

/** A number of bytes, or a fraction of the device's global memory. */
export type Size = { bytes: number } | { fraction: number };

/** {@linkcode CaseOptions}, checked and complete. */
export interface Settings {
  level: Level;
  seed: number;
  wide: boolean;
  memory?: Size;
  /** A second worker must have room for the same work, as under `--against`. */
  isPaired?: boolean;
}

const LEVELS: readonly Level[] = ["quick", "full"];
const UNITS = ["MiB", "GiB", "KiB", "TiB", "MB", "GB", "KB", "TB"];
const HOW_TO_WRITE_SIZES = "write it like 512MiB, 1.5g or 90%";

/** Reads a size. Every unit is binary, however it is written. */
export function parseSize(text: string): Size {
  const [, amount, unit = ""] = text.trim().match(/^(\d+(?:\.\d+)?|\.\d+)\s*([a-z%]*)$/i) ?? [];
  if (amount === undefined) {
    throw new InputError(`"${text}" is not a size; ${HOW_TO_WRITE_SIZES}`);
  }
  if (unit === "%") {
    if (Number(amount) > 0 && Number(amount) <= 100) return { fraction: Number(amount) / 100 };
    throw new InputError(`"${text}" must be above 0% and at most 100%`);
  }
  const prefix = unit.toLowerCase().match(/^(?:([kmgt])i?)?b?$/);
  if (!prefix) {
    const guess = nearest(unit, UNITS);
    const advice = guess ? `did you mean "${amount}${guess}"?` : HOW_TO_WRITE_SIZES;
    throw new InputError(`"${text}" is not a size; ${advice}`);
  }
  const bytes = Math.floor(Number(amount) * 1024 ** " kmgt".indexOf(prefix[1] ?? " "));
  if (bytes >= 2 ** 20 && Number.isSafeInteger(bytes)) return { bytes };
  const hint = unit === "" && bytes < 2 ** 20 ? `; did you mean "${amount}MiB"?` : "";
  throw new InputError(`the size "${text}" is outside 1 MiB to 8,191 TiB${hint}`);
}

/** Fills in the defaults, or throws an {@linkcode InputError}. */
export function resolveSettings(
  { level = "quick", seed = 1, wide = false, memory }: CaseOptions,
): Settings {
  if (!LEVELS.includes(level)) throw misspelt(`there is no level "${level}"`, level, LEVELS);
  if (!Number.isSafeInteger(seed) || seed < 0) {
    throw new InputError(`the seed must be a whole number from 0 to 2^53 - 1, not ${seed}`);
  }
  return {
    level,
    seed,
    wide: wide || level === "full",
    memory: memory === undefined ? undefined : parseSize(String(memory)),
  };
}

const WEEK = 7 * 24 * 3600;

/** Seconds of silence after which a worker counts as hung. 0 stands for no limit. */
export function resolveTimeout(seconds: number = 60): number {
  if (seconds === 0) return Infinity;
  if (seconds > 0 && seconds <= WEEK) return seconds;
  throw new InputError(`the timeout must be from 0 to ${WEEK} seconds, not ${seconds}`);
}
