/** Limits taken together: the largest group that a kernel advertises, with much private or local memory. */
import { type Argument, type Kernel, OpenCLError } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { expectValues, subcasesFrom } from "../../kit/checks/expect.ts";
import { limit } from "../../kit/device/limits.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";

const PRIVATE_WORDS = 1024;
/** The errors that say that a launch needs more than there is. */
const REFUSALS = /^CL_(OUT_OF_RESOURCES|OUT_OF_HOST_MEMORY|MEM_OBJECT_ALLOCATION_FAILURE)$/;

const PRIVATE_ARRAY = `
  kernel void k(global uint *out, uint at) {
    uint own[${PRIVATE_WORDS}], id = get_global_id(0);
    for (uint n = 0; n < ${PRIVATE_WORDS}; n++) own[(n + at) % ${PRIVATE_WORDS}] = id + n;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = own[(id + at) % ${PRIVATE_WORDS}];
  }`;

const LOCAL_ARRAY = `
  kernel void k(global uint *out, uint last, local uint *room) {
    uint id = get_global_id(0);
    room[last - id] = id + id % ${PRIVATE_WORDS};
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_size(0) - 1 - id] = room[last - (get_local_size(0) - 1 - id)];
  }`;

const largestGroup = (t: Fixture, kernel: Kernel): number =>
  Math.min(kernel.info("workGroupSize"), t.device.info("maxWorkItemSizes")[0]);

/** Launches one of the kernels above, with its arguments after `out`. It may be refused for lack of resources. */
function runAtLimit(
  t: Fixture,
  kernel: Kernel,
  args: Argument[],
  sizes: { global: number; local?: number },
): void {
  const out = roomFor(t, TYPES.uint, sizes.global);
  try {
    t.queue.run(kernel, [out, ...args], sizes);
  } catch (error) {
    if (!(error instanceof OpenCLError && REFUSALS.test(error.codeName))) throw error;
    return t.note(`a launch at the limits is refused with ${error.codeName}`);
  }
  const actual = t.queue.read(out, new Uint32Array(sizes.global));
  expectValues(t, "the results", times(sizes.global, (id) => id + id % PRIVATE_WORDS), actual);
}

function checkPrivateArray(t: Fixture, groups: "advertised" | "chosen"): void {
  const kernel = t.kernel(PRIVATE_ARRAY, "k");
  const global = largestGroup(t, kernel);
  runAtLimit(t, kernel, [5], { global, local: groups === "advertised" ? global : undefined });
}

function checkLocalArray(t: Fixture): void {
  const kernel = t.kernel(LOCAL_ARRAY, "k");
  // The driver may need some local memory itself.
  const words = Math.floor((limit(t, "localMemSize") - kernel.info("localMemSize")) / 4);
  const items = Math.min(largestGroup(t, kernel), words);
  runAtLimit(t, kernel, [words - 1, { local: 4 * words }], { global: items, local: items });
}

export const limitSubcases = (): Subcase[] =>
  subcasesFrom({
    "privateArray/advertised": (t) => checkPrivateArray(t, "advertised"),
    "privateArray/chosen": (t) => checkPrivateArray(t, "chosen"),
    "localArray/advertised": checkLocalArray,
  });
