/** What real programs do with barriers and local memory. Each idiom has several algorithms. */
import type { Fixture } from "../../../runner/mod.ts";
import { untouched } from "../../kit/checks/directed_kernel.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";
import { type Idiom, IN_ROWS, IN_TILES } from "./spellings.ts";

const GROUPS = 3;
const BINS = 16;

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
const seeded = ({ random }: Fixture, length: number): number[] =>
  times(length, () => random.integer(0, 999));

/** A launch in which each group works on its own part of `in`. `model` gives a group's results from its inputs. */
const byGroup = (model: (values: number[]) => number[]): Idiom["launch"] => (items, t) => {
  const groups = times(GROUPS, () => seeded(t, items));
  const expected = groups.flatMap(model);
  return {
    args: { in: Uint32Array.from(groups.flat()), out: untouched(expected.length) },
    expected,
    global: GROUPS * items,
    local: items,
  };
};

const reduction: Idiom = {
  layout: IN_ROWS,
  launch: byGroup((values) => [sum(values)]),
  algorithms: {
    interleaved: `
    room[id] = in[gid];
    BARRIER;
    for (uint gap = 1; gap < size; gap *= 2) {
      if (id + gap < size && id % (2 * gap) == 0) room[id] += room[id + gap];
      BARRIER;
    }
    if (id == 0) out[get_group_id(0)] = room[0];`,
    strided: `
    room[id] = in[gid];
    for (uint gap = 1; gap < size; gap <<= 1) {
      BARRIER;
      uint at = 2 * gap * id;
      if (at < size) room[at] += room[at + gap];
    }
    if (id == 0) out[get_group_id(0)] = room[0];`,
    halving: `
    room[id] = in[gid];
    BARRIER;
    for (uint gap = size / 2; gap > 0; gap >>= 1) {
      if (id < gap) room[id] += room[id + gap];
      BARRIER;
    }
    if (id == 0) out[get_group_id(0)] = room[0];`,
    unrolled: `
    #define STEP(gap) if (size > gap) { if (id < gap) room[id] = own += room[id + gap]; BARRIER; }
    uint own = room[id] = in[gid];
    BARRIER;
    STEP(32) STEP(16) STEP(8) STEP(4) STEP(2) STEP(1)
    if (id != 0) return;
    out[get_group_id(0)] = own;`,
    butterfly: `
    uint own = in[gid];
    for (int mask = 1; mask < size; mask <<= 1) {
      room[id] = own;
      BARRIER;
      own += room[id ^ mask];
      BARRIER;
    }
    if (id == size - 1) out[get_group_id(0)] = own;`,
  },
};

const scan: Idiom = {
  layout: IN_ROWS,
  launch: byGroup((values) => values.map((_, id) => sum(values.slice(0, id + 1)))),
  algorithms: {
    inPlace: `
    room[id] = in[gid];
    for (uint gap = 1; gap < size; gap *= 2) {
      BARRIER;
      uint before = id >= gap ? room[id - gap] : 0;
      BARRIER;
      room[id] += before;
    }
    out[gid] = room[id];`,
    twoBuffers: `
    local uint *from = room, *to = room + size;
    from[id] = in[gid];
    BARRIER;
    for (uint gap = 1; gap < size; gap *= 2) {
      if (id >= gap) to[id] = from[id] + from[id - gap];
      else to[id] = from[id];
      BARRIER;
      local uint *done = to; to = from; from = done;
    }
    out[gid] = from[id];`,
    upAndDown: `
    uint gap = 1;
    room[id] = in[gid];
    for (; gap < size; gap *= 2) {
      BARRIER;
      uint at = (id + 1) * 2 * gap - 1;
      if (at < size) room[at] += room[at - gap];
    }
    for (gap /= 4; gap > 0; gap /= 2) {
      BARRIER;
      uint at = (id + 1) * 2 * gap - 1;
      if (at + gap < size) room[at + gap] += room[at];
    }
    BARRIER;
    out[gid] = room[id];`,
  },
};

const histogram: Idiom = {
  layout: IN_ROWS,
  launch: byGroup((values) =>
    times(BINS, (bin) => values.filter((value) => value % BINS === bin).length)
  ),
  algorithms: {
    localAtomics: `
    for (uint bin = id; bin < ${BINS}; bin += size) room[bin] = 0;
    BARRIER;
    atomic_inc(room + in[gid] % ${BINS});
    BARRIER;
    for (uint bin = id; bin < ${BINS}; bin += size) out[get_group_id(0) * ${BINS} + bin] = room[bin];`,
    packedBytes: `
    if (id == 0) vstore4((uint4)(0), 0, room);
    BARRIER;
    uint own = in[gid] % ${BINS};
    atomic_add(room + own / 4, 1u << own % 4 * 8);
    BARRIER;
    for (uint bin = id; bin < ${BINS}; bin += size) {
      out[get_group_id(0) * ${BINS} + bin] = room[bin / 4] >> bin % 4 * 8 & 0xff;
    }`,
    privateBins: `
    uint bins[${BINS}] = {0};
    room[id] = in[gid];
    BARRIER;
    for (uint n = 0; n < size; n++) bins[room[(id + n) % size] % ${BINS}]++;
    for (uint bin = id; bin < ${BINS}; bin += size) out[get_group_id(0) * ${BINS} + bin] = bins[bin];`,
  },
};

