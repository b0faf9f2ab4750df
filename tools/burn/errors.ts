/** The wrong words that a burn has found in memory, in a form that does not grow with their number. */
import {
  formatCount,
  formatHex,
  type Json,
  type Mismatch,
  type Recurrence,
  type Verdict,
} from "../../runner/mod.ts";

/** The wrong words of one block. Addresses count bytes from the start of the first block. */
export interface BlockErrors {
  first: number;
  last: number;
  words: number;
  /** How often each bit of a word was wrong, from the lowest. */
  bits: number[];
}

const MOST_NAMED = 4;
const MOST_RECORDED = 256;

const wrongBits = ({ bits }: BlockErrors): number[] =>
  bits.flatMap((count, bit) => count > 0 ? bit : []);
const addressText = (address: number): string => formatHex(address, 10);

function describe(errors: BlockErrors): string {
  const { first, last } = errors;
  const bits = wrongBits(errors);
  const range = first === last
    ? addressText(first)
    : `${addressText(first)} to ${addressText(last)}`;
  return `at ${range} in bit${bits.length > 1 ? "s" : ""} ${bits.join(", ")}`;
}

/** The errors of each block. */
export class MemoryErrors {
  /** How the first errors recurred. */
  recurrence: Recurrence | undefined;
  readonly #blocks = new Map<number, BlockErrors>();
  readonly #examples: Mismatch[] = [];

  /** Adds the errors from one reading of a block. `expected` and `actual` are those of its first wrong word. */
  add(block: number, errors: BlockErrors, expected: number, actual: number): void {
    const old = this.#blocks.get(block);
    if (!old && this.#examples.length < MOST_NAMED) {
      const what = `the word at ${addressText(errors.first)}`;
      this.#examples.push({ what, expected: formatHex(expected), actual: formatHex(actual) });
    }
    this.#blocks.set(block, {
      first: Math.min(errors.first, old?.first ?? Infinity),
      last: Math.max(errors.last, old?.last ?? 0),
      words: errors.words + (old?.words ?? 0),
      bits: errors.bits.map((count, bit) => count + (old?.bits[bit] ?? 0)),
    });
  }

  /** The failure and its details, or `undefined` if there were no errors. */
  summary(): Pick<Verdict, "message" | "failure" | "mismatches"> & { errors: Json } | undefined {
    const blocks = [...this.#blocks.values()].sort((a, b) => a.first - b.first);
    if (blocks.length === 0) return undefined;
    const words = blocks.reduce((sum, { words }) => sum + words, 0);
    const more = blocks.length > MOST_NAMED
      ? [`and in ${formatCount(blocks.length - MOST_NAMED, "more block")}`]
      : [];
    return {
      message: `${formatCount(words, "word")} read wrong: ${
        [...blocks.slice(0, MOST_NAMED).map(describe), ...more].join("; ")
      }`,
      failure: { kind: "wrong-value", wrong: words, corruption: true, recurrence: this.recurrence },
      mismatches: this.#examples,
      errors: blocks.slice(0, MOST_RECORDED).map((errors) => ({
        ...errors,
        bits: Object.fromEntries(wrongBits(errors).map((bit) => [bit, errors.bits[bit]])),
      })),
    };
  }
}
