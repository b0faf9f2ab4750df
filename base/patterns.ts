/**
 * Patterns over paths, such as case ids and subcase keys. A pattern matches whole segments from the
 * start of a path. Within a segment, `*` matches any text, and `{a,b}` matches either alternative.
 */

/** Braces without a comma are literal text. A path has no commas, so the two cannot be confused. */
const WILDCARD = /(\*|\{[^{},/]*,[^{}/]*\})/;

/** Literal text, a `*`, or a list of alternatives. */
type Piece = string | Piece[][];

function parse(pattern: string): Piece[] {
  return pattern.split(WILDCARD).map((piece, index) =>
    index % 2 === 0 || piece === "*" ? piece : piece.slice(1, -1).split(",").map(parse)
  );
}

/**
 * The positions in `path` at which `pieces` can end, if they begin at any of `starts`. Following all
 * positions at once needs no backtracking, so no pattern takes exponential time.
 */
function endsOf(
  pieces: readonly Piece[],
  path: string,
  starts: Iterable<number>,
): Iterable<number> {
  let positions = starts;
  for (const piece of pieces) {
    const next = new Set<number>();
    if (typeof piece !== "string") {
      for (const option of piece) for (const end of endsOf(option, path, positions)) next.add(end);
    } else if (piece === "*") {
      for (const start of positions) {
        for (let at = start; !next.has(at); at++) {
          next.add(at);
          if (endsSegment(path, at)) break;
        }
      }
    } else {
      for (const at of positions) if (path.startsWith(piece, at)) next.add(at + piece.length);
    }
    if (next.size === 0) return next;
    positions = next;
  }
  return positions;
}

const endsSegment = (path: string, at: number): boolean => at === path.length || path[at] === "/";

/** Whether a pattern has a `*` or alternatives. */
export const hasWildcard = (pattern: string): boolean => WILDCARD.test(pattern);

/** A pattern, and its narrower forms in which one `{a,b}` is just `a` or just `b`. Each must match, or is misspelt. */
export function withEachAlternative(pattern: string): string[] {
  const pieces = pattern.split(WILDCARD);
  const narrower = pieces.flatMap((piece, index) =>
    index % 2 === 0 || piece === "*"
      ? []
      : piece.slice(1, -1).split(",").map((option) => pieces.with(index, option).join(""))
  );
  return [pattern, ...narrower];
}

/** Returns a test of whether a path matches any of the patterns. */
export function compilePatterns(
  patterns: string | readonly string[] = [],
): (path: string) => boolean {
  const parsed = [patterns].flat().map((pattern) => {
    const pieces = parse(pattern.replace(/\/$/, ""));
    const literals = pieces.filter((piece) =>
      typeof piece === "string" && piece !== "*"
    ) as string[];
    return {
      pieces,
      prefix: literals[0],
      longest: literals.reduce((a, b) => b.length > a.length ? b : a),
    };
  });
  return (path) =>
    parsed.some(({ pieces, prefix, longest }) =>
      // Looking for the pattern's literal text rules out most paths quickly.
      path.startsWith(prefix) && path.includes(longest) &&
      [...endsOf(pieces, path, [0])].some((end) => endsSegment(path, end))
    );
}

/** Whether a path matches a pattern. */
export const matches = (pattern: string, path: string): boolean => compilePatterns(pattern)(path);

/** Throws unless a path can be written in a pattern, an option and an expectation file. */
export function checkPath(what: string, path: string): void {
  if (!/^$|^[-#]|[\s\p{C}*,;"]|^\/|\/\/|\/$/u.test(path)) return;
  throw new TypeError(
    `"${path}" is not ${what}: it needs segments without spaces, commas, semicolons, quotes or *`,
  );
}
