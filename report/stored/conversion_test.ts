import assert from "node:assert/strict";
import { isProblem, problemsIn } from "../../base/result.ts";
import { joinRecords } from "../../base/verdicts.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { fromResult, toResult } from "./conversion.ts";
import { storable } from "./json.ts";

const HEADING = { id: "a/b", device: "0:0", seconds: 1 };

const verdict = fc.record({
  key: fc.constantFrom("", "x", "y", "z/1"),
  outcome: fc.constantFrom("pass", "pass", "skip", "fail", "crash", "timeout", "error", "notrun"),
  message: fc.constant("why"),
});
const record = fc.array(verdict, { minLength: 1, maxLength: 6 })
  .map((verdicts) => ({ verdicts, remarks: {} }));

const problemsOf = (list) =>
  new Set(
    list.filter(({ outcome }) => isProblem(outcome)).map(({ key, outcome }) => `${outcome} ${key}`),
  );

Deno.test("a joined record has the problems of both, and passes no subcase that had one", () => {
  fc.assert(fc.property(record, record, (a, b) => {
    const { verdicts } = joinRecords(a, b);
    assert.deepEqual(problemsOf(verdicts), problemsOf([...a.verdicts, ...b.verdicts]));
    for (const sound of verdicts.filter(({ outcome }) => !isProblem(outcome))) {
      assert.deepEqual(verdicts.filter(({ key }) => key === sound.key), [sound]);
    }
  }));
});

Deno.test("a result has every problem of its record, and gives them back", () => {
  fc.assert(fc.property(record, record, (a, b) => {
    const joined = joinRecords(a, b);
    const expected = problemsOf(joined.verdicts);
    const result = storable(toResult(HEADING, joined));
    assert.equal(isProblem(result.outcome), expected.size > 0);
    assert.deepEqual(problemsOf(problemsIn(result)), expected);
    assert.deepEqual(problemsOf(fromResult(result).verdicts), expected);
  }));
});

Deno.test("a result leads with a new failure rather than a known one, and with either before what was not run", () => {
  const known = { key: "old", outcome: "fail", failure: { kind: "wrong-value", explained: true } };
  const unrun = { key: "", outcome: "notrun", message: "interrupted" };
  const leadOf = (...verdicts) => toResult(HEADING, { verdicts, remarks: {} }).outcome;
  assert.equal(leadOf(unrun, known, { key: "new", outcome: "crash" }), "crash");
  assert.equal(leadOf(unrun, known), "fail");
  assert.equal(leadOf({ key: "x", outcome: "pass" }, unrun), "notrun");
});

Deno.test("a message counts subcases, however many problems each has", () => {
  const problem = (key, outcome) => ({ key, outcome, message: "why" });
  const messageOf = (...verdicts) => toResult(HEADING, { verdicts, remarks: {} }).message;
  const twice = [problem("a", "fail"), problem("a", "crash")];
  assert.equal(messageOf(...twice), "a: why");
  assert.equal(
    messageOf(...twice, problem("b", "fail"), problem("c", "pass")),
    "a: why (2 of 3 subcases)",
  );
});
