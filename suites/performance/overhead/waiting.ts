/** Whether a wait sleeps or spins. */
import process from "node:process";
import type { Event } from "../../../ffi/mod.ts";
import { type Case, measure, type Metric, type Workload } from "../../../runner/mod.ts";
import { barsOf, derived } from "../../kit/measurements/figures.ts";
import { Spinner } from "../../kit/measurements/spinner.ts";

const LAUNCH_SECONDS = 0.01;
/** The least share that is reported, in percent. A figure cannot be 0. */
const LEAST_SHARE = 0.1;

export const waiting: Case[] = measure("waiting", {
  description: "How much of a processor core the host burns while it waits for a kernel.",
  setup(t) {
    const spinner = new Spinner(t, LAUNCH_SECONDS);
    // Where the kernel itself runs on the host, only the thread that waits can be counted.
    const runsOnHost = !/^(gpu|accelerator)$/.test(t.device.type);
    function busyMilliseconds(): number {
      const { user, system } = runsOnHost ? process.threadCpuUsage() : process.cpuUsage();
      return (user + system) / 1000;
    }
    // Each wait must outlast the kernel. The other two fail by themselves if they do not.
    let isFinishEarly = false;
    const waits = Object.entries({
      clFinish(launched: Event): void {
        t.queue.finish();
        isFinishEarly ||= !launched.complete;
      },
      clWaitForEvents: (launched: Event) => launched.wait(),
      "a blocking read": () => spinner.verify(),
    }).map(([name, wait]) => ({ name, wait, busy: 0, elapsed: 0 }));
    const workloads = waits.map((each): Workload => ({
      name: each.name,
      operations: spinner.operations,
      run(): void {
        using launched = spinner.launch(t.queue);
        const [start, busy] = [performance.now(), busyMilliseconds()];
        each.wait(launched);
        each.busy += busyMilliseconds() - busy;
        each.elapsed += performance.now() - start;
      },
      verify: () => spinner.verify(),
    }));
    return {
      workloads,
      summarize(): Metric[] {
        if (isFinishEarly) {
          t.warn("clFinish returned before the kernel had ended, so it has no figure");
        }
        const shares = waits.filter(({ name }) => !isFinishEarly || name !== "clFinish").map((
          { name, busy, elapsed },
        ) =>
          derived(
            `load of a core in ${name}`,
            Math.max(LEAST_SHARE, 100 * busy / elapsed),
            "%",
            "lower",
          )
        );
        t.chart(barsOf("The host's load while it waits", shares));
        return shares;
      },
    };
  },
});
