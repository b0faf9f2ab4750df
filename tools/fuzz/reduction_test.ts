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

Deno.test("a reduction keeps its symptom, and tells of a worse one", async () => {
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
