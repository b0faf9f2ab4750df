// `overhead`, `commands` and `instructions` give no figure for work that was not done.
import assert from "node:assert/strict";
import { CL } from "../../ffi/mod.ts";
import { expectAll, resultsOf } from "../../testing/helpers/cli.ts";
import {
  ALL_DRIVERS,
  claiming,
  DISCRETE,
  faultyWhen,
  misreading,
  rewriting,
} from "../../testing/helpers/drivers.ts";

const dropping = (call) => ({ env: faultyWhen(call, "always", "drop") });
const faults = (...faults) => ({ faults });

const PLANTED = [
  ["overhead/{buffer,queue,context} commands/fill", dropping("clEnqueueFillBuffer")],
  ["overhead/svm commands/svm", dropping("clEnqueueSVMMemFill")],
  ["overhead/image commands/image", dropping("clEnqueueWriteImage")],
  ["overhead/arguments", faults(rewriting("a0 + a1 + a2", "a0 + a2"))],
  ["overhead/{flush,event,callback,dependency}", faults({ at: "kernel", do: "drop", every: 50 })],
  ["overhead/waiting commands/queues", faults({ at: "kernel", match: "spin", do: "drop" })],
  ["overhead/callback", { env: faultyWhen("clEnqueueNDRangeKernel", "event", "again") }],
  ["overhead/callback", { env: faultyWhen("clEnqueueNDRangeKernel", "event", "early") }],
  ["instructions/float", faults(rewriting("exp(-probe)", "0.5671433f"))],
  ["commands/fill", { env: misreading("clEnqueueFillBuffer", "pattern_size", "one") }],
  ["commands/copy", { env: misreading("clEnqueueCopyBuffer", "src_offset", "zero") }],
  ["commands/rectangle", { env: misreading("clEnqueueCopyBufferRect", "dst_origin", "origin") }],
  ["commands/image", dropping("clEnqueueCopyImage")],
  ["commands/image", faults({ at: "fillImage", do: "zero" })],
  ["commands/sampling", faults(rewriting("top + 2", "top + 4"))],
  ["commands/hostMemory", faults({ at: "kernel", match: "increment", do: "short" })],
  [
    "instructions/{float,native,integer,atomics,branch}",
    faults(rewriting("round < rounds", "round < rounds - 1")),
  ],
  ["instructions/barrier", faults(rewriting("room[0][own ^ 1]", "room[0][own]"))],
  ["instructions/shuffle", { driver: "intel", ...faults(rewriting("(x, 1u)", "(x, 0u)")) }],
  ["overhead/usm commands/usm", { driver: "intel", ...dropping("clEnqueueMemFillINTEL") }],
];

for (const [n, [cases, setting]] of PLANTED.entries()) {
  const ignore = !!setting.driver && !ALL_DRIVERS;
  Deno.test(`${cases}: no figure after fault ${n}`, { ignore }, async () => {
    for (
      const { id, failure, metrics, message } of await resultsOf(`${cases} --memory 8MiB`, setting)
    ) {
      assert.deepEqual([failure?.kind, metrics], ["wrong-value", []], `${id}: ${message}`);
    }
  });
}

Deno.test("a wait that returns early has no load of a core", async () => {
  const [{ metrics, warnings }] = await resultsOf("overhead/waiting", dropping("clFinish"));
  assert.deepEqual(metrics.filter(({ name }) => name.includes("clFinish")), []);
  assert.match(warnings[0], /^clFinish returned before the kernel had ended/);
});

Deno.test("a GPU that states its clock gets its instructions in cycles too", async () => {
  const gpu = [...DISCRETE, claiming(CL.DEVICE_MAX_CLOCK_FREQUENCY, 2000)];
  const [{ metrics }] = await expectAll("pass", "instructions/barrier --memory 8MiB", gpu);
  const [, latency, , cycles] = metrics;
  assert.deepEqual([cycles.name, cycles.value], [
    "barrier: latency in cycles",
    2000 * latency.value,
  ]);
});
