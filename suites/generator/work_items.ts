/** The work-items of a launch on the host: their ids, and the values that their variables begin with. */
import { times } from "../kit/numbers/inputs.ts";
import { mix } from "../kit/patterns/pattern.ts";
import { CANVAS_ROWS } from "./images.ts";
import {
  ATOMICS,
  cellsIn,
  isUnsigned,
  type Jump,
  productOf,
  type Source,
  type Tree,
  type Variable,
} from "./tree.ts";

/** One work-item. */
export interface WorkItem {
  ids: Readonly<Partial<Record<Source, number>>>;
  /** The cells of each variable that it has used so far, by the variable's number. Each list is replaced, never changed. */
  cells: (readonly bigint[])[];
  /** The turn of each loop that it is in, by the loop's id. */
  turns: number[];
  /** The value that it has written to each row of the canvas. The list is replaced, never changed. */
  painted: readonly (bigint | undefined)[];
  /** The jump that it is taking. It runs no statement until that has arrived. */
  exit?: { jump: Jump; label?: number };
}

/** All the work-items of a launch, by group, and the counters that they share. */
export interface LaunchState {
  groups: WorkItem[][];
  counters: bigint[];
  /** The operations that the host has spent on getting here. */
  cost: number;
}

/** What a cell of global memory holds until it is written. */
export const UNTOUCHED = 0xa5a5a5a5n;

/** The inputs from one variable's first to the next one's. Neighbouring work-items share most of theirs. */
export const INPUTS_APART = 64;

/** The inputs of a launch reach this far beyond its last work-item. */
export const inputsBeyond = (variables: readonly Variable[]): number =>
  Math.max(
    INPUTS_APART,
    ...variables.map((each) => INPUTS_APART * each.number + Math.max(INPUTS_APART, cellsIn(each))),
  );

/** The value of an input word as a variable's first. */
export function startingValue({ type, modulus }: Variable, word: number): bigint {
  if (!modulus) {
    return BigInt.asUintN(
      type.scalar.bits,
      type.scalar.bits > 32 ? BigInt(word) * WIDENING : BigInt(word),
    );
  }
  return BigInt(word % modulus - (isUnsigned(type) ? 0 : modulus >> 1));
}

/** The factor that spreads an input word over all the bits of a `ulong`. */
export const WIDENING = 0x9e3779b97f4a7c15n;

/** The cells that a variable begins with. Those of constant memory are the same for every work-item. */
export function startingCells(variable: Variable, inputSeed: number, gid: number): bigint[] {
  if (variable.storage === "pointer") return [0n];
  if (variable.storage === "global") return [UNTOUCHED];
  const first = inputSeed + INPUTS_APART * variable.number +
    (variable.storage === "constant" ? 0 : gid);
  const given = (variable.given ?? Infinity) * variable.type.lanes;
  return times(
    cellsIn(variable),
    (cell) => cell < given ? startingValue(variable, mix(first + cell | 0) >>> 0) : 0n,
  );
}

/** The place in each dimension of the `index`th of some. */
const position = (index: number, sizes: readonly number[]): number[] =>
  sizes.map((size, axis) => Math.floor(index / productOf(sizes.slice(0, axis))) % size);

/** A launch before its first statement. */
export function startLaunch({ local, groups }: Pick<Tree, "local" | "groups">): LaunchState {
  const global = local.map((size, axis) => size * groups[axis]);
  function workItem(group: number[], lid: number): WorkItem {
    const own = position(lid, local);
    const whole = own.map((id, axis) => group[axis] * local[axis] + id);
    const ids: Partial<Record<Source, number>> = {
      lid,
      gid: whole.reduce((sum, id, axis) => sum + id * productOf(global.slice(0, axis)), 0),
    };
    for (let axis = 0; axis < 3; axis++) {
      ids[`get_local_id(${axis})`] = own[axis] ?? 0;
      ids[`get_global_id(${axis})`] = whole[axis] ?? 0;
      ids[`get_group_id(${axis})`] = group[axis] ?? 0;
      ids[`get_local_size(${axis})`] = local[axis] ?? 1;
      ids[`get_num_groups(${axis})`] = groups[axis] ?? 1;
    }
    return { ids, cells: [], turns: [], painted: Array(CANVAS_ROWS) };
  }
  return {
    groups: times(
      productOf(groups),
      (n) => times(productOf(local), (lid) => workItem(position(n, groups), lid)),
    ),
    counters: ATOMICS.map(() => 0n),
    cost: 0,
  };
}

/** A state that can be changed without changing this one. */
export function copyState({ groups, counters, cost }: LaunchState): LaunchState {
  return {
    groups: groups.map((items) =>
      items.map((item) => ({ ...item, cells: [...item.cells], turns: [] }))
    ),
    counters: [...counters],
    cost,
  };
}
