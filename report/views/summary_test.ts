import assert from "node:assert/strict";
import { byImpact } from "../../base/impact.ts";
import { merge, readReport, toCsv, toHtml, toMarkdown, toSummary } from "../../mod.ts";
import { fc } from "../../testing/helpers/deps.ts";
import {
  alteredFleet,
  failing,
  knownBug,
  report,
  result,
  SAVED,
} from "../../testing/helpers/reports.ts";
import { listCauses } from "../analysis/causes.ts";
import { judgeNodes, nodeLine } from "./nodes.ts";

const saved = await readReport(SAVED);

const failures = fc.uniqueArray(
  fc.record({
    id: fc.tuple(fc.constantFrom("a", "b", "c"), fc.nat(30)).map((parts) => parts.join("/")),
    kind: fc.constantFrom("wrong-value", "refused", "wrong-status", "other"),
    edgeCase: fc.constantFrom(undefined, "nan"),
    bug: fc.option(fc.nat(9), { nil: undefined }),
  }),
  { selector: ({ id }) => id, maxLength: 40 },
).map((all) =>
  all.map(({ id, bug, ...failure }) =>
    failing(id, failure, bug === undefined ? undefined : knownBug(`bug-${bug}`))
  )
);

Deno.test("every failure has a cause, and the causes are ranked by impact", () => {
  fc.assert(fc.property(failures, (results) => {
    const causes = listCauses({ results });
    assert.deepEqual(causes, causes.toSorted(byImpact));
    assert.deepEqual(
      new Set(causes.flatMap(({ occurrences }) => occurrences.map(({ result }) => result))),
      new Set(results),
    );
  }));
});

Deno.test("a summary has at most 25 lines, no host or path, and always a new cause if there is one", () => {
  const health = { before: { temperature: 40 }, after: { temperature: 50 } };
  fc.assert(fc.property(failures, (failed) => {
    const results = [...saved.results, ...failed, result("h/h", { health })].map((each) => ({
      ...each,
      device: saved.devices[0].id,
    }));
    const text = toSummary({
      ...saved,
      host: { name: "secret" },
      problems: ["/home/secret"],
      results,
    });
    assert.ok(text.trimEnd().split("\n").length <= 25, text);
    assert.doesNotMatch(text, /secret/);
    assert.equal(/ new: /.test(text), failed.some(({ known }) => !known));
  }));
});

Deno.test("ten conversions with one cause are one line, with an input, values and a command", () => {
  const results = Array.from(
    { length: 10 },
    (_, n) => failing(`convert/${n}`, { kind: "wrong-value" }, knownBug("one")),
  );
  const markdown = toMarkdown(report(results));
  assert.equal(markdown.match(/^### /gm).length, 1);
  assert.match(
    markdown,
    /^### wrong result, known: the cause of one \(convert\/0, convert\/1 and 8 more\)/m,
  );
  assert.match(
    markdown,
    /at: +the input\nexpected: +1\nactual: +2\n[^]*repeat: [^]*workaround: avoid one/,
  );
  assert.match(toCsv(report(results)), /,wrong-result,"the cause of one/);
});

Deno.test("the summary quotes the usual figures, also of an old report", () => {
  const text = toSummary(saved);
  assert.match(text, /FP32 +66.2 TFLOP\/s\n +FP64 .*\n +Memory bandwidth +4,592 GB\/s\n/);
  assert.match(text, /PCIe to the device +53 GB\/s +84% of PCIe 5.0 x16's 63 GB\/s/);
  const results = saved.results.map((each) =>
    each.id === "compute/float" ? { ...each, details: { peak: 132_400 } } : each
  );
  assert.match(
    toSummary({ ...saved, results }),
    /FP32 +66.2 TFLOP\/s +50% of the peak of 132 TFLOP\/s/,
  );
});

Deno.test("the rarest of many models is in the summary, with its failure", () => {
  const nodes = Array.from(
    { length: 17 },
    (_, n) =>
      report([n < 16 ? result("a/b") : failing("a/b", { kind: "wrong-value" })], `node-${n}`, {
        name: `Model ${n >> 1}`,
      }),
  );
  const fleet = merge(nodes);
  for (const text of [toSummary(fleet), toMarkdown(fleet), toHtml(fleet)]) {
    assert.match(text, /Model 8 \(gpu\)[^]*Wrong results from ordinary inputs: 1 new cause/);
  }
});

Deno.test("each odd node of a fleet gets one line, and a known bug makes no node odd", () => {
  const bug = {
    ...failing("math/a", { kind: "wrong-value" }, knownBug("one")),
    device: saved.devices[0].id,
  };
  const fleet = merge(alteredFleet({ ...saved, results: [...saved.results, bug] }));
  const lines = judgeNodes(fleet).filter(({ tone }) => tone !== "good").map(nodeLine);
  assert.equal(lines.length, 3);
  assert.match(lines[0], /^half-link: (dma and transfer|transfer and dma) at 50% of the median$/);
  assert.deepEqual(listCauses(fleet).map(({ occurrences }) => occurrences.length), [10]);
});
