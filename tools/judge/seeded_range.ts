/** The values of a {@linkcode SeededRange}, on the host and in a C reproducer. */
import { numeric } from "../../ffi/mod.ts";
import { noteFormula } from "../../runner/mod.ts";
import { TYPES } from "../../suites/kit/numbers/types.ts";
import { mix, MIX_IN_C } from "../../suites/kit/patterns/pattern.ts";
import type { SeededRange } from "./launch.ts";

/** The value at each index of a range, and the same as a C expression of `i`. */
export function rangeFormula(
  { type, seed, low, high }: SeededRange,
): { valueAt(index: number): number; expression: string } {
  const first = seed | 0;
  const word = `MIX(${seed >>> 0}u + (cl_uint)i)`;
  if (TYPES[type].kind === "float") {
    const span = high - low;
    const fraction = `(${word} >> 8) / 16777216.0`;
    return {
      valueAt: (i) => low + (mix(first + i | 0) >>> 8) / 2 ** 24 * span,
      expression: low === 0 && high === 1
        ? fraction
        : `${low.toExponential()} + ${fraction} * ${span.toExponential()}`,
    };
  }
  const count = high - low + 1;
  const fromLow = (step: string): string => low === 0 ? step : `${low} + (cl_long)(${step})`;
  if (count > 2 ** 32) {
    return {
      valueAt: (i) => low + Math.floor((mix(first + i | 0) >>> 0) / 2 ** 32 * count),
      expression: fromLow(`${word} / 4294967296.0 * ${count.toExponential()}`),
    };
  }
  return {
    valueAt(i): number {
      // The remainder by division, since `%` is slow on numbers above 2^31.
      const value = mix(first + i | 0) >>> 0;
      return low + (value - Math.floor(value / count) * count);
    },
    expression: fromLow(`${word} % ${count}`),
  };
}

/** The first `size` bytes of a range's values. Bytes after the last whole value are zero. */
export function rangeBytes(range: SeededRange, size: number): Uint8Array {
  const { valueAt } = rangeFormula(range);
  const { set, size: step } = numeric(range.type)!.scalar;
  const view = new DataView(new ArrayBuffer(size));
  const count = Math.floor(size / step);
  for (let i = 0; i < count; i++) set(view, i * step, valueAt(i));
  return new Uint8Array(view.buffer);
}

/** Lets a reproducer compute a range's values rather than list them. Halves are listed, since C has no such type. */
export function noteRange(range: SeededRange): void {
  if (range.type === "half") return;
  noteFormula({ type: range.type, definition: MIX_IN_C, ...rangeFormula(range) });
}
