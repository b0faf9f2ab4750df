/** Options that a call does not know. They are ignored, as they always were, but not in silence. */

const warned = new Set<string>();

/** Warns, once for each call and name, of the keys of `options` that are not among `known`. */
export function warnOfUnknownOptions(
  call: string,
  options: object | undefined,
  known: readonly string[],
): void {
  for (const name in options) {
    if (known.includes(name) || warned.has(`${call} ${name}`)) continue;
    warned.add(`${call} ${name}`);
    console.warn(
      `clbench: ${call}() ignores the unknown option ${JSON.stringify(name)}; ` +
        `it takes ${known.join(", ")}`,
    );
  }
}
