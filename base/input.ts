/** Telling users what is wrong with what they gave. */

/** An argument or a file is not acceptable. The message says why. */
export class InputError extends Error {
  /** Always `"InputError"`. */
  override readonly name = "InputError";
}

/** Edits from one word to another, where swapping two neighbours counts as one. */
export function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? older[j - 2] + 1 : Infinity;
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, replaced, swapped);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}

/** The candidate that is spelt most like `word`, if it is near enough to have been meant. Of equals, the first. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.slice(0, 200).toLowerCase();
  let best: string | undefined;
  // One slip in a short word, and up to three in a long one.
  let least = Math.min(3, Math.max(1, Math.floor(typed.length / 3))) + 0.9;
  for (const candidate of candidates) {
    const lower = candidate.toLowerCase();
    // A word cut short, such as "alloc", is near however much is missing.
    const distance = Math.min(editDistance(typed, lower), lower.startsWith(typed) ? 1.5 : Infinity);
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best;
}

/** An error that ends by offering the nearest right spelling. Where none is near, it ends with `advice`, or lists them. */
export function misspelt(
  problem: string,
  word: string,
  candidates: Iterable<string>,
  advice?: string,
): InputError {
  const all = [...candidates];
  const guess = nearest(word, all);
  const ending = guess ? `did you mean "${guess}"?` : advice ?? `it can be ${all.join(", ")}`;
  return new InputError(`${problem}; ${ending}`);
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
