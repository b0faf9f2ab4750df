/** Reports for tests of the formats. */
import { join } from "node:path";
import { rateFailure, worstImpact } from "../../base/impact.ts";
import { problemsIn } from "../../base/result.ts";
import type { BugNote, FailureData, Metric, Report, Result } from "../../mod.ts";
import { ROOT } from "./files.ts";

/** A run on an NVIDIA H200, as format 1 saved it. Never regenerate it: it stands for users' files. */
export const SAVED: string = join(ROOT, "testing/format1.json");

/** Text that would act on a page, a spreadsheet, a table or a terminal if it were let through. */
const HOSTILE =
  `=1+1 <script>document.title="owned"</script> | "q" 'a' & ]]> \x1b[31m\x07\0\x9b\u202e\ufffe\ud800 \`\`\`\n# x`;

export function metric(value: number, more: Partial<Metric> = {}): Metric {
  const samples = Array(5).fill(value);
  return { name: "throughput", unit: "GB/s", better: "higher", value, samples, ...more };
}

export function result(id: string, more: Partial<Result> = {}): Result {
  return { id, device: "0:0", seconds: 1, outcome: "pass", metrics: [], ...more };
}

export function knownBug(id: string): BugNote {
  return {
    id,
    cause: `the cause of ${id}`,
    rule: "a rule",
    link: "link",
    workaround: `avoid ${id}`,
  };
}

/** The result with the impact of each problem, and the worst of them as its own. */
export function withImpacts(result: Result): Result {
  const failed = problemsIn(result).map((each) => ({ ...each, impact: rateFailure(each) }));
  const subcases = result.subcases && { ...result.subcases, failed };
  return { ...result, subcases, impact: worstImpact(failed) };
}

/** A result that fails in a way, which `bug` explains if it is given. */
export function failing(id: string, failure: FailureData, bug?: BugNote): Result {
  return withImpacts(result(id, {
    outcome: "fail",
    message: `a long message about /home/secret ${"and more ".repeat(30)}up to its end`,
    mismatches: [{ what: "the input", expected: "1", actual: "2" }],
    repeat: `clbench ${id}`,
    failure: bug ? { ...failure, bugs: [bug.id], explained: true } : failure,
    bugs: bug && [bug],
    known: bug?.cause,
  }));
}

/** A report of one GPU. */
export function report(results: Result[], host: string = "host-1", device: object = {}): Report {
  return {
    format: 1,
    clbench: "0.1.0",
    level: "quick",
    seed: 1,
    host: { name: host },
    devices: [{
      id: "0:0",
      name: "Model",
      platform: "Vendor",
      driver: "1",
      type: "gpu",
      ...device,
    }],
    results,
  };
}

/** A report with {@linkcode HOSTILE} in every place that takes text. */
export function hostileReport(): Report {
  const text = HOSTILE;
  const mismatches = [{ what: text, expected: text, actual: text }];
  const failure = {
    message: text,
    mismatches,
    step: text,
    output: text,
    stack: text,
    repeat: text,
  };
  const figure = metric(1, { name: text, unit: text, size: text });
  const point = metric(1, { name: `${text}2`, at: { direction: text, bytes: 4096 } });
  return {
    ...report(
      [
        result(`a/${text}`, { outcome: "fail", ...failure }),
        result("transfer/sizes", { metrics: [figure, point], message: text, warnings: [text] }),
        result("c/skipped", { outcome: "skip", message: text }),
      ],
      text,
      { name: text, platform: text, driver: text },
    ),
    warnings: [text],
  };
}

/** Ten copies of a report: one node has half its link's speed, one is 12% slow, one is of an older make. */
export function alteredFleet(golden: Report): Report[] {
  function node(name: string, speedOf: (id: string) => number, device: object = {}): Report {
    const copy = structuredClone(golden);
    for (const { id, metrics } of copy.results) {
      for (const each of metrics) {
        const factor = each.better === "higher" ? speedOf(id) : 1 / speedOf(id);
        each.value *= factor;
        each.samples = each.samples.map((sample) => sample * factor);
      }
    }
    return {
      ...copy,
      host: { ...copy.host, name },
      devices: [{ ...copy.devices[0], uuid: name, ...device }],
    };
  }
  return [
    ...[1, 2, 3, 4, 5, 6, 7].map((n) => node(`node-${n}`, () => 0.99 + n / 400)),
    node("half-link", (id) => /^(dma|transfer)/.test(id) ? 0.5 : 1),
    node("slow", () => 0.88),
    node("old", () => 1, { driver: "550.54.15", memory: golden.devices[0].memory! - 20 * 2 ** 30 }),
  ];
}
