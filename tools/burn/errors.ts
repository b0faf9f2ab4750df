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

function describe(fault: BlockErrors): string {
  const { first, last } = fault;
  const bits = wrongBits(fault);
  const range = first === last
    ? addressText(first)
    : `${addressText(first)} to ${addressText(last)}`;
  return `at ${range} in bit${bits.length > 1 ? "s" : ""} ${bits.join(", ")}`;
}

/** Faults by block. */
export class MemoryErrors {
  /** How the first errors recurred. */
  recurrence: Recurrence | undefined;
  readonly #blocks = new Map<number, BlockErrors>();
  readonly #examples: Mismatch[] = [];

  /** Adds what one reading of a block has found, and what its first wrong word should have been and was. */
  add(block: number, fault: BlockErrors, expected: number, actual: number): void {
    const old = this.#blocks.get(block);
    if (!old && this.#examples.length < MOST_NAMED) {
      const what = `the word at ${addressText(fault.first)}`;
      this.#examples.push({ what, expected: formatHex(expected), actual: formatHex(actual) });
    }
    this.#blocks.set(block, {
      first: Math.min(fault.first, old?.first ?? Infinity),
      last: Math.max(fault.last, old?.last ?? 0),
      words: fault.words + (old?.words ?? 0),
      bits: fault.bits.map((count, bit) => count + (old?.bits[bit] ?? 0)),
    });
  }

  /** What has been found, if anything. */
  summary(): Pick<Verdict, "message" | "failure" | "mismatches"> & { errors: Json } | undefined {
    const faults = [...this.#blocks.values()].sort((a, b) => a.first - b.first);
    if (faults.length === 0) return undefined;
    const words = faults.reduce((sum, { words }) => sum + words, 0);
    const more = faults.length > MOST_NAMED
      ? [`and in ${formatCount(faults.length - MOST_NAMED, "more block")}`]
      : [];
    return {
      message: `${formatCount(words, "word")} read wrong: ${
        [...faults.slice(0, MOST_NAMED).map(describe), ...more].join("; ")
      }`,
      failure: { kind: "wrong-value", wrong: words, corruption: true, recurrence: this.recurrence },
      mismatches: this.#examples,
      errors: faults.slice(0, MOST_RECORDED).map((fault) => ({
        ...fault,
        bits: Object.fromEntries(wrongBits(fault).map((bit) => [bit, fault.bits[bit]])),
      })),
    };
  }
}
