/** Comparing the buffers that two runs of a kernel have left. */
import { Buffer } from "node:buffer";
import { paddedWidth, TYPES, type Value } from "../../suites/kit/numbers/types.ts";
import type { BufferLayout } from "./request.ts";

/** A value that is not the expected one. */
export interface ValueDifference {
  buffer: BufferLayout;
  /** Counted in scalars, from the start of the buffer. */
  index: number;
  expected: Value;
  actual: Value;
  /** The largest absolute error that is allowed. */
  limit: number;
}

/** By type, the tolerance where the user gives none. It leaves room for fused and reordered arithmetic. */
const TOLERANCES: Readonly<Record<string, number>> = { half: 1e-2, float: 1e-4, double: 1e-10 };

function* differencesIn(
  buffer: BufferLayout,
  expected: DataView,
  actual: DataView,
  tolerance: number | undefined,
): Generator<ValueDifference> {
  const type = TYPES[buffer.type];
  const count = buffer.size / type.bytes;
  const share = type.kind === "float" ? tolerance ?? TOLERANCES[type.name] : 0;
  // A value near zero is often the difference of larger ones, and so has their error.
  const sizes = Array.from(
    { length: Math.min(count, 1001) },
    (_, n) => Math.abs(Number(type.read(expected, n * type.bytes))),
  );
  const typical = sizes.filter(Number.isFinite).sort((a, b) => a - b).at(sizes.length >> 1) ?? 0;
  for (let index = 0; index < count; index++) {
    // The fourth lane of a vector of three may hold anything.
    if (index % paddedWidth(buffer.lanes) >= buffer.lanes) continue;
    const wanted = type.read(expected, index * type.bytes);
    const found = type.read(actual, index * type.bytes);
    if (wanted === found || Object.is(wanted, found)) continue;
    const limit = share && Number.isFinite(wanted)
      ? share * Math.max(typical, Math.abs(Number(wanted)))
      : 0;
    if (!share || !(Math.abs(Number(found) - Number(wanted)) <= limit)) {
      yield { buffer, index, expected: wanted, actual: found, limit };
    }
  }
}

/** The values of all buffers that differ. A float may be off by `tolerance` times its size, or its buffer's median size. */
export function* findDifferences(
  buffers: readonly BufferLayout[],
  expected: Uint8Array,
  actual: Uint8Array,
  tolerance: number | undefined,
): Generator<ValueDifference> {
  for (const buffer of buffers) {
    const [wanted, found] = [expected, actual].map((all) =>
      all.subarray(buffer.offset, buffer.offset + buffer.size)
    );
    const viewOf = (bytes: Uint8Array): DataView =>
      new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (Buffer.compare(wanted, found) !== 0) {
      yield* differencesIn(buffer, viewOf(wanted), viewOf(found), tolerance);
    }
  }
}

/** Such as `out[3]` or `out[3].s1`. */
export function placeOf({ buffer: { name, lanes }, index }: ValueDifference): string {
  const stride = paddedWidth(lanes);
  return `${name}[${Math.floor(index / stride)}]${
    lanes > 1 ? `.s${(index % stride).toString(16)}` : ""
  }`;
}
