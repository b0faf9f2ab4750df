// deno run -A vector_add.ts
import { openContext } from "@acme/clbench";

using context = openContext();
using queue = context.createQueue();
using program = context.build(`
  kernel void add(global const float *a, global const float *b, global float *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
  }
`);
using a = context.createBuffer(Float32Array.of(1, 2, 3, 4));
using b = context.createBuffer(Float32Array.of(10, 20, 30, 40));
using sum = context.createBuffer(a.size);

queue.run(program.kernel("add"), [a, b, sum], { global: 4 });
console.log(context.device.info("name"), queue.read(sum, new Float32Array(4)));
