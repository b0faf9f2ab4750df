/** Comparing what two runs of a launch have left, value by value. */
import { Buffer } from "node:buffer";
import { median } from "../../base/statistics.ts";
import { channelsOf, type ScalarName } from "../../ffi/mod.ts";
import { type FloatType, integerType, TYPES, type Value } from "../../suites/kit/numbers/types.ts";
import { type Contents, type Launch, volumeOf } from "./launch.ts";
import { type Leaf, leavesOf, numericLayout } from "./layout.ts";
import type { Parameter } from "./parameter.ts";

/** A range of a memory, with the type through which the kernel sees it. */
export interface View {
  /** The parameter's name. */
  name: string;
  memory: number;
  /** In bytes. */
  offset: number;
  size: number;
  /** The size of one element. */
  stride: number;
  /** The scalars of one element. */
  leaves: Leaf[];
  /** An image's size. */
  extent?: number[];
  /** Its integers are rounded floats, which may be off by one. */
  isNormalised?: boolean;
  /** Its type is not known, so a difference may be in padding or in the last bit of a float. */
  isOpaque?: boolean;
  /** The kernel only reads it. */
  isConst?: boolean;
}

/** One scalar that two runs disagree about. */
export interface Difference {
  view: View;
  /** The number of the scalar within its view. */
  index: number;
  leaf: Leaf;
  expected: Value;
  actual: Value;
  /** Infinite if either is not a finite number. */
  distance: number;
  /** The distance that the tolerance allows. */
  allowed: number;
}

/** Which values to compare, and how closely. */
export interface Strictness {
  /** Only those that the expected run has changed, since it ran only some groups. */
  isSample?: boolean;
  /** A float may also be off by the tolerance times its view's median size, where cancellation cannot be measured. */
  allowsCancellation?: boolean;
  /** The part of the tolerance to allow. Default: 1. */
  share?: number;
}

/** By type, the tolerance where the user gives none. */
const TOLERANCES: Readonly<Record<string, number>> = { half: 1e-2, float: 1e-4, double: 1e-10 };
/** Bytes that are compared at once, to skip what is equal. */
const BLOCK = 4096;
const BYTE = numericLayout("uchar");

/** The number of scalars in a view. */
export const scalarCount = ({ size, stride, leaves }: View): number =>
  Math.ceil(size / stride) * leaves.length;

/** The byte offset of a scalar within its memory. */
export const offsetOf = (
  { view, index, leaf }: Pick<Difference, "view" | "index" | "leaf">,
): number => view.offset + Math.floor(index / view.leaves.length) * view.stride + leaf.offset;

/** Such as `p[33].x`, or `image(3, 4).y`. */
export function placeOf({ view: { name, leaves, extent }, index, leaf }: Difference): string {
  const element = Math.floor(index / leaves.length);
  const pixel = extent?.map((size, axis) =>
    Math.floor(element / volumeOf(extent.slice(0, axis))) % size
  );
  return `${name}${pixel ? `(${pixel.join(", ")})` : `[${element}]`}${leaf.path}`;
}

/** A value with no more digits than its type has. */
export function formatScalar(value: Value, type: ScalarName): string {
  const scalar = TYPES[type];
  if (scalar.kind === "integer") return String(value);
  const lengths = Array.from({ length: 17 }, (_, n) => n + 1);
  const shortest = lengths.map((digits) => Number(Number(value).toPrecision(digits)));
  return String(shortest.find((each) => scalar.round(each) === value) ?? value);
}

/** Such as `p[33].x is 1, and 2 on Oclgrind`. */
export function describeDifference(difference: Difference, where: string): string {
  const { actual, expected, leaf: { type } } = difference;
  const [found, wanted] = [actual, expected].map((value) => formatScalar(value, type));
  return `${placeOf(difference)} is ${found}, and ${wanted} ${where}`;
}

/** A union's floats are compared as integers, since another member may be the one in use. */
const asCompared = (leaf: Leaf): Leaf =>
  leaf.isInUnion
    ? { ...leaf, type: integerType(TYPES[leaf.type].bytes, true).name as ScalarName }
    : leaf;

