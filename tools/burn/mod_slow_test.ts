import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { MiB } from "../../base/format.ts";
import { CL } from "../../ffi/mod.ts";
import { hasFailed, parseReport, toSummary } from "../../mod.ts";
import { toResult } from "../../report/stored/conversion.ts";
import { parseDuration } from "../../runner/planning/duration.ts";
import { emulatedTensorCores } from "../../testing/faults/tensor_cores.ts";
import {
  assertRefused,
  clbench,
  finished,
  MAIN,
  resultsOf,
  start,
  until,
} from "../../testing/helpers/cli.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { claiming, DISCRETE, nvidia, rewriting } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";
import { LoadHistory } from "./history.ts";
import { TimeSeries } from "./series.ts";

const SMALL = ["burn", "--memory", "8MiB"];

async function burn(line, setting) {
  const { code, stdout, stderr } = await clbench(
    [...SMALL, ...line.split(" "), "--json", "-"],
    setting,
  );
  assert.notEqual(stdout, "", stderr);
  const report = parseReport(stdout);
  const byName = report.results.map((result) => [result.id.split("/")[1], result]);
  return { code, report, ...Object.fromEntries(byName) };
}

const flipping = (condition) =>
  rewriting(
    "data[at] = WORDS(at);",
    `data[at] = WORDS(at) ^ (uint4)(0, ${condition} ? 1 << 19 : 0, 0, 0);`,
  );

/** A device of 16 MiB without a gauge. After `skip` launches, more than 6 MiB of it are slow. */
const paging = (skip) => [
  ...DISCRETE,
  claiming(CL.DEVICE_GLOBAL_MEM_SIZE, 16 * MiB),
  { at: "paging", do: "mark", match: "write_words", times: 1 },
  { at: "paging", do: "delay", match: "_words", min: 6 * MiB, skip, value: 50_000 },
  // A real device's block takes milliseconds. One of 1 MiB takes less than a busy host's jitter.
  { at: "paging", do: "delay", match: "_words", value: 4000 },
];

Deno.test("without a gauge, memory that the system pages out is given back", async () => {
  const { code, memory } = await burn("--duration 2s", { faults: paging(0) });
  assert.equal(code, 0, memory.message);
  assert.equal(memory.details.bytes / MiB, 5);
});

Deno.test("memory that is paged out during a burn is given up, and is no stall", async () => {
  const { code, memory } = await burn("--duration 6s", { faults: paging(100) });
  assert.equal(code, 0, memory.message);
  assert.equal(memory.details.bytes / MiB, 5);
});

Deno.test("two devices burn at once", async () => {
  const { code, report } = await burn("--duration 3s --device 0:0,0:1", {
    env: { POCL_DEVICES: "pthread basic" },
  });
  assert.deepEqual([code, report.devices.length, report.results.length], [0, 2, 12]);
  for (
    const { id, charts, metrics } of report.results.filter(({ id }) => !/device|matrix/.test(id))
  ) {
    assert.deepEqual(charts[0].series[0].points.map(([, rate]) => rate), metrics[0].samples, id);
  }
});

Deno.test("one flipped bit is found at its address, and the other loads go on", async () => {
  const { code, memory, compute } = await burn("--duration 1", {
    faults: [flipping("at == 0x12345")],
  });
  assert.deepEqual([code, memory.outcome, memory.metrics, compute.outcome], [
    1,
    "fail",
    [],
    "pass",
  ]);
  assert.match(memory.message, /read wrong: at 0x0000123454 in bit 19$/);
  const [{ expected, actual }] = memory.mismatches;
  assert.equal(Number(expected) ^ Number(actual), 1 << 19);
  assert.equal(memory.failure.recurrence, "identical");
});

Deno.test("a word that the host cannot mend either is stuck", async () => {
  const faults = [flipping("at == 0x12345"), { at: "write", match: "blocking", do: "drop" }];
  assert.equal((await burn("--duration 1", { faults })).memory.failure.recurrence, "stuck");
});

Deno.test("writes that stop for good point at the driver, although every other run finds its data", async () => {
  const faults = [{ at: "write", match: "background", do: "drop", skip: 2 }];
  assert.equal((await burn("--duration 1", { faults })).transfer.failure.recurrence, "identical");
});

Deno.test("a bit that flips in every 11th read points at the hardware", async () => {
  const { report } = await burn("--duration 1", {
    faults: [{ at: "read", do: "flip", every: 11 }],
  });
  assert.match(toSummary(report), /Something points at the hardware: damage that differs from run/);
  const failures = report.results.filter(({ failure }) => failure);
  assert.deepEqual(
    new Set(failures.map(({ failure }) => failure.recurrence)),
    new Set(["varying"]),
  );
});

