import assert from "node:assert/strict";
import { parseReport } from "../mod.ts";
import { assertRefused, MAIN, shell } from "../testing/helpers/cli.ts";
import { scratch } from "../testing/helpers/files.ts";
import { report, result } from "../testing/helpers/reports.ts";

const RUN = "queue/events --memory 1MiB";

/** A test in a folder that holds a saved report, `r.json`. */
function test(name, body, ignore = false) {
  Deno.test(name, { ignore }, async () => {
    using folder = scratch();
    folder.file("r.json", JSON.stringify(report([result("a/b")])));
    await body((commands) => shell(commands, { cwd: folder.path }), folder);
  });
}

test(
  "standard output is added to under any of its names, and gets the format alone",
  async (sh, folder) => {
    for (const target of ["/dev/stdout >>", "/dev/fd/1 >>", "log >>", "/dev/fd/3 3>>"]) {
      await sh(`echo earlier > log; clbench report r.json --json ${target} log`);
      const [, json] = folder.read("log").match(/^earlier\n([^]*)/);
      assert.equal(parseReport(json).results.length, 1, target);
    }
  },
);

test("a dangling link is written through", async (sh, folder) => {
  await sh("mkdir d; ln -s ../target d/link; clbench report r.json --csv d/link");
  assert.ok(Deno.lstatSync(folder.file("d/link")).isSymlink);
  assert.match(folder.read("target"), /a\/b,pass/);
});

test("two names for one file are refused", async (sh) => {
  await sh("touch one; ln one hard; ln -s new soft; ln -s . here; ln r.json input");
  for (const names of ["one hard", "new soft", "new here/new", "- /dev/stdout"]) {
    const [csv, html] = names.split(" ");
    assertRefused(await sh(`clbench report r.json --csv ${csv} --html ${html}`), /both write/);
  }
  assertRefused(await sh("clbench report r.json --csv input"), /overwrite the input/);
  assert.equal((await sh("clbench report r.json --csv /dev/null --html /dev/null")).code, 0);
});

const canMount = (await shell("unshare --map-root-user --mount true")).code === 0;

test("a file that is a mount point is written in place", async (sh, folder) => {
  const inside = `mount --bind real mounted && "$0" run -A "${MAIN}" report r.json --csv mounted`;
  const { code } = await sh(
    `touch real mounted; unshare --map-root-user --mount sh -c '${inside}' "$0"`,
  );
  assert.deepEqual([code, [...Deno.readDirSync(folder.path)].length], [0, 3]);
  assert.match(folder.read("real"), /a\/b,pass/);
}, !canMount);

test("a pipe without a reader holds up neither the other outputs nor SIGTERM", async (sh) => {
  const { stderr } = await sh(
    `mkfifo pipe; "$0" run -A "${MAIN}" ${RUN} --junit pipe --csv out.csv --json out.json &
     until [ -s out.csv ]; do sleep 0.1; done; kill $!; wait $!`,
  );
  assert.match(stderr, /cannot write pipe: nothing reads it; the report is in out\.json/);
});

test(
  "when an output or the terminal fails, the report is saved and its place is told",
  async (sh, folder) => {
    for (const failing of ["--json /dev/full", "--json - > /dev/full", "> /dev/full"]) {
      const ended = await sh(`clbench ${RUN} ${failing}`);
      assert.match(ended.stderr, /^clbench: .*no space left on device; the report was saved as/m);
      assert.equal(ended.code, 2);
      const path = ended.stderr.match(/clbench-\w+\.json/)[0];
      assert.equal(parseReport(folder.read(path)).results[0].outcome, "pass");
    }
    assertRefused(await sh("clbench list > /dev/full"), /cannot write standard output/);
  },
);

test("--write-expect keeps what a partial run says nothing about", async (sh, folder) => {
  const kept = "# mine\nlatency/build,Flake\nhalf/roundTrip,Crash\n";
  folder.file("f.csv", `${kept}queue/events,Fail\n`);
  await sh(`clbench ${RUN} --expect f.csv --write-expect f.csv`);
  assert.equal(folder.read("f.csv"), kept);
});
