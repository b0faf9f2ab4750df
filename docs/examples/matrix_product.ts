// Tuning a tiled matrix product: clbench mine --suite docs/examples/matrix_product.ts
import { suite, tune } from "@acme/clbench";

const N = 256;

const SOURCE = `
  kernel void product(global const float *a, global const float *b, global float *c) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < N; start += TILE) {
      left[y][x] = a[row * N + start + x];
      right[y][x] = b[(start + y) * N + column];
      barrier(CLK_LOCAL_MEM_FENCE);
      #pragma unroll UNROLL
      for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * N + column] = sum;
  }`;

const a = new Float32Array(N * N).map((_, n) => Math.sin(n));
const b = new Float32Array(N * N).map((_, n) => Math.cos(3 * n));

export default suite("mine", [
  tune("product", {
    // No device has groups of 128 × 128, so those settings are left out.
    settings: { unroll: [1, 4], tile: [4, 8, 16, 128] },
    reference: { setting: { unroll: 1, tile: 4 }, absolute: 1e-4 },
    setup(t, { unroll, tile }) {
      const defines = { N, TILE: tile, UNROLL: unroll };
      const kernel = t.context.build(SOURCE, { defines }).kernel("product");
      const queue = t.context.createQueue({ profiling: true });
      const c = t.context.createBuffer(a.byteLength);
      const args = [t.context.createBuffer(a), t.context.createBuffer(b), c];
      const actual = new Float32Array(N * N);
      return {
        operations: 2 * N ** 3,
        clock: "device",
        reset: () => queue.fill(c, Float32Array.of(NaN)),
        run: () => queue.run(kernel, args, { global: [N, N], local: [tile, tile], event: true }),
        output: () => queue.read(c, actual),
      };
    },
  }),
]);
