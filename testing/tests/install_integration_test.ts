import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { deno, finished, MAIN, start, until } from "../helpers/cli.ts";
import { ROOT, scratch } from "../helpers/files.ts";

const CASE = "queue/profiling";
const { version } = JSON.parse(Deno.readTextFileSync(join(ROOT, "deno.json")));

function assertRan({ code, stdout, stderr }) {
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /pass +queue\/profiling/);
}

let published;

/** The files that `deno publish` would upload. */
async function publishedFiles() {
  published ??= await deno(["publish", "--dry-run", "--allow-dirty"], { cwd: ROOT });
  assert.equal(published.code, 0, published.stderr);
  assert.doesNotMatch(published.stderr, /^warning/im);
  return Array.from(
    published.stderr.matchAll(/^ +file:\/\/(\S+) \(/gm),
    ([, path]) => decodeURI(path).slice(ROOT.length),
  );
}

/** A stand-in for JSR on loopback, which serves only what would be published. */
async function registry() {
  const files = new Map(
    (await publishedFiles()).map((path) => [path, Deno.readFileSync(ROOT + path)]),
  );
  const manifest = Object.fromEntries(Array.from(files, ([path, bytes]) => [path, {
    size: bytes.length,
    checksum: `sha256-${createHash("sha256").update(bytes).digest("hex")}`,
  }]));
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const path = new URL(request.url).pathname.replace("/@acme/clbench/", "");
    if (path === "meta.json") {
      return Response.json({ latest: version, versions: { [version]: {} } });
    }
    if (path === `${version}_meta.json`) {
      return Response.json({ manifest, exports: { ".": "./mod.ts" } });
    }
    const bytes = files.get(path.slice(version.length));
    const type = path.endsWith(".json") ? "application/json" : "text/typescript";
    return new Response(bytes, { status: bytes ? 200 : 404, headers: { "content-type": type } });
  });
  return Object.assign(server, { url: `http://127.0.0.1:${server.addr.port}/` });
}

Deno.test("the package is clean to publish, and has no tests or scripts", async () => {
  const files = await publishedFiles();
  assert.ok(
    ["/mod.ts", "/LICENSE", "/report/report.schema.json"].every((file) => files.includes(file)),
  );
  assert.deepEqual(
    files.filter((path) => /_test|^\/(scripts|testing|bench|docs|\.)/.test(path)),
    [],
  );
});

Deno.test("it runs from jsr:, as an import of that, and by URL", async () => {
  await using server = await registry();
  using folder = scratch();
  const setting = {
    cwd: folder.path,
    env: { JSR_URL: server.url, DENO_DIR: folder.file("cache") },
  };
  assertRan(await deno(["run", "-A", "jsr:@acme/clbench", CASE, "--json", "out.json"], setting));
  assert.match(folder.read("out.json"), /deno run -A jsr:@acme\/clbench@/);

  folder.file(
    "script.ts",
    `import { run } from "jsr:@acme/clbench";
     for await (const { outcome, id } of run({ patterns: ["${CASE}"] })) console.log(outcome, id);`,
  );
  assertRan(await deno(["run", "-A", "script.ts"], setting));

  folder.file("mine/deno.json", `{ "imports": { "bench": "jsr:@acme/clbench" } }`);
  folder.file(
    "mine/suite.ts",
    `import { check, suite } from "bench";
     export default suite("mine", [check("one", { run: (t) => t.queue.finish() })]);`,
  );
  const own = await deno(
    ["run", "-A", "jsr:@acme/clbench", "--suite", "mine/suite.ts", "mine"],
    setting,
  );
  assert.match(own.stdout, /pass +mine\/one/, own.stderr);

  const byUrl = { cwd: folder.path, env: { DENO_DIR: folder.file("other-cache") } };
  assertRan(await deno(["run", "-A", `${server.url}@acme/clbench/${version}/mod.ts`, CASE], byUrl));
});

Deno.test("it runs by path, with an empty cache and no network", async () => {
  using folder = scratch();
  const setting = { cwd: folder.path, env: { DENO_DIR: folder.file("cache") } };
  assertRan(await deno(["run", "-A", "--cached-only", MAIN, CASE], setting));
});

Deno.test("deno install -g works from a fresh clone", async () => {
  using folder = scratch();
  const clone = await finished(start("git", ["clone", "--quiet", ROOT, folder.file("clone")]));
  assert.equal(clone.code, 0, clone.stderr);
  const args = ["install", "-g", "-A", "--root", folder.path, "--name", "clbench", "mod.ts"];
  const installed = await deno(args, { cwd: folder.file("clone") });
  assert.equal(installed.code, 0, installed.stderr);
  const env = { PATH: `${join(Deno.execPath(), "..")}:${Deno.env.get("PATH")}` };
  assertRan(await finished(start(folder.file("bin/clbench"), [CASE], { cwd: folder.path, env })));
});

Deno.test("the bundle is one file that runs anywhere", async () => {
  const bundled = await deno(["task", "bundle"], { cwd: ROOT });
  assert.equal(bundled.code, 0, bundled.stderr);
  using folder = scratch();
  folder.file("clbench.js", Deno.readFileSync(join(ROOT, "dist/clbench.js")));
  const setting = { cwd: folder.path, env: { DENO_DIR: folder.file("cache") } };
  assertRan(await deno(["run", "-A", "--no-remote", "--no-npm", "clbench.js", CASE], setting));
});

