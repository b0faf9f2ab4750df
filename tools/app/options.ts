/** The options of `clbench app`. */
import type { RunOptions } from "../../runner/planning/options.ts";
import type { KernelOptions } from "../kernel/options.ts";

/** Which program to check, or which corpus to replay. Each is the command line's option of a similar name. */
export interface AppOptions extends
  Pick<
    RunOptions,
    "device" | "seed" | "timeout" | "signal" | "expect" | "failOn" | "patterns" | "skip" | "shard"
  >,
  Pick<RunOptions, "against" | "threshold">,
  Pick<KernelOptions, "tolerance" | "repro" | "duration" | "reduce"> {
  /** The program and its arguments. It has this process's input and output. */
  command?: readonly string[];
  /** How many of each distinct launch to capture, from the first. Default: 2. */
  launches?: number;
  /** The most memory to capture: bytes, or text such as `4GiB`. Default: 1 GiB. */
  memory?: number | string;
  /** The folder in which the launches are kept. Without it, they are removed. */
  corpus?: string;
  /** Judge the launches of `corpus`, and run no program. `patterns`, `skip` and `shard` select among them. */
  replay?: boolean;
}
