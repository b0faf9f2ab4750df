import assert from "node:assert/strict";
import SCHEMA from "../report.schema.json" with { type: "json" };
import { firstViolation } from "./schema.ts";

function* rulesIn(rule) {
  yield rule;
  const inner = [
    rule.items,
    rule.additionalProperties,
    ...Object.values({ ...rule.properties, ...rule.$defs }),
  ];
  for (const each of inner.filter(Boolean)) yield* rulesIn(each);
}

Deno.test("the validator knows every keyword of the schema, and refuses any other", () => {
  for (const rule of rulesIn(SCHEMA)) assert.doesNotThrow(() => firstViolation(null, rule, 0));
  assert.throws(() => firstViolation(1, { maximum: 0 }, 0), /does not know the keyword "maximum"/);
});
