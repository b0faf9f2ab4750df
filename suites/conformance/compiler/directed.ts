/** Kernels that some driver has been seen to miscompile. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor, valuesIn } from "../../kit/checks/buffers.ts";
import { expectValue, expectValues, subcasesFrom } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { crossed, indices, times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";

/** A negated value that lives across a barrier. */
function negationAcrossBarrier(t: Fixture): void {
  const source = `
  kernel void twice(global float4 *values) {
    float p = values[get_global_id(0)].x, m = values[get_global_id(0)].y, f = values[get_global_id(0)].z, old;
    old = p; p = fma(f, m, old); m = fma(-f, m, old);
    barrier(CLK_LOCAL_MEM_FENCE);
    old = p; p = fma(f, m, old); m = fma(-f, m, old);
    values[get_global_id(0)] = (float4)(p, m, 0, 0);
  }`;
  const kernel = t.kernel(source, "twice");
  const items = groupSize(t, kernel, 64);
  const inputs = times(items, (id) => [1 + id, 65 + id, 129 + id, 0]);
  const buffer = t.context.createBuffer(Float32Array.from(inputs.flat()));
  t.queue.run(kernel, [buffer], { global: items, local: items });
  const step = ([p, m, f]: number[]): number[] => [p + f * m, p - f * m, f];
  const expected = inputs.flatMap((values) => [...step(step(values)).slice(0, 2), 0, 0]);
  expectValues(t, "p and m", expected, t.queue.read(buffer, new Float32Array(4 * items)));
}

/** A value that was loaded from local memory, and is used after that memory has changed. */
function loadAcrossBarrier(t: Fixture): void {
  const source = `
  kernel void keep(global const uint *in, global uint *out) {
    local uint room[64];
    uint id = get_local_id(0);
    room[id] = in[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint kept = room[(id + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    room[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = kept;
  }`;
  const kernel = t.kernel(source, "keep");
  const items = groupSize(t, kernel, 64);
  const inputs = Uint32Array.from(times(items, t.random.uint32));
  const out = roomFor(t, TYPES.uint, items);
  t.queue.run(kernel, [t.context.createBuffer(inputs), out], { global: items, local: items });
  const expected = times(items, (id) => inputs[(id + 1) % items]);
  expectValues(t, "the kept values", expected, t.queue.read(out, new Uint32Array(items)));
}

/** A maximum of three values, of which one is negated. */
function negatedMaximum(t: Fixture): void {
  const source = `
  kernel void largest(global const int2 *in, global int *out) {
    int a = in[get_global_id(0)].x, b = in[get_global_id(0)].y;
    out[get_global_id(0)] = max(a < -b ? -b : a, b);
  }`;
  const inputs = crossed([[-30, 5, 30], [-19, 19]]);
  const out = roomFor(t, TYPES.int, inputs.length);
  const args = [t.context.createBuffer(Int32Array.from(inputs.flat())), out];
  t.queue.run(t.kernel(source, "largest"), args, { global: inputs.length });
  const expected = inputs.map(([a, b]) => Math.max(a, -b, b));
  expectValues(t, "the maxima", expected, valuesIn(t, TYPES.int, out).map(Number));
}

/**
 * A vector `?:` on an equality, with a swizzle in one branch. That one lane is equal says nothing
 * about the lanes that the swizzle reads.
 */
function choiceOfSwizzle(t: Fixture): void {
  const source = `
  kernel void choose_lanes(global uint4 *v) { *v = (uint4)(2) == *v ? (uint4)(2) : (*v).s0311; }`;
  const buffer = t.context.createBuffer(Uint32Array.of(5, 2, 6, 7));
  t.queue.run(t.kernel(source, "choose_lanes"), [buffer], { global: 1 });
  expectValues(t, "the chosen lanes", [5, 2, 2, 2], t.queue.read(buffer, new Uint32Array(4)));
}

/** A private array that is written and read at computed indices. Each element names its work-item. */
function computedIndex(t: Fixture): void {
  const source = `
  kernel void look_up(global const uint *in, global uint *out) {
    uint id = get_local_id(0), index = in[id], found = 0;
    uint array[4] = {4 * id, 4 * id + 1, 4 * id + 2, 4 * id + 3};
    array[index < 2] = 4 * id;
    for (uint n = 0; n <= index; n++) found = array[mul_hi(n, index) & 3];
    out[id] = found;
  }`;
  const kernel = t.kernel(source, "look_up");
  const items = groupSize(t, kernel, 64);
  const input = t.context.createBuffer(Uint32Array.from(times(items, (id) => id % 4)));
  const out = roomFor(t, TYPES.uint, items);
  t.queue.run(kernel, [input, out], { global: items, local: items });
  const expected = times(items, (id) => 4 * id);
  expectValues(t, "the elements", expected, t.queue.read(out, new Uint32Array(items)));
}

/** A switch on two bits, which an optimiser narrows to a type of that size. */
function narrowSwitch(t: Fixture): void {
  const source = `
  kernel void choose(global uint *values) {
    global uint *x = values + get_global_id(0);
    switch (*x & 3) {
      case 0: *x += 100; break;
      case 1: *x *= 3; break;
      case 2: *x *= *x; break;
      case 3: *x /= 2; break;
    }
  }`;
  const inputs = indices(8);
  const buffer = t.context.createBuffer(Uint32Array.from(inputs));
  t.queue.run(t.kernel(source, "choose"), [buffer], { global: inputs.length });
  const expected = inputs.map((x) => [x + 100, x * 3, x * x, x >> 1][x & 3]);
  expectValues(t, "the results", expected, t.queue.read(buffer, new Uint32Array(inputs.length)));
}

/** C99 promises 1,023 labels. */
function longSwitch(t: Fixture): void {
  const cases = 120;
  const source = `
  kernel void choose(global uint *out) {
    uint id = get_global_id(0);
    switch (id) {
      ${times(cases, (n) => `case ${n}: out[${n}] += id * ${n}; break;`).join("\n      ")}
    }
  }`;
  const out = t.context.createBuffer(new Uint32Array(cases));
  t.queue.run(t.kernel(source, "choose"), [out], { global: cases });
  expectValues(
    t,
    "the cases",
    times(cases, (n) => n * n),
    t.queue.read(out, new Uint32Array(cases)),
  );
}

/** A loop of more turns than 16 bits can count. */
function longLoop(t: Fixture): void {
  const source =
    "kernel void turn(global uint *x, uint turns) { for (uint n = 0; n < turns; n++) *x = *x * 5 + n; }";
  const turns = 66_000;
  const buffer = t.context.createBuffer(new Uint32Array(1));
  t.queue.run(t.kernel(source, "turn"), [buffer, turns], { global: 1 });
  const expected = indices(turns).reduce((x, n) => Math.imul(x, 5) + n >>> 0, 0);
  expectValue(t, "the result", expected, t.queue.read(buffer, new Uint32Array(1))[0]);
}

/**
 * A kernel without parameters. clbench builds every program with -cl-kernel-arg-info, which has
 * nothing to record here.
 */
function noParameters(t: Fixture): void {
  t.queue.run(t.kernel("kernel void nothing() {}", "nothing"), [], { global: 1 });
}

export const directedSubcases = (): Subcase[] =>
  subcasesFrom({
    negationAcrossBarrier,
    loadAcrossBarrier,
    negatedMaximum,
    choiceOfSwizzle,
    computedIndex,
    narrowSwitch,
    longSwitch,
    longLoop,
    noParameters,
  });
