import { byImpact } from "../../base/impact.ts";
import type { Result } from "../../base/result.ts";
import {
  byDevice,
  deviceSuffix,
  figureText,
  hostOf,
  isUnexpected,
  outcomeLabel,
  type Report,
  runProblems,
  suiteOf,
} from "../stored/report.ts";
import { explanation } from "../views/explanation.ts";
import { element, type Markup } from "./markup.ts";

/** Only what makes the run fail is a failure or an error. An expected problem counts as skipped. */
function junitTag(result: Result): "failure" | "error" | "skipped" | undefined {
  const { outcome } = result;
  if (!isUnexpected(result)) return outcome === "pass" ? undefined : "skipped";
  return outcome === "fail" || outcome === "pass" ? "failure" : "error";
}

function totals(results: readonly Result[]): Record<string, string | number> {
  const count = (tag: string): number =>
    results.filter((result) => junitTag(result) === tag).length;
  return {
    tests: results.length,
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
    time: results.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3),
  };
}

const onLines = (
  items: Markup[],
): (Markup | string)[] => [...items.flatMap((item) => ["\n", item]), "\n"];

function testCase(result: Result, classname: string, suffix: string): Markup {
  const { id, outcome, seconds, message, metrics, warnings = [] } = result;
  const tag = junitTag(result);
  const label = outcomeLabel(result);
  const lines = tag ? [] : [
    ...result.expected ? [label] : [],
    ...message ? [message] : [],
    ...metrics.map((metric) => `${metric.name}: ${figureText(metric)}`),
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
  return element(
    "testcase",
    { classname, name: id + suffix, time: seconds.toFixed(3) },
    tag === "skipped" &&
      element(tag, { message: outcome === "skip" ? message : `${label}: ${message}` }),
    (tag === "failure" || tag === "error") &&
      element(
        tag,
        { type: label, message: outcome === "pass" ? label : message },
        (result.impact ? `impact: ${result.impact}\n` : "") + explanation(result),
      ),
    lines.length > 0 && element("system-out", {}, lines.join("\n")),
  );
}

function testSuite(
  name: string,
  results: readonly Result[],
  hostname: string | undefined,
  children: Markup[],
): Markup {
  return element("testsuite", { name, ...totals(results), hostname }, onLines(children));
}

/** A report's own problems, as failures of cases that are named after them. */
function problemResults(report: Report): Result[] {
  const failure = { device: "", seconds: 0, outcome: "fail" } as const;
  return runProblems(report).map((message) => ({ ...failure, id: message, message, metrics: [] }));
}

/** JUnit XML, with a `testsuite` for each suite on each device, and the worst impact first. Names are unique across the file. */
export function toJunit(report: Report): string {
  const suites = byDevice(report).flatMap(({ device, results }) => {
    const suffix = deviceSuffix(report, device);
    const { name, platform, driver } = device;
    const properties = Object.entries({ device: name, platform, driver })
      .map(([name, value]) => element("property", { name, value }));
    return [...Map.groupBy(results.toSorted(byImpact), ({ id }) => suiteOf(id))].map((
      [suite, own],
    ) =>
      testSuite(suite + suffix, own, hostOf(report, device)?.name, [
        element("properties", {}, properties),
        ...own.map((result) => testCase(result, `clbench.${suite}`, suffix)),
      ])
    );
  });
  const problems = problemResults(report);
  if (problems.length > 0) {
    const cases = problems.map((result) => testCase(result, "clbench.report", ""));
    suites.push(testSuite("report", problems, undefined, cases));
  }
  const root = element(
    "testsuites",
    // Jenkins's schema allows `skipped` on a suite, but not here.
    { name: "clbench", ...totals([...report.results, ...problems]), skipped: undefined },
    onLines(suites),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.source}\n`;
}