const bitonicSort: Idiom = {
  layout: IN_ROWS,
  launch: byGroup((values) => values.toSorted((a, b) => a - b)),
  algorithms: {
    swapping: `
    room[id] = in[gid];
    for (uint run = 2; run <= size; run <<= 1) {
      for (uint gap = run >> 1; gap > 0; gap >>= 1) {
        BARRIER;
        uint other = id ^ gap;
        if (other > id) {
          uint low = room[id], high = room[other];
          if ((low > high) == ((id & run) == 0)) { room[id] = high; room[other] = low; }
        }
      }
    }
    BARRIER;
    out[gid] = room[id];`,
    minAndMax: `
    uint own = in[gid];
    for (uint run = 2; run <= size; run *= 2) {
      for (uint gap = run / 2; gap != 0; gap /= 2) {
        room[id] = own;
        BARRIER;
        uint other = room[id ^ gap];
        own = !(id & run) == !(id & gap) ? min(own, other) : max(own, other);
        BARRIER;
      }
    }
    out[gid] = own;`,
  },
};

/** The side of the largest square group, up to 4 × 4, of a number of work-items. */
const tileSide = (items: number): number => items >= 16 ? 4 : items >= 4 ? 2 : 1;

/** The side of the matrices and of the grid. No tile divides it. */
const SIDE = 7;

/** A launch on `grids` square inputs, of which each group takes one tile. `model` gives one cell of the result. */
const byTile = (
  grids: number,
  model: (inputs: number[], row: number, column: number) => number,
): Idiom["launch"] =>
(items, t) => {
  const inputs = seeded(t, grids * SIDE ** 2);
  const tile = tileSide(items);
  const covered = Math.ceil(SIDE / tile) * tile;
  return {
    args: { in: Uint32Array.from(inputs), out: untouched(SIDE ** 2), side: SIDE },
    expected: times(SIDE ** 2, (n) => model(inputs, Math.floor(n / SIDE), n % SIDE)),
    global: [covered, covered],
    local: [tile, tile],
  };
};

const tiledProduct: Idiom = {
  layout: IN_TILES,
  launch: byTile(
    2,
    (inputs, row, column) =>
      sum(indices(SIDE).map((n) => inputs[row * SIDE + n] * inputs[(SIDE + n) * SIDE + column])),
  ),
  algorithms: {
    padded: `
    uint total = 0;
    for (int start = 0; start < side; start += tile) {
      first[y][x] = row < side && start + x < side ? in[row * side + start + x] : 0;
      second[y][x] = column < side && start + y < side ? in[(side + start + y) * side + column] : 0;
      BARRIER;
      for (int n = 0; n < tile; n++) total += first[y][n] * second[n][x];
      BARRIER;
    }
    if (row < side && column < side) out[row * side + column] = total;`,
    prefetched: `
    #define LOAD(start) (uint2)(in[min(row, side - 1) * side + min(start + x, side - 1)], \\
                                in[(side + min(start + y, side - 1)) * side + min(column, side - 1)])
    uint total = 0;
    uint2 next = LOAD(0);
    int start = 0;
    do {
      first[y][x] = next.s0;
      second[x][y] = next.s1;
      BARRIER;
      next = LOAD(start + tile);
      for (int n = 0; n < tile; n++) {
        if (start + n == side) break;
        total = mad24(first[y][n], second[x][n], total);
      }
      BARRIER;
    } while ((start += tile) < side);
    if (row >= side || column >= side) return;
    out[row * side + column] = total;`,
  },
};

const CROSS =
  "first[y][x + 1] + first[y + 2][x + 1] + 2 * first[y + 1][x] + 3 * first[y + 1][x + 2]";
const CLAMPED = "#define AT(r, c) in[clamp(r, 0, side - 1) * side + clamp(c, 0, side - 1)]";

const stencil: Idiom = {
  layout: IN_TILES,
  launch: byTile(1, (inputs, row, column) => {
    const clamped = (n: number): number => Math.min(Math.max(n, 0), SIDE - 1);
    const at = (down: number, right: number): number =>
      inputs[clamped(row + down) * SIDE + clamped(column + right)];
    return at(-1, 0) + at(1, 0) + 2 * at(0, -1) + 3 * at(0, 1);
  }),
  algorithms: {
    edgesLoadHalo: `
    ${CLAMPED}
    first[y + 1][x + 1] = AT(row, column);
    if (x == 0) first[y + 1][0] = AT(row, column - 1);
    if (x == tile - 1) first[y + 1][tile + 1] = AT(row, column + 1);
    if (y == 0) first[0][x + 1] = AT(row - 1, column);
    if (y == tile - 1) first[tile + 1][x + 1] = AT(row + 1, column);
    BARRIER;
    if (row < side && column < side) out[row * side + column] = ${CROSS};`,
    allLoadHalo: `
    ${CLAMPED}
    for (int r = y; r < tile + 2; r += tile) {
      for (int c = x; c < tile + 2; c += tile) first[r][c] = AT(row - y + r - 1, column - x + c - 1);
    }
    BARRIER;
    if (row >= side) return;
    if (column >= side) return;
    out[row * side + column] = ${CROSS};`,
  },
};

export const IDIOMS: Readonly<Record<string, Idiom>> = {
  reduction,
  scan,
  histogram,
  bitonicSort,
  tiledProduct,
  stencil,
};
