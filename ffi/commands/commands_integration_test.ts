import assert from "node:assert/strict";
import { adoptContext, adoptDevice, BuildError, CL, opencl, openContext } from "../../mod.ts";

const ADD = "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }";

/** A test with a context and a queue. */
function test(name, body) {
  Deno.test(name, async () => {
    using context = openContext();
    await body(context, context.createQueue());
  });
}

const ints = (queue, memory) => [...queue.read(memory, new Int32Array(memory.size / 4))];

test("a launch takes an offset, of as many dimensions as its size", (context, queue) => {
  const buffer = context.createBuffer(new Int32Array(4));
  const add = context.build(ADD).kernel("add");
  queue.run(add, [buffer, 7], { global: 2, offset: 1 });
  assert.deepEqual(ints(queue, buffer), [0, 7, 7, 0]);
  assert.throws(() => queue.run(add, [buffer, 7], { global: 2, offset: [0, 0] }), RangeError);
});

test("a sub-buffer stays within its parent, and goes with it", (context) => {
  const parent = context.createBuffer(1024);
  assert.throws(() => parent.subBuffer({ offset: 512, size: 513 }), RangeError);
  const part = parent.subBuffer({ offset: 512 });
  assert.deepEqual([part.size, part.memoryInfo("offset")], [512, 512]);
  parent.release();
  assert.ok(part.released);
});

test("the array of a buffer in place can be neither moved nor absent", (context) => {
  const array = new Int32Array(4);
  context.createBuffer(array, { inPlace: true });
  assert.throws(() => array.buffer.transfer(), TypeError);
  assert.throws(() => context.createBuffer(16, { inPlace: true }), TypeError);
});

test("a rectangle or padded pixels cannot reach past a buffer or an array", (context, queue) => {
  const buffer = context.createBuffer(64);
  const read = (length, options) => queue.readRect(buffer, new Uint8Array(length), options);
  read(12, { region: [4, 2], host: { rowPitch: 8 }, buffer: { origin: [4, 6], rowPitch: 8 } });
  assert.throws(() => read(11, { region: [4, 2], host: { rowPitch: 8 } }), RangeError);
  assert.throws(
    () => read(8, { region: [4, 2], buffer: { origin: [5, 6], rowPitch: 8 } }),
    RangeError,
  );
  assert.throws(() => read(64, { region: [4, 2], host: { rowPitch: 3 } }), RangeError);

  const format = { order: CL.RGBA, dataType: CL.UNORM_INT8 };
  const image = context.createImage({ type: "2D", format, width: 2, height: 2 });
  queue.readImage(image, new Uint8Array(20), { rowPitch: 12 });
  assert.throws(() => queue.readImage(image, new Uint8Array(19), { rowPitch: 12 }), RangeError);
  assert.throws(() => queue.fillImage(image, new Float32Array(3)), TypeError);
  assert.throws(() => queue.copyImage(image, image, { targetOrigin: [1, 0] }), RangeError);
  assert.throws(() => queue.copyImageToBuffer(image, buffer, { offset: 52 }), RangeError);
});

Deno.test("releasing a context does not wait for a user event that never ended", () => {
  const context = openContext();
  const gate = context.createUserEvent();
  context.createQueue().marker({ after: [gate] });
  context.release();
  assert.ok(gate.released);
});

test("drain waits for a raw command", (context, queue) => {
  const buffer = context.createBuffer(2 ** 26);
  const event = new BigUint64Array(1);
  const size = BigInt(buffer.size);
  opencl().clEnqueueFillBuffer(
    queue.handle,
    buffer.handle,
    new Uint8Array(1),
    1n,
    0n,
    size,
    0,
    null,
    event,
  );
  const raw = Deno.UnsafePointer.create(event[0]);
  using filled = context.adopt("event", raw);
  opencl().clReleaseEvent(raw);
  queue.drain();
  assert.equal(filled.info("status"), CL.COMPLETE);
});

