/** Rectangles of a few rows, whose origin or pitch puts a row beyond a boundary. */
import type { Buffer, RectanglePlace } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { paintHost, verifyHost } from "../../kit/patterns/pattern.ts";
import { type Allocation, hostArray, onOneAllocation } from "./allocation.ts";
import { BOUNDARIES, MARGIN, PAGE, type Range, requireMemory } from "./boundaries.ts";

/** A box whose rows are one page each, and its place on the large side of a command. */
interface Box {
  region: [width: number, rows: number, slices: number];
  place: Required<RectanglePlace>;
}

function box(
  [rows, slices]: number[],
  origin: number[],
  rowPitch: number,
  slicePitch: number = rows * rowPitch,
): Box {
  return { region: [PAGE, rows, slices], place: { origin, rowPitch, slicePitch } };
}

/** Each term of a row's address overflows in one of these: by itself, or only as a product. */
const boxesAt = (boundary: number): Record<string, Box> => ({
  byteOrigin: box([2, 1], [boundary + PAGE, 0, 0], 2 * PAGE),
  rowOrigin: box([2, 1], [PAGE, boundary / (2 * PAGE), 0], 2 * PAGE),
  sliceOrigin: box([2, 2], [PAGE, 0, boundary / (4 * PAGE)], 2 * PAGE),
  rowPitch: box([2, 1], [0, 0, 0], boundary + 2 * PAGE),
  slicePitch: box([2, 2], [0, 0, 0], 2 * PAGE, boundary + 6 * PAGE),
  rows: box([5, 1], [0, 0, 0], boundary / 4 + PAGE),
  slices: box([1, 5], [0, 0, 0], PAGE, boundary / 4 + PAGE),
});

/** A box's rows, in the order in which the packed side of a command has them. */
function rowsOf({ region: [size, rows, slices], place }: Box): Range[] {
  const { origin: [x, y, z], rowPitch, slicePitch } = place;
  return times(rows * slices, (n) => ({
    offset: x + (y + n % rows) * rowPitch + (z + Math.floor(n / rows)) * slicePitch,
    size,
  }));
}

const packedRow = (n: number): Range => ({ offset: n * PAGE, size: PAGE });
const bytesIn = (bytes: Uint8Array, { offset, size }: Range): Uint8Array =>
  bytes.subarray(offset, offset + size);

/** The seeds of a box's rows, and a packed array that holds their patterns. */
function packedRows(t: Fixture, shape: Box): { seeds: number[]; packed: Uint8Array } {
  const seeds = rowsOf(shape).map(() => t.random.uint32());
  const packed = new Uint8Array(seeds.length * PAGE);
  seeds.forEach((seed, n) => paintHost(bytesIn(packed, packedRow(n)), seed));
  return { seeds, packed };
}

type Command = (allocation: Allocation<Buffer>, shape: Box) => void;

/** A command that puts packed rows into the allocation. */
const writing =
  (write: (t: Fixture, packed: Uint8Array, large: Buffer, shape: Box) => void): Command =>
  (allocation, shape) => {
    const { seeds, packed } = packedRows(allocation.t, shape);
    allocation.expectWrites(rowsOf(shape), () => {
      write(allocation.t, packed, allocation.memory, shape);
      return seeds.map((seed) => ({ seed }));
    });
  };

/** A command that takes rows out of the allocation, into a packed array. */
const reading =
  (read: (t: Fixture, packed: Uint8Array, large: Buffer, shape: Box) => void): Command =>
  (allocation, shape) => {
    const seeds = rowsOf(shape).map((row) => allocation.paint(row));
    const packed = new Uint8Array(seeds.length * PAGE);
    read(allocation.t, packed, allocation.memory, shape);
    seeds.forEach((seed, n) => verifyHost(`row ${n}`, bytesIn(packed, packedRow(n)), { seed }));
  };

/** The commands in which the buffer's side is the large one. */
const ON_THE_DEVICE: Readonly<Record<string, Command>> = {
  write: writing((t, packed, large, { region, place }) =>
    t.queue.writeRect(large, packed, { region, buffer: place })
  ),
  read: reading((t, packed, large, { region, place }) =>
    t.queue.readRect(large, packed, { region, buffer: place })
  ),
  copyTo: writing((t, packed, large, { region, place }) =>
    t.queue.copyRect(t.context.createBuffer(packed), large, { region, target: place })
  ),
  copyFrom: reading((t, packed, large, { region, place }) => {
    const copy = t.context.createBuffer(packed);
    t.queue.copyRect(large, copy, { region, source: place });
    t.queue.read(copy, packed);
  }),
};

/** The commands in which the host's side is the large one, and a small buffer has the packed rows. */
const ON_THE_HOST: Readonly<
  Record<string, (t: Fixture, large: Uint8Array, buffer: Buffer, shape: Box) => void>
> = {
  write(t, large, buffer, shape): void {
    const seed = t.random.uint32();
    rowsOf(shape).forEach((row, n) => paintHost(bytesIn(large, row), seed + n * PAGE / 4));
    t.queue.writeRect(buffer, large, { region: shape.region, host: shape.place });
    new Inspector(t).verify("the written rows", buffer, { seed });
  },
  read(t, large, buffer, shape): void {
    const seed = t.random.uint32();
    paint(t, buffer, seed);
    t.queue.readRect(buffer, large, { region: shape.region, host: shape.place });
    for (const [n, row] of rowsOf(shape).entries()) {
      verifyHost(`row ${n}`, bytesIn(large, row), { seed: seed + n * PAGE / 4 });
    }
  },
};

/** Each command with each box, on each side. */
export function* rectangleSubcases(t: Fixture): Generator<Subcase> {
  for (const [name, boundary] of BOUNDARIES) {
    const boxes = Object.entries(boxesAt(boundary));
    const trials = Object.entries(ON_THE_DEVICE).flatMap(([label, command]) =>
      boxes.map(([term, shape]) => ({
        key: `${name}/buffer/${label}/${term}`,
        reach: rowsOf(shape).at(-1)!,
        run: (allocation: Allocation<Buffer>) => command(allocation, shape),
      }))
    );
    yield* onOneAllocation(t, "buffer", boundary, trials);
    for (const [label, command] of Object.entries(ON_THE_HOST)) {
      yield* boxes.map(([term, shape]): Subcase => ({
        key: `${name}/host/${label}/${term}`,
        run(t): void {
          requireMemory(t, 0, boundary + MARGIN);
          const buffer = t.context.createBuffer(rowsOf(shape).length * PAGE);
          command(t, hostArray(t, boundary + MARGIN), buffer, shape);
        },
      }));
    }
  }
}
