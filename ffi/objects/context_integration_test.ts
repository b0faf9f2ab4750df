import assert from "node:assert/strict";
import {
  BuildError,
  CL,
  opencl,
  OpenCLError,
  openContext,
  pageAligned,
  platforms,
} from "../../mod.ts";
import { generate } from "../../scripts/generate.ts";
import { deno } from "../../testing/helpers/cli.ts";

const RGBA = { order: CL.RGBA, dataType: CL.UNSIGNED_INT8 };

/** A test with a context and a queue. */
function test(name, body) {
  Deno.test(name, async () => {
    using context = openContext();
    await body(context, context.createQueue());
  });
}

Deno.test("the generated files are what the headers give", () => {
  for (const [path, text] of Object.entries(generate())) {
    assert.equal(Deno.readTextFileSync(new URL(`../../${path}`, import.meta.url)), text);
  }
});

Deno.test("queries are typed", () => {
  const [device] = platforms()[0].devices();
  assert.equal(device.platform.info("name"), "Portable Computing Language");
  assert.equal(device.info("maxWorkItemSizes").length, 3);
  assert.equal(device.info("available"), true);
  assert.ok(device.has("cl_khr_fp64") && !device.has("cl_khr_fp"));
  assert.throws(() => device.info("nonsense"), /no device query "nonsense"/);
});

test("errors carry the call, the code and its name; a build error carries the log", (context) => {
  const refusal = { call: "clCreateBuffer", code: -61, codeName: "CL_INVALID_BUFFER_SIZE" };
  assert.throws(() => context.createBuffer(2 ** 50), refusal);
  assert.throws(
    () => context.build("kernel void k() { undeclared_thing; }"),
    (e) =>
      e instanceof BuildError && e instanceof OpenCLError && e.log.includes("undeclared_thing"),
  );
});

test("buffers are written, filled, copied and read at offsets", (context, queue) => {
  const a = context.createBuffer(16);
  const b = context.createBuffer(new Uint32Array(4));
  queue.fill(a, Uint32Array.of(7));
  queue.write(a, Uint32Array.of(0, 1, 2).subarray(1), { offset: 8 });
  queue.copy(a, b, { offset: 4, size: 12 });
  assert.deepEqual([...queue.read(b, new Uint32Array(4))], [7, 1, 2, 0]);
});

test("images take padded rows, and give back regions", (context, queue) => {
  const data = Uint32Array.of(1, 2, 99, 3, 4, 99);
  const image = context.createImage({
    type: "2D",
    format: RGBA,
    width: 2,
    height: 2,
    data,
    rowPitch: 12,
  });
  assert.deepEqual([...queue.readImage(image, new Uint32Array(4))], [1, 2, 3, 4]);
  assert.deepEqual([...queue.readImage(image, new Uint32Array(2), { origin: [1, 0] })], [2, 4]);
});

test("an event is awaited while the event loop turns", async (context, queue) => {
  const gate = opencl().clCreateUserEvent(context.handle, null);
  opencl().clEnqueueBarrierWithWaitList(
    queue.handle,
    1,
    BigUint64Array.of(Deno.UnsafePointer.value(gate)),
    null,
  );
  const marker = queue.marker();
  assert.equal(marker.complete, false);
  // Only a timer can open the gate, so a wait that blocked would never end.
  setTimeout(() => opencl().clSetUserEventStatus(gate, CL.COMPLETE), 10);
  const done = marker.done();
  marker.release();
  await done;
});

test("release is safe twice, takes dependents along, and ends all use", (context, queue) => {
  const scope = context.scope();
  const buffer = scope.createBuffer(4);
  const program = scope.build("kernel void k(global int *x) {}");
  const kernel = program.kernel("k");
  const event = scope.createQueue().marker();
  const own = scope.createQueue();
  scope.release();
  scope.release();
  buffer.release();
  for (
    const use of [
      () => queue.read(buffer, new Uint8Array(4)),
      () => queue.run(kernel, [context.createBuffer(4)], { global: 1 }),
      () => queue.fill(context.createBuffer(4), new Uint8Array(1), { after: [event] }),
      () => program.kernel("k"),
      () => event.wait(),
      () => own.finish(),
      () => own.drain(),
      () => scope.createBuffer(4),
    ]
  ) assert.throws(use, /used after release/);
});

