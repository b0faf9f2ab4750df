import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../helpers/files.ts";

Deno.test("no member that a user can reach is hidden from the reference", () => {
  const paths = globSync(["*.ts", "{base,ffi,report,runner,suites,tools}/**/*.ts"], { cwd: ROOT });
  assert.ok(paths.includes("mod.ts") && paths.includes(join("ffi", "mod.ts")));
  const hiding = paths.filter((path) =>
    Deno.readTextFileSync(join(ROOT, path)).includes("@ignore")
  );
  assert.deepEqual(hiding, []);
});
