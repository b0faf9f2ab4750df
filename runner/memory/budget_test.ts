import assert from "node:assert/strict";
import { MiB } from "../../base/format.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { scratch } from "../../testing/helpers/files.ts";
import { parseSize } from "../cases/settings.ts";
import { memoryBudget } from "./budget.ts";
import { cgroupHeadroom } from "./host_memory.ts";

Deno.test("sizes are read however they are written", () => {
  for (const text of ["512MiB", "512m", "512 MB", ".5g", "0.5GiB", "524288k", "536870912"]) {
    assert.deepEqual(parseSize(text), { bytes: 512 * MiB }, text);
  }
  assert.deepEqual(parseSize("90%"), { fraction: 0.9 });
  for (const text of ["", "1,5g", "-1g", "0", "512", "101%", "0%", "1e9", "99999999t"]) {
    assert.throws(() => parseSize(text), { name: "InputError" }, text);
  }
});

Deno.test("shared memory stays within half of what the host has free, whatever was asked", () => {
  const size = fc.integer({ min: 2, max: 1 << 20 }).map((n) => n * MiB);
  const level = fc.constantFrom("quick", "full");
  fc.assert(fc.property(level, fc.option(size), size, size, (level, bytes, global, free) => {
    const settings = { level, seed: 1, memory: bytes ? { bytes } : undefined };
    const { budget } = memoryBudget(settings, { global, shared: true, hostFree: free });
    assert.ok(budget <= Math.min(free / 2, global, bytes ?? Infinity));
  }));
});

Deno.test("the tightest cgroup limit is found, v1 or v2, on any ancestor", () => {
  const headroom = (files) => {
    using root = scratch();
    for (const [name, text] of Object.entries(files)) root.file(name, `${text}\n`);
    return cgroupHeadroom(root.path);
  };
  assert.equal(headroom({}), Infinity);
  assert.equal(
    headroom({
      "proc/self/cgroup": "0::/job/step",
      "sys/fs/cgroup/job/step/memory.max": "max",
      "sys/fs/cgroup/job/memory.max": 2000,
      "sys/fs/cgroup/job/memory.current": 700,
      "sys/fs/cgroup/job/memory.stat": "anon 500\ninactive_file 200",
    }),
    1500,
  );
  assert.equal(
    headroom({
      "proc/self/cgroup": "5:cpu:/other\n4:memory:/docker/hidden\n0::/",
      "sys/fs/cgroup/memory/memory.limit_in_bytes": 2000,
      "sys/fs/cgroup/memory/memory.usage_in_bytes": 100,
    }),
    1900,
  );
});
