/** Sampling an image that fits the cache. */
import { CL } from "../../../ffi/mod.ts";
import { type Case, measure, type Workload } from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { needsImages } from "../../kit/device/requirements.ts";
import { chartedAsBars } from "../../kit/measurements/figures.ts";
import { loopWorkload } from "../../kit/measurements/loop.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { MIX } from "../../kit/patterns/pattern.ts";

/**
 * The image has this many blocks of 2 × 2 equal pixels along each side. Each channel is 0 or 1, and samples
 * are taken within blocks, so that no filter's precision changes a result.
 */
const BLOCKS = 16;
const SAMPLES_IN_ROUND = 4;

const FORMATS = {
  rgba8: { dataType: CL.UNORM_INT8, Channels: Uint8Array, one: 255 },
  rgba32f: { dataType: CL.FLOAT, Channels: Float32Array, one: 1 },
};
const FILTERS = ["nearest", "linear"] as const;

const SOURCE = `${MIX}
  kernel void sample(global uint *out, uint seed, uint rounds, read_only image2d_t image, sampler_t sampler) {
    uint id = get_global_id(0);
    float x = 2 * (id % ${BLOCKS}) + 0.75f;
    float4 sum = 0;
    for (uint round = 0; round < rounds; round++) {
      float top = ${2 * SAMPLES_IN_ROUND} * (round % ${BLOCKS / SAMPLES_IN_ROUND}) + 0.75f;
      ${
  indices(SAMPLES_IN_ROUND).map((n) =>
    `sum += read_imagef(image, sampler, (float2)(x, top + ${2 * n}));`
  ).join("\n      ")
}
    }
    out[id] = MIX(seed + id) + (uint)(sum.x + sum.y + sum.z + sum.w + 0.5f);
  }`;

export const sampling: Case[] = measure("sampling", {
  description: "The rate at which kernels sample a small image, by its format and the filter.",
  requires: needsImages,
  setup(t) {
    const kernel = t.kernel(SOURCE, "sample");
    const inspector = new Inspector(t);
    const blocks = times(BLOCKS, () => times(BLOCKS, () => times(4, () => t.random.integer(0, 1))));
    const side = 2 * BLOCKS;
    const channels = indices(side).flatMap((y) =>
      indices(side).flatMap((x) => blocks[y >> 1][x >> 1])
    );
    const results = (rounds: number): Uint32Array =>
      Uint32Array.from(
        indices(BLOCKS),
        (x) =>
          indices(rounds * SAMPLES_IN_ROUND).flatMap((n) => blocks[n % BLOCKS][x])
            .reduce((a, b) => a + b),
      );
    const workloads = Object.entries(FORMATS).flatMap(([name, { dataType, Channels, one }]) => {
      const image = t.context.createImage({
        ...{ type: "2D", access: "read_only", width: side, height: side },
        format: { order: CL.RGBA, dataType },
        data: Channels.from(channels.map((bit) => bit * one)),
      });
      // The embedded profile need not filter floats.
      const filters = FILTERS.slice(0, t.device.embedded && dataType === CL.FLOAT ? 1 : undefined);
      return filters.map((filter): Workload => {
        const { rounds, ...work } = loopWorkload(t, inspector, {
          kernel,
          local: groupSize(t, kernel),
          args: [image, t.context.createSampler({ filter })],
          mostRounds: 32,
          seconds: 0.004,
          results,
        }, 1 / 4);
        return { ...work, name: `${name}, ${filter}`, operations: SAMPLES_IN_ROUND * rounds };
      });
    });
    return chartedAsBars(t, "Samples of an image", workloads);
  },
});
