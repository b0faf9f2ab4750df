/** Data that a matrix kernel streams from global memory while it multiplies. */
import type { Buffer } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { MIX } from "../../kit/patterns/pattern.ts";

/** The bytes that each work-item reads in each step. */
export const TRAFFIC_BYTES = 16;

const SOURCE = `${MIX}
  kernel void prepare_traffic(global uint4 *data, uint seed) {
    uint index = get_global_id(0);
    uint4 words = QUAD(seed, index);
    words.w = index - words.x - words.y - words.z;
    data[index] = words;
  }`;

/** Random vectors whose four words sum to the vector's index. `size` is a power of two. */
export function prepareTraffic(t: Fixture, size: number): Buffer {
  const data = t.context.createBuffer(size);
  const kernel = t.kernel(SOURCE, "prepare_traffic");
  const shape = { global: size / TRAFFIC_BYTES, local: groupSize(t, kernel) };
  t.queue.run(kernel, [data, t.random.uint32()], shape);
  return data;
}
