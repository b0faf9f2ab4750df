/** Standard output and standard error. */
import { oneLine, type Paint, painter, plain, type Style } from "../base/format.ts";
import { InputError } from "../base/input.ts";
import { describeFileError } from "../report/stored/files.ts";
import {
  type Block,
  type Cell,
  type TableBlock,
  textOf,
  type Tone,
  toneOf,
} from "../report/views/document.ts";

const STYLES: Record<Tone, Style> = { good: "green", bad: "red", warn: "yellow", quiet: "dim" };
const ERASE_LINE = "\r\x1b[K";
/** One endless name must not push a whole column off the screen. */
const WIDEST_COLUMN = 60;

/** One output stream, with a status line at its foot if it is a terminal. */
export class Terminal {
  readonly name: string;
  readonly paint: Paint;
  /** The error that ended the writing, such as a full disk. Later text is dropped. */
  failure: unknown;
  readonly #stream: typeof Deno.stdout;
  readonly #live: boolean;
  readonly #closed = new AbortController();
  #status = "";

  constructor(stream: typeof Deno.stdout, name: string) {
    this.name = name;
    this.#stream = stream;
    const readable =
      Deno.permissions.querySync({ name: "env", variable: "TERM" }).state === "granted";
    this.#live = stream.isTerminal() && !(readable && Deno.env.get("TERM") === "dumb");
    this.paint = painter(this.#live && !Deno.noColor);
  }

  /** Whether a person is watching, rather than a file or a pipe. */
  get isLive(): boolean {
    return this.#live;
  }

  /** Fires when the reader has gone, as `head` does. Writing is then a quiet no-op. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Writes text as it is. */
  write(text: string): void {
    const bytes = new TextEncoder().encode(text);
    try {
      for (let done = 0; done < bytes.length && !this.closed.aborted && !this.failure;) {
        done += this.#stream.writeSync(bytes.subarray(done));
      }
    } catch (error) {
      if (error instanceof Deno.errors.BrokenPipe) this.#closed.abort();
      else this.failure = error;
    }
  }

  /** Throws if some of the text could not be written. */
  requireWritten(): void {
    if (this.failure) {
      throw new InputError(`cannot write ${this.name}: ${describeFileError(this.failure)}`);
    }
  }

  /** Writes a line above the status line. The caller has made its text safe. */
  line(text: string = ""): void {
    this.write(`${this.#status && ERASE_LINE}${text}\n${this.#status}`);
  }

  /** Replaces the status line; an empty text removes it. */
  status(text: string): void {
    if (!this.#live || (text === "" && this.#status === "")) return;
    // A terminal that has been closed has no size to ask for.
    const columns = this.#stream.isTerminal() && Deno.consoleSize().columns;
    this.#status = text && this.paint("dim", text.slice(0, (columns || 80) - 1));
    this.write(ERASE_LINE + this.#status);
  }

  /** Colours text by its tone. */
  tone(tone: Tone | undefined, text: string): string {
    return tone ? this.paint(STYLES[tone], text) : text;
  }

  /** Lays out blocks, whose text may come from anywhere. */
  show(blocks: readonly Block[]): void {
    for (const block of blocks) for (const line of this.#lines(block)) this.line(line);
  }

  #lines(block: Block): string[] {
    if (block.kind === "table") return this.#table(block);
    if (block.kind === "list") return block.items.map(oneLine);
    if (block.kind === "code") return plain(block.text).split("\n").map((line) => `  ${line}`);
    const text = this.tone(block.tone, oneLine(block.text));
    if (block.kind === "heading") return ["", this.paint("bold", text)];
    return [block.kind === "title" ? this.paint("bold", text) : text];
  }

  #table({ head, rows }: TableBlock): string[] {
    const all: Cell[][] = [head.map((text) => ({ text, tone: "quiet" })), ...rows];
    const split = all.map((row) => row.map((cell) => textOf(cell).split("\n").map(oneLine)));
    const widths = head.map((_, column) =>
      Math.min(
        WIDEST_COLUMN,
        split.flatMap((row) => row[column]).reduce((n, s) => Math.max(n, s.length), 0),
      )
    );
    return split.flatMap((row, index) =>
      Array.from(
        { length: Math.max(...row.map((lines) => lines.length)) },
        (_, line) =>
          row.map((lines, column) => {
            const text = lines[line] ?? "";
            const padding = " ".repeat(Math.max(0, widths[column] - text.length));
            return this.tone(toneOf(all[index][column]), text) + padding;
          }).join("  ").trimEnd(),
      )
    );
  }
}

export const stdout: Terminal = new Terminal(Deno.stdout, "standard output");
export const stderr: Terminal = new Terminal(Deno.stderr, "standard error");

/** Prints a warning. */
export function warn(text: string): void {
  stderr.line(`${stderr.tone("warn", "warning:")} ${oneLine(text)}`);
}
