/** Writing and reading the stored format. */
import { InputError, messageOf } from "../base/input.ts";
import { FORMAT, type Report } from "./report.ts";
import SCHEMA from "./report.schema.json" with { type: "json" };

/** The report as JSON, with one line for each device and each result, so that it diffs and greps. */
export function toJson(report: Report): string {
  const { devices, results, ...head } = report;
  const lines = (items: readonly unknown[]): string =>
    `[${items.map((item) => `\n    ${JSON.stringify(item)}`).join(",")}\n  ]`;
  return `${JSON.stringify(head, null, 2).slice(0, -2)},\n` +
    `  "devices": ${lines(devices)},\n  "results": ${lines(results)}\n}\n`;
}

/** The keywords that `report.schema.json` uses. */
interface Rule {
  $ref?: string;
  type?: string | string[];
  enum?: unknown[];
  minimum?: number;
  exclusiveMinimum?: number;
  required?: string[];
  properties?: Record<string, Rule>;
  additionalProperties?: Rule;
  items?: Rule;
}

const DEFINITIONS: Record<string, Rule> = SCHEMA.$defs;

function typeOf(value: unknown): string {
  if (typeof value === "number" && !Number.isFinite(value)) return "overflow";
  return Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
}

/** The path to the first thing that breaks a rule, and what is wrong with it. */
function firstViolation(value: unknown, given: Rule): string | undefined {
  const rule = given.$ref ? DEFINITIONS[given.$ref.slice("#/$defs/".length)] : given;
  const { type, minimum = -Infinity, exclusiveMinimum = -Infinity } = rule;
  if (rule.enum?.includes(value) === false) return ` is not one of ${rule.enum.join(", ")}`;
  if (type && !type.includes(typeOf(value))) return ` is not of type ${type}`;
  if (typeof value === "number" && (value < minimum || value <= exclusiveMinimum)) {
    return " is too small";
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const found = firstViolation(value[index], rule.items ?? {});
      if (found) return `[${index}]${found}`;
    }
    return undefined;
  }
  const missing = rule.required?.find((name) => !Object.hasOwn(value, name));
  if (missing) return `.${missing} is missing`;
  for (const [name, member] of Object.entries(value)) {
    const inner = rule.properties?.[name] ?? rule.additionalProperties;
    const found = inner && firstViolation(member, inner);
    if (found) return `.${name}${found}`;
  }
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
  const wrong = firstViolation(value, SCHEMA)?.slice(1) ?? inconsistency(value);
  if (wrong) throw refuse(`not a valid report: ${wrong}`);
  return value;
}
