/** The roofline: how the rate of arithmetic grows with the operations for each byte that a kernel reads. */
import {
  type Case,
  chartOfPoints,
  formatBytes,
  measure,
  type Metric,
  ROOFLINE,
  type Workload,
} from "../../../runner/mod.ts";
import { derived, fastest, pointAs } from "../../kit/measurements/figures.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { plus } from "../../kit/patterns/pattern.ts";
import { accessPattern, rooflineSource } from "../bandwidth/kernels.ts";
import { blockSize, launchSizes, prepared, repeated } from "../bandwidth/streams.ts";

/** The multiply-adds on each word of four bytes. */
const STEPS = [1, 4, 16, 32, 64, 256, 1024];
/** At the highest intensities, a launch reads only as much of the data as it can in this time. */
const SAMPLE_SECONDS = 0.008;

const intensityOf = (steps: number): number => 2 * steps / 4;

export const roofline: Case[] = measure("roofline", {
  description: "The rate of float multiply-adds, by the operations for each byte read from memory.",
  setup(t) {
    const size = blockSize(t, 1);
    const layout = accessPattern(t.device);
    const bytesPerItem = 4 * layout.lanes * layout.reads;
    const kernel = t.kernel(rooflineSource(t.device), "stream_compute");
    const { global: most, local } = launchSizes(t, kernel, size / bytesPerItem);
    const seed = t.random.uint32();
    const data = prepared(t, size, layout, local, seed);
    const inspector = new Inspector(t);

    function workloadAt(steps: number): Workload {
      const totals = t.context.createBuffer(4 * most / local);
      const launch = (global: number): void =>
        t.queue.run(kernel, [data, totals, seed, steps, 1], { global, local });
      // Only the points that arithmetic limits may read less, since less might fit into a cache.
      const least = Math.max(4 * local, most / steps);
      const global = t.calibrate({ least, most, seconds: SAMPLE_SECONDS }, launch);
      paint(t, totals, seed);
      const verify = (launches: number): void =>
        inspector.verify("the sums of what was computed", totals, plus(seed, launches), {
          size: 4 * global / local,
        });
      const { bytes, ...work } = repeated(
        t,
        global * bytesPerItem,
        () => launch(global),
        verify,
        SAMPLE_SECONDS,
      );
      return {
        ...work,
        name: `intensity ${intensityOf(steps)}`,
        at: { "operations per byte": intensityOf(steps) },
        size: formatBytes(size),
        operations: intensityOf(steps) * bytes,
      };
    }
    return {
      workloads: STEPS.map(workloadAt),
      summarize(points): Metric[] {
        t.chart({ ...chartOfPoints(ROOFLINE, points)!, logarithmic: true });
        const best = fastest(points);
        const bandwidth = points[0].value / intensityOf(STEPS[0]);
        return [
          pointAs("highest rate", best),
          derived("bandwidth", bandwidth, "GB/s", "higher"),
          derived("ridge point", best.value / bandwidth, "op/byte", "lower"),
          ...points,
        ];
      },
    };
  },
});
