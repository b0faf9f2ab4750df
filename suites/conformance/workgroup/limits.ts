/** Limits taken together: the largest group that a kernel advertises, with much private or local memory. */
import { OpenCLError } from "../../../ffi/mod.ts";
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

/** Runs a kernel on as many work-items as it says that a group can have. It may be refused for lack of resources. */
function runLargest(
  t: Fixture,
  source: string,
  groups: "advertised" | "chosen",
): void {
  const kernel = t.kernel(source, "k");
  // The driver may need some local memory itself.
  const localWords = source === LOCAL_ARRAY
    ? Math.floor((limit(t, "localMemSize") - kernel.info("localMemSize")) / 4)
    : undefined;
  const items = Math.min(
    kernel.info("workGroupSize"),
    t.device.info("maxWorkItemSizes")[0],
    localWords ?? Infinity,
  );
  const out = roomFor(t, TYPES.uint, items);
  const further = localWords ? [localWords - 1, { local: 4 * localWords }] : [5];
  try {
    t.queue.run(kernel, [out, ...further], {
      global: items,
      local: groups === "advertised" ? items : undefined,
    });
  } catch (error) {
    if (!(error instanceof OpenCLError && REFUSALS.test(error.codeName))) throw error;
    return t.note(`a launch at the limits is refused with ${error.codeName}`);
  }
  const actual = t.queue.read(out, new Uint32Array(items));
  expectValues(t, "the results", times(items, (id) => id + id % PRIVATE_WORDS), actual);
}

export const limitSubcases = (): Subcase[] =>
  subcasesFrom({
    "privateArray/advertised": (t) => runLargest(t, PRIVATE_ARRAY, "advertised"),
    "privateArray/chosen": (t) => runLargest(t, PRIVATE_ARRAY, "chosen"),
    "localArray/advertised": (t) => runLargest(t, LOCAL_ARRAY, "advertised"),
  });
