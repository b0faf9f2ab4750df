/** Validating JSON against `report.schema.json`. */
import SCHEMA from "../report.schema.json" with { type: "json" };

/** The keywords that `report.schema.json` uses. */
export interface Rule {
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

/** Those of {@linkcode Rule}, and those that only annotate. */
const KEYWORDS = new Set([
  ...["$ref", "type", "enum", "minimum", "exclusiveMinimum", "required"],
  ...["properties", "additionalProperties", "items"],
  ...["$schema", "$defs", "title", "description"],
]);

/** The schema's rules for the parts of a report. */
export const DEFINITIONS: Record<string, Rule> = SCHEMA.$defs;
/** Levels of nesting. A few thousand would overflow the stack when the report is written again. */
const DEEPEST = 500;
const TOO_DEEP = ` is nested more than ${DEEPEST} levels deep`;

function jsonType(value: unknown): string {
  if (typeof value === "number" && !Number.isFinite(value)) return "overflow";
  return Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
}

/** The path to the first thing that breaks a rule, and what is wrong with it. */
export function firstViolation(value: unknown, given: Rule, depth: number): string | undefined {
  const rule = given.$ref ? DEFINITIONS[given.$ref.slice("#/$defs/".length)] : given;
  const unknown = [given, rule].flatMap(Object.keys).find((keyword) => !KEYWORDS.has(keyword));
  if (unknown) throw new TypeError(`the validator does not know the keyword "${unknown}"`);
  const { type, minimum = -Infinity, exclusiveMinimum = -Infinity } = rule;
  if (rule.enum?.includes(value) === false) return ` is not one of ${rule.enum.join(", ")}`;
  if (type && !type.includes(jsonType(value))) return ` is not of type ${type}`;
  if (typeof value === "number" && (value < minimum || value <= exclusiveMinimum)) {
    return " is too small";
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > DEEPEST) return TOO_DEEP;
  const missing = rule.required?.find((name) => !Object.hasOwn(value, name));
  if (missing) return `.${missing} is missing`;
  const isArray = Array.isArray(value);
  for (const [key, member] of isArray ? value.entries() : Object.entries(value)) {
    const inner = isArray ? rule.items : rule.properties?.[key] ?? rule.additionalProperties;
    const found = firstViolation(member, inner ?? {}, depth + 1);
    if (!found) continue;
    // The whole path to something too deep would fill the screen.
    if (found === TOO_DEEP && depth > 3) return found;
    return `${isArray ? `[${key}]` : `.${key}`}${found}`;
  }
}
