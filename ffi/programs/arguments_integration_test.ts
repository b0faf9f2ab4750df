import assert from "node:assert/strict";
import { CL, openContext } from "../../mod.ts";
import { script } from "../../testing/helpers/cli.ts";

const SOURCE = `
  typedef float real;
  kernel void every(global double *out, char c, ulong big, float3 v, local int *shared,
                  read_only image2d_t image, sampler_t sampler, real hidden, global int *maybe) {
    shared[0] = c;
    out[0] = shared[0];
    out[1] = big >> 60;
    out[2] = v.x + v.y * v.z;
    out[3] = read_imagef(image, sampler, (float2)(1.25f, 0)).x;
    out[4] = hidden;
    out[5] = maybe == 0;
  }`;

function prepare(context) {
  const queue = context.createQueue();
  const kernel = context.build(SOURCE).kernel("every");
  const format = { order: CL.RGBA, dataType: CL.FLOAT };
  const shape = { type: "2D", format, width: 2, height: 1 };
  const image = context.createImage({ ...shape, data: Float32Array.of(8, 0, 0, 0, 9, 0, 0, 0) });
  const sampler = context.createSampler({ normalized: true, addressing: "repeat" });
  const out = context.createBuffer(48);
  const args = [
    out,
    -3,
    15n << 60n,
    [1, 2, 3],
    { local: 4 },
    image,
    sampler,
    Float32Array.of(0.5),
    null,
  ];
  const launch = (values, shape = { global: 1 }) => {
    queue.run(kernel, values, shape);
    return [...queue.read(out, new Float64Array(6))];
  };
  return { args, launch, shape };
}

Deno.test("every kind of argument reaches the kernel", () => {
  using context = openContext();
  const { args, launch } = prepare(context);
  assert.deepEqual(launch(args), [-3, 15, 7, 8, 0.5, 1]);
  assert.deepEqual(launch(args.with(1, 4)).slice(0, 1), [4]);
});

Deno.test("a wrong count or kind names the argument", () => {
  using context = openContext();
  const { args, launch, shape } = prepare(context);
  const released = context.createBuffer(4);
  released.release();
  assert.throws(() => launch(args.slice(1)), /every\(out, c, big, .*takes 9 arguments/);
  const wrong = [
    [0, 5, /argument 0 of every \(double\* out\) needs a Buffer, but got number 5/],
    [0, new Float64Array(6), /out\) needs a Buffer, but got Float64Array/],
    [0, args[5], /out\) needs a Buffer, but got a read_write 2D Image/],
    [0, released, /out\) is used after release/],
    [1, 128, /char c\) needs a number that char can hold/],
    [1, 1.5, /char c\)/],
    [1, undefined, /char c\)/],
    [2, -1n, /ulong big\)/],
    [2, args[0], /ulong big\).*got Buffer/],
    [3, [1, 2], /float3 v\) needs an array of 3 numbers/],
    [4, 4, /shared\) needs \{ local: bytes \}/],
    [4, { local: 2 ** 40 }, /shared\)/],
    [5, args[0], /image\) needs a read_only Image/],
    [5, context.createImage({ ...shape, access: "write_only" }), /got a write_only 2D Image/],
    [5, context.createImage({ ...shape, type: "1D", height: 0 }), /got a read_write 1D Image/],
    [6, 0, /sampler\) needs a Sampler/],
    [7, 0.5, /real hidden\) needs its 4 bytes/],
    [7, Uint8Array.of(1), /real hidden\) needs its 4 bytes/],
  ];
  for (const [index, value, message] of wrong) {
    assert.throws(() => launch(args.with(index, value)), message);
  }
  for (const global of [-1, 1.5, [], [1, 1, 1, 1], undefined]) {
    assert.throws(() => launch(args, { global }), RangeError);
  }
  assert.throws(() => launch(args, { global: [1, 1], local: 1 }), /same number of dimensions/);
  assert.deepEqual(launch(args), [-3, 15, 7, 8, 0.5, 1]);
});

Deno.test("local arguments must fit together", () => {
  using context = openContext();
  const source =
    "kernel void two(local int *a, local int *b, global int *out) { *out = (*a = 1) + (*b = 2); }";
  const queue = context.createQueue();
  const kernel = context.build(source).kernel("two");
  const out = context.createBuffer(4);
  const half = context.device.info("localMemSize") / 2;
  const launch = (a, b) => queue.run(kernel, [{ local: a }, { local: b }, out], { global: 1 });
  assert.throws(() => launch(half, half + 1), /two has \d+ bytes for local arguments/);
  launch(half + 4, half - 4);
  assert.deepEqual([...queue.read(out, new Int32Array(1))], [3]);
});

Deno.test("a sampler behind typedefs takes a Sampler or its handle, and no other bytes", async () => {
  const body = `
    const context = openContext();
    const kernel = context.build(\`
      typedef sampler_t Plain; // typedef int Plain;
      typedef Plain Nested;
      #ifdef WIDE
      typedef long Either;
      #else
      typedef char Either;
      #endif
      kernel void k(Nested sampler, Either number) {}\`).kernel("k");
    const sampler = context.createSampler();
    for (const value of [BigUint64Array.of(1n), sampler, BigUint64Array.of(Deno.UnsafePointer.value(sampler.handle))]) {
      try {
        context.createQueue().run(kernel, [value, Int8Array.of(1)], { global: 1 });
        console.log("launched");
      } catch (error) {
        console.log(error.message);
      }
    }`;
  const { stdout } = await script(body, { driver: "rusticl" });
  assert.match(stdout, /^.*sampler\) needs a Sampler.*\nlaunched\nlaunched\n$/);
  assert.match((await script(body)).stdout, /^(.*would crash PoCL.*\n){3}$/);
});
