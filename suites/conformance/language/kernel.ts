/** The source of a program that holds rows. */
import type { Row } from "./row.ts";

/**
 * The work-items of a launch. Each runs the same row, and must get the same values. A CPU driver runs 16 of them
 * as vectors and may run the rest as scalars, and llvmpipe needs a multiple of 8.
 */
export const ITEMS = 24;
/** The length of each array that a row can use, and the most values that it can have. */
export const LENGTH = 16;
/** The local memory of the kernel that runs the rows. */
export const LOCAL_BYTES = 4 * ITEMS * LENGTH;

const PARAMETERS = "global int *out, global const int *in, constant int *fixed, " +
  "global int *cells, local int *room, int zero, int one, int two";

/** Prints a row's declarations, and a function `row_KEY` that stores its values in `out`. */
export function printRow({ key, declarations, statements, values }: Row): string {
  const stores = Object.keys(values).map((code, n) => `out[${n}] = (${code});`);
  const body = [statements, ...stores].filter(Boolean).join("\n  ");
  return `${declarations}\nvoid row_${key}(${PARAMETERS}) {\n  ${body}\n}`.trimStart();
}

/** The most rows that one kernel calls. The time that llvmpipe takes for a kernel grows much faster than its length. */
const ROWS_PER_KERNEL = 40;

/** The name of the kernel that runs row `n` of a program that has `count` rows. */
export const kernelOfRow = (n: number, count: number): string =>
  `run_rows${n % Math.ceil(count / ROWS_PER_KERNEL)}`;

/**
 * Prints a kernel that runs the row that has the number `chosen`. The choice must not look uniform, or PoCL adds
 * barriers to the rows' loops, and fails on their combination.
 */
const printKernel = (name: string, calls: readonly string[]): string => `
kernel void ${name}(global int *out, global const int *in, constant int *fixed, int chosen) {
  local int rooms[${ITEMS * LENGTH}] __attribute__((aligned(16)));
  out += ${LENGTH} * get_global_id(0);
  global int *cells = out + ${ITEMS * LENGTH};
  local int *room = rooms + ${LENGTH} * get_local_id(0);
  int zero = in[get_global_id(0) / 2] - get_global_id(0) / 2;
  chosen += zero;
  ${calls.join("\n  ")}
}`;

/** Prints some rows, and the kernels that call them. */
export function printProgram(rows: readonly Row[]): string {
  const calls = rows.map(({ key }, n) =>
    `if (chosen == ${n}) row_${key}(out, in, fixed, cells, room, zero, zero + in[1], zero + in[2]);`
  );
  const kernels = Array.from(
    Map.groupBy(calls, (_, n) => kernelOfRow(n, rows.length)),
    ([name, own]) => printKernel(name, own),
  );
  return [rows.map(printRow).join("\n\n"), ...kernels].join("\n");
}
