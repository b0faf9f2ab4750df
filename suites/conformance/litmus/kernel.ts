/** The kernels that run many instances of a litmus test at once, and count their outcomes. */
import type { Access, Outcome } from "./shapes.ts";
import type { Variant } from "./variants.ts";

/** The most work-items of a group. */
export const LARGEST_GROUP = 256;
/** The local memory of a group: two words for each work-item. */
export const LOCAL_BYTES = 2 * 4 * LARGEST_GROUP;
/** The words that are hammered to disturb the memory system. */
export const STRESS_WORDS = 1024;

/** Each of an outcome's four values is 0, 1 or 2, so it is a number in base 3. One more counts any other values. */
export const OUTCOME_CODES = 81;

/** The outcome that has a code. */
export function decodeOutcome(code: number): Outcome {
  const [r0, r1, x, y] = [1, 3, 9, 27].map((unit) => Math.floor(code / unit) % 3);
  return { r0, r1, x, y };
}

function printAccess(
  { space, order, hasFences }: Variant,
  scope: string,
  access: Access,
  isFirst: boolean,
): string {
  const [target, value] = access.split(" = ");
  const isLoad = target.startsWith("r");
  const cell = `${space}_${isLoad ? value : target}`;
  if (order === "plain") {
    return isLoad
      ? `${target} = *(${space} uint *)${cell};`
      : `*(${space} uint *)${cell} = ${value};`;
  }
  // Only a thread's first load acquires, and only its last store releases.
  const halved = isLoad ? (isFirst ? "acquire" : "relaxed") : isFirst ? "relaxed" : "release";
  const own = hasFences ? "relaxed" : order === "acq_rel" ? halved : order;
  return isLoad
    ? `${target} = LOAD(${cell}, ${own}, ${scope});`
    : `STORE(${cell}, ${value}, ${own}, ${scope});`;
}

function printThread(variant: Variant, thread: number): string {
  const { shape, space, order, hasFences } = variant;
  const scope = variant.scope === "mixed" ? ["device", "work_group"][thread] : variant.scope;
  const accesses = shape.threads[thread];
  const fence = hasFences
    ? ` FENCE(CLK_${space.toUpperCase()}_MEM_FENCE, ${order}, ${scope}); `
    : " ";
  const results = accesses.filter((each) => each.startsWith("r")).map((each) =>
    ` results[${each[1]}] = r${each[1]};`
  );
  return accesses.map((access, n) => printAccess(variant, scope, access, n === 0)).join(fence) +
    results.join("");
}

/** A program whose kernel `litmus` runs variant number `arm`, and whose kernel `tally` counts and resets. */
export function printLitmus(variants: readonly Variant[]): string {
  const arms = variants.map((variant, arm) =>
    `      if (arm == ${arm}) { if (thread == 0) { ${printThread(variant, 0)} } else { ${
      printThread(variant, 1)
    } } }`
  );
  return `
  #define LOAD(cell, order, scope) atomic_load_explicit(cell, memory_order_##order, memory_scope_##scope)
  #define STORE(cell, value, order, scope) atomic_store_explicit(cell, value, memory_order_##order, memory_scope_##scope)
  #define FENCE(flags, order, scope) atomic_work_item_fence(flags, memory_order_##order, memory_scope_##scope)

  // The location y of an instance is far from its x, and from its neighbours' y.
  #define SCATTERED(instance, count) ((instance) * 37 & (count) - 1)

  // Each work-item is the first thread of its own instance, and the second of the one that the permutation gives.
  kernel void litmus(global atomic_uint *xs, global atomic_uint *ys, global uint2 *pairs, global uint *stress,
                     uint factor, uint offset, uint mask, uint is_local, uint arm) {
    local atomic_uint own_xs[${LARGEST_GROUP}], own_ys[${LARGEST_GROUP}];
    uint id = get_global_id(0), count = get_global_size(0), lid = get_local_id(0), size = get_local_size(0);
    atomic_init(own_xs + lid, 0);
    atomic_init(own_ys + lid, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint partner = (id & ~mask) | (id * factor + offset & mask);
    for (uint n = 0; n < (id * factor >> 5 & 3); n++) atomic_inc(stress + (offset + 32 * n + lid / 32) % ${STRESS_WORDS});
    for (uint turn = 0; turn < 2; turn++) {
      uint thread = turn ^ (id / 32 * factor + offset >> 3 & 1), instance = thread ? partner : id, r0, r1;
      global atomic_uint *global_x = xs + instance, *global_y = ys + SCATTERED(instance, count);
      local atomic_uint *local_x = own_xs + instance % size, *local_y = own_ys + SCATTERED(instance, size);
      global uint *results = (global uint *)(pairs + instance);
${arms.join("\n")}
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_local) return;
    ((global uint *)xs)[id] = ((local uint *)own_xs)[lid];
    ((global uint *)ys)[SCATTERED(id, count)] = ((local uint *)own_ys)[SCATTERED(id, size)];
  }

  kernel void tally(global uint *xs, global uint *ys, global uint2 *pairs, global uint *counts) {
    local uint own[${OUTCOME_CODES + 1}];
    uint id = get_global_id(0), far = SCATTERED(id, (uint)get_global_size(0));
    for (uint n = get_local_id(0); n <= ${OUTCOME_CODES}; n += get_local_size(0)) own[n] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 seen = (uint4)(pairs[id], xs[id], ys[far]);
    atomic_inc(own + (any(seen > 2) ? ${OUTCOME_CODES} : seen.x + 3 * seen.y + 9 * seen.z + 27 * seen.w));
    pairs[id] = xs[id] = ys[far] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint n = get_local_id(0); n <= ${OUTCOME_CODES}; n += get_local_size(0)) if (own[n]) atomic_add(counts + n, own[n]);
  }`;
}
