import assert from "node:assert/strict";
import { dirname } from "node:path";
import { suites } from "../mod.ts";
import {
  clbench,
  deno,
  finished,
  MAIN,
  resultsOf,
  shell,
  start,
  userSuite,
} from "../testing/helpers/cli.ts";
import { scratch } from "../testing/helpers/files.ts";

const listed = async (...args) => (await clbench(["list", ...args])).stdout.trim().split("\n");

Deno.test("conformance and performance share out the cases, unless a user's suite has the name", async () => {
  const [all, checks, measurements] = await Promise.all(
    [[], ["conformance"], ["performance"]].map((args) => listed(...args)),
  );
  assert.deepEqual([...checks, ...measurements].sort(), all.sort());
  assert.ok(checks.includes("math/sin/float") && measurements.includes("compute/float"));
  assert.deepEqual(await listed("--skip", "conformance"), measurements);
  using mine = userSuite(`export default suite("performance", [check("a", { run() {} })]);`);
  assert.deepEqual(await listed("performance", "--suite", mine.module), ["performance/a"]);
});

Deno.test("each command has its own help, and list --verbose describes the cases", async () => {
  const burn = (await clbench(["help", "burn"])).stdout;
  assert.match(burn, /^Usage: clbench burn[^]*--duration/m);
  assert.doesNotMatch(burn, /--level/);
  const run = (await clbench(["run", "--help"])).stdout;
  for (const name of Object.keys(suites)) assert.match(run, new RegExp(` ${name}\\b`));
  assert.match((await listed("latency/build", "--verbose"))[0], /^latency\/build +The time from/);
});

Deno.test("a subcase's full id is a pattern, which limits only its own case", async () => {
  const [whole, limited] = await resultsOf("queue/profiling compiler/directed/longLoop");
  assert.deepEqual([whole.outcome, whole.subcases?.omitted], ["pass", undefined]);
  assert.deepEqual(limited.subcases.passedKeys, { "": "longLoop" });
  assert.equal((await clbench(["compiler/directed/nothing"])).code, 1);
});

Deno.test("completion offers commands, suites, options and their words", async () => {
  const expected = {
    "bu": "buffers burn",
    "run --fail-on e": "edge-case",
    "burn --du": "--duration",
    "list --du": "",
  };
  const shells = {
    bash: (line) =>
      `source <(clbench completion bash); COMP_WORDS=(clbench ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
      _clbench; printf '%s\\n' "\${COMPREPLY[@]}"`,
    // compadd works only inside the line editor, so this one stands in for it.
    zsh: (line) =>
      `clbench completion zsh | zsh -fc 'compdef() {}; _files() {}; compadd() { shift; print -l -- \${(M)@:#$words[-1]*} }
      source /dev/stdin; words=(clbench ${line}); CURRENT=$#words; _clbench'`,
    fish: (line) =>
      `clbench completion fish | fish --no-config -c 'cat | source; complete -C "clbench ${line}"' | cut -f1`,
  };
  using folder = scratch();
  for (const [name, script] of Object.entries(shells)) {
    for (const [line, words] of Object.entries(expected)) {
      const { stdout, stderr } = await shell(script(line), { cwd: folder.path });
      assert.equal(
        [...new Set(stdout.split("\n"))].sort().join(" ").trim(),
        words,
        `${name}: ${line}: ${stderr}`,
      );
    }
  }
});

Deno.test("--bisect exits 125 where there is nothing to judge", async () => {
  const status = async (line, setting) =>
    (await clbench([...line.split(" "), "--bisect"], setting)).code;
  assert.equal(await status("queue/profiling"), 0);
  assert.equal(
    await status("queue/profiling", { faults: [{ at: "profile", do: "set", value: 7 }] }),
    1,
  );
  assert.equal(await status("compute/half"), 125);
  assert.equal(
    await status("queue/profiling", { env: { OCL_ICD_VENDORS: "/no/such/driver.so" } }),
    125,
  );
});

Deno.test("a user's failure names its step, and the command as it was installed", async () => {
  using mine = userSuite(`export default suite("mine", [check("a", { run: () => false })]);`);
  await deno(["install", "-g", "-A", "--root", mine.path, "--name", "clbench", MAIN]);
  const env = { PATH: `${mine.path}/bin:${dirname(Deno.execPath())}:${Deno.env.get("PATH")}` };
  const { stdout } = await finished(
    start(`${mine.path}/bin/clbench`, ["mine", "--suite", mine.module], { env }),
  );
  assert.match(stdout, /step: +run\n +repeat: +\S+ clbench run mine\/a /);
});
