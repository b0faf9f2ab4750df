/** OpenCL C, "Async Copies From Global to Local Memory, Local to Global Memory, and Prefetch". */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { POISON, roomFor, shared } from "../../kit/checks/buffers.ts";
import { expectValues, skipFor } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { enable, vector } from "../../kit/device/opencl_c.ts";
import { needsLocalMemory, needsType } from "../../kit/device/requirements.ts";
import { WIDTHS, widthsTaken } from "../../kit/expression/mod.ts";
import { randomValue, times } from "../../kit/numbers/inputs.ts";
import {
  BIT_PATTERNS,
  encodeAll,
  type IntegerType,
  paddedWidth,
  TYPES,
} from "../../kit/numbers/types.ts";

const GROUPS = 2;
/** Elements in one copy: more than a group has work-items, and no multiple of that. */
const COUNT = 11;
const STRIDE = 3;
/** Each group has this many bytes for each type, in the input and in the output. */
const SLOT = 64 * 128;

/** Local memory is filled by a plain and a strided copy, and each half leaves by the other kind. */
function printCopies(type: string, index: number): string {
  return `{
      global const ${type} *from = (global const ${type} *)(in + ${index * GROUPS * SLOT});
      global ${type} *to = (global ${type} *)(out + ${index * GROUPS * SLOT});
      local ${type} *own = (local ${type} *)room;
      prefetch(from, ${COUNT});
      event_t events[2];
      events[0] = async_work_group_copy(own, from + 1, ${COUNT}, 0);
      events[0] = async_work_group_strided_copy(own + ${COUNT}, from, ${COUNT}, stride, events[0]);
      wait_group_events(1, events);
      barrier(CLK_LOCAL_MEM_FENCE);
      events[0] = async_work_group_strided_copy(to + 1, own, ${COUNT}, stride, 0);
      events[1] = async_work_group_copy(to + ${STRIDE * COUNT}, own + ${COUNT}, ${COUNT}, 0);
      wait_group_events(2, events);
      barrier(CLK_LOCAL_MEM_FENCE);
    }`;
}

function runCopies(
  t: Fixture,
  types: IntegerType[],
  width: number,
): { input: Uint8Array; output: Uint8Array } {
  const source = `${types.map(({ name }) => enable(name)).join("\n")}
  kernel void copies(global const uchar *in, global uchar *out, local int16 *room, uint stride) {
    in += get_group_id(0) * ${SLOT};
    out += get_group_id(0) * ${SLOT};
    ${types.map(({ name }, index) => printCopies(vector(name, width), index)).join("\n    ")}
  }`;
  const kernel = t.kernel(source, "copies", "-w");
  const input = new Uint8Array(types.length * GROUPS * SLOT);
  types.forEach((type, index) => {
    const values = times(GROUPS * SLOT / type.bytes, () => randomValue(type, t.random));
    input.set(encodeAll(type, values), index * GROUPS * SLOT);
  });
  const out = roomFor(t, TYPES.uchar, input.length);
  const local = groupSize(t, kernel, 4);
  const room = { local: 2 * COUNT * 8 * paddedWidth(width) };
  skipFor(t, needsLocalMemory(t.device, room.local));
  t.queue.run(kernel, [t.context.createBuffer(input), out, room, STRIDE], {
    global: GROUPS * local,
    local,
  });
  return { input, output: t.queue.read(out, new Uint8Array(input.length)) };
}

/** A vector of three is copied as one of four, whose last lane may hold anything. */
function expectedBytes(
  input: Uint8Array,
  { bytes }: IntegerType,
  width: number,
): (number | undefined)[] {
  const size = bytes * paddedWidth(width);
  const expected = Array<number | undefined>(input.length).fill(POISON);
  for (let slot = 0; slot < input.length; slot += SLOT) {
    const copy = (to: number, from: number): void => {
      for (let n = 0; n < size; n++) {
        expected[slot + to * size + n] = n < bytes * width
          ? input[slot + from * size + n]
          : undefined;
      }
    };
    for (let n = 0; n < COUNT; n++) {
      copy(1 + STRIDE * n, 1 + n);
      copy(STRIDE * COUNT + n, STRIDE * n);
    }
  }
  return expected;
}

export function* copySubcases(t: Fixture): Generator<Subcase> {
  const types = BIT_PATTERNS.filter(({ name }) => !needsType(t.device, name));
  for (const width of widthsTaken("async", WIDTHS, t)) {
    const results = shared((t) => runCopies(t, types, width));
    for (const [index, type] of types.entries()) {
      yield {
        key: `${type.name}/width=${width}`,
        run(t): void {
          const own = (bytes: Uint8Array): Uint8Array =>
            bytes.subarray(index * GROUPS * SLOT, (index + 1) * GROUPS * SLOT);
          const { input, output } = results(t);
          expectValues(
            t,
            "the copied bytes",
            expectedBytes(own(input), type, width),
            own(output),
            (n) => `byte ${n}`,
          );
        },
      };
    }
  }
}