test("ranges and short arrays are refused before the driver sees them", (context, queue) => {
  const buffer = context.createBuffer(16);
  const image = context.createImage({ type: "2D", format: RGBA, width: 4, height: 4 });
  const tooShort = new Uint8Array(63);
  for (
    const misuse of [
      () => queue.read(buffer, new Uint8Array(17)),
      ...[-1, 0.5, 16, NaN, 2 ** 64].map((offset) => () =>
        queue.write(buffer, new Uint8Array(1), { offset })
      ),
      () => queue.map(buffer, { offset: 8, size: 9 }),
      () => queue.copy(context.createBuffer(32), buffer),
      () => queue.readImage(image, tooShort),
      () => queue.writeImage(image, new Uint8Array(64), { origin: [1, 0], region: [4, 4] }),
      () => queue.copyImageToBuffer(image, buffer),
      () => context.createImage({ type: "2D", format: RGBA, width: 4, height: 4, data: tooShort }),
      () => context.createImage({ type: "3D", format: RGBA, width: 4, height: 4 }),
      () => context.createImage({ type: "1Dbuffer", format: RGBA, width: 5, buffer }),
      () => context.createBuffer(0),
    ]
  ) assert.throws(misuse, RangeError);
});

test("wrong kinds, detached arrays and other contexts' objects are refused", (context, queue) => {
  using other = openContext();
  const buffer = context.createBuffer(16);
  const detached = new Uint8Array(16);
  detached.buffer.transfer();
  const resizable = new Uint8Array(new ArrayBuffer(16, { maxByteLength: 32 }));
  assert.throws(() => queue.read(buffer, detached), /detached/);
  assert.throws(() => queue.read(buffer, [0, 0]), /expected a typed array/);
  assert.throws(() => queue.startRead(buffer, resizable), /resizable/);
  assert.throws(() => queue.read(queue, new Uint8Array(1)), /expected Buffer/);
  assert.throws(() => queue.read(other.createBuffer(1), new Uint8Array(1)), /another context/);
});

test("an array cannot be taken from under its transfer", (context, queue) => {
  const buffer = context.createBuffer(new Uint8Array(1 << 24).fill(5));
  const into = pageAligned(1 << 24);
  assert.equal(Deno.UnsafePointer.value(Deno.UnsafePointer.of(into)) % 4096n, 0n);
  queue.startRead(buffer, into);
  assert.throws(() => into.buffer.transfer(0));
  assert.throws(() => structuredClone(into.buffer, { transfer: [into.buffer] }));
  queue.finish();
  assert.equal(into.at(-1), 5);
});

Deno.test("a queue that is never finished still lets finished transfers' arrays go", async () => {
  const script = `
    import { openContext } from "${import.meta.resolve("../../mod.ts")}";
    using context = openContext();
    const queue = context.createQueue();
    const buffer = context.createBuffer(4096);
    const arrays = Array.from({ length: 100 }, () => {
      const array = new Uint8Array(4096);
      using written = queue.startWrite(buffer, array, { event: true });
      written.wait();
      return new WeakRef(array.buffer);
    });
    await new Promise((resolve) => setTimeout(resolve));
    gc();
    console.log(arrays.filter((array) => array.deref()).length);`;
  const alive = Number((await deno(["eval", "--v8-flags=--expose-gc", script])).stdout);
  assert.ok(alive >= 1 && alive <= 16, `${alive} are alive`);
});

test("unmapping waits for transfers, and empties every view", (context, queue) => {
  const size = 1 << 26;
  const other = context.createQueue();
  const source = context.createBuffer(size);
  const target = context.createBuffer(size, { pinned: true });
  const mapping = queue.map(target);
  const words = new Uint32Array(mapping.bytes.buffer);
  other.fill(source, Uint32Array.of(9));
  const read = other.startRead(source, words, { event: true });
  mapping.release();
  assert.ok(read.complete);
  assert.equal(words.length, 0);
  assert.deepEqual([...queue.read(target, new Uint32Array(1), { offset: size - 4 })], [9]);

  const stale = queue.map(target).bytes;
  target.release();
  assert.throws(() => queue.write(source, stale), /mapping has ended/);
});

test("mapped memory that was moved to another array outlives its buffer", (context, queue) => {
  const buffer = context.createBuffer(1 << 26);
  const moved = new Uint8Array(queue.map(buffer).bytes.buffer.transfer());
  buffer.release();
  assert.equal(moved.fill(3).at(-1), 3);
});

test("a flag that lacks its operand is a build error", (context) => {
  for (const flags of ["-D", "-w -I ", "-DX -D"]) {
    assert.throws(() => context.build("kernel void k() {}", { flags }), /-[DI] needs an operand/);
  }
  context.build("kernel void k() { int x = X; }", { flags: "-D X=1" });
});

test("WebAssembly memory can grow after a transfer, and during one", (context, queue) => {
  const memory = new WebAssembly.Memory({ initial: 256 });
  const buffer = context.createBuffer(new Uint8Array(memory.buffer.byteLength).fill(5));
  queue.startRead(buffer, new Uint8Array(memory.buffer));
  memory.grow(1);
  queue.finish();
  memory.grow(1);
  assert.equal(new Uint8Array(memory.buffer)[buffer.size - 1], 5);
});