Deno.test("a script that calls run() works when bundled, and runs once", async () => {
  using folder = scratch();
  folder.file(
    "script.ts",
    `import { run } from "${MAIN}";
     Deno.writeTextFileSync("starts", "x", { append: true });
     for await (const { outcome, id } of run({ patterns: ["${CASE}"] })) console.log(outcome, id);`,
  );
  await deno(["bundle", "--output", "script.js", "script.ts"], { cwd: folder.path });
  assertRan(await deno(["run", "-A", "script.js"], { cwd: folder.path }));
  assert.equal(folder.read("starts"), "x");
});

Deno.test("a module that runs itself as a suite is stopped, with the cause", async () => {
  using folder = scratch();
  const script = `import { run } from "${MAIN}"; await run({ suites: [import.meta.url] });`;
  const { stderr } = await deno(["run", "-A", folder.file("loop.ts", script)]);
  assert.match(stderr, /does a suite's module call run\(\)/);
});

Deno.test("the npm tarball runs through npx, on a machine without Deno", async (t) => {
  const packed = await deno(["task", "--quiet", "pack"], { cwd: ROOT });
  assert.equal(packed.code, 0, packed.stderr);
  using folder = scratch();
  const PATH = Deno.env.get("PATH").split(":").filter((each) => !existsSync(join(each, "deno")));
  const setting = {
    cwd: folder.path,
    env: { PATH: PATH.join(":"), DENO_DIR: folder.file("cache") },
  };
  const tarball = join(ROOT, packed.stdout.trim());
  const npx = (...args) =>
    finished(
      start(
        "npx",
        ["--yes", "--prefer-offline", "--package", tarball, "clbench", ...args],
        setting,
      ),
    );

  await t.step("a run with workers, threads and callbacks", async () => {
    assertRan(await npx(CASE, "threads/references", "callbacks/memory", "--jobs", "2"));
  });

  await t.step("a user's suite, which imports the package by its name", async () => {
    folder.file(
      "mine.ts",
      `import { check, suite } from "@acme/clbench/suite";
       const wrong = (): boolean => false;
       export default suite("mine", [check("right", { run: (t) => t.queue.finish() }), check("wrong", { run: wrong })]);`,
    );
    const { code, stdout } = await npx("--suite", "mine.ts", "mine", "--json", "-");
    const [right, wrong] = JSON.parse(stdout).results;
    assert.deepEqual([code, right.outcome, wrong.outcome], [1, "pass", "fail"]);
    const again = await finished(start("sh", ["-c", wrong.repeat], setting));
    assert.match(again.stdout, /fail +mine\/wrong/, again.stderr);
  });

  await t.step("a user's kernel", async () => {
    folder.file("k.cl", "kernel void k(global int *x) { x[get_global_id(0)] *= 2; }");
    const { code, stdout, stderr } = await npx("kernel", "k.cl", "--global", "64");
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /pass: kernel\/k/);
  });

  await t.step("a captured program, with the library's source from the package", async () => {
    const { stderr } = await npx("app", "--", "true");
    assert.match(stderr, /exited with status 0 .* nothing was checked/);
  });

  await t.step("a script that imports it, with its types", async () => {
    const install = ["install", "--prefer-offline", "--no-audit", "--prefix", folder.path, tarball];
    assert.equal((await finished(start("npm", install, setting))).code, 0);
    folder.file(
      "script.ts",
      `import { run } from "@acme/clbench";
       import type { Result } from "@acme/clbench/report";
       const show = ({ outcome, id }: Result) => console.log(outcome, id);
       for await (const result of run({ patterns: ["${CASE}"] })) show(result);`,
    );
    assertRan(await deno(["run", "-A", "--check", "script.ts"], setting));
  });

  await t.step(
    "its command passes descriptors and signals on, and survives a hang-up",
    async () => {
      const run =
        `exec nohup node_modules/.bin/clbench ${CASE} --repeat 9999 --trace calls --json /dev/fd/3 3>out`;
      const child = start("sh", ["-c", run], setting);
      const traced = () =>
        existsSync(folder.file("calls")) && folder.read("calls").split("case ").length;
      await until(() => traced() > 1);
      child.kill("SIGHUP");
      const before = traced();
      await until(() => traced() > before + 5);
      child.kill("SIGTERM");
      assert.equal((await finished(child)).code, 130);
      assert.equal(JSON.parse(folder.read("out")).results[0].id, CASE);
    },
  );

  await t.step("the run ends when its command is killed", async () => {
    const run = `exec node_modules/.bin/clbench ${CASE} --repeat 999999 --trace killed`;
    const child = start("sh", ["-c", run], setting);
    await until(() => existsSync(folder.file("killed")) && folder.read("killed").includes("case "));
    child.kill("SIGKILL");
    // The pipes stay open for as long as Deno runs.
    assert.equal((await child.output()).signal, "SIGKILL");
  });
});
