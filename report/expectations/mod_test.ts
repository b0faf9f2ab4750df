import assert from "node:assert/strict";
import { report, result } from "../../testing/helpers/reports.ts";
import { isUnexpected, summaryLine } from "../stored/report.ts";
import { indexExpectations, withExpectation } from "./mod.ts";
import { parseExpectations } from "./parse.ts";
import { strayExpectations } from "./warnings.ts";
import { toExpectations } from "./write.ts";

const read = (text, known) => indexExpectations(parseExpectations(text, "x.csv").lines, known);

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
  "status first": "Status,Case\nCrash,half/roundTrip\nFail,images/1D\n",
  "a note before the status": "half/roundTrip,see bug 12,Crash\nimages/1D,old,Fail\n",
  "repeated line": "half/roundTrip,Crash\nimages/1D,Fail\nhalf/roundTrip,Crash\n",
};

for (const [name, text] of Object.entries(SPELLINGS)) {
  Deno.test(`an expectation file reads the same: ${name}`, () => {
    const found = Array.from(read(text).cases, ([id, { status }]) => [id, status]);
    assert.deepEqual(found, [["half/roundtrip", "crash"], ["images/1d", "fail"]]);
  });
}

Deno.test("a line that could mean something else is refused, by its number", () => {
  assert.throws(
    () => read("# x\na/b,Fial"),
    /x\.csv:2: "Fial" is not a status; did you mean "Fail"/,
  );
  assert.throws(() => read("a/b,Fial,Skip"), /x\.csv:1: "Fial" is not a status/);
  assert.throws(() => read("a/b,Crashed,Skip"), /did you mean "Crash"/);
  assert.throws(() => read("a/b,ExpectedFial"), /did you mean "ExpectedFail"/);
  assert.throws(() => read("a/b,Fail\na/c,Expected"), /x\.csv:2: "Expected" is not a status/);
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
  assert.equal(accepted("ExpectedFail"), "fail,crash,timeout,skip");
  assert.equal(accepted("Pass"), "pass");
  const synonyms = {
    "KnownFlake": "Flake",
    "Warn": "Pass",
    "Missing": "Crash",
    "UnexpectedImprovement": "Pass",
    "UnexpectedImprovement(Pass)": "Pass",
    "UnexpectedImprovement(Fail)": "Fail",
  };
  for (const [word, same] of Object.entries(synonyms)) assert.equal(accepted(word), accepted(same));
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

Deno.test("the summary credits a file's lines to the file, and not to the known bugs", () => {
  const bug = result("a/b", { outcome: "crash", known: "a cause" });
  const summary = (text) => summaryLine([withExpectation(bug, read(text, true))]);
  assert.equal(summary("a/b,Crash"), "1 crash; 1 expected");
  assert.equal(summary(""), "1 crash; 1 expected, from the known driver bugs");
});

Deno.test("an update changes only the lines that the report contradicts", () => {
  const rows = [
    ["# Mine, with care", "# Mine, with care"],
    ["a/absent,Fail", "a/absent,Fail"],
    ["a/notrun,Crash # bug 1", "a/notrun,Crash # bug 1"],
    ["a/flaky;KnownFlake", "a/flaky;KnownFlake"],
    ["a/skipped,Fail", "a/skipped,Fail"],
    ["a/fixed,Fail # bug 2", "# bug 2"],
    ["a/mended,Timeout"],
    ["a/Fail,Fail,bug 3", "a/Fail,Crash,bug 3"],
  ];
  const partial = report([
    result("a/notrun", { outcome: "notrun" }),
    result("a/flaky"),
    result("a/skipped", { outcome: "skip" }),
    result("a/fixed"),
    result("a/mended"),
    result("a/Fail", { outcome: "crash" }),
    result("a/new", { outcome: "fail" }),
  ]);
  assert.deepEqual(
    toExpectations(partial, rows.map(([before]) => before).join("\r\n")).split("\r\n"),
    [...rows.flatMap(([, after = []]) => after), "a/new,Fail", ""],
  );
});

for (const [name, text] of Object.entries(SPELLINGS)) {
  Deno.test(`an updated file still reads rightly: ${name}`, () => {
    const results = [
      result("half/roundTrip"),
      result("images/1D", { outcome: "timeout" }),
      result("queue/finish", { outcome: "fail" }),
    ];
    const { cases } = read(toExpectations(report(results), text));
    assert.deepEqual(Array.from(cases, ([id, { status }]) => [id, status]), [
      ["images/1d", "timeout"],
      ["queue/finish", "fail"],
    ]);
  });
}

const failing = (...failed) => ({
  ...result("m/a", { outcome: failed[0][1] }),
  subcases: {
    passed: 1,
    skipped: 0,
    failed: failed.map(([key, outcome]) => ({ key, outcome, message: "" })),
  },
});
const isExpected = (text, each) => !isUnexpected(withExpectation(each, read(text)));

Deno.test("a pattern covers its cases, and a more specific line wins", () => {
  const text = "queue/*,Fail\nqueue/events,Pass";
  assert.ok(isExpected(text, result("queue/finish", { outcome: "fail" })));
  assert.ok(isExpected(text, result("queue/events", { outcome: "pass" })));
  assert.ok(!isExpected(text, result("queue/events", { outcome: "fail" })));
  assert.ok(!isExpected(text, result("half/roundTrip", { outcome: "fail" })));
});

Deno.test("a line for a subcase hides no other subcase, and no other outcome", () => {
  const text = "m/a/*/width=8,Crash";
  assert.ok(isExpected(text, failing(["x/width=8", "crash"], ["y/width=8", "crash"])));
  assert.ok(!isExpected(text, failing(["x/width=8", "crash"], ["x/width=4", "crash"])));
  assert.ok(!isExpected(text, failing(["x/width=8", "fail"])));
  assert.ok(!isExpected("m/a,Fail", failing(["x", "fail"], ["y", "crash"])));
});

Deno.test("a written file names the subcases that failed", () => {
  const run = failing(["x", "fail"], ["y", "crash"]);
  const text = toExpectations(report([run]));
  assert.match(text, /\nm\/a\/x,Fail\nm\/a\/y,Crash\n$/);
  assert.ok(isExpected(text, run));
});

Deno.test("nothing can expect that the rest of a case was not run", () => {
  const givenUp = failing(["x", "crash"], ["", "notrun"]);
  for (const text of ["m/a,Crash", "m/a,Flake", "m/*,ExpectedFail"]) {
    assert.ok(!isExpected(text, givenUp), text);
  }
});

Deno.test("a line is found without a search through the lines for other subcases", () => {
  const keys = Array.from({ length: 5000 }, (_, n) => `n=${n}`);
  const expectations = read(keys.map((key) => `m/a/${key},Fail`).join("\n"));
  assert.deepEqual(expectations.wildcards, []);
  const marked = withExpectation(failing(...keys.map((key) => [key, "fail"])), expectations);
  assert.equal(marked.expected, "fail");
});
