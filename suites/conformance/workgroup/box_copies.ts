/** `cl_khr_extended_async_copies`: asynchronous copies of rectangles and boxes. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { POISON, roomFor } from "../../kit/checks/buffers.ts";
import { expectValues, skipFor } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { needsLocalMemory } from "../../kit/device/requirements.ts";
import { randomBytes, times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";

const BYTES = 2048;
/** Elements in a line, and lines in a plane. */
const WIDTH = 5;
const LINES = 3;

/** Where a box lies: its offset, and the elements from one line, and from one plane, to the next. */
type Layout = readonly [offset: number, line: number, plane: number];

const SOURCE: Layout = [2, 7, 23];
const LOCAL: Layout = [1, 6, 19];
const TARGET: Layout = [3, 8, 29];

function printCopy(
  planes: number,
  to: string,
  [toOffset, toLine, toPlane]: Layout,
  from: string,
  [offset, line, plane]: Layout,
): string {
  const start = `${to}, ${toOffset}, ${from}, ${offset}, size, ${WIDTH}, ${LINES}`;
  return planes === 1
    ? `async_work_group_copy_2D2D(${start}, ${line}, ${toLine}, 0)`
    : `async_work_group_copy_3D3D(${start}, ${planes}, ${line}, ${plane}, ${toLine}, ${toPlane}, 0)`;
}

/** A box goes into local memory and out again, with other pitches at each place. */
function checkBox(t: Fixture, planes: number, size: number): void {
  skipFor(t, needsLocalMemory(t.device, BYTES));
  const source = `
  kernel void copy_box(global const uchar *in, global uchar *out, uint size) {
    local uchar room[${BYTES}];
    event_t event = ${printCopy(planes, "room", LOCAL, "in", SOURCE)};
    wait_group_events(1, &event);
    barrier(CLK_LOCAL_MEM_FENCE);
    event = ${printCopy(planes, "out", TARGET, "room", LOCAL)};
    wait_group_events(1, &event);
  }`;
  const kernel = t.kernel(source, "copy_box");
  const input = randomBytes(t.random, BYTES);
  const out = roomFor(t, TYPES.uchar, BYTES);
  const local = groupSize(t, kernel, 8);
  t.queue.run(kernel, [t.context.createBuffer(input), out, size], { global: local, local });
  const expected = new Uint8Array(BYTES).fill(POISON);
  times(planes * LINES, (row) => {
    const start = ([offset, line, plane]: Layout): number =>
      size * (offset + row % LINES * line + Math.floor(row / LINES) * plane);
    expected.set(input.subarray(start(SOURCE), start(SOURCE) + size * WIDTH), start(TARGET));
  });
  expectValues(t, "the bytes", expected, t.queue.read(out, new Uint8Array(BYTES)));
}

export const boxCopySubcases = (): Subcase[] =>
  [1, 3].flatMap((planes) =>
    [1, 4, 13].map((size) => ({
      key: `${planes === 1 ? "2D" : "3D"}/bytes=${size}`,
      run: (t: Fixture) => checkBox(t, planes, size),
    }))
  );
