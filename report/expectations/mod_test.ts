import assert from "node:assert/strict";
import { report, result } from "../../testing/reports.ts";
import {
  parseExpectations,
  strayExpectations,
  toExpectations,
  withExpectation,
} from "./mod.ts";
import { isUnexpected } from "../report.ts";

function read(text) {
  const cases = new Map();
  parseExpectations(text, "x.csv", cases);
  return { known: false, cases };
}

const SPELLINGS = {
  clean: "half/roundTrip,Crash\nimages/1D,Fail\n",
  comments:
    '# "why, see; below\nhalf/roundTrip,Crash # see, Fail\n  #images/2D,Fail\nimages/1D,Fail',
  "line endings": "\ufeffhalf/roundTrip,Crash\r\n\r\n,,\rimages/1D,Fail\r",
  "spaces and case": " HALF/ROUNDTRIP ,\u00a0crash \n\timages/1d,  FAIL\n",
  quotes: '"# a, comment",\n"half/roundTrip","Crash"\n\'images/1D\', "Fail" \n',
  "whole lines quoted": '"half/roundTrip,Crash"\n"images/1D,Fail"\n',
  semicolons: "sep=;\nhalf/roundTrip;Crash;\nimages/1D;Fail;\n",
  tabs: "half/roundTrip\t\tCrash\nimages/1D\tFail\n",
  "only spaces": "half/roundTrip   Crash\nimages/1D Fail\n",
  "title and header":
    "Known failures, 25/12/2026\n\nCase,Status\nhalf/roundTrip,Crash\nimages/1D,Fail\n",
  "extra column": 'half/roundTrip,Crash,"see ""bug"",\nimages/2D,Fail"\nimages/1D,Fail,Pass\n',
  "other columns first": "n,was,case,status\n1,Pass,half/roundTrip,Crash\n2,Skip,images/1D,Fail\n",
  "repeated line": "half/roundTrip,Crash\nimages/1D,Fail\nhalf/roundTrip,Crash\n",
};

for (const [name, text] of Object.entries(SPELLINGS)) {
  Deno.test(`an expectation file reads the same: ${name}`, () => {
    const found = Array.from(read(text).cases, ([id, { expected }]) => [id, expected]);
    assert.deepEqual(found, [["half/roundtrip", "crash"], ["images/1d", "fail"]]);
  });
}

Deno.test("a line that could mean something else is refused, by its number", () => {
  assert.throws(
    () => read("# x\na/b,Fial"),
    /x\.csv:2: "Fial" is not a status; did you mean "Fail"/,
  );
  assert.throws(() => read("a/b"), /x\.csv:1: a\/b has no status/);
  assert.throws(() => read("a/b,Fail\nA/B,Crash"), /x\.csv:2: .* another status at x\.csv:1/);
  assert.throws(() => read("a/b,Fail\nwhat now"), /x\.csv:2: expected a line like/);
  assert.throws(() => read("just some prose"), /no line is like/);
  assert.throws(() => read("a\0/\0b\0"), /save it as UTF-8/);
});

Deno.test("an id that names no case is a warning", () => {
  const warnings = strayExpectations(read("half/vlod,Fail\nHALF/vload,Fail"), ["half/vload"]);
  assert.deepEqual(warnings, ['x.csv:1: there is no case "half/vlod"; did you mean "half/vload"?']);
});

Deno.test("an expectation decides what is unexpected, and never the outcome", () => {
  const OUTCOMES = ["pass", "fail", "crash", "timeout", "skip", "error", "notrun"];
  const accepted = (status) =>
    OUTCOMES.filter((outcome) => {
      const marked = withExpectation(
        result("a/b", { outcome }),
        read(status ? `a/b,${status}` : ""),
      );
      assert.equal(marked.outcome, outcome);
      return !isUnexpected(marked);
    }).join();
  assert.deepEqual(["", "Fail", "Crash", "Timeout", "Skip", "Flake"].map(accepted), [
    "pass,skip",
    "fail,skip",
    "crash,skip",
    "timeout,skip",
    "skip",
    "pass,fail,crash,timeout,skip",
  ]);
});

Deno.test("a written file makes its report expected, even where devices disagree", () => {
  const results = ["pass", "fail", "crash", "timeout", "skip"].map((outcome) =>
    result(`a/${outcome}`, { outcome })
  );
  const both = [
    ...results,
    result("a/fail", { device: "0:1" }),
    result("a/skip", { device: "0:1" }),
  ];
  const text = toExpectations(report(both, "host", { name: "x\na/pass,Fail" }));
  assert.match(text, /^#.*\na\/fail,Flake\na\/crash,Crash\na\/timeout,Timeout\n$/);
  assert.ok(both.every((each) => !isUnexpected(withExpectation(each, read(text)))));
});