for (const every of [3, 11]) {
  Deno.test(`impossible counts in one read of ${every} point at the hardware, and the burn goes on`, async () => {
    const { report, device } = await burn("--duration 1", {
      faults: [{ at: "read", match: "blocking", do: "flip", value: 7 * 8 + 4, min: 64, every }],
    });
    assert.match(toSummary(report), /Something points at the hardware/);
    assert.equal(device.outcome, "pass");
    for (const { message, failure } of report.results.filter(({ failure }) => failure)) {
      assert.match(message, /impossible counts/);
      assert.deepEqual([failure.corruption, failure.recurrence], [true, "varying"]);
    }
  });
}

Deno.test("an impossible address is not used, and points at the driver if it repeats", async () => {
  const { memory, compute } = await burn("--duration 1", {
    faults: [rewriting("3, word);", "3, word | 1 << 30);")],
  });
  assert.match(memory.message, /impossible counts: the last wrong index/);
  assert.deepEqual([memory.failure.recurrence, compute.outcome], ["identical", "pass"]);
});

Deno.test("a set-up that always fails alike points at the driver, and the other loads run", async () => {
  const { report, memory, transfer } = await burn("--duration 1", {
    faults: [{ at: "kernel", do: "short" }],
  });
  assert.match(toSummary(report), /Hardware .*The failures point at the driver/);
  assert.deepEqual([memory.outcome, transfer.outcome], ["fail", "fail"]);
});

Deno.test("a load whose set-up fails once still runs, and points at the hardware", async () => {
  const { memory } = await burn("--duration 1", {
    faults: [{ at: "kernel", match: "read_words", do: "short", times: 1 }],
  });
  assert.deepEqual([memory.failure.recurrence, memory.charts.length], ["varying", 1]);
});

Deno.test("tensor cores are loaded together with memory, and a wrong product or word is caught", async () => {
  using folder = scratch();
  const { faults: gpu, env } = nvidia(folder.path, "cool");
  const extensions = claiming(
    CL.DEVICE_EXTENSIONS,
    "cl_khr_device_uuid cl_nv_device_attribute_query",
  );
  const burnWith = (isWrong, ...more) =>
    burn("--duration 1", {
      faults: [extensions, ...gpu, ...emulatedTensorCores("half", isWrong), ...more],
      env,
    });
  const sound = await burnWith("0");
  assert.deepEqual([sound.code, sound.matrix.message], [0, "250 W, 50% of the limit"]);
  const faulty = [
    await burnWith("id == 300 && step == 1 && tile == 0 && block == 7"),
    await burnWith(
      "0",
      rewriting("data[index] = words;", "data[index] = words ^ (index == 99 ? 8 : 0);"),
    ),
  ];
  for (const { code, matrix, pulse, compute } of faulty) {
    assert.deepEqual([code, matrix.outcome, pulse.outcome, compute.outcome], [
      1,
      "fail",
      "fail",
      "pass",
    ]);
  }
});

Deno.test("without tensor cores, the pulses are of arithmetic", async () => {
  const { matrix, pulse, report } = await burn("--duration 1", {
    faults: [{ at: "kernel", match: "multiply_add", do: "short" }],
  });
  assert.match(toSummary(report), /Hardware .*The failures point at the driver/);
  assert.deepEqual([matrix.outcome, pulse.outcome], ["skip", "fail"]);
});

Deno.test("a burn takes expectations", async () => {
  using folder = scratch();
  const line = `--duration 1 --expect ${folder.file("expected.csv", "burn/memory,Fail")}`;
  const { code, memory } = await burn(line, { faults: [flipping("at == 0x12345")] });
  assert.deepEqual([code, memory.outcome, memory.expected], [0, "fail", "fail"]);
});

Deno.test("a range of errors is named, and --fail-fast stops at it", async () => {
  const { code, memory, device } = await burn("--duration 40s --fail-fast", {
    faults: [flipping("at >> 8 == 0x200")],
  });
  assert.match(memory.message, /at 0x0000200004 to 0x0000200ff4 in bit 19/);
  assert.deepEqual([code, /cut short/.test(device.message)], [1, true]);
});

