/** Setting a kernel's arguments, by their kind and their number. */
import { setArgumentsRepeatedly, unchecked } from "../../../ffi/mod.ts";
import { type Case, formatCount, measure, type Workload } from "../../../runner/mod.ts";
import { expectValue } from "../../kit/checks/expect.ts";
import { DRIFT } from "../../kit/measurements/figures.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";

const ARITIES = [1, 4, 16];
const KINDS = { value: "uint a", buffer: "global const uint *a" };
/** Successive calls set different values, so that a driver cannot skip them. */
const VALUES = 3;
const SETTINGS = { least: 16, most: 16384, seconds: 0.002 };

const SOURCE = Object.entries(KINDS).flatMap(([kind, parameter]) =>
  ARITIES.map((arity) => `
    kernel void add_${kind}${arity}(${indices(arity).map((n) => parameter + n)}, global uint *out) {
      *out = ${indices(arity).map((n) => `${kind === "buffer" ? "*" : ""}a${n}`).join(" + ")};
    }`)
).join("");

export const settingArguments: Case[] = measure("arguments", {
  description: "The time to set all of a kernel's arguments, by their kind and their number.",
  setup(t) {
    const words = times(VALUES, () => Uint32Array.of(t.random.uint32()));
    const buffers = words.map((word) => t.context.createBuffer(word));
    const given = {
      value: words,
      buffer: buffers.map((each) => BigUint64Array.of(unchecked.addressOf(each))),
    };
    const out = t.context.createBuffer(Uint32Array.of(0));
    const workloads = Object.entries(given).flatMap(([kind, arrays]) =>
      ARITIES.map((arity): Workload => {
        const kernel = t.kernel(SOURCE, `add_${kind}${arity}`);
        const values = arrays.map(({ buffer }) => new Uint8Array(buffer));
        const last = { kernel, arg_index: arity, arg_size: 8, arg_value: [out] };
        unchecked.call("clSetKernelArg", last);
        let settings = 0;
        const set = (count: number): void => {
          setArgumentsRepeatedly(kernel, arity, values, { count, first: settings });
          settings += count;
        };
        const calls = t.calibrate(SETTINGS, set);
        return {
          name: formatCount(arity, kind),
          at: { kind, arguments: arity },
          calls,
          drift: DRIFT.latency,
          run: () => set(calls),
          hasArrived: () => true,
          verify(): void {
            const launch = { command_queue: t.queue, kernel, work_dim: 1, global_work_size: [1] };
            unchecked.call("clEnqueueNDRangeKernel", launch);
            const [sum] = t.queue.read(out, new Uint32Array(1));
            const expected = Math.imul(arity, words[(settings - 1) % VALUES][0]) >>> 0;
            expectValue(t, `the sum of ${kernel.name}'s arguments`, expected, sum);
          },
        };
      })
    );
    return { workloads };
  },
});
