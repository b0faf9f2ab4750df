/** Whether kernels of several queues run at once. */
import {
  type Case,
  chartOfPoints,
  formatCount,
  measure,
  type Metric,
  type Workload,
} from "../../../runner/mod.ts";
import { derived, fastest, pointAs } from "../../kit/measurements/figures.ts";
import { Spinner } from "../../kit/measurements/spinner.ts";
import { times } from "../../kit/numbers/inputs.ts";

const COUNTS = [1, 2, 4, 8];
const LAUNCH_SECONDS = 0.002;

export const queues: Case[] = measure("queues", {
  description: "The rate of kernels of one work-item each, by the number of queues that have one.",
  setup(t) {
    const all = times(COUNTS.at(-1)!, () => t.context.createQueue());
    const spinner = new Spinner(t, LAUNCH_SECONDS, all.length);
    const workloads = COUNTS.map((count): Workload => ({
      name: formatCount(count, "queue"),
      at: { queues: count },
      operations: count * spinner.operations,
      run: () =>
        all.slice(0, count).forEach((queue, place) => {
          spinner.launch(queue, place).release();
          queue.flush();
        }),
      verify: () => spinner.verify(),
    }));
    function summarize(points: Metric[]): Metric[] {
      t.chart(chartOfPoints("Small kernels, by the number of queues", points)!);
      const overlap = fastest(points).value / points[0].value;
      const most = points.at(-1)!;
      return [
        derived("at once", overlap, "kernels", "higher"),
        pointAs(`with ${most.name}`, most),
        ...points,
      ];
    }
    return { workloads, summarize };
  },
});
