import assert from "node:assert/strict";
import {
  assertRefused,
  clbench,
  deno,
  finished,
  MAIN,
  shell,
  start,
} from "../testing/helpers/cli.ts";
import { ROOT, scratch } from "../testing/helpers/files.ts";
import { hostileReport, metric, report, result, SAVED } from "../testing/helpers/reports.ts";

Deno.test("help, version and list need no permission", async () => {
  const bare = async (...args) => (await deno(["run", MAIN, ...args])).stdout;
  assert.match(await bare("--help"), /Usage: clbench[^]*--benchmark-action FILE/);
  assert.match(await bare("--version"), /^clbench \d+\.\d+\.\d+\n$/);
  assert.equal(
    await bare("list", "half/vload*", "--skip", "half/vloada_half"),
    "half/vload_half\n",
  );
});

Deno.test("no released case id has gone", async () => {
  const ids = (await clbench(["list"])).stdout.split("\n");
  for (const { id } of JSON.parse(Deno.readTextFileSync(SAVED)).results) {
    assert.ok(ids.includes(id), id);
  }
});

Deno.test("a mistake gets one line, with the nearest right spelling", async () => {
  const cases = {
    "--devcie gpu": /no option --devcie; did you mean "--device"/,
    "-level full": /did you mean "--level"/,
    "docter": /no command "docter"; did you mean "doctor"/,
    "hlaf": /no case matches "hlaf"; did you mean "half"/,
    "dma/sequnce": /did you mean "dma\/sequence"/,
    "vload_half": /did you mean "half\/vload_half"/,
    "--skip imgaes": /did you mean "images"/,
    "--level ful": /did you mean "full"/,
    "--level fast": /no level "fast"; it can be quick, full$/m,
    "--quick": /did you mean "--level quick"/,
    "--colour": /no option --colour; --help lists them/,
    "--expect know": /did you mean "known"/,
    "--fail-on wrong": /did you mean "wrong-result"/,
    "conformence": /did you mean "conformance"/,
    "everything": /no case matches "everything"; clbench list prints/,
    "completion csh": /did you mean "zsh"/,
    "--memory 512MiBs": /did you mean "512MiB"/,
    "--seed x": /--seed needs a number/,
    "--seed 1.5": /whole number/,
    "--timeout 1e9": /from 0 to/,
    "--shard 3/2": /not a shard/,
    "--json --level full": /--json needs a value/,
    "list --html x": /does not apply to list/,
    "--suite absent.ts": /absent\.ts: no such file/,
    "--expect absent.csv": /absent\.csv: no such file/,
    "compare one.json": /two saved reports/,
    "--json - --csv -": /would both write/,
    "--json /no/such/folder/out.json": /cannot write \/no\/such\/folder\/out\.json: no such file/,
    "--json .": /it is a folder/,
  };
  for (const [line, message] of Object.entries(cases)) {
    assertRefused(await clbench(line.split(" ")), message);
  }
});

Deno.test("a failure shows expected and actual, and its command repeats it", async () => {
  const setting = { faults: [{ at: "kernel", match: "count", do: "drop" }], cwd: ROOT };
  const { code, stdout } = await clbench(["latency/launch", "queue/profiling"], setting);
  assert.equal(code, 1);
  assert.match(
    stdout,
    /^pass +queue\/profiling +\d[^]*expected: +\d+\n +actual: +0\n[^]*Failed: 1 pass, 1 fail/m,
  );
  const again = await shell(stdout.match(/repeat: +(.*)/)[1], setting);
  assert.match(again.stdout, /Failed: 1 fail$/m);
});

Deno.test("every format comes from run and from report alike", async () => {
  using folder = scratch();
  const formats = [
    "json",
    "summary",
    "junit",
    "csv",
    "markdown",
    "html",
    "benchmark-action",
    "write-expect",
  ];
  const flags = (prefix) => formats.flatMap((format) => [`--${format}`, `${prefix}.${format}`]);
  const setting = { cwd: folder.path };
  const ran = await clbench(["latency/launch", "compute/half", ...flags("run")], setting);
  const read = await clbench(["report", "run.json", ...flags("report")], setting);
  assert.deepEqual([ran.code, read.code], [0, 0]);
  for (const format of formats) {
    assert.equal(folder.read(`report.${format}`), folder.read(`run.${format}`));
  }
  assert.equal([...Deno.readDirSync(folder.path)].length, 2 * formats.length);
});

