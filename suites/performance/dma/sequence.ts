import { type Context, rootOf } from "../../../ffi/mod.ts";
import { type Case, type Fixture, KiB, measure, MiB } from "../../../runner/mod.ts";
import { powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { chunkKernel, makeLanes, Pipeline } from "./pipeline.ts";
import { recordTimeline } from "./timeline.ts";

const CHUNK = 16 * MiB;
const CHUNKS = 32;
/**
 * Two chunks for each of three queues. All cases have the same minimum, so that their figures are
 * comparable.
 */
const FEWEST_CHUNKS = 6;

/** How a pass is divided. */
interface Sizes {
  chunk: number;
  chunks: number;
}

/** The original's sizes where the device can take them; else fewer chunks, and then smaller ones. */
function chooseSizes(t: Fixture, room: number): Sizes {
  // Where memory is shared, the lanes' buffers count too: three, and three for the profiled pass.
  const onDevice = t.memory.shared ? 6 : 0;
  const most = Math.min(CHUNK, powerOfTwo(room / (FEWEST_CHUNKS + onDevice)));
  using buffer = t.context.createBuffer(most);
  using mirror = t.context.createBuffer(most, { pinned: true });
  using mapping = t.queue.map(mirror);
  const cycle = (chunk: number): void => {
    const { kernel, global, local } = chunkKernel(t, chunk);
    t.queue.startWrite(buffer, mapping.bytes.subarray(0, chunk));
    t.queue.run(kernel, [buffer, 1], { global, local });
    t.queue.startRead(buffer, mapping.bytes.subarray(0, chunk));
  };
  const chunk = t.calibrate({ least: 4 * KiB, most, seconds: 0.2 }, cycle);
  const fit = Math.floor(room / chunk) - onDevice;
  const range = { least: FEWEST_CHUNKS, most: Math.min(CHUNKS, fit), seconds: 0.15 };
  if (t.level === "full") return { chunk, chunks: range.most };
  const chunks = t.calibrate(range, (count) => {
    for (let n = 0; n < count; n++) cycle(chunk);
  });
  return { chunk, chunks };
}

/** The sizes that were last chosen on each open device, and the bytes that they had to fit into. */
const chosen = new WeakMap<Context, Sizes & { room: number }>();

/** The cases of one worker share their sizes, since choosing them takes a second on a slow device. */
function sharedSizes(t: Fixture): Sizes {
  const root = rootOf(t.context);
  const room = workingSet(t, 2 * CHUNK * CHUNKS, { device: 0, host: 1 });
  if (chosen.get(root)?.room !== room) chosen.set(root, { ...chooseSizes(t, room), room });
  return chosen.get(root)!;
}

/** The workload of AMD's OCLPerfDoubleDMASeq, verified. */
export const sequence: Case[] = measure("sequence", {
  description: "The throughput of a pipeline that uploads, computes and downloads in chunks.",
  axes: { queues: [1, 2, 3], events: [false, true] },
  setup(t, { queues, events }) {
    const { chunk, chunks } = sharedSizes(t);
    t.record({ chunkBytes: chunk, chunks, queues, events });
    const pipeline = new Pipeline(t, chunk * chunks, chunk);
    const route = { lanes: makeLanes(t, queues, chunk), chunk, chained: events };
    recordTimeline(t, pipeline, route);
    return pipeline.workload(route);
  },
});
