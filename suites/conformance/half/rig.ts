/** Launching one variant into poisoned, guarded memory, and keeping the score. */
import type { Buffer, Kernel } from "../../../ffi/mod.ts";
import {
  type Fixture,
  formatCount,
  formatHex,
  formatNumber,
  type Mismatch,
} from "../../../runner/mod.ts";
import { groupSize, powerOfTwo } from "../../kit/tally.ts";
import { GUARD, LOCAL_BYTES_PER_ITEM, poisonFor } from "./kernels.ts";
import type { Variant } from "./variants.ts";
import { limit } from "../../kit/limits.ts";

/** What went wrong with each variant. A case goes on after a wrong one, and reports them all. */
export class Score {
  readonly #faults = new Map<string, { wrong: number; example: Mismatch }>();

  /** Notes `wrong` inputs of the variant called `label`; none for a write outside the outputs. */
  add(label: string, wrong: number, example: Mismatch): void {
    const earlier = this.#faults.get(label);
    this.#faults.set(label, {
      wrong: wrong + (earlier?.wrong ?? 0),
      example: earlier?.wrong || (earlier && !wrong) ? earlier.example : example,
    });
  }

  /** Fails the case if anything was noted. */
  settle(t: Fixture): void {
    const faults = [...this.#faults].map(([label, { wrong, example }]) => ({
      summary: `${label}: ${
        wrong ? `wrong for ${formatCount(wrong, "input")}` : "writes outside its outputs"
      }`,
      example,
    }));
    if (faults.length === 0) return;
    t.step("compare");
    t.record({ wrongVariants: faults.length });
    const others = faults.length > 1 ? ` (${formatNumber(faults.length)} variants are wrong)` : "";
    t.fail(
      faults[0].summary + others,
      faults.map(({ summary, example }) => ({ ...example, what: `${summary}; ${example.what}` })),
    );
  }
}

/** One launch of a kernel from `kernels.ts`. */
export interface Trial {
  label: string;
  kernel: Kernel;
  variant: Variant;
  /** The sign bit of all the inputs, as in a half. */
  sign: number;
  /** Vectors to convert. */
  items: number;
  /** Where the outputs begin after the guard, and their size, in bytes. */
  skew: number;
  bytes: number;
  /** The inputs again, for a kernel that reads constant memory. */
  fixed?: Buffer;
}

/** The buffers of a case. */
export class Rig {
  readonly input: Buffer;
  readonly output: Buffer;
  readonly score: Score = new Score();
  readonly #t: Fixture;

  constructor(t: Fixture, inputBytes: number, outputBytes: number) {
    this.#t = t;
    this.input = t.context.createBuffer(inputBytes);
    this.output = t.context.createBuffer(outputBytes + 4 * GUARD);
  }

  /** Poisons the outputs, converts, and checks the guards. Returns the outputs' offset in bytes. */
  run({ label, kernel, variant, sign, items, skew, bytes, fixed }: Trial): number {
    const { queue } = this.#t;
    const [poison, start] = [poisonFor(sign), GUARD + skew];
    this.#t.step();
    const size = Math.ceil((start + bytes + GUARD) / 16) * 16;
    queue.fill(this.output, new Uint16Array(8).fill(poison), { size });

    const room = powerOfTwo(limit(this.#t, "localMemSize") / LOCAL_BYTES_PER_ITEM - 1);
    const local = Math.min(groupSize(this.#t, kernel), room);
    // Unused local memory would only keep work-groups off a GPU.
    const shared = { local: variant.space === "local" ? local * 6 * variant.stride + 32 : 32 };
    const args = [this.input, this.output, shared, items, variant.arm, variant.shift, 1, poison];
    const global = Math.ceil(items / local) * local;
    queue.run(kernel, fixed ? [...args, fixed] : args, { global, local });

    const guards = [["before", 0, start], ["after", start + bytes, GUARD]] as const;
    for (const [side, offset, length] of guards) {
      const cells = queue.read(this.output, new Uint16Array(length / 2), { offset });
      const touched = cells.find((cell) => cell !== poison);
      if (touched === undefined) continue;
      const what = cells[0] === (~poison & 0xffff) ? "a cell beside them" : `a cell ${side} them`;
      this.score.add(label, 0, {
        what,
        expected: formatHex(poison, 4),
        actual: formatHex(touched, 4),
      });
    }
    return start;
  }
}
