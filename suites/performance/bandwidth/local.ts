import { type Case, measure } from "../../../runner/mod.ts";
import { groupSize, powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { limit } from "../../kit/device/limits.ts";
import { loopWorkload } from "../../kit/measurements/loop.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { MIX, mix } from "../../kit/patterns/pattern.ts";

/** The tile has this many rows of one 16-byte vector per work-item. A round reads a column. */
const ROWS = 4;

// Flipping bits of the index keeps a group on all banks, and keeps the reads inside the loop.
const SOURCE = `${MIX}
  kernel void read_local(global uint *out, uint seed, uint rounds, local uint4 *tile, uint salt) {
    uint own = get_local_id(0), size = get_local_size(0);
    for (uint row = 0; row < ${ROWS}; row++) tile[row * size + own] = QUAD(salt, row * size + own);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint4 sum = 0;
    #pragma unroll 4
    for (uint round = 0; round < rounds; round++) {
      local const uint4 *column = tile + ((own ^ round) & (size - 1));
      sum += ${Array.from({ length: ROWS }, (_, row) => `column[${row} * size]`).join(" + ")};
    }
    out[get_global_id(0)] = MIX(seed + (uint)get_global_id(0)) + sum.x + sum.y + sum.z + sum.w;
  }
`;

/** What each work-item of a group of `size` sums in a given number of rounds. */
function sums(salt: number, size: number, rounds: number): Uint32Array {
  const columns = new Uint32Array(size);
  for (let word = 0; word < 4 * ROWS * size; word++) {
    columns[(word >> 2) % size] += mix(salt + word);
  }
  return columns.map((_, own) => {
    let sum = 0;
    for (let round = 0; round < rounds; round++) sum += columns[(own ^ round) & (size - 1)];
    return sum;
  });
}

export const local: Case[] = measure("local", {
  description: "The read bandwidth of local memory.",
  setup(t) {
    const kernel = t.kernel(SOURCE, "read_local");
    const salt = t.random.uint32();
    const room = powerOfTwo(limit(t, "localMemSize") / (16 * ROWS));
    const size = Math.min(groupSize(t, kernel), room);
    const { rounds, ...work } = loopWorkload(t, new Inspector(t), {
      kernel,
      local: size,
      args: [{ local: 16 * ROWS * size }, salt],
      mostRounds: 1024,
      results: (count) => sums(salt, size, count),
    });
    return { ...work, bytes: 16 * ROWS * rounds, size: `groups of ${size}` };
  },
});
