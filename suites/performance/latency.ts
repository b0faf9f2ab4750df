import { measure, MiB, needsCompiler, type Suite, type Workload } from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import { expectValue } from "../kit/checks/expect.ts";
import { powerOfTwo } from "../kit/device/launch_sizes.ts";
import { LaunchCounter } from "../kit/measurements/counter.ts";
import { DRIFT } from "../kit/measurements/figures.ts";
import { DIRECTIONS } from "../kit/measurements/transfers.ts";
import { memory } from "./chase.ts";

/** Calls in one sample: enough to time, and few on a slow device. */
const CALLS = { least: 8, most: 1000, seconds: 0.05 };

const drift = DRIFT.latency;

const launch = measure("launch", {
  description: "The time that the launch of a tiny kernel takes, alone and in a batch.",
  setup(t) {
    const counter = new LaunchCounter(t);
    const ballast = t.context.createBuffer(powerOfTwo(Math.min(4 * MiB, t.memory.budget / 2)));
    // With a clFinish that does not wait, a round trip would be timed as a batched launch. The fill keeps
    // the device busy, since on a loaded host the launch alone may end before this thread runs again.
    function verify(): void {
      for (let n = 0; n < 16; n++) {
        t.queue.fill(ballast, Uint32Array.of(n));
        using launched = counter.launchOne();
        t.queue.finish();
        if (!launched.complete) t.fail("clFinish returned before the kernel had completed");
      }
      counter.verify();
    }
    const count = counter.calibrate(CALLS, { after: "finish" });
    return {
      workloads: [
        { ...counter.workload("round trip", { count, after: "finish" }), verify },
        counter.workload("batched", { count }),
      ],
    };
  },
});

const transfer = measure("transfer", {
  description: "The time that a transfer of 16 bytes takes.",
  setup(t) {
    const size = 16;
    const workloads = Object.entries(DIRECTIONS).map(([name, mover]): Workload => {
      const move = mover(t, "pinned", size * CALLS.most);
      // A blocking write may return as soon as the driver has taken a copy.
      const batch = (count: number): Workload =>
        move({ size, count, between: () => t.queue.finish() });
      const calls = t.calibrate(CALLS, (count) => {
        const { reset, run } = batch(count);
        reset?.();
        run();
      });
      return { ...batch(calls), name, bytes: undefined, calls, drift };
    });
    return { workloads };
  },
});

const build = measure("build", {
  description: "The time from a new program's source to its first result.",
  requires: needsCompiler,
  setup(t) {
    const out = t.context.createBuffer(Uint32Array.of(0, 0));
    let nonce = new Uint32Array(2);
    let scope = t.context.scope();
    return {
      name: "source to first result",
      calls: 1,
      drift,
      reset(): void {
        scope.release();
        scope = t.context.scope();
        // The first word is not from the seed, since the compiler's cache outlives the run.
        nonce = crypto.getRandomValues(nonce).with(1, t.random.uint32());
      },
      // Some drivers generate code only at the first launch, so that is part of the build.
      run(): void {
        const source = `kernel void stamp(global uint2 *out) { *out = (uint2)(${
          nonce.join("u, ")
        }u); }`;
        t.queue.run(scope.build(source).kernel("stamp"), [out], { global: 1 });
      },
      verify: () =>
        expectValue(
          t,
          "the new kernel's output",
          nonce[1],
          t.queue.read(out, new Uint32Array(2))[1],
        ),
    };
  },
});

/** What the smallest pieces of work cost. */
export const latency: Suite = builtInSuite("latency", [launch, transfer, build, memory]);