/** The views of a launch's memories. Where arguments overlap, the kernel's writes decide the type. */
function viewsOf({ args, memories }: Launch, parameters: readonly Parameter[] | undefined): View[] {
  const views = args.flatMap((argument, n): View[] => {
    const parameter = parameters?.[n];
    const name = parameter?.name ?? `argument${n}`;
    if (argument.kind === "image") {
      const { memory, format, extent } = argument;
      const channels = channelsOf(format);
      const size = memories[memory].bytes.length;
      const stride = size / volumeOf(extent);
      const type = channels?.type ?? "uchar";
      const leaves = Array.from({ length: stride / TYPES[type].bytes }, (_, lane): Leaf => ({
        path: stride > TYPES[type].bytes ? `[${lane}]` : "",
        offset: lane * TYPES[type].bytes,
        type,
        isInUnion: false,
      }));
      const { isNormalised } = channels ?? {};
      return [{
        name,
        memory,
        offset: 0,
        size,
        stride,
        leaves,
        extent,
        isNormalised,
        isOpaque: !channels,
        isConst: parameter?.kind === "image" && parameter.isConst,
      }];
    }
    if (argument.kind !== "buffer") return [];
    const { layout, isConst } = parameter?.kind === "buffer"
      ? parameter
      : { layout: undefined, isConst: false };
    const { memory, offset, size, type } = argument;
    const isOpaque = !layout && !type && !/\bvoid\b/.test(parameter?.declaration ?? "");
    const element = type ? numericLayout(type) : layout ?? BYTE;
    const leaves = Array.from(leavesOf(element), asCompared);
    return [{ name, memory, offset, size, stride: element.size, leaves, isOpaque, isConst }];
  });
  const covers = (a: View, b: View): boolean =>
    a.memory === b.memory && a.offset <= b.offset && a.offset + a.size >= b.offset + b.size;
  return views.toSorted((a, b) => Number(!!a.isConst) - Number(!!b.isConst))
    .filter((view, n, sorted) => !sorted.slice(0, n).some((earlier) => covers(earlier, view)))
    .filter(({ leaves }) => leaves.length > 0);
}

/** Infinite if either is not a finite number. Both are numbers, or both are bigints. */
function distanceBetween(a: Value, b: Value): number {
  const gap = Math.abs(Number((a as number) - (b as number)));
  return Number.isNaN(gap) ? Infinity : gap;
}

/** A device may flush subnormals to zero. Otherwise they have few bits, so that a few ulp are much. */
const allowedNearZero = (type: FloatType, actual: number): number =>
  actual === 0 ? type.minNormal : 16 * type.least;

const dataOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Compares runs of one launch. Padding is never compared. */
export class Comparison {
  readonly views: readonly View[];
  readonly #launch: Launch;
  readonly #tolerance: number | undefined;

  /** `tolerance` is how far a float may be off, as a fraction. */
  constructor(launch: Launch, parameters: readonly Parameter[] | undefined, tolerance?: number) {
    this.views = viewsOf(launch, parameters);
    this.#launch = launch;
    this.#tolerance = tolerance;
  }

  /** The number of scalars in the views that the kernel may write. */
  get size(): number {
    return this.views.filter(({ isConst }) => !isConst).reduce(
      (sum, view) => sum + scalarCount(view),
      0,
    );
  }

  /** The name of the parameter through which the kernel sees a memory. */
  nameOf(memory: number): string {
    return this.views.find((view) => view.memory === memory)?.name ?? "a buffer";
  }

