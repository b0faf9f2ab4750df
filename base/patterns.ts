/** Patterns over paths, such as case ids and subcase keys. */

/** Takes each literal piece at its first fit, which needs no backtracking. */
function segmentMatches(glob: string, segment: string): boolean {
  const [first, ...pieces] = glob.split("*");
  const last = pieces.pop();
  if (last === undefined) return first === segment;
  if (!segment.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = segment.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return segment.slice(at).endsWith(last);
}

/** Whether a pattern matches whole segments of a path, from its start. `*` matches within one. */
export function matches(pattern: string, path: string): boolean {
  const globs = pattern.replace(/\/$/, "").split("/");
  const segments = path.split("/");
  return globs.length <= segments.length &&
    globs.every((glob, index) => segmentMatches(glob, segments[index]));
}

/** Throws unless a path can be written in a pattern, an option and an expectation file. */
export function checkPath(what: string, path: string): void {
  if (!/^$|^[-#]|[\s\p{C}*,;"]|^\/|\/\/|\/$/u.test(path)) return;
  throw new TypeError(
    `"${path}" is not ${what}: it needs segments without spaces, commas, semicolons, quotes or *`,
  );
}
