import assert from "node:assert/strict";
import { script } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS } from "../../testing/helpers/drivers.ts";

for (const driver of ["pocl", "intel"]) {
  const ignore = driver === "intel" && !ALL_DRIVERS;
  Deno.test(`${driver} leaves a script's signal listeners working`, { ignore }, async () => {
    const { stdout, stderr } = await script(
      `const hear = (name) => new Promise((resolve) => Deno.addSignalListener(name, resolve));
       const earlier = hear("SIGINT");
       openContext().build("kernel void k() {}");
       const later = hear("SIGTERM");
       setTimeout(() => Deno.exit(1), 20_000);
       for (const name of ["SIGINT", "SIGTERM"]) Deno.kill(Deno.pid, name);
       await Promise.all([earlier, later]);
       console.log("heard");
       Deno.exit(0);`,
      { driver },
    );
    assert.equal(stdout, "heard\n", stderr);
  });
}
