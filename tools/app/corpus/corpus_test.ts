import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratch } from "../../../testing/helpers/files.ts";
import { Blobs } from "./blobs.ts";
import { findOutsideReference, withHarmlessFlags } from "./checks.ts";
import { addToCorpus, readCorpus } from "./mod.ts";
import { loadLaunch, storeLaunch } from "./stored_launch.ts";

const FIXTURE = join(ROOT, "testing/launches1");

Deno.test("a corpus of format 1 opens whole", async () => {
  const { blobs, launches } = await readCorpus(FIXTURE);
  const [[key, stored]] = launches;
  const { launch, recorded } = loadLaunch(blobs, stored);
  assert.match(key, /^scale\/4-\w{6}\/1$/);
  assert.deepEqual([launch.global, launch.local, launch.offset, launch.program.units[0].flags], [
    [4],
    [2],
    [1],
    "-DSTEP=2",
  ]);
  assert.deepEqual(launch.args.map(({ kind }) => kind), [
    "buffer",
    "buffer",
    "value",
    "local",
    "local",
    "image",
    "sampler",
  ]);
  assert.deepEqual(launch.args[1], { kind: "buffer", memory: 0, offset: 512, size: 16 });
  assert.deepEqual([...new Float32Array(recorded.contents[0].buffer, 0, 6)], [
    0,
    196,
    196,
    196,
    196,
    5,
  ]);
});

Deno.test("adding to a corpus replaces nothing, and stores equal contents once", async () => {
  using folder = scratch();
  using source = scratch();
  const blobs = new Blobs(source.path);
  const launchWith = (byte) =>
    storeLaunch(blobs, {
      program: { kind: "source", units: [{ source: "kernel void k() {}", flags: "" }] },
      kernel: "k",
      global: [1],
      args: [0, 1].map((memory) => ({ kind: "buffer", memory, offset: 0, size: 1 })),
      memories: [{ bytes: Uint8Array.of(byte) }, { bytes: Uint8Array.of(1) }],
    }, { platform: "any" });
  for (const byte of [1, 2, 1]) {
    assert.equal(addToCorpus(folder.path, launchWith(byte), blobs), undefined);
  }
  const { launches } = await readCorpus(folder.path);
  assert.deepEqual([...launches.values()].map(({ memories }) => blobs.get(memories[0].before)[0]), [
    1,
    2,
  ]);
  assert.equal(readdirSync(folder.file("data")).length, 3);
});

Deno.test("a damaged or foreign corpus is refused with the cause", async () => {
  const changes = [
    [(launch) => launch.launchFormat = 2, /format 2 is newer/],
    [(launch) => delete launch.args, /not a launch: args is missing/],
    [(launch) => launch.memories[0].before = "../../etc/passwd", /is no SHA-256/],
    [(launch) => launch.memories[0].before = "0".repeat(64), /no such file/],
    [(launch) => launch.args[1].offset = 520, /argument 1 .* does not fit/],
    [(launch) => launch.args[5].extent = [3, 1], /argument 5 .* does not fit/],
    [(launch) => launch.local = [2, 2], /sizes do not fit/],
    [(launch) => launch.program.units[0].flags = "-include /etc/passwd", /options may name a file/],
    [
      (launch, folder) => folder.file(`data/${launch.program.units[0].source}`, "other"),
      /is damaged/,
    ],
    [(launch, folder) => {
      const path = folder.file(`data/${launch.memories[0].before}`);
      Deno.removeSync(path);
      Deno.symlinkSync(join(FIXTURE, "data", launch.memories[0].before), path);
    }, /not a plain file/],
  ];
  for (const [change, message] of changes) {
    using folder = scratch();
    cpSync(FIXTURE, folder.path, { recursive: true });
    const name = readdirSync(folder.path).find((each) => each.endsWith(".json"));
    const launch = JSON.parse(folder.read(name));
    change(launch, folder);
    folder.file(name, JSON.stringify(launch));
    await assert.rejects(readCorpus(folder.path), { name: "InputError", message });
  }
});

Deno.test("no source and no option of a corpus can make a compiler read a file", () => {
  const reads = (source) =>
    findOutsideReference({ kind: "source", units: [{ source, flags: "" }] });
  const hidden = [
    '#include "x"',
    " # /* */ include <x>",
    "#inc\\\nlude X",
    "%:include X",
    "??=import X",
    "#if __has_include(X)",
    'char c = \'"\';\n#include "x"',
  ];
  assert.deepEqual(hidden.filter((source) => !reads(source)), []);
  assert.deepEqual(['// #include "x"', 'printf("#include");', "int include;"].filter(reads), []);
  assert.equal(
    withHarmlessFlags('-D A=1  -cl-std=CL2.0 -DB="x y"'),
    '-D A=1  -cl-std=CL2.0 -DB="x y"',
  );
  assert.equal(
    withHarmlessFlags('-w -I /usr -Xclang -load x.so @file -DA="1 -include x" -DB'),
    "-w -DB",
  );
});
