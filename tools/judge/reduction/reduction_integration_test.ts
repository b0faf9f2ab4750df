import assert from "node:assert/strict";
import { scratch } from "../../../testing/helpers/files.ts";
import { reduceLaunch } from "./mod.ts";
import { unitOf } from "./search.ts";

const SOURCE = `#line 7 "user.cl"
int spare(int x) { return x * 3; }
kernel void k(global int *out) { out[1] = spare(1); out[0] = 42; out[2] = spare(2); }
`;
const REDUCED = "kernel void k(global int *out) { out[0] = 42; }\n";

const LAUNCH = {
  program: { kind: "source", units: [{ source: SOURCE, flags: "" }] },
  kernel: "k",
  global: [64],
  args: [],
  memories: [],
};

function showsFault(launch) {
  const { source } = unitOf(launch);
  return /^kernel void k\(global int \*out\) \{[^}]*out\[0\] = 42;/m.test(source);
}

function processesIn(folder) {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => {
    try {
      return Deno.readLinkSync(`/proc/${name}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
}

/** Reduces with an awkward name for the temporary folder, and checks that nothing is left there. */
async function reduce(options, variables = {}) {
  using folder = scratch();
  const TMPDIR = folder.file(`a 'b" $c`);
  Deno.mkdirSync(TMPDIR);
  using restore = new DisposableStack();
  for (const [name, value] of Object.entries({ TMPDIR, ...variables })) {
    const before = Deno.env.get(name);
    restore.defer(() => before === undefined ? Deno.env.delete(name) : Deno.env.set(name, before));
    Deno.env.set(name, value);
  }
  const result = await reduceLaunch(LAUNCH, {
    seconds: 600,
    signal: new AbortController().signal,
    test: (launch) => Promise.resolve(showsFault(launch) ? launch : undefined),
    onProgress() {},
    ...options,
  });
  assert.deepEqual([...Deno.readDirSync(TMPDIR)], []);
  assert.deepEqual(processesIn(folder.path), []);
  return result;
}

Deno.test("C-Vise makes progress, and an abort in the middle of a test keeps the best", async () => {
  const interrupt = new AbortController();
  const [tested, progress] = [[], []];
  const { launch, remark } = await reduce({
    signal: interrupt.signal,
    onProgress: (text) => progress.push(text),
    test(candidate) {
      if (tested.includes(`1 ${REDUCED}`)) {
        interrupt.abort();
        return new Promise(() => {});
      }
      tested.push(`${candidate.global} ${unitOf(candidate).source}`);
      return Promise.resolve(showsFault(candidate) ? candidate : undefined);
    },
  });
  assert.deepEqual([launch.global, unitOf(launch).source], [[1], REDUCED]);
  assert.equal(remark, "the reduction was interrupted");
  assert.equal(new Set(tested).size, tested.length);
  assert.equal(progress[0], "reducing: 3 lines, 1 try");
  assert.equal(progress.at(-1), `reducing: 1 line, ${tested.length + 1} tries`);
});

Deno.test("the remark says that time ran out", async () => {
  const { launch, remark } = await reduce({ seconds: 0.3 });
  assert(showsFault(launch));
  assert.match(remark, /^time ran out/);
});

Deno.test("without C-Vise only the sizes shrink", async () => {
  const { launch, remark } = await reduce({}, { PATH: "/no/such/folder" });
  assert.deepEqual(launch, { ...LAUNCH, global: [1] });
  assert.match(remark, /install C-Vise/);
});

Deno.test("the remark has the last words of a C-Vise that fails", async () => {
  using programs = scratch();
  Deno.chmodSync(programs.file("cvise", "#!/bin/sh\necho no pebble >&2\nexit 1\n"), 0o700);
  const { remark } = await reduce({}, { PATH: `${programs.path}:${Deno.env.get("PATH")}` });
  assert.equal(remark, "C-Vise failed: no pebble");
});
