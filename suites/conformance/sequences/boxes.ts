/** The geometry of commands. In the model, each one reads or writes a box of bytes. */
import { type MemoryKind, PIXEL_SIZE } from "./memory_kinds.ts";
import type { Layout, Step, Triple } from "./sequence.ts";

export interface Box {
  /** Bytes in a row, rows and slices. */
  size: Triple;
  rowPitch: number;
  slicePitch: number;
  /** Its first byte, and the one after its last. */
  start: number;
  end: number;
}

/** A region of pixels as one of bytes. */
export const inBytes = ([width, height, depth]: Triple): Triple => [
  width * PIXEL_SIZE,
  height,
  depth,
];

/** The box of `size` at a layout, in an image if `kind` is one. */
export function boxAt({ origin, pitches }: Layout, size: Triple, kind?: MemoryKind): Box {
  const [width, height, depth] = size;
  const [row, rows] = kind?.image ? inBytes(kind.image.extent) : size;
  const [rowPitch, slicePitch] = pitches ?? [row, row * rows];
  const [x, y, z] = kind?.image ? inBytes(origin) : origin;
  const start = x + y * rowPitch + z * slicePitch;
  const end = start + width + (height - 1) * rowPitch + (depth - 1) * slicePitch;
  return { size, rowPitch, slicePitch, start, end };
}

/** The offset of each row of a box, with its row and its slice. */
export function rowsOf(
  { size: [, height, depth], start, rowPitch, slicePitch }: Box,
): { at: number; y: number; z: number }[] {
  return Array.from({ length: height * depth }, (_, n) => {
    const [y, z] = [n % height, Math.floor(n / height)];
    return { at: start + y * rowPitch + z * slicePitch, y, z };
  });
}

/** The bytes of a box, without the padding between its rows. */
export function gather(memory: Uint8Array, box: Box): Uint8Array {
  const [width, height, depth] = box.size;
  const bytes = new Uint8Array(width * height * depth);
  rowsOf(box).forEach(({ at }, n) => bytes.set(memory.subarray(at, at + width), n * width));
  return bytes;
}

/** The opposite of {@linkcode gather}. */
export function scatter(bytes: Uint8Array, memory: Uint8Array, box: Box): void {
  const [width] = box.size;
  rowsOf(box).forEach(({ at }, n) => memory.set(bytes.subarray(n * width, (n + 1) * width), at));
}

/** A step's region in bytes. */
export const sizeOf = ({ command, region }: Step): Triple =>
  command.startsWith("images/") ? inBytes(region) : region;
