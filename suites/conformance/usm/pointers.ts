/** Pointers that are stored in USM, or in buffers that have device addresses. */
import {
  beforeGuardPage,
  type Buffer,
  CL,
  type DevicePointer,
  type Kernel,
  type SharedMemory,
  unchecked,
  type UsmKind,
} from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture, Subcase } from "../../../runner/mod.ts";
import { expectValues, skipFor, subcasesFrom } from "../../kit/checks/expect.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { freshKernel } from "./kernels.ts";

const LIST_COUNT = 4;
const NODE_BYTES = 16;
/** The nodes that follow each head. */
const LENGTH = 3;
/** The bytes of a row. The first row has every list's head, the next every list's first node, and so on. */
const ROW_BYTES = LIST_COUNT * NODE_BYTES;

/** Where a row is stored, and a pointer to its start. */
interface Row {
  memory: Buffer | SharedMemory;
  /** Of the row within `memory`. Default: 0. */
  offset?: number;
  start: SharedMemory | DevicePointer;
}

/** Links the rows into lists, and has the kernel sum and reverse those. Only the heads are an argument. */
function checkLists(t: Fixture, kernel: Kernel, rows: readonly Row[]): void {
  const values = rows.map(() => times(LIST_COUNT, () => BigInt(t.random.uint32())));
  const wordsOf = (row: number, next: Row | undefined): BigUint64Array =>
    BigUint64Array.from(
      values[row].flatMap((
        value,
        list,
      ) => [next ? next.start.pointer + BigInt(NODE_BYTES * list) : 0n, value]),
    );
  rows.forEach(({ memory, offset }, row) =>
    t.queue.write(memory, wordsOf(row, rows[row + 1]), { offset })
  );

  const sums = t.context.createBuffer(new BigUint64Array(LIST_COUNT));
  t.queue.run(kernel, [rows[0].start, sums], { global: LIST_COUNT });
  expectValues(
    t,
    "the lists' sums",
    times(LIST_COUNT, (list) => values.slice(1).reduce((sum, row) => sum + row[list], 0n)),
    t.queue.read(sums, new BigUint64Array(LIST_COUNT)),
  );
  rows.forEach(({ memory, offset }, row) => {
    const next = row === 1 ? undefined : rows.at(row - 1);
    const actual = t.queue.read(memory, new BigUint64Array(2 * LIST_COUNT), { offset });
    expectValues(t, `the words of row ${row}`, wordsOf(row, next), actual);
  });
}

/** Each way of telling a kernel about the nodes. `flagFirst` sets the flags before the nodes are allocated. */
const DECLARATIONS = ["list", "flag", "flagFirst", "listAndFlag"] as const;

function checkUsmLists(
  t: Fixture,
  kinds: readonly UsmKind[],
  how: typeof DECLARATIONS[number],
): void {
  const kernel = freshKernel(t, "reverse");
  if (how === "flagFirst") kernel.reaches(kinds);
  const memories = times(
    1 + LENGTH,
    (row) => t.context.createSharedMemory(ROW_BYTES, { usm: kinds[row % kinds.length] }),
  );
  const nodes = memories.slice(1);
  if (how !== "flagFirst") {
    kernel.reaches({ list: nodes, flag: kinds, listAndFlag: [...nodes, ...kinds] }[how]);
  }
  checkLists(t, kernel, memories.map((memory) => ({ memory, start: memory })));
}

/** The driver must read no more of a list than its size says. */
function checkListAtEndOfPage(t: Fixture): void {
  skipFor(t, Deno.build.os !== "linux" && "it needs Linux");
  const kernel = freshKernel(t, "reverse");
  beforeGuardPage(
    [t.context.createSharedMemory(ROW_BYTES, { usm: "device" }).pointer],
    (list) =>
      unchecked.call("clSetKernelExecInfo", {
        kernel,
        param_name: CL.KERNEL_EXEC_INFO_USM_PTRS_INTEL,
        param_value_size: list.byteLength,
        param_value: list,
      }),
  );
}

/** Each kind of allocation, and lists that lead through all the kinds, with each way of declaring them. */
export function usmPointerSubcases({ device: { usm } }: Fixture): BuiltInSubcase[] {
  const choices = [...usm.map((kind) => [kind]), ...usm.length > 1 ? [usm] : []];
  const subcases = choices.flatMap((kinds) =>
    DECLARATIONS.map((how): Subcase => ({
      key: `${kinds.length > 1 ? "mixed" : kinds[0]}/${how}`,
      run: (t) => checkUsmLists(t, kinds, how),
    }))
  );
  // Its only symptom is a crash, which costs a new worker.
  return [...subcases, { key: "listAtEndOfPage", isUndrawn: true, run: checkListAtEndOfPage }];
}

const addressable = (t: Fixture, size: number): Buffer =>
  t.context.createBuffer(size, { addressable: true });

/** `place` makes the buffer for a row, and gives the row's offset in that. */
const inBuffers =
  (place: (t: Fixture) => [memory: Buffer, offset: number]) => (t: Fixture): void => {
    const rows = times(1 + LENGTH, () => {
      const [memory, offset] = place(t);
      return { memory, offset, start: memory.devicePointer(offset) };
    });
    const kernel = freshKernel(t, "reverse");
    kernel.reaches(rows.slice(1).map(({ start }) => start));
    checkLists(t, kernel, rows);
  };

/** Rows that fill their buffers, that lie inside them, and that are sub-buffers. */
export const addressPointerSubcases = (): Subcase[] =>
  subcasesFrom({
    whole: inBuffers((t) => [addressable(t, ROW_BYTES), 0]),
    interior: inBuffers((t) => [addressable(t, NODE_BYTES + ROW_BYTES), NODE_BYTES]),
    subBuffer: inBuffers((t) => {
      const offset = t.device.info("memBaseAddrAlign") / 8;
      return [addressable(t, offset + ROW_BYTES).subBuffer({ offset }), 0];
    }),
  });
