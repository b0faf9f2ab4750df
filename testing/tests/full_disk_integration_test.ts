/** A full disk loses no result, leaves no half-written file and shows no stack trace. */
import assert from "node:assert/strict";
import { problemsIn } from "../../base/result.ts";
import { shell } from "../helpers/cli.ts";
import { scratch } from "../helpers/files.ts";
import { SAVED } from "../helpers/reports.ts";

const canMount = (await shell("unshare --map-root-user --mount true")).code === 0;
const DROPPING = { driver: "oclgrind", faults: [{ at: "kernel", do: "drop" }] };
const CASE = "integer/clz/long/width=1";

/**
 * Runs commands beside `disk/`, a file system with nothing free but the rest of the page of its file `old`.
 * Asserts that they leave it as it was. Returns how they ended, and the report that they saved as `r.json`.
 */
async function besideFullDisk(commands, setting) {
  using folder = scratch();
  folder.file(
    "script",
    `mkdir disk; mount -t tmpfs -o size=4k tmpfs disk; echo old > disk/old
     ${commands}
     status=$?; (ls -A disk; cat disk/old) > left; exit $status`,
  );
  const ended = await shell(
    `export -f deno clbench; unshare --map-root-user --mount bash -c '. ./script' "$0"`,
    { ...setting, cwd: folder.path },
  );
  assert.doesNotMatch(ended.stderr, /Uncaught|^\s+at /m);
  assert.match(ended.stdout + ended.stderr, /no space left on device/i);
  assert.equal(folder.read("left"), "old\nold\n");
  return { ...ended, report: commands.includes("r.json") && JSON.parse(folder.read("r.json")) };
}

const test = (name, body) => Deno.test(name, { ignore: !canMount }, body);

test("a finding that the corpus has no room for is in the report", async () => {
  const { code, report: { problems, results: [result] } } = await besideFullDisk(
    "clbench fuzz --duration 2s --jobs 1 --corpus disk --json r.json",
    DROPPING,
  );
  assert.deepEqual([code, problemsIn(result).map(({ key }) => key)], [1, [
    "wrong-value/any-kernel",
  ]]);
  assert.match(problems[0], /cannot write a finding to disk/);
  assert.doesNotMatch(result.repeat, /--replay/);
});

test("a reproducer that cannot be written fails the run, even if its failure is expected", async () => {
  for (const command of ["clbench --repro disk", "TMPDIR=disk clbench --repro out"]) {
    const { code, report: { results: [{ outcome, expected }] } } = await besideFullDisk(
      `echo ${CASE},Fail > e.csv; ${command} ${CASE} --expect e.csv --json r.json`,
      DROPPING,
    );
    assert.deepEqual([code, outcome, expected], [1, "fail", "fail"]);
  }
});

test("a trace that is cut short fails the run, and no case", async () => {
  const { code, report } = await besideFullDisk(
    `clbench ${CASE} --trace disk/trace --json r.json; (ended=$?; rm disk/trace; exit $ended)`,
    { driver: "oclgrind" },
  );
  assert.deepEqual([code, report.results[0].outcome], [1, "pass"]);
});

test("an output keeps its old contents, even where it must be written in place", async () => {
  const outputs = "--json disk/old --html disk/page --write-expect disk/expected";
  assert.equal((await besideFullDisk(`clbench report ${SAVED} ${outputs}`)).code, 2);
  const mounted = `touch file; mount --bind disk/old file; clbench report ${SAVED} --json file`;
  assert.equal((await besideFullDisk(mounted)).code, 2);
});

test("neither a kernel nor its driver is blamed for a full temporary folder", async () => {
  const { code } = await besideFullDisk(
    `echo 'kernel void k(global int *x) { x[0] = 1; }' > k.cl
     TMPDIR=disk clbench kernel k.cl --global 1`,
    { driver: "oclgrind" },
  );
  assert.equal(code, 2);
});