for (
  const [part, outcome, fault, message] of [
    [
      "compute",
      "fail",
      { at: "kernel", match: "multiply_add", do: "short" },
      /results of multiply_add/,
    ],
    [
      "transfer",
      "fail",
      { at: "read", match: "background", do: "hole", skip: 3, times: 1 },
      /1 run failed/,
    ],
    [
      "memory",
      "fail",
      { at: "kernel", match: "write_words", do: "drop", skip: 6, times: 1 },
      /read wrong/,
    ],
    ["memory", "fail", rewriting("if (!bits) return;", "return;"), /planted error/],
    ["device", "crash", { at: "kernel", match: "read_words", do: "crash", skip: 9 }, /SIG/],
    ["device", "timeout", { at: "kernel", match: "read_words", do: "hang", skip: 9 }, /silent/],
  ]
) {
  Deno.test(`burn/${part} ends as ${outcome} after ${fault.at} ${fault.do}`, async () => {
    const found = await burn(`--duration 2s --timeout ${outcome === "timeout" ? 10 : 60}`, {
      faults: [fault],
    });
    assert.deepEqual([found.code, found[part].outcome], [1, outcome]);
    assert.match(found[part].message, message);
    if (part === "device") assert.match(toSummary(found.report), /Hardware +Not known whether/);
  });
}

Deno.test("a device that stalls fails, although it goes on", async () => {
  const faults = [{
    at: "kernel",
    match: "read_words",
    do: "delay",
    value: 5e6,
    skip: 9,
    times: 1,
  }];
  const { code, memory } = await burn("--duration 2s", { faults });
  assert.deepEqual([code, memory.outcome], [1, "fail"]);
  assert.match(memory.message, /the device stalled: one run took 5/);
  assert.equal(memory.impact, "program-fails");
});

Deno.test("a rate that collapses fails, and one that sinks is a warning", () => {
  const endingAt = (rate) => {
    const history = new LoadHistory("Arithmetic", "Gop/s");
    for (let second = 0; second < 16; second++) history.rates.add(second, second < 8 ? 91 : rate);
    return toResult({}, history.toRecord());
  };
  assert.deepEqual([endingAt(2).outcome, endingAt(2).metrics], ["fail", []]);
  assert.match(endingAt(2).message, /fell from 91.* to 2/);
  assert.deepEqual([endingAt(60).outcome, endingAt(60).warnings.length], ["pass", 1]);
});

Deno.test("a burn says when it cannot read the error counts", async () => {
  using folder = scratch();
  const { device } = await burn("--duration 1s", nvidia(folder.path, "mute"));
  assert.match(device.message, /error counts cannot be read; whether it was throttled is unknown/);
});

Deno.test("a burn and a transfer both find a link that has lost lanes", async () => {
  using folder = scratch();
  const gpu = nvidia(folder.path, "narrow");
  const { transfer, report } = await burn("--duration 1s", gpu);
  assert.match(
    toSummary(report),
    /hardware: the link runs as PCIe 6.0 x16, but can do PCIe 6.0 x32/,
  );
  const [{ link }] = await resultsOf("transfer/duplex --memory 8MiB", gpu);
  assert.deepEqual({ ...link, share: 0 }, { ...transfer.link, share: 0 });
});

Deno.test("health is charted through a burn, and a new uncorrected error fails it", async () => {
  using folder = scratch();
  const { code, device } = await burn("--duration 1s", nvidia(folder.path, "failing"));
  assert.deepEqual([code, device.charts.map(({ title }) => title)], [1, [
    "Temperature",
    "Power",
    "Clock",
  ]]);
  assert.match(device.message, /new uncorrected ECC error/);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  Deno.test(`${signal} leaves a report that has rates, and is not green`, async () => {
    using folder = scratch();
    const file = folder.file("burn.json");
    const child = start(Deno.execPath(), [
      "run",
      "-A",
      MAIN,
      ...SMALL,
      "--duration",
      "1h",
      "--json",
      file,
    ]);
    await until(() => existsSync(file) && folder.read("burn.json").includes("GB/s"));
    child.kill(signal);
    assert.equal((await finished(child)).code, signal === "SIGINT" ? 130 : 137);
    const report = parseReport(folder.read("burn.json"));
    assert.deepEqual([hasFailed(report), report.results[0].outcome], [true, "pass"]);
  });
}

Deno.test("a duration is read as people type it", async () => {
  assert.deepEqual(["90", "90s", "1.5 min", "1M30S", " 1h 30m ", "2 days"].map(parseDuration), [
    90,
    90,
    90,
    90,
    5400,
    172800,
  ]);
  for (const text of ["", "0", "-5", "10ms", "1:30", "31d", "soon"]) {
    assert.throws(() => parseDuration(text), /no duration/);
  }
  assertRefused(await clbench(["burn", "--duration", "10x"]), /"10x" is no duration/);
});

Deno.test("a series stays short however long the burn, and a slowdown still shows", () => {
  fc.assert(fc.property(fc.integer({ min: 4, max: 5000 }), (count) => {
    const series = new TimeSeries();
    for (let n = 0; n < count; n++) series.add(n, n < count / 2 ? 10 : 7);
    const points = series.points();
    assert.ok(points.length <= 128 && points.length >= Math.min(count, 64));
    assert.deepEqual([points[0], points.at(-1)[1]], [[0, 10], 7]);
  }));
});
