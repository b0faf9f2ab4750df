/**
 * Messages on a stream that drivers print to as well. Each goes as frames: a token that no driver can
 * guess, a mark, a piece of the JSON and a line feed. A frame is short enough for a pipe to take in one
 * piece, so not even another thread's output can get inside it.
 */

/** With the token, within the 512 bytes that POSIX lets a pipe write atomically. */
const PIECE = 448;
const MORE = "+";
const LAST = ".";

/** The frames of a message, in ASCII. */
export function encodeFrames(token: string, message: unknown): string[] {
  const json = JSON.stringify(message)
    .replace(/[^ -~]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return Array.from({ length: Math.ceil(json.length / PIECE) }, (_, n) => {
    const end = (n + 1) * PIECE;
    return `${token}${end < json.length ? MORE : LAST}${json.slice(n * PIECE, end)}\n`;
  });
}

/** Takes a stream apart into messages and everything else. */
export class FrameDecoder {
  readonly #token: string;
  readonly #onMessage: (message: unknown) => void;
  readonly #onNoise: (text: string) => void;
  /** The end of the stream so far, where it may be the start of a frame. */
  #held = "";
  #json = "";

  constructor(
    token: string,
    onMessage: (message: unknown) => void,
    onNoise: (text: string) => void,
  ) {
    this.#token = token;
    this.#onMessage = onMessage;
    this.#onNoise = onNoise;
  }

  /** Takes the next stretch of the stream, which may end anywhere. */
  push(stretch: string): void {
    let text = this.#held + stretch;
    for (let start; (start = text.indexOf(this.#token)) >= 0;) {
      this.#onNoise(text.slice(0, start));
      const end = text.indexOf("\n", start);
      if (end < 0) return void (this.#held = text.slice(start));
      const frame = text.slice(start + this.#token.length, end);
      text = text.slice(end + 1);
      this.#json += frame.slice(1);
      if (frame[0] === MORE) continue;
      const json = this.#json;
      this.#json = "";
      this.#onMessage(JSON.parse(json));
    }
    let keep = Math.min(text.length, this.#token.length - 1);
    while (!this.#token.startsWith(text.slice(text.length - keep))) keep--;
    this.#onNoise(text.slice(0, text.length - keep));
    this.#held = text.slice(text.length - keep);
  }
}
