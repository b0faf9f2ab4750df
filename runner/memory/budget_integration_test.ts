import assert from "node:assert/strict";
import { GiB, MiB } from "../../base/format.ts";
import { CL } from "../../mod.ts";
import { finished, MAIN, start } from "../../testing/helpers/cli.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { claiming } from "../../testing/helpers/drivers.ts";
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

/** A new cgroup below this process's own, where one may be made. */
function limitedGroup(bytes) {
  const membership = Deno.readTextFileSync("/proc/self/cgroup");
  const v1 = membership.match(/^\d+:memory:(.*)$/m)?.[1];
  const parent = v1
    ? `/sys/fs/cgroup/memory${v1}`
    : `/sys/fs/cgroup${membership.match(/^0::(.*)$/m)?.[1]}`;
  const path = `${parent}/clbench-test-${crypto.randomUUID()}`;
  try {
    Deno.mkdirSync(path);
  } catch {
    return undefined;
  }
  const group = { path, [Symbol.dispose]: () => Deno.removeSync(path) };
  try {
    Deno.writeTextFileSync(`${path}/${v1 ? "memory.limit_in_bytes" : "memory.max"}`, `${bytes}`);
    return group;
  } catch {
    group[Symbol.dispose]();
  }
}

Deno.test("under a 2 GiB limit, a device of 20 GiB gets nothing killed", async (t) => {
  using group = limitedGroup(2 * GiB);
  await t.step({
    name: "in a real cgroup, where one can be made",
    ignore: !group,
    async fn() {
      const cases = ["allocations/*/buffer", "allocations/single/image2d_write", "--level", "full"];
      const script = `echo $$ > "$0/cgroup.procs" && exec "$@"`;
      const args = ["-c", script, group.path, Deno.execPath(), "run", "-A", MAIN, ...cases];
      const faults = [claiming(CL.DEVICE_GLOBAL_MEM_SIZE, 20 * GiB)];
      const { code, stdout } = await finished(start("sh", args, { faults }));
      assert.equal(code, 0, stdout);
      assert.equal(stdout.match(/the host's free memory cut the target/g).length, 3);
    },
  });
});
