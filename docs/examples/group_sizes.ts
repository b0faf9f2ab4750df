// clbench --suite group_sizes.ts saxpy
import { measure, suite } from "@acme/clbench";

const SOURCE = `
  kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
  }
`;
const LENGTH = 2 ** 22;

export default suite("saxpy", [
  measure("group", {
    axes: { size: [16, 64, 256] },
    requires: (device, { size }) =>
      size > device.info("maxWorkGroupSize") && `the device has no groups of ${size}`,
    setup(t, { size }) {
      const inputs = Float32Array.from({ length: LENGTH }, (_, i) => i % 1000);
      const x = t.context.createBuffer(inputs);
      const y = t.context.createBuffer(inputs.byteLength);
      const saxpy = t.kernel(SOURCE, "saxpy");
      return {
        bytes: 3 * inputs.byteLength, // x is read; y is read and written
        reset: () => t.queue.fill(y, Float32Array.of(1)),
        run: () => t.queue.run(saxpy, [2, x, y], { global: LENGTH, local: size }),
        verify: () =>
          t.queue.read(y, new Float32Array(LENGTH)).every((value, i) =>
            value === 1 + 2 * inputs[i]
          ),
      };
    },
  }),
]);
