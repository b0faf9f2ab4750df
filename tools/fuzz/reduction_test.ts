import assert from "node:assert/strict";
import { rateFailure } from "../../base/impact.ts";
import { generateKernel } from "./cases.ts";
import { reduceFailing } from "./reduction.ts";
import { mayShareCause, symptomOf } from "./symptoms.ts";

const problem = (outcome, failure) => ({ key: "try", outcome, message: "", failure });
const WRONG = problem("fail", { kind: "wrong-value" });
const CRASH = problem("crash", { kind: "crash", signal: "SIGSEGV" });
const KINDS = [
  WRONG,
  CRASH,
  problem("timeout", { kind: "timeout" }),
  problem("fail", { kind: "refused", status: "CL_OUT_OF_RESOURCES" }),
  problem("fail", { kind: "build", status: "CL_BUILD_PROGRAM_FAILURE" }),
];

Deno.test("failures of two kinds are never one finding, but two signals can be", () => {
  for (const a of KINDS) {
    for (const b of KINDS) assert.equal(mayShareCause(symptomOf(a), symptomOf(b)), a === b);
  }
  assert.ok(mayShareCause(symptomOf(CRASH), "crash-SIGABRT"));
});

const capabilities = {
  without: ["large-groups", "long-loops", "large-kernels"],
  avoided: [],
  addressBits: 64,
  groupSize: 8,
  groupSides: [8, 2, 2],
  languageFlag: "",
  subGroupPragma: "",
};
const { tree, specimen } = generateKernel(1, capabilities, { index: 1, avoided: [] });
const linesIn = ({ specimen }) => specimen.source.split("\n").length;

const reduce = (problem, run) =>
  reduceFailing({ tree, specimen, problem }, {
    capabilities,
    signal: new AbortController().signal,
    run: (...args) => Promise.resolve(run(...args)),
    onWorse: () => assert.fail("no try is worse in a fresh worker"),
  });

Deno.test("a kernel whose symptom depends on its worker's past is reduced, and fails as it does alone", async () => {
  const refused = KINDS[3];
  let runs = 0;
  const reduced = await reduce(
    CRASH,
    (_, worker) => worker === "fresh" ? refused : [CRASH, WRONG][runs++ % 2],
  );
  assert.equal(reduced.problem, refused);
  assert.ok(linesIn(reduced) <= 4);
});

Deno.test("a hang is reduced with a short timeout, and confirmed with the run's own", async () => {
  const hang = KINDS[2];
  const confirmed = [];
  const reduced = await reduce(hang, (each, _, timeout) => {
    const lines = linesIn({ specimen: each });
    if (!timeout) confirmed.push(lines);
    // The shorter kernels are only slow.
    return lines >= (timeout ? 8 : 12) ? hang : undefined;
  });
  assert.ok(linesIn(reduced) >= 12 && linesIn(reduced) < linesIn({ specimen }));
  assert.deepEqual(confirmed.filter((lines) => lines >= 12), [linesIn(reduced)]);
});

Deno.test("a reduction keeps its symptom, and tells of a worse one", async () => {
  const isLong = ({ source }) => source.length > 0.9 * specimen.source.length;
  for (const [long, short] of [[CRASH, WRONG], [WRONG, CRASH]]) {
    const worse = new Set();
    const reduced = await reduceFailing({ tree, specimen, problem: long }, {
      capabilities,
      signal: new AbortController().signal,
      run: (each) => Promise.resolve(isLong(each) ? long : short),
      onWorse: (each) => Promise.resolve(void worse.add(rateFailure(each.problem))),
    });
    assert.equal(reduced.problem, long);
    assert.ok(isLong(reduced.specimen));
    assert.deepEqual([...worse], short === WRONG ? ["wrong-result"] : []);
  }
});
