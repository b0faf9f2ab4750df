/** What is tested alike on every other system: a sample of each suite, and each command. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { type CommandName, COMMANDS } from "../../cli/grammar.ts";
import { parseReport, type Result } from "../../mod.ts";
import { clbench as here, deno, type Finished, finished, start } from "../helpers/cli.ts";
import { ROOT, type Scratch, scratch } from "../helpers/files.ts";

/** A quick case of each suite. A suite that is missing here gives its first case. */
const CASES = [
  "allocations/single/buffer",
  "api/usable",
  "atomics/flag",
  "bandwidth/global/copy",
  "callbacks/userEvent",
  "commandbuffer/replays",
  "commands/rectangle",
  "common/step",
  "compiler/log",
  "compute/float",
  "convert/int/float",
  "dma/sweep",
  "events/timers",
  "geometric/cross",
  "half/vloada_half",
  "images/formats",
  "instructions/branch",
  "integer/mul24",
  "language/macros",
  "large/offsets",
  "latency/launch",
  "leaks/objects",
  "litmus/coherence/readRead",
  "math/sqrt/float",
  "matrix/half",
  "memory/fill",
  "pixels/copy/2D",
  "printf/strings",
  "queue/finish",
  "relational/signbit",
  "sequences/buffers/copy",
  "spirv/versions",
  "subgroup/ids",
  "svm/pointers",
  "threads/references",
  "transfer/write/memory=pinned",
  "usm/pointers",
  "vectors/vec_step",
  "workgroup/ids",
];

/** Another system, with a folder to work in. That holds the bundle, which starts much faster under emulation. */
export interface System extends Scratch {
  name: "windows" | "arm";
  /** Runs its script in `scripts/systems/`. */
  run(args: readonly string[], env?: Record<string, string>): Promise<Finished>;
  /** Runs clbench there. `line` holds the first arguments, separated by spaces. */
  clbench(line: string, ...more: string[]): Promise<Finished>;
  /** The results of a command that must exit with `status`. */
  resultsOf(line: string, status?: number): Promise<Result[]>;
}

/** Whether `scripts/test` has set this system up. */
export const isSetUp = (name: string): boolean => Deno.env.get("CLBENCH_SYSTEM") === name;

let bundle: string | undefined;

export async function openSystem(name: System["name"]): Promise<System> {
  const folder = scratch();
  bundle ??= (await deno(["bundle", "--quiet", "mod.ts"], { cwd: ROOT })).stdout;
  folder.file("clbench.js", bundle);
  const run: System["run"] = (args, env) =>
    finished(start(join(ROOT, `scripts/systems/${name}.sh`), args, { cwd: folder.path, env }));
  const clbench: System["clbench"] = async (line, ...more) => {
    const ended = await run(["deno", "run", "-A", "clbench.js", ...line.split(" "), ...more]);
    assert.doesNotMatch(ended.stderr, /Uncaught|^\s+at /m);
    return ended;
  };
  const resultsOf: System["resultsOf"] = async (line, status = 0) => {
    const { code, stdout, stderr } = await clbench(`${line} --json -`);
    assert.equal(code, status, stderr);
    return parseReport(stdout).results;
  };
  return { ...folder, name, run, clbench, resultsOf };
}

/** Asserts that a command has succeeded, and what it has printed. */
export function assertPrints({ code, stdout, stderr }: Finished, text: RegExp): void {
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, text);
}

const suiteOf = (id: string): string => id.split("/")[0];

/** Suites that cannot pass under Wine, whose `opencl.dll` refuses callbacks and has no extension functions. */
const BEYOND_WINE = ["callbacks", "commandbuffer"];

async function runEverySuite(system: System): Promise<void> {
  const all = (await here(["list"])).stdout.trim().split("\n");
  const sample = Array.from(
    Map.groupBy(all, suiteOf).values(),
    (ids) => ids.find((id) => CASES.includes(id)) ?? ids[0],
  );
  const refused = system.name === "windows" ? BEYOND_WINE : [];
  system.file("refused.csv", refused.map((suite) => `${suite},fail\n`).join(""));
  const results = await system.resultsOf(
    `${
      sample.join(" ")
    } --expect known --expect refused.csv --memory 128MiB --timeout 300 --html run.html`,
  );
  assert.deepEqual(sample.filter((id) => !results.some((each) => each.id === id)), []);
  const passes = results.filter(({ outcome }) => outcome === "pass").length;
  assert.ok(passes > sample.length / 2, `only ${passes} cases passed`);
  assert.match(system.read("run.html"), /<\/html>/);
}

function assertAllPass(results: Result[]): void {
  assert.deepEqual([...new Set(results.map(({ outcome }) => outcome))], ["pass"]);
}

const SAVED = join(ROOT, "testing/format1.json");

/** A test of each command. */
const COMMAND_TESTS: Record<CommandName, (system: System) => Promise<void>> = {
  list: async (system) => assertPrints(await system.clbench("list queue"), /queue\/finish/),
  devices: async (system) => {
    const fromSources = await system.run(["deno", "run", "-A", join(ROOT, "mod.ts"), "devices"]);
    assertPrints(fromSources, /Portable Computing Language/);
  },
  doctor: async (system) => assertPrints(await system.clbench("doctor"), /1 usable device, 0 prob/),
  run: runEverySuite,
  burn: async (system) =>
    assertPrints(await system.clbench("burn --duration 5s --memory 32MiB --timeout 300"), /OK:/),
  fuzz: async (system) =>
    assertPrints(
      await system.clbench("fuzz --duration 10s --jobs 1 --expect known --timeout 300"),
      /OK:/,
    ),
  kernel: async (system) => {
    system.file("k.cl", "kernel void k(global int *x) { x[get_global_id(0)] = 7; }");
    system.file("sevens.txt", "7 ".repeat(64));
    assertAllPass(
      await system.resultsOf("kernel k.cl --global 64 --arg x=64 --reference x=sevens.txt"),
    );
  },
  app: async (system) => {
    cpSync(join(ROOT, "testing/launches1"), system.file("corpus"), { recursive: true });
    // The recorded results confirm the replayed ones only if they are from another driver.
    const name = "corpus/scale-4-840faa-1.launch.json";
    system.file(name, JSON.stringify({ ...JSON.parse(system.read(name)), platform: "Another" }));
    assertAllPass(await system.resultsOf("app --replay --corpus corpus --timeout 300"));
  },
  report: async (system) => {
    await system.clbench("report --junit saved.xml", SAVED);
    assert.match(system.read("saved.xml"), /<testcase/);
  },
  compare: async (system) =>
    assertPrints(await system.clbench("compare", SAVED, SAVED), /regress/i),
  completion: async (system) => assertPrints(await system.clbench("completion bash"), /complete /),
};

/** Runs a step for each command. */
export async function testCommands(t: Deno.TestContext, system: System): Promise<void> {
  for (const name of Object.keys(COMMANDS) as CommandName[]) {
    await t.step(`clbench ${name}`, () => COMMAND_TESTS[name](system));
  }
}
