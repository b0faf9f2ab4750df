/** The kernels that stream through global memory and images. */
import type { Device } from "../../../ffi/mod.ts";
import { indices } from "../../kit/numbers/inputs.ts";
import { MIX } from "../../kit/patterns/pattern.ts";

/** Words in a vector, and vectors that a work-item reads. */
export interface AccessPattern {
  lanes: number;
  reads: number;
}

/** A GPU wants neighbouring work-items on neighbouring 16 bytes, and a CPU a cache line for each. */
export function accessPattern(device: Device): AccessPattern {
  return device.type === "gpu" ? { lanes: 4, reads: 16 } : { lanes: 16, reads: 4 };
}

/** Work-items in a group, at most. */
export const GROUP = 256;
/** Vectors that a work-item writes. */
export const WRITES = 4;
/** Pixels that a work-item reads. */
export const PIXELS = 64;

const SUM = `${MIX}
  uint sum4(uint4 v) { return v.x + v.y + v.z + v.w; }
  uint sum16(uint16 v) { return sum4(v.lo.lo + v.lo.hi + v.hi.lo + v.hi.hi); }
`;

const SETTLE_TOGETHER = `
  // If all sums are right, a group adds exactly 1 to its counter. One word for each work-item would
  // do too, but writes among the reads cost a GPU several percent.
  #define SETTLE(id, sum) \\
    local uint excess; \\
    if (get_local_id(0) == 0) excess = 1 - get_local_size(0); \\
    barrier(CLK_LOCAL_MEM_FENCE); \\
    atomic_add(&excess, (sum) - MIX(seed + (id)) + 1); \\
    barrier(CLK_LOCAL_MEM_FENCE); \\
    if (get_local_id(0) == 0) atomic_add(totals + get_group_id(0), excess)
`;

/** The same for a CPU, where an atomic for every few cache lines would slow the reads. */
const SETTLE_ALONE = `
  #define SETTLE(id, sum) \\
    local uint excess[${GROUP}]; \\
    excess[get_local_id(0)] = (sum) - MIX(seed + (id)); \\
    barrier(CLK_LOCAL_MEM_FENCE); \\
    if (get_local_id(0) == 0) { \\
      uint total = 1; \\
      for (uint n = 0; n < get_local_size(0); n++) total += excess[n]; \\
      totals[get_group_id(0)] += total; \\
    }
`;

function printDefinitions(device: Device): string {
  const { lanes } = accessPattern(device);
  return `${SUM}${device.type === "gpu" ? SETTLE_TOGETHER : SETTLE_ALONE}
  typedef uint${lanes} vector;
  #define LANES (vector)(${indices(lanes).join(", ")})
  // A work-item's vectors lie a group's width apart.
  #define OWN(count, k) ((get_group_id(0) * (count) + (k)) * get_local_size(0) + get_local_id(0))
`;
}

/** The kernels that work on buffers. */
export function source(device: Device): string {
  const { lanes, reads } = accessPattern(device);
  return `${printDefinitions(device)}
  // Random data, but for each work-item's last word, which brings its sum to MIX(seed + id).
  kernel void prepare(global uint4 *data, uint quads, uint reads, uint stride, uint seed) {
    uint sum = 0;
    size_t at = 0, id = get_global_id(0);
    for (uint n = 0; n < reads * quads; n++) {
      at = ((id / stride * reads + n / quads) * stride + id % stride) * quads + n % quads;
      sum += sum4(data[at] = QUAD(~seed, (uint)at));
    }
    data[at].w += MIX(seed + (uint)id) - sum;
  }

  kernel void stream_read(global const vector *data, global uint *totals, uint seed) {
    vector sum = 0;
    #pragma unroll 16
    for (uint k = 0; k < ${reads}; k++) sum += data[OWN(${reads}, k)];
    uint id = get_global_id(0);
    SETTLE(id, sum${lanes}(sum));
  }

  // Each launch overwrites the one before, so every group also increments a counter, which proves
  // that all launches ran.
  kernel void stream_write(global vector *data, global uint *receipts, uint seed) {
    for (uint k = 0; k < ${WRITES}; k++) {
      data[OWN(${WRITES}, k)] = MIX(LANES + (seed + (uint)OWN(${WRITES}, k) * ${lanes}));
    }
    if (get_local_id(0) == 0) atomic_inc(receipts + get_group_id(0));
  }

  kernel void stream_copy(global const vector *restrict from, global vector *restrict to) {
    to[get_global_id(0)] = from[get_global_id(0)] + 1;
  }

  kernel void stream_triad(global vector *restrict a, global const vector *restrict b,
                           global const vector *restrict c, uint factor) {
    a[get_global_id(0)] = b[get_global_id(0)] + factor * c[get_global_id(0)];
  }
`;
}

/** Like `stream_read`, with a given number of multiply-adds on each word that it reads. */
export function rooflineSource(device: Device): string {
  const { lanes, reads } = accessPattern(device);
  return `${printDefinitions(device)}
  // A word's low byte becomes a float just above 2^23, whose bits then count its additions of one.
  #define START(words) ((words) & 0xff | 0x4b000000)

  kernel void stream_compute(global const vector *data, global uint *totals, uint seed, uint steps, float one) {
    vector sum = 0;
    float${lanes} x[${reads}];
    #pragma unroll
    for (uint k = 0; k < ${reads}; k++) {
      vector words = data[OWN(${reads}, k)];
      sum += words - START(words);
      x[k] = as_float${lanes}(START(words));
    }
    #pragma unroll 4
    for (uint step = 0; step < steps; step++) {
      #pragma unroll
      for (uint k = 0; k < ${reads}; k++) x[k] = x[k] * one + one;
    }
    #pragma unroll
    for (uint k = 0; k < ${reads}; k++) sum += as_uint${lanes}(x[k]);
    uint id = get_global_id(0);
    SETTLE(id, sum${lanes}(sum) - ${lanes * reads} * steps);
  }`;
}

export const IMAGE_SOURCE: string = `${SUM}${SETTLE_TOGETHER}
  kernel void stream_image(read_only image2d_t image, global uint *totals, uint seed) {
    const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    uint id = get_global_id(0), width = get_image_width(image);
    int x = id % width, top = id / width * ${PIXELS};
    uint4 sum = 0;
    #pragma unroll 8
    for (int k = 0; k < ${PIXELS}; k++) sum += read_imageui(image, exact, (int2)(x, top + k));
    SETTLE(id, sum4(sum));
  }
`;
