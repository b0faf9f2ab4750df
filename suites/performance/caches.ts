/** Finding caches in the curve of latency by working set. */

/** Latencies within this factor of a level's first belong to it. */
const SAME_LEVEL = 1.3;
/** The level after a cache is slower by at least this factor. */
const NEXT_LEVEL = 1.8;

/**
 * The largest working set that each cache holds, from the nearest cache on. A cache is a stretch of two
 * sizes or more with about one latency, after which the curve climbs.
 *
 * @param points Sizes in rising order, each with its latency.
 */
export function findCaches(
  points: readonly (readonly [bytes: number, latency: number])[],
): number[] {
  const caches: number[] = [];
  let slowestCache = 0;
  for (let start = 0; start < points.length;) {
    const [, latency] = points[start];
    const end = points.findIndex(([, each], n) => n > start && each > SAME_LEVEL * latency);
    if (end < 0) break;
    const isCache = end - start >= 2 && latency >= NEXT_LEVEL * slowestCache &&
      points.at(-1)![1] >= NEXT_LEVEL * latency;
    if (isCache) {
      caches.push(points[end - 1][0]);
      slowestCache = latency;
    }
    start = end;
  }
  return caches;
}
