import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { problemsIn } from "../../base/result.ts";
import { CL } from "../../mod.ts";
import { clbench, resultsOf, userSuite, withFaults } from "../../testing/helpers/cli.ts";
import { claiming, misreading, refusing, rewriting } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";
import { reproducerPath, runReproducer } from "../../testing/helpers/reproducers.ts";

const STORE = "half/vstorea_half_rtz/float/width=3/global/aligned";

/** A subcase, a fault, and what the program says of it. */
const FAILURES = [
  [
    STORE,
    withFaults(rewriting("vstorea_half3_rtz(", "vstorea_half3_rte(")),
    /input 0x3f9bb000\n {2}expected 0x3cdd\n/,
  ],
  [STORE, withFaults({ at: "kernel", do: "crash", text: "planted" }), /planted/],
  [
    "integer/clz/long/width=1",
    withFaults(rewriting("long r = clz(a)", "long r = clz(a | 1)")),
    /\(64\)\n {2}actual {3}63/,
  ],
  ["math/sqrt/float/width=1", withFaults(rewriting("float r = sqrt(a)", "float r = a")), /3 ulp/],
  ["pixels/fill/2D/RGBA/FLOAT/ordinary", {
    env: misreading("clEnqueueFillImage", "origin", "origin"),
  }, /channel/],
  ["pixels/transfer/2D/RGBA/FLOAT/map_read", {
    env: misreading("clEnqueueMapImage", "origin", "origin"),
  }, /channel/],
  [
    "api/errors/buffers/clEnqueueCopyBuffer/null_src_buffer",
    { env: refusing("clEnqueueCopyBuffer") },
    /expected CL_INVALID_MEM_OBJECT/,
  ],
  [
    "api/errors/buffers/clCreateBuffer/empty",
    withFaults({ at: "buffer", do: "crash", text: "planted" }),
    /planted/,
  ],
  [
    "api/minimums/printfBufferSize",
    withFaults(claiming(CL.DEVICE_PRINTF_BUFFER_SIZE, 77)),
    /actual {3}77\n/,
  ],
  ["compiler/directed/negatedMaximum", withFaults(rewriting("? -b : a", "? b : a")), /expected 19/],
  [
    "compiler/directed/longLoop",
    withFaults(rewriting("uint turns", "unit turns")),
    /unknown type name/,
  ],
  ["printf/result", withFaults(rewriting("*out = printf", "*out = 1 + printf")), /expected 0/],
];

for (const [id, setting, text] of FAILURES) {
  Deno.test(`the reproducer of ${id} is short, says ${text}, and passes on a sound driver`, async () => {
    using folder = scratch();
    const [result] = await resultsOf(`${id} --repro ${folder.path}`, setting);
    const file = reproducerPath(problemsIn(result)[0].reproducer);
    const { sound, faulty } = await runReproducer(file, setting);
    assert.deepEqual([sound.code, faulty.code], [0, result.outcome === "crash" ? 134 : 1]);
    assert.match(faulty.stdout + faulty.stderr, text);
    const source = Deno.readTextFileSync(file);
    assert.match(
      source,
      /^\/\/ .*\n\/\/ Device: .*\n\/\/ Driver: .*\n\/\/ .*seed 1.*\n\/\/ Rule: .*\n\/\/ https:/,
    );
    assert.ok(source.split("\n").length < 150, source);
  });
}

Deno.test("a user's suite gets reproducers with no code for them, or the reason why not", async () => {
  using mine = userSuite(String.raw`
    import assert from "node:assert/strict";
    function squares(t) {
      t.queue.fill(t.context.createBuffer(12345), Uint8Array.of(1));
      const buffer = t.context.createBuffer(Int32Array.of(3, 4, 5));
      t.queue.run(t.kernel('kernel void k(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; } // "??/" \u00e9', "k"), [buffer], { global: 3 });
      return t.queue.read(buffer, new Int32Array(3));
    }
    export default suite("mine", [
      check("one", { description: "*/ ??/ \\", run: (t) => assert.equal(squares(t)[2], 25) }),
      check("all", { run: (t) => assert.deepEqual([...squares(t)], [9, 16, 25]) }),
      check("false", { run: (t) => squares(t)[2] === 25 }),
      check("none", { run: (t) => t.fail("no call") }),
    ]);`);
  const setting = withFaults(rewriting("*=", "+="));
  const results = await resultsOf(`mine --suite ${mine.module} --repro ${mine.path}`, setting);
  assert.match(
    results.pop().reproducer,
    /^none could be written, since its check is about no value/,
  );
  for (const { reproducer } of results) {
    const { sound, faulty } = await runReproducer(reproducerPath(reproducer), setting);
    assert.deepEqual([sound.code, faulty.code], [0, 1]);
    assert.doesNotMatch(Deno.readTextFileSync(reproducerPath(reproducer)), /12345/);
  }
});

Deno.test("no seed overwrites another's reproducer, and the terminal mentions them", async () => {
  using folder = scratch();
  for (const seed of ["1", "2"]) {
    const { stdout } = await clbench([
      "printf/floats/double",
      "--seed",
      seed,
      "--repro",
      folder.path,
    ]);
    assert.match(stdout, /reproducer: .*fails alone too[^]*1 reproducer in C written to/);
  }
  assert.equal(globSync(`${folder.path}/*.c`).length, 2);
});
