/** Atomic additions, each work-item on a word of its own or a whole group on one. */
import { type Case, measure } from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { loopWorkload } from "../../kit/measurements/loop.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { MIX } from "../../kit/patterns/pattern.ts";

const LARGEST_GROUP = 256;
const SPACES = ["global", "local"] as const;

const SOURCE = MIX + SPACES.map((space) => `
  kernel void add_${space}(global uint *out, uint seed, uint rounds, uint term, uint mask) {
    uint id = get_global_id(0), own = get_local_id(0);
    ${
  space === "local" ? `local uint room[${LARGEST_GROUP}];` : "global uint *room = out + id - own;"
}
    room[own] = 0;
    barrier(CLK_${space.toUpperCase()}_MEM_FENCE);
    for (uint round = 0; round < rounds; round++) atomic_add(room + (own & mask), term);
    barrier(CLK_${space.toUpperCase()}_MEM_FENCE);
    uint total = atomic_or(room + (own & mask), 0);
    barrier(CLK_${space.toUpperCase()}_MEM_FENCE);
    out[id] = MIX(seed + id) + total;
  }`).join("");

export const atomics: Case[] = measure("atomics", {
  description: "The rate of atomic additions in global and local memory.",
  setup(t) {
    const inspector = new Inspector(t);
    const term = t.random.uint32() % 2 ** 31 | 1;
    const workloads = SPACES.flatMap((space) =>
      [false, true].map((isShared) => {
        const kernel = t.kernel(SOURCE, `add_${space}`);
        const local = groupSize(t, kernel);
        const { rounds, ...work } = loopWorkload(t, inspector, {
          kernel,
          local,
          args: [term, isShared ? 0 : LARGEST_GROUP - 1],
          mostRounds: 256,
          seconds: 0.004,
          results: (count) => Uint32Array.of(Math.imul(term, count * (isShared ? local : 1))),
        }, 1 / 4);
        return {
          ...work,
          name: isShared ? `${space}, one word a group` : space,
          operations: rounds,
        };
      })
    );
    return { workloads };
  },
});
