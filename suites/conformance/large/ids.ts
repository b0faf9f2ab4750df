/** The ids of work-items beyond a boundary. None of this needs much memory. */
import { type Buffer, type Event, OpenCLError } from "../../../ffi/mod.ts";
import { type Fixture, isOutOfMemory, sleep, type Subcase } from "../../../runner/mod.ts";
import { expectValues, skipFor } from "../../kit/checks/expect.ts";
import { groupSize, powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import {
  BOUNDARIES,
  requireAddressable,
  requireBrevity,
  requireMemory,
  timeOf,
} from "./boundaries.ts";

/** The work-items of a launch at a large offset. */
const ITEMS = 64;

// The place of a result follows from the group and the local id, so a wrong global id cannot misplace it.
const AT_OFFSET = times(3, (axis) => `
  kernel void ids${axis}(global ulong *out, ulong start) {
    size_t n = get_group_id(${axis}) * get_local_size(${axis}) + get_local_id(${axis});
    if (n >= ${ITEMS}) return;
    out[n] = get_global_id(${axis});
    out[${ITEMS} + n] = get_global_offset(${axis});
    out[${2 * ITEMS} + n] = get_global_id(${axis}) == start + n;
  }`).join("");

function checkOffset(t: Fixture, axis: number, start: number): void {
  skipFor(t, needsType(t.device, "ulong"));
  requireAddressable(t, start + ITEMS);
  const kernel = t.kernel(AT_OFFSET, `ids${axis}`);
  const group = powerOfTwo(
    Math.min(groupSize(t, kernel, ITEMS / 2), t.device.info("maxWorkItemSizes")[axis]),
  );
  const along = (value: number, others: number): number[] =>
    times(3, (n) => n === axis ? value : others);
  const results = new BigUint64Array(3 * ITEMS);
  const out = t.context.createBuffer(results);
  const shape = { global: along(ITEMS, 1), local: along(group, 1), offset: along(start, 0) };
  t.queue.run(kernel, [out, BigInt(start)], shape);
  const names = [
    `get_global_id(${axis})`,
    `get_global_offset(${axis})`,
    "the comparison of the id",
  ];
  expectValues(
    t,
    `a launch at the global offset ${start}`,
    [times(ITEMS, (n) => start + n), times(ITEMS, () => start), times(ITEMS, () => 1)].flat().map(
      BigInt,
    ),
    t.queue.read(out, results),
    (n) => `${names[Math.floor(n / ITEMS)]} of work-item ${n % ITEMS}`,
  );
}

/** Small launches, whose global offset puts their ids across a boundary or beyond it. */
export function idSubcases(): Subcase[] {
  // The first boundary is a control, which tells a fault of large offsets from one of all offsets.
  return [["256", 256] as const, ...BOUNDARIES].flatMap(([name, boundary]) =>
    Object.entries({ across: -ITEMS / 4, beyond: ITEMS }).flatMap(([place, shift]) =>
      times(3, (axis) => ({
        key: `${name}/dimension=${axis}/${place}`,
        run: (t: Fixture) => checkOffset(t, axis, boundary + shift),
      }))
    )
  );
}

/** One work-item in so many reports. */
const STRIDE = 2 ** 20;

const COUNT = `
  kernel void count(global uint *runs, uint chosen, ulong total) {
    ulong id = get_global_id(1) * (ulong)get_global_size(0) + get_global_id(0);
    if (id % ${STRIDE} != chosen || id >= total) return;
    bool agrees = get_global_id(0) == get_group_id(0) * get_local_size(0) + get_local_id(0) &&
      get_num_groups(0) * get_local_size(0) == get_global_size(0) &&
      (ulong)get_global_size(0) * get_global_size(1) == total;
    if (agrees) atomic_inc(runs + id / ${STRIDE});
  }`;

/** The work-items of a launch that shows how long a large one will take. */
const PROBE = 16 * STRIDE;
/** A launch may take so many times that long before the run's timeout begins to count. */
const PATIENCE = 8;
const POLL_MS = 10;

/** Waits for a launch that may outlast the timeout on a slow device, without being a hang. */
function waitPatiently(t: Fixture, launch: Event, expectedMilliseconds: number): void {
  const end = performance.now() + PATIENCE * expectedMilliseconds;
  while (!launch.complete && performance.now() < end) {
    t.step();
    sleep(POLL_MS);
  }
  launch.wait();
}

function checkLaunch(t: Fixture, boundary: number, global: number[]): void {
  const total = global[0] * global[1];
  skipFor(t, needsType(t.device, "ulong"));
  skipFor(t, t.device.type === "simulator" && "a simulator would take days");
  requireAddressable(t, total);
  // It takes seconds, so at the quick level it runs only beside the commands of its size.
  if (t.level !== "full") requireMemory(t, boundary);
  const kernel = t.kernel(COUNT, "count");
  const chosen = t.random.integer(0, STRIDE - 1);
  const local = [groupSize(t, kernel, 256), 1];
  const launch = (out: Buffer, global: number[]): Event =>
    t.queue.run(kernel, [out, chosen, BigInt(global[0] * global[1])], {
      global,
      local,
      event: true,
    });
  const probe = t.context.createBuffer(4 * PROBE / STRIDE);
  const expectedMilliseconds = timeOf(t, () => launch(probe, [PROBE, 1])) * total / PROBE;
  requireBrevity(t, expectedMilliseconds);
  const runs = new Uint32Array(total / STRIDE);
  const out = t.context.createBuffer(runs);
  try {
    waitPatiently(t, launch(out, global), expectedMilliseconds);
  } catch (error) {
    if (!(error instanceof OpenCLError && isOutOfMemory(error))) throw error;
    t.skip(`the driver lacks the resources for ${total} work-items: ${error.codeName}`);
  }
  expectValues(
    t,
    `a launch of ${global.join(" × ")} work-items`,
    times(runs.length, () => 1),
    t.queue.read(out, runs),
    (n) => `the count of runs of work-item ${n * STRIDE + chosen} with consistent ids and sizes`,
  );
}

/** Launches of as many work-items as a boundary, and of more: in one dimension, and as a product of two. */
export function launchSubcases(): Subcase[] {
  return BOUNDARIES.flatMap(([name, boundary]) =>
    Object.entries({
      exactly: [boundary, 1],
      longer: [boundary + 2 * STRIDE, 1],
      product: [STRIDE, boundary / STRIDE + 2],
    }).map(([shape, global]) => ({
      key: `${name}/${shape}`,
      run: (t: Fixture) => checkLaunch(t, boundary, global),
    }))
  );
}
