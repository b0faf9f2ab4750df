// A kernel follows a table of pointers to rows that are not among its arguments.
import { openContext } from "@acme/clbench";

using context = openContext();
using queue = context.createQueue();
using program = context.build(`
  typedef struct { global const int *values; } row;
  kernel void sum_rows(global const row *rows, global int *sums) {
    global const int *values = rows[get_global_id(0)].values;
    sums[get_global_id(0)] = values[0] + values[1];
  }`);

if (context.device.usm.includes("device") && context.device.usm.includes("shared")) {
  using rows = context.createSharedMemory(16, { usm: "device" });
  using table = context.createSharedMemory(16, { usm: "shared" });
  using sums = context.createSharedMemory(8, { usm: "shared" });
  queue.write(rows, Int32Array.of(1, 2, 30, 40));
  new BigUint64Array(table.bytes.buffer).set([rows.pointer, rows.from(8).pointer]);

  using kernel = program.kernel("sum_rows");
  kernel.reaches(["device"]);
  queue.run(kernel, [table, sums], { global: 2 });
  queue.drain();
  console.log("USM:", ...new Int32Array(sums.bytes.buffer));
} else console.log("USM: not on this device");

if (context.device.hasDeviceAddresses) {
  using rows = context.createBuffer(Int32Array.of(1, 2, 30, 40), { addressable: true });
  const pointers = [rows.devicePointer(), rows.devicePointer(8)];
  using table = context.createBuffer(BigUint64Array.from(pointers, ({ pointer }) => pointer));
  using sums = context.createBuffer(8);

  using kernel = program.kernel("sum_rows");
  kernel.reaches(pointers);
  queue.run(kernel, [table, sums], { global: 2 });
  console.log("Device addresses:", ...queue.read(sums, new Int32Array(2)));
} else console.log("Device addresses: not on this device");
