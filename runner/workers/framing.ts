/**
 * A worker's own bytes on a stream that drivers print to as well. They go in frames: a token that no driver
 * can guess, a length, that many bytes, and a line feed. A pipe takes a frame in one atomic write, so not
 * even another thread's output can get inside it.
 */
import { Buffer } from "node:buffer";

/** `PIPE_BUF`, the longest write to a pipe that is atomic. */
export const LONGEST_FRAME: number = Deno.build.os === "linux" ? 4096 : 512;
const LENGTH_BYTES = 2;
/** Standard output is line-buffered, and would split a frame that did not end a line. */
const END = "\n";

/** Writes `bytes` as frames. The array that `write` gets is used again for the next frame. */
export function writeFrames(
  token: string,
  bytes: Uint8Array,
  write: (frame: Uint8Array) => void,
): void {
  const start = token.length + LENGTH_BYTES;
  const capacity = LONGEST_FRAME - start - END.length;
  const frame = Buffer.allocUnsafe(start + Math.min(capacity, bytes.length) + END.length);
  frame.write(token);
  for (let offset = 0; offset < bytes.length; offset += capacity) {
    const piece = bytes.subarray(offset, offset + capacity);
    frame.writeUInt16LE(piece.length, token.length);
    frame.set(piece, start);
    frame.write(END, start + piece.length);
    write(frame.subarray(0, start + piece.length + END.length));
  }
}

/**
 * Returns a function that takes the stream in chunks of any length, and separates the frames' contents from the
 * noise. The arrays that the callbacks get are overwritten afterwards.
 */
export function frameDecoder(
  token: string,
  onContent: (bytes: Uint8Array) => void,
  onNoise: (bytes: Uint8Array) => void,
): (chunk: Uint8Array) => void {
  const mark = Buffer.from(token);
  const start = mark.length + LENGTH_BYTES;
  /** The end of the stream so far, if that is or may be the beginning of a frame. */
  let held: Buffer = Buffer.alloc(0);
  /** The memory behind `held`. It is reused, since garbage would pile up during a large message. */
  let storage = held;
  function take(count: number): Uint8Array {
    const taken = held.subarray(0, count);
    held = held.subarray(count);
    return taken;
  }
  return (chunk) => {
    const length = held.length + chunk.length;
    if (storage.length < length) storage = Buffer.alloc(2 * length);
    storage.set(held);
    storage.set(chunk, held.length);
    held = storage.subarray(0, length);
    for (let found; (found = held.indexOf(mark)) >= 0;) {
      if (found > 0) onNoise(take(found));
      const end = held.length < start ? Infinity : start + held.readUInt16LE(mark.length);
      if (held.length < end + END.length) return;
      onContent(take(end + END.length).subarray(start, end));
    }
    let overlap = Math.min(held.length, mark.length - 1);
    while (!mark.subarray(0, overlap).equals(held.subarray(held.length - overlap))) overlap--;
    if (overlap < held.length) onNoise(take(held.length - overlap));
  };
}
