/** Building many rows as one program, and finding the row that keeps it from building. */
import { type Kernel, OpenCLError } from "../../../ffi/mod.ts";
import { type Fixture, hasCrashed, retryingOnCrash } from "../../../runner/mod.ts";
import { untouched } from "../../kit/checks/directed_kernel.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { indices } from "../../kit/numbers/inputs.ts";
import { ITEMS, kernelOfRow, LENGTH, printProgram } from "./kernel.ts";
import type { Row } from "./row.ts";

/** A batch that fails is split into this many parts. Halving would wait for a hang too often. */
const PARTS = 8;

/** Runs the row with the number `chosen`, and returns `LENGTH` values for each work-item. */
function launch(t: Fixture, kernel: Kernel, chosen: number): Int32Array {
  using out = t.context.createBuffer(untouched(2 * ITEMS * LENGTH));
  using inputs = t.context.createBuffer(Int32Array.from(indices(LENGTH)));
  const args = [out, inputs, inputs, Int32Array.of(chosen)];
  const local = groupSize(t, kernel, 32) > ITEMS ? ITEMS : groupSize(t, kernel, 8);
  t.queue.run(kernel, args, { global: ITEMS, local });
  return t.queue.read(out, new Int32Array(ITEMS * LENGTH));
}

/** Rows that are built with the same options. After an error, a crash or a hang, each part is a batch of its own. */
export class Batch {
  readonly #rows: readonly Row[];
  /** The options of the build. */
  readonly flags: string;
  readonly #sharedFlags: string;
  /** The kernel of each row, once the program is built. */
  #kernels: Kernel[] | undefined;
  #error: OpenCLError | undefined;
  #parts: Batch[] = [];

  constructor(rows: readonly Row[], sharedFlags: string) {
    this.#rows = rows;
    this.#sharedFlags = sharedFlags;
    this.flags = [sharedFlags, ...rows.map(({ flags }) => flags)].filter(Boolean).join(" ");
  }

  /** Returns `LENGTH` values for each work-item. Throws if the row does not build alone. */
  run(t: Fixture, row: Row): Int32Array {
    if (!this.#kernels && this.#parts.length === 0) this.#buildOrSplit(t);
    const n = this.#rows.indexOf(row);
    return this.#kernels
      ? launch(t, this.#kernels[n], n)
      : this.#parts.find((part) => part.#rows.includes(row))!.run(t, row);
  }

  /** Call it after the subcases. Throws the error of a batch that did not build although all its parts did. */
  throwIfUnexplained(): void {
    if (this.#error && this.#parts.every((part) => part.#kernels)) throw this.#error;
    for (const part of this.#parts) part.throwIfUnexplained();
  }

  #build(t: Fixture): void {
    const source = printProgram(this.#rows);
    const names = this.#rows.map((_, n, { length }) => kernelOfRow(n, length));
    const flags = `-w ${this.flags}`.trim();
    const kernels = new Map(
      [...new Set(names)].map((name) => [name, t.kernel(source, name, flags)]),
    );
    // PoCL finishes compiling at the first launch, so one without any work belongs to the build.
    for (const kernel of kernels.values()) launch(t, kernel, -1);
    this.#kernels = names.map((name) => kernels.get(name)!);
  }

  #buildOrSplit(t: Fixture): void {
    const rows = this.#rows;
    if (rows.length === 1) return this.#build(t);
    const name = `the rows from ${rows[0].key} to ${rows.at(-1)!.key} ${this.#sharedFlags}`.trim();
    try {
      if (!hasCrashed(t, name)) {
        return retryingOnCrash(t, { name, isOwn: true }, () => this.#build(t));
      }
    } catch (error) {
      if (!(error instanceof OpenCLError)) throw error;
      this.#error = error;
    }
    const size = Math.ceil(rows.length / PARTS);
    this.#parts = indices(Math.ceil(rows.length / size))
      .map((n) => new Batch(rows.slice(n * size, (n + 1) * size), this.#sharedFlags));
  }
}