Deno.test("a known bug fails the run unless it is expected; an unexpected pass always does", async () => {
  using folder = scratch();
  const oneFormat = ["--subcase", "read_only/A/SNORM_INT8"];
  const run = (...args) => clbench(["images/1Dbuffer", "images/2D", ...oneFormat, ...args]);
  const plain = await run("--write-expect", folder.file("written.csv"));
  const known = await run("--expect", "known");
  const written = await run("--expect", folder.file("written.csv"));
  const list = folder.file("x.csv", "queue/profiling,Fail\nno/such,Fail");
  const stale = await clbench(["queue/profiling", "--expect", "known", "--expect", list]);
  assert.deepEqual([plain, known, written, stale].map(({ code }) => code), [1, 0, 0, 1]);
  assert.match(plain.stdout, /known: a kernel that calls get_image_channel_order/);
  assert.match(known.stdout, /OK: 1 pass, 1 crash; 1 expected, from the known driver bugs/);
  assert.match(stale.stdout, /queue\/profiling: unexpected pass/);
  assert.match(stale.stderr, /warning: .*x\.csv:2: there is no case "no\/such"/);

  const other = [{ at: "kernel", match: "query", do: "crash" }];
  assert.equal(
    (await clbench(["images/1Dbuffer", ...oneFormat, "--expect", "known"], { faults: other })).code,
    1,
  );
});

Deno.test("bad input damages no output, and an input is never overwritten", async () => {
  using folder = scratch();
  const good = folder.file("good.json", JSON.stringify(report([])));
  const out = folder.file("out.html", "old");
  assertRefused(
    await clbench(["report", good, folder.file("cut.json", '{"format":1,'), "--html", out]),
    /cut\.json: .*truncated/,
  );
  assertRefused(await clbench(["report", good, "--csv", good]), /would overwrite the input/);
  assert.deepEqual([folder.read("out.html"), JSON.parse(folder.read("good.json"))], [
    "old",
    report([]),
  ]);
});

Deno.test("compare exits 1 on a regression, by the threshold", async () => {
  using folder = scratch();
  const [older, newer] = [100, 90].map((value) =>
    folder.file(
      `${value}.json`,
      JSON.stringify(report([result("a/b", { metrics: [metric(value)] })])),
    )
  );
  const slower = await clbench(["compare", older, newer, "--markdown", "-"]);
  assert.match(slower.stdout, /\*\*slower\*\* \| a\/b throughput \| 100 GB\/s \| 90 GB\/s/);
  assert.deepEqual([
    slower.code,
    (await clbench(["compare", older, newer, "--threshold", "12%"])).code,
  ], [1, 0]);
});

Deno.test("hostile text cannot act on the terminal", async () => {
  using folder = scratch();
  const { stdout } = await clbench([
    "report",
    folder.file("r.json", JSON.stringify(hostileReport())),
  ]);
  assert.match(stdout, /\\x1b\[31m/);
  assert.doesNotMatch(stdout.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
});

Deno.test("a closed pipe is a quiet exit", async () => {
  const { stdout, stderr } = await shell(
    `clbench queue --verbose --memory 4MiB | head -1; echo "\${PIPESTATUS[0]}"; clbench list | true`,
  );
  assert.match(stdout, /^.*Portable Computing Language.*\n141\n$/);
  assert.equal(stderr, "");
});

Deno.test("a terminal gets a progress bar, and colour unless NO_COLOR is set", async () => {
  const onTerminal = async (NO_COLOR) => {
    const command = `stty cols 100; '${Deno.execPath()}' run -A '${MAIN}' queue/profiling`;
    const child = start("script", ["--quiet", "--command", command, "/dev/null"], {
      env: { NO_COLOR, TERM: "xterm" },
    });
    return (await finished(child)).stdout;
  };
  const coloured = await onTerminal("");
  const monochrome = await onTerminal("1");
  for (const text of [coloured, monochrome]) assert.match(text, /░+ 0\/1 queue\/profiling: /);
  assert.deepEqual([coloured, monochrome].map((text) => text.includes("\x1b[32m")), [true, false]);
});

Deno.test("scripts/start expects the known bugs, from any folder", async () => {
  using folder = scratch();
  const { code, stdout } = await finished(
    start(`${ROOT}/scripts/start`, ["images/1Dbuffer/read_only/A/SNORM_INT8", "--verbose"], {
      cwd: folder.path,
    }),
  );
  assert.match(stdout, /repeat: .*scripts\/start'? run images\/1Dbuffer/);
  assert.equal(code, 0);
});

Deno.test("a missing shard fails the merge and is named, unless that is accepted", async () => {
  using folder = scratch();
  const run = (line) => clbench(line.split(" "), { cwd: folder.path });
  for (const k of [1, 2, 3]) {
    assert.equal((await run(`queue --memory 1MiB --shard ${k}/3 --json ${k}.json`)).code, 0);
  }
  await run("latency/transfer queue/* --memory 1MiB --shard 2/3 --json other.json");
  const gap = await run("report 1.json 3.json --json 13.json --junit 13.xml");
  assert.match(gap.stdout, /^shard 2\/3 is missing[^]*^Failed: 2 pass; 1 other problem/m);
  assert.match(folder.read("13.xml"), /<failure [^>]*shard 2\/3 is missing/);
  assert.match((await run("report 1.json")).stdout, /shards 2\/3 to 3\/3 are missing/);
  const codes = {
    "13.json": 1,
    "13.json other.json": 1,
    "13.json --partial": 0,
    "13.json 2.json": 0,
  };
  for (const [files, code] of Object.entries(codes)) {
    assert.equal((await run(`report ${files}`)).code, code, files);
  }
});
