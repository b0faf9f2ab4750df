/** Making a failing input as small as it gets. */

/** Takes the first smaller candidate that still fails, until none does. */
export function shrink<T>(
  failing: T,
  candidates: (value: T) => Iterable<T>,
  fails: (value: T) => boolean,
): T {
  for (const candidate of candidates(failing)) {
    if (fails(candidate)) return shrink(candidate, candidates, fails);
  }
  return failing;
}

/** A list without one of its halves, then without one of its quarters, and so on down to single items. */
export function* shorterLists<T>(list: readonly T[]): Generator<T[]> {
  for (let size = Math.ceil(list.length / 2); size > 0; size = size > 1 ? Math.ceil(size / 2) : 0) {
    for (let start = 0; start < list.length; start += size) yield list.toSpliced(start, size);
  }
}
