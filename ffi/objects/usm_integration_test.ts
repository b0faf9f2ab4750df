import assert from "node:assert/strict";
import { CL, openContext } from "../../mod.ts";
import { ALL_DRIVERS, DRIVERS } from "../../testing/helpers/drivers.ts";

Deno.test("a device without USM or device addresses refuses them by name", () => {
  using context = openContext();
  assert.deepEqual([context.device.usm, context.device.hasDeviceAddresses], [[], false]);
  const kernel = context.build("kernel void k(global int *x) {}").kernel("k");
  assert.throws(() => context.createSharedMemory(4, { usm: "host" }), /has no host USM/);
  assert.throws(() => context.createSharedMemory(4, { usm: "pinned" }), /one of host, device/);
  assert.throws(() => context.createSharedMemory(4, { usm: "host", fine: true }), /fine/);
  assert.throws(() => context.createSharedMemory(4, { device: context.device }), /device/);
  assert.throws(() => context.allocationInfo(0n, "type"), /has no USM/);
  assert.throws(() => kernel.reaches(["device"]), /has no device USM/);
  assert.throws(() => context.createBuffer(4, { addressable: true }), /device_address 1\.0/);
  assert.throws(() => context.createBuffer(4).devicePointer(), /device_address 1\.0/);
});

/** A loader reads its drivers once, so each test has a process of its own. */
function testOn(driver, name, body) {
  Deno.test(`${name} on ${driver}`, { ignore: !ALL_DRIVERS }, async () => {
    const script = `
      import assert from "node:assert/strict";
      import { CL, openContext } from "${import.meta.resolve("../../mod.ts")}";
      const context = openContext(), queue = context.createQueue();
      const add = context.build("kernel void add(global int *x) { x[get_global_id(0)] += 4; }").kernel("add");
      (${body})(context, queue, add);
      context.release();`;
    const { success, stderr } = await new Deno.Command(Deno.execPath(), {
      args: ["eval", script],
      env: DRIVERS[driver],
    }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
  });
}

for (const driver of ["pocl7", "intel"]) {
  testOn(driver, "USM goes where a buffer does", (context, queue, add) => {
    assert.deepEqual(context.device.usm, ["host", "device", "shared"]);
    for (const usm of context.device.usm) {
      const [a, b] = [16, 16].map((size) => context.createSharedMemory(size, { usm }));
      queue.fill(a, Int32Array.of(1));
      queue.write(a, Int32Array.of(2), { offset: 4 });
      if (usm === "shared") { for (const toHost of [true, false]) queue.migrate([a], { toHost }); }
      queue.run(add, [a.from(8)], { global: 2 });
      queue.copy(a, b);
      assert.deepEqual([...queue.read(b, new Int32Array(4))], [1, 2, 5, 5]);
      assert.equal(context.allocationInfo(a.pointer + 15n, "size"), 16);
    }
  });

  testOn(driver, "misuse of USM throws, and a release waits", (context, queue, add) => {
    const [host, device] = ["host", "device"].map((usm) => context.createSharedMemory(16, { usm }));
    assert.throws(() => device.from(4).bytes, /cannot touch a device allocation/);
    assert.throws(() => device.asBuffer(), /cannot use USM/);
    assert.throws(() => queue.map(host), /cannot be mapped/);
    assert.throws(() => queue.free([host]), /cannot free USM/);
    assert.throws(() => queue.migrate([device]), /one shared allocation/);
    assert.throws(() => queue.copy(host, context.createSharedMemory(16)), /two pieces of USM/);
    assert.throws(() => queue.read(device, new Uint8Array(17)), RangeError);

    const { bytes, pointer } = host;
    const part = host.from(8);
    const launch = queue.run(add, [part], {
      global: 2,
      event: true,
      after: [context.createUserEvent()],
    });
    host.release();
    assert.deepEqual([launch.complete, bytes.length], [true, 0]);
    assert.equal(context.allocationInfo(pointer, "type"), CL.MEM_TYPE_UNKNOWN_INTEL);
    assert.throws(() => queue.run(add, [part], { global: 1 }), /after release/);
    assert.throws(() => add.reaches([part]), /after release/);
  });
}

testOn("pocl7", "a device pointer is an argument while its buffer lasts", (context, queue, add) => {
  const buffer = context.createBuffer(new Int32Array(4), { addressable: true });
  const pointer = buffer.devicePointer(8);
  queue.run(add, [pointer], { global: 1 });
  assert.deepEqual([...queue.read(buffer, new Int32Array(4))], [0, 0, 4, 0]);
  assert.throws(() => buffer.devicePointer(16), RangeError);
  assert.throws(() => context.createBuffer(4).devicePointer(), /CL_INVALID_OPERATION/);
  buffer.release();
  assert.throws(() => queue.run(add, [pointer], { global: 1 }), /after release/);
});
