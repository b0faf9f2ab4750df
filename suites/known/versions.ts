/** On which versions of a driver a known bug is expected. */

/** Whether a version is `release`, or a build of it: `580.178.04` is one of `580`. */
export const isBuildOf = (version: string, release: string): boolean =>
  `${version}.`.startsWith(`${release}.`);

/** Negative if `a` is older than `b`. */
function compareVersions(a: string, b: string): number {
  const [left, right] = [a, b].map((version) => version.split(".").map(Number));
  const differences = left.map((number, n) => number - (right[n] ?? 0));
  return differences.find((difference) => difference !== 0) ?? left.length - right.length;
}

/**
 * The tried versions that say what to expect of `version`: itself if it has been tried, or else the nearest
 * below and the nearest above. A bug rarely begins or ends at just the version that was tried.
 */
export function nearestTried(version: string, tried: readonly string[]): string[] {
  const same = tried.filter((release) => isBuildOf(version, release));
  if (same.length > 0) return same;
  const sorted = tried.toSorted(compareVersions);
  return [
    sorted.findLast((release) => compareVersions(release, version) < 0),
    sorted.find((release) => compareVersions(release, version) > 0),
  ].filter((release) => release !== undefined);
}
