/** Small kernels that are easily judged wrongly, on real drivers. */
import assert from "node:assert/strict";
import { ALL_DRIVERS } from "../../testing/helpers/drivers.ts";
import { checkSource, sample } from "../../testing/helpers/kernels.ts";

const DATA = new Uint8Array(
  Float32Array.from({ length: 2048 }, (_, n) => (n * 0.618034) % 1).buffer,
);

const ROWS = [
  ["bytes", "--global 1024 --arg out=4096", "pocl", "pass"],
  ["particles", "--global 1024 --arg p=data --arg dt=0.01", "rusticl", "pass"],
  ["padding", "--global 64 --arg out=512B", "pocl", "pass"],
  ["macro", "--global 256 --define ID=get_local_id", "pocl", "pass"],
  ["mandelbrot", "--global 64,64", "rusticl", "pass"],
  ["overflow", "--global 256", "pocl", "error", /Signed integer overflow at line 4/],
  ["divide", "--global 256", "pocl", "notrun", /guessed the data of count;.* --arg count=1\.\.99/],
  ["scatter", "--global 256", "pocl", "notrun", /--arg permutation=permutation/],
  ["subgroup", "--global 64 --flags=-cl-std=CL3.0", "pocl", "notrun", /lacks cl_khr_subgroups/],
  ["step", "--global 64 --arg step=1", "pocl", "error", /data race in global memory at line 3/],
  ["nothing", "--global 1024", "pocl", "notrun", /wrote nothing/],
  [
    "tail",
    "--global 1024,512 --local 8,8 --arg w=1024 --arg h=512",
    "pocl",
    "error",
    /Invalid read.* at line 5 \(in\)/,
  ],
  ["neighbour", "count --global 2 --arg turns=70000", "rusticl", "fail", /llvmpipe-loop-limit/],
  ["array_parameter", "--global 1", "pocl7", "fail", /driver is at fault.*does not build/],
  ["by_value", "--global 2", "rusticl", "fail", /out\[0\] is 105105, not 5105/],
  ["reduction", "--global 8 --local 8", "pocl", "fail", /-cl-opt-disable cures it/],
  ["endless", "--global 16 --local 16 --timeout 5", "pocl", "timeout", /driver is at fault/],
  ["endless", "--global 16 --local 16", "pocl7", "crash", /driver is at fault/],
];

for (const [name, options, driver, outcome, text = /Oclgrind finds no fault/] of ROWS) {
  Deno.test(
    `${name}.cl on ${driver}: ${outcome}`,
    { ignore: driver === "pocl7" && !ALL_DRIVERS },
    async () => {
      const result = await checkSource(sample(name), options, { driver, files: { data: DATA } });
      assert.equal(result.outcome, outcome, result.message);
      assert.match([result.message, ...(result.bugs ?? []).map(({ id }) => id)].join(" "), text);
    },
  );
}
