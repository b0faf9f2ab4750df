/** Writing and reading the stored format. */
import { InputError, messageOf } from "../../base/input.ts";
import type { Result } from "../../base/result.ts";
import SCHEMA from "../report.schema.json" with { type: "json" };
import { FORMAT, type Report } from "./report.ts";
import { DEFINITIONS, firstViolation } from "./schema.ts";
import { upgradeResult } from "./upgrade.ts";

/** The report as JSON, with one line for each device and each result, so that it diffs and greps. */
export function toJson(report: Report): string {
  const { devices, results, ...head } = report;
  const lines = (items: readonly unknown[]): string =>
    `[${items.map((item) => `\n    ${JSON.stringify(item)}`).join(",")}\n  ]`;
  return `${JSON.stringify(head, null, 2).slice(0, -2)},\n` +
    `  "devices": ${lines(devices)},\n  "results": ${lines(results)}\n}\n`;
}

/** A result exactly as a saved report will give it back, or an `error` if none could hold it. */
export function storable(result: Result): Result {
  const copy: Result = JSON.parse(JSON.stringify(result));
  const wrong = firstViolation(copy, DEFINITIONS.result, 2);
  if (wrong === undefined) return copy;
  const { id, device, seconds, repeat } = copy;
  const message = `the result cannot be saved: its ${wrong.slice(1)}`;
  return { id, device, seconds, outcome: "error", message, metrics: [], repeat };
}

/** What the schema cannot say: ids are unique, and each result is of a listed device. */
function inconsistency({ devices, results }: Report): string | undefined {
  const cases = new Map(devices.map(({ id }) => [id, new Set<string>()]));
  if (cases.size < devices.length) return "two devices have the same id";
  for (const { id, device, outcome, metrics } of results) {
    const seen = cases.get(device);
    if (!seen) return `${id} is on device "${device}", which is not listed`;
    if (seen.has(id)) return `${id} appears twice for device "${device}"`;
    if (outcome !== "pass" && metrics.length > 0) return `${id} has figures but did not pass`;
    seen.add(id);
  }
}

/**
 * Reads a saved report of any released format. Throws an {@linkcode InputError} that begins with
 * `name` and gives the cause.
 */
export function parseReport(text: string, name: string = "the report"): Report {
  const refuse = (cause: string): InputError => new InputError(`${name}: ${cause}`);
  const trimmed = text.trim();
  if (trimmed === "") throw refuse("it is empty");
  let value: Report;
  try {
    value = JSON.parse(trimmed);
  } catch (error) {
    if (!trimmed.startsWith("{")) throw refuse("not a clbench report: it is not JSON in UTF-8");
    throw refuse(`it is truncated or damaged: ${messageOf(error)}`);
  }
  if (typeof value?.format !== "number" || !("clbench" in value)) {
    throw refuse('not a clbench report: it has no "format" and "clbench" fields');
  }
  if (value.format > FORMAT) {
    throw refuse(`format ${value.format} is newer than this release's ${FORMAT}; upgrade clbench`);
  }
  const wrong = firstViolation(value, SCHEMA, 0)?.slice(1) ?? inconsistency(value);
  if (wrong) throw refuse(`not a valid report: ${wrong}`);
  value.results.forEach(upgradeResult);
  return value;
}
