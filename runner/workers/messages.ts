/**
 * Messages as a stream of bytes, in either direction. Each is a line of JSON, followed by the contents of
 * its `Uint8Array`s. In the JSON, `{ [token]: length }` stands for each array. Unlike `node:v8`, which
 * makes two copies of an array, this makes none.
 */
import { Buffer } from "node:buffer";

const LINE_FEED = 10;

/** The bytes of a message, in several parts. Its arrays are among them, uncopied. */
export function encodeMessage(token: string, message: unknown): Uint8Array[] {
  const arrays: Uint8Array[] = [];
  const json = JSON.stringify(message, (_, value) => {
    if (!(value instanceof Uint8Array)) return value;
    arrays.push(value);
    return { [token]: value.length };
  });
  return [new TextEncoder().encode(`${json}\n`), ...arrays];
}

/** Frees each chunk of a stream once `take` has had it. The garbage collector would let a large message's pile up. */
export const freeingChunks = (take: (chunk: Uint8Array) => void) => (chunk: Uint8Array): void => {
  take(chunk);
  (chunk.buffer as ArrayBuffer).transfer(0);
};

/** Returns a function that takes the stream in chunks of any length, and calls `onMessage` with each whole message. */
export function messageDecoder(
  token: string,
  onMessage: (message: unknown) => void,
): (chunk: Uint8Array) => void {
  /** Pauses whenever it needs the next chunk. */
  function* decode(): Generator<void, never, Uint8Array> {
    let rest: Uint8Array = new Uint8Array();
    for (;;) {
      const line: Uint8Array[] = [];
      for (; !rest.includes(LINE_FEED); rest = yield) line.push(Buffer.from(rest));
      const end = rest.indexOf(LINE_FEED);
      const json = Buffer.concat([...line, rest.subarray(0, end)]).toString();
      rest = rest.subarray(end + 1);

      const arrays: Uint8Array[] = [];
      const allocate = (_: string, value: Record<string, number> | null): unknown => {
        if (value?.[token] === undefined) return value;
        arrays.push(new Uint8Array(value[token]));
        return arrays.at(-1);
      };
      const message = JSON.parse(json, json.includes(token) ? allocate : undefined);
      for (const array of arrays) {
        for (let filled = 0; filled < array.length;) {
          if (rest.length === 0) rest = yield;
          const piece = rest.subarray(0, array.length - filled);
          array.set(piece, filled);
          filled += piece.length;
          rest = rest.subarray(piece.length);
        }
      }
      onMessage(message);
    }
  }
  const decoder = decode();
  decoder.next();
  return (chunk) => void decoder.next(chunk);
}
