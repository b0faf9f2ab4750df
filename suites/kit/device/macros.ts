/** What the compiler has defined. */
import type { Fixture } from "../../../runner/mod.ts";

const UNDEFINED = -0x7654321;

/** The integer value of each macro that is defined. An empty one counts as 0. */
export function readMacros(
  t: Fixture,
  names: readonly string[],
  flags: string,
): Record<string, number | undefined> {
  const lines = names.map((name, n) => `#ifdef ${name}\n    values[${n}] = ${name} + 0;\n  #endif`);
  const kernel = t.kernel(
    `kernel void macros(global int *values) {\n  ${lines.join("\n  ")}\n  }`,
    "macros",
    flags,
  );
  const values = new Int32Array(names.length).fill(UNDEFINED);
  using buffer = t.context.createBuffer(values);
  t.queue.run(kernel, [buffer], { global: 1 });
  t.queue.read(buffer, values);
  return Object.fromEntries(
    names.map((name, n) => [name, values[n] === UNDEFINED ? undefined : values[n]]),
  );
}