  #bytesOf(contents: Contents, memory: number): Uint8Array {
    return contents[memory] ?? this.#launch.memories[memory].bytes;
  }

  /** The median size of a view's first floats. */
  #typicalSize(view: View, data: DataView): number {
    const sizes: number[] = [];
    for (let index = 0; index < Math.min(scalarCount(view), 1001); index++) {
      const leaf = view.leaves[index % view.leaves.length];
      const type = TYPES[leaf.type];
      const at = offsetOf({ view, index, leaf });
      if (type.kind !== "float" || at + type.bytes > data.byteLength) continue;
      sizes.push(Math.abs(type.read(data, at)));
    }
    return median(sizes.filter(Number.isFinite)) || 0;
  }

  *#differencesIn(
    view: View,
    expectedBytes: Uint8Array,
    actualBytes: Uint8Array,
    { isSample, allowsCancellation, share = 1 }: Strictness,
  ): Generator<Difference> {
    const { leaves, stride, offset } = view;
    const before = this.#launch.memories[view.memory].bytes;
    const [wanted, found] = [expectedBytes, actualBytes].map(dataOf);
    const typical = allowsCancellation ? this.#typicalSize(view, wanted) : 0;
    const end = offset + view.size;
    const step = Math.ceil(BLOCK / stride) * stride;
    const isSame = (a: Uint8Array, b: Uint8Array, at: number, length: number): boolean => {
      for (let n = at; n < at + length; n++) if (a[n] !== b[n]) return false;
      return true;
    };
    // Another group may have written the other bytes of a value.
    const hasWrongWrite = (at: number, length: number): boolean =>
      expectedBytes.subarray(at, at + length).some((byte, n) =>
        byte !== before[at + n] && byte !== actualBytes[at + n]
      );
    for (let start = offset; start < end; start += step) {
      const stop = Math.min(start + step, end);
      if (
        Buffer.compare(expectedBytes.subarray(start, stop), actualBytes.subarray(start, stop)) === 0
      ) continue;
      let index = (start - offset) / stride * leaves.length - 1;
      for (let element = start; element < stop; element += stride) {
        for (const leaf of leaves) {
          const type = TYPES[leaf.type];
          const at = element + leaf.offset;
          index++;
          if (at + type.bytes > end || isSame(expectedBytes, actualBytes, at, type.bytes)) continue;
          if (isSample && !hasWrongWrite(at, type.bytes)) continue;
          const [expected, actual] = [type.read(wanted, at), type.read(found, at)];
          if (Object.is(expected, actual)) continue;
          const size = Math.max(typical, Math.abs(Number(expected)));
          const allowed = type.kind === "integer"
            ? Number(!!view.isNormalised)
            : Number.isFinite(size)
            ? (this.#tolerance ?? TOLERANCES[type.name]) * size +
              allowedNearZero(type, Number(actual))
            : 0;
          const distance = distanceBetween(actual, expected);
          if (distance > share * allowed) {
            yield { view, index, leaf, expected, actual, distance, allowed };
          }
        }
      }
    }
  }

  /** The values that differ by more than the tolerance. */
  *differences(
    expected: Contents,
    actual: Contents,
    strictness: Strictness = {},
  ): Generator<Difference> {
    for (const view of this.views) {
      const [wanted, found] = [expected, actual].map((each) => this.#bytesOf(each, view.memory));
      if (wanted !== found) yield* this.#differencesIn(view, wanted, found, strictness);
    }
  }

  firstDifference(
    expected: Contents,
    actual: Contents,
    strictness?: Strictness,
  ): Difference | undefined {
    return this.differences(expected, actual, strictness).next().value;
  }

  /** Whether the expected run has left a value as it was. */
  wasLeftAlone(difference: Difference): boolean {
    return this.isRightIn([], { ...difference, allowed: 0 });
  }

  /** Whether a run has the expected value where another run differs. */
  isRightIn(contents: Contents, difference: Difference): boolean {
    const { view, leaf, expected, allowed } = difference;
    const actual = TYPES[leaf.type].read(
      dataOf(this.#bytesOf(contents, view.memory)),
      offsetOf(difference),
    );
    return Object.is(actual, expected) || distanceBetween(actual, expected) <= allowed;
  }

  /** Whether each view has the same elements in both runs, in any order. */
  isPermutation(expected: Contents, actual: Contents): boolean {
    const differing = new Set(this.differences(expected, actual).map(({ view }) => view));
    return differing.values().every(({ memory, offset, size, stride, leaves }) => {
      const [wanted, found] = [expected, actual].map((contents) => {
        const data = dataOf(this.#bytesOf(contents, memory));
        return Array.from(
          { length: Math.floor(size / stride) },
          (_, n) =>
            leaves.map((leaf) => TYPES[leaf.type].read(data, offset + n * stride + leaf.offset))
              .join(),
        ).sort();
      });
      return wanted.every((element, n) => element === found[n]);
    });
  }
}
