/** A burn: the run of one timed case on several devices at once. */
import { parseDuration } from "../../runner/planning/duration.ts";
import type { JobOptions } from "../../runner/planning/job.ts";
import type { RunOptions } from "../../runner/planning/options.ts";
import { burn } from "./cases.ts";

/** The options of a burn. Each is the command line's option of the same name. */
export interface BurnOptions extends
  Pick<
    RunOptions,
    "memory" | "seed" | "timeout" | "failFast" | "limits" | "expect" | "failOn" | "signal"
  > {
  /** As for `--device`. A kind, such as `"gpu"`, takes all of its platform. Default: all GPUs, else a CPU. */
  device?: string;
  /** Seconds, or text such as `"90s"` or `"1h30m"`. Default: ten minutes. */
  duration?: number | string;
}

/** The runner's job for a burn. */
export function burnJob(options: BurnOptions): JobOptions & { seconds: number } {
  const { memory, seed, timeout, failFast, limits, expect, failOn, signal, device } = options;
  const seconds = parseDuration(options.duration ?? "10m");
  return {
    ...{ memory, seed, timeout, failFast, limits, expect, failOn, signal, device },
    builtIn: [burn],
    command: ["burn", "--duration", String(seconds)],
    seconds,
    takesAllOfAKind: true,
  };
}
