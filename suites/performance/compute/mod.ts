import type { Device } from "../../../ffi/mod.ts";
import { type Case, measure, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { computeCapability, needsType } from "../../kit/device/requirements.ts";
import { arithmeticPeak, recordPeak } from "../../kit/measurements/peaks.ts";
import { dot } from "./dot.ts";
import { ARITHMETIC_TYPES, multiplyAdds, multiplyAddSource } from "./multiply_add.ts";
import { roofline } from "./roofline.ts";

/** Each of five widths is timed, so at the quick level their launches are short. */
const LAUNCH_SECONDS = { quick: 0.01, full: 0.02 };

/** NVIDIA's GPUs compute in half from compute capability 5.3 on, although they do not list the extension. */
const needsArithmetic = (device: Device, type: string): string | false =>
  !(type === "half" && computeCapability(device) >= 5.3) && needsType(device, type);

const throughput = (name: string): Case[] =>
  measure(name, {
    description: `The rate of multiply-adds of ${name}, at each vector width.`,
    requires: (device) => needsArithmetic(device, name),
    setup(t) {
      const workloads = multiplyAdds(t, name, LAUNCH_SECONDS[t.level]);
      recordPeak(t, arithmeticPeak(t.device, name), workloads[0]);
      return {
        workloads,
        summarize: (metrics) => metrics.toSorted((a, b) => b.value - a.value),
      };
    },
  }).map((declared) => ({ ...declared, slowSource: () => multiplyAddSource(name) }));

/** The rate of arithmetic. A multiply-add counts as two operations. */
export const compute: Suite = builtInSuite("compute", [
  ...ARITHMETIC_TYPES.map(throughput),
  dot,
  roofline,
]);
