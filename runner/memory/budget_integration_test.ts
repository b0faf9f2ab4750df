import assert from "node:assert/strict";
import { GiB } from "../../base/format.ts";
import { CL } from "../../mod.ts";
import { finished, MAIN, start } from "../../testing/helpers/cli.ts";
import { claiming } from "../../testing/helpers/drivers.ts";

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