test(
  "every kind of object can be made from its handle, and outlives the original",
  (context, queue) => {
    const program = context.build(ADD);
    const format = { order: CL.RGBA, dataType: CL.FLOAT };
    const originals = {
      queue,
      program,
      kernel: program.kernel("add"),
      buffer: context.createBuffer(Int32Array.of(1)),
      image: context.createImage({ type: "2Darray", format, width: 2, height: 3, layers: 4 }),
      sampler: context.createSampler({ filter: "linear" }),
      event: queue.marker(),
      userEvent: context.createUserEvent(),
    };
    using again = adoptContext(context.handle);
    const made = Object.fromEntries(
      Object.entries(originals).map(([kind, { handle }]) => [kind, again.adopt(kind, handle)]),
    );
    made.userEvent.succeed();
    context.release();

    made.queue.run(made.kernel, [made.buffer, 2], {
      global: 1,
      after: [made.event, made.userEvent],
    });
    assert.deepEqual(ints(made.queue, made.buffer), [3]);
    assert.deepEqual([made.image.type, made.image.extent], ["2Darray", [2, 3, 4]]);
    assert.equal(made.sampler.info("filterMode"), CL.FILTER_LINEAR);
    assert.equal(made.program.info("kernelNames"), "add");
    assert.equal(adoptDevice(again.device.handle).id, "0:0");
    assert.throws(() => again.adopt("buffer", made.image.handle), /no buffer/);
    assert.throws(() => again.adopt("buffer", null), /null/);
    using other = openContext();
    assert.throws(() => other.adopt("buffer", made.buffer.handle), /another context/);
  },
);

test("a define stays one line of text, and errors keep their line numbers", (context, queue) => {
  const source = "kernel void k(global int *x) { *x = sizeof(TEXT) + ON + SUM; }";
  const defines = { TEXT: `"a -D 'b'"`, ON: true, SUM: "(2 + 3)" };
  const buffer = context.createBuffer(4);
  queue.run(context.build(source, { defines }).kernel("k"), [buffer], { global: 1 });
  assert.deepEqual(ints(queue, buffer), [15]);
  assert.throws(() => context.build("broken", { defines }), /:1:1/);
  for (const wrong of [{ A: "1\n#error" }, { "A B": 1 }, { A: "\\" }]) {
    assert.throws(() => context.build(source, { defines: wrong }), TypeError);
  }
});

test("parts are compiled with headers and linked, and a binary builds again", (context, queue) => {
  const main = context.compile(
    '#include "two.h"\nkernel void k(global int *x) { *x = two(); }',
    { headers: { "two.h": "int two(void);" } },
  );
  assert.throws(() => context.link([main]), BuildError);
  const linked = context.link([main, context.compile("int two(void) { return 2; }")]);
  const buffer = context.createBuffer(4);
  queue.run(context.buildBinary(linked.binaries()).kernel("k"), [buffer], { global: 1 });
  assert.deepEqual(ints(queue, buffer), [2]);
  assert.throws(() => context.compile("broken"), /clCompileProgram/);
});

test("shared memory goes where a buffer does, and its views end with it", (context, queue) => {
  const shared = context.createSharedMemory(16, { fine: true });
  queue.fill(shared, Int32Array.of(1));
  queue.run(context.build(ADD).kernel("add"), [shared.from(8), 4], { global: 2 });
  assert.deepEqual(ints(queue, shared), [1, 1, 5, 5]);
  assert.throws(() => queue.copy(shared, context.createBuffer(16)), TypeError);
  assert.throws(() => queue.read(shared, new Uint8Array(17)), RangeError);
  assert.throws(() => context.createSharedMemory(16).bytes, /must be mapped/);
  const { bytes } = shared;
  shared.release();
  assert.equal(bytes.length, 0);
});

test("a context of sub-devices has a queue on each", ({ device }) => {
  const parts = device.partition(1);
  {
    using context = openContext(parts);
    const buffer = context.createBuffer(Int32Array.of(0));
    const add = context.build(ADD).kernel("add");
    for (const part of parts) {
      using queue = context.createQueue({ device: part });
      queue.run(add, [buffer, 1], { global: 1 });
    }
    assert.deepEqual(ints(context.createQueue(), buffer), [parts.length]);
    assert.throws(() => context.createQueue({ device }), TypeError);
  }
  for (const part of parts) part.release();
  assert.throws(() => openContext(parts), /after release/);
});
