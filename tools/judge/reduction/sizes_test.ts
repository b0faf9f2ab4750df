import assert from "node:assert/strict";
import { createRandom } from "../../../runner/cases/random.ts";
import { volumeOf } from "../launch.ts";
import { Search } from "./search.ts";
import { shrinkSizes } from "./sizes.ts";

const NEVER = new AbortController().signal;
const PIXEL = 4;

function randomLaunch(random) {
  const dimensions = Array.from({ length: random.integer(1, 3) });
  const local = dimensions.map(() => random.integer(1, 16));
  const extent = dimensions.map(() => random.integer(2, 12));
  const memory = (length) => ({
    bytes: Uint8Array.from({ length }, random.uint32),
    range: { type: "uint", seed: 1, low: 0, high: 9 },
  });
  const size = random.integer(1, 500) * 4;
  return {
    program: { kind: "source", units: [{ source: "", flags: "" }] },
    kernel: "k",
    global: local.map((length) => length * random.integer(1, 1000)),
    local,
    offset: dimensions.map(() => random.integer(1, 9)),
    args: [
      { kind: "buffer", memory: 2, offset: 128, size },
      { kind: "image", memory: 1, type: `${extent.length}D`, format: {}, extent },
      { kind: "buffer", memory: 2, offset: 0, size: 64 },
      { kind: "null" },
    ],
    memories: [memory(16), memory(volumeOf(extent) * PIXEL), memory(size + 256)],
  };
}

/** The bytes of the image's pixel at these coordinates. */
function pixelAt({ args, memories }, at) {
  const { extent, memory } = args[1];
  const start = PIXEL * at.reduceRight((index, place, axis) => index * extent[axis] + place, 0);
  return memories[memory].bytes.slice(start, start + PIXEL);
}

function assertCutFrom(original, launch) {
  launch.global.forEach((size, axis) => assert.equal(size % launch.local[axis], 0));
  const [buffer, image, alias] = launch.args;
  assert.equal(buffer.memory, alias.memory);
  assert(launch.memories[buffer.memory].bytes.length >= buffer.offset + buffer.size);
  assert.equal(launch.memories[image.memory].bytes.length, volumeOf(image.extent) * PIXEL);
  const corner = image.extent.map((length) => length - 1);
  assert.deepEqual(pixelAt(launch, corner), pixelAt(original, corner));
  for (const [index, arg] of [buffer, image].entries()) {
    const { bytes, range } = launch.memories[arg.memory];
    if (!range && arg === image) continue;
    const before = original.memories[original.args[index].memory];
    assert.deepEqual(bytes, before.bytes.slice(0, bytes.length));
  }
}

async function shrunk(original, showsFault, end = NEVER) {
  let tries = 0;
  const search = new Search(original, {
    signal: NEVER,
    onProgress: () => tries++,
    test(candidate) {
      assertCutFrom(original, candidate);
      return Promise.resolve(showsFault(candidate) ? candidate : undefined);
    },
  });
  await shrinkSizes(search, end);
  return { launch: search.best, tries };
}

Deno.test("sizes end within twice what the fault needs, in few tries and with their data", async () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = createRandom(seed, "sizes");
    const original = randomLaunch(random);
    const copy = structuredClone(original);
    const sizesOf = ({ global, local, args }) => [
      ...global.map((size, axis) => size / local[axis]),
      ...local,
      args[0].size / 4,
      ...args[1].extent,
    ];
    const needed = sizesOf(original).map((size) => random.integer(1, size));
    const showsFault = (launch) => sizesOf(launch).every((size, index) => size >= needed[index]);
    const { launch, tries } = await shrunk(original, showsFault);
    assert(showsFault(launch));
    sizesOf(launch).forEach((size, index) => assert(size <= 2 * needed[index], `seed ${seed}`));
    assert.equal(launch.offset, undefined);
    assert.equal(launch.memories.length, 2);
    assert(tries <= 5 * needed.length, `seed ${seed}: ${tries} tries`);
    assert.deepEqual(original, copy);
  }
});

Deno.test("a buffer that is cut keeps its seeded range", async () => {
  const { launch } = await shrunk(randomLaunch(createRandom(1, "range")), () => true);
  assert.equal(volumeOf(launch.global), 1);
  const { bytes, range } = launch.memories[launch.args[0].memory];
  assert.deepEqual([bytes.length, range.seed], [136, 1]);
});

Deno.test("a launch stays as it is if nothing smaller passes, or if there is no time", async () => {
  const original = randomLaunch(createRandom(1, "same"));
  assert.equal((await shrunk(original, () => false)).launch, original);
  assert.equal((await shrunk(original, () => true, AbortSignal.abort())).tries, 0);
});
