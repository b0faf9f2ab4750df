import type { Report } from "./report.ts";

/** A line for each stretch of shards that a report lacks. */
export function missingShards({ shards = [] }: Report): string[] {
  const runs = Map.groupBy(shards, ({ of, cases }) => `${of} ${cases}`);
  const which = runs.size > 1 ? " (these reports are of runs that were split differently)" : "";
  return [...runs.values()].flatMap((present) => {
    const [{ of }] = present;
    const parts = [0, ...present.map(({ part }) => part).sort((a, b) => a - b), of + 1];
    return parts.slice(1).flatMap((next, index) => {
      const first = parts[index] + 1;
      if (first >= next) return [];
      return first === next - 1
        ? `shard ${first}/${of} is missing${which}`
        : `shards ${first}/${of} to ${next - 1}/${of} are missing${which}`;
    });
  });
}

/** A report's problems, without its missing shards, which another report may bring. */
export function lastingProblems(report: Report): string[] {
  const missing = missingShards(report);
  return (report.problems ?? []).filter((problem) => !missing.includes(problem));
}
