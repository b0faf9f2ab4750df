/** The judge's rules, each with a kernel on either side of it. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { deno } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, rewriting } from "../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../testing/helpers/files.ts";
import { checkSource, withDrivers, withOnly } from "../../testing/helpers/kernels.ts";

/** A kernel with the work-item's id in `i`. rusticl builds fastest. */
async function expect(outcome, text, parameters, body, options = "", setting = {}) {
  const source = `${
    setting.before ?? ""
  }kernel void k(${parameters}) { int i = get_global_id(0);\n${body} }`;
  const line = `${options.includes("--global") ? "" : "--global 64 "}${options}`.trim();
  const result = await checkSource(source, line, { driver: "rusticl", ...setting });
  assert.equal(result.outcome, outcome, `${body}: ${result.message}`);
  assert.match(result.message, text);
}
const planted = (from, to, rest) => ({ faults: [rewriting(from, to)], ...rest });
const FLOATS = "global const float *in, global float *out";
const TO_INT = "global const float *in, global int *out";
const INTS = "global const int *in, global int *out";
const SOUND = /finds no fault/;

Deno.test("an unspecified value is the kernel's fault only if a result depends on it", async () => {
  await expect(
    "error",
    /float that does not fit its integer at line 2/,
    TO_INT,
    "out[i] = in[i] * 1e12f;",
  );
  await expect(
    "pass",
    SOUND,
    TO_INT,
    "int n = in[i] * 1e12f; out[i] = in[i] < 1e-3f ? n >> 31 : -1;",
  );
  await expect("error", /division by zero.* at line 2/, INTS, "out[i] = in[i] % (i - 5);");
});

Deno.test("the hints that inlining leaves do not stop Oclgrind", async () => {
  const before =
    "__attribute__((always_inline)) int twice(const int *restrict x) { return 2 * *x; }\n";
  await expect("pass", SOUND, INTS, "int n = in[i]; out[i] = twice(&n);", "", { before });
});

Deno.test("an unset value is the kernel's fault, and unset padding is nobody's", async () => {
  await expect(
    "error",
    /Uninitialized value of x at line/,
    INTS,
    "int x; if (i) x = 7; out[i] = max(x, 5);",
  );
  const before = "typedef struct { uchar kind; float weight; } Hit;\n";
  const body = "Hit h; h.kind = 1; h.weight = in[i]; ((global Hit *)out)[i] = h;";
  await expect("pass", SOUND, "global const float *in, global char *out", body, "--arg out=512", {
    before,
    driver: "pocl",
  });
});

Deno.test("a race that writes one value is the kernel's fault only if the result depends on it", async () => {
  await expect("pass", SOUND, INTS, "out[0] = 1000;");
  await expect("error", /Write-write data race/, INTS, "out[0] = 1000; out[0] = i;");
  await expect(
    "error",
    /several work-items write there/,
    INTS,
    "out[0] = 1000;",
    "",
    planted("1000", "1001"),
  );
});

Deno.test("rounding within the limits is legal in any type, and no more than that is", async () => {
  const scaled = "out[i] = exp(in[i]) * 1e7f;";
  await expect("pass", SOUND, TO_INT, scaled, "", planted("exp(in[i])", "exp(in[i]) * 1.0000002f"));
  await expect(
    "fail",
    /driver is at fault/,
    TO_INT,
    scaled,
    "",
    planted("exp(in[i])", "exp(in[i]) * 1.01f"),
  );
  const untyped = [
    "global const float *in, global char *out",
    "((global float *)out)[i] = exp(in[i]);",
    "--arg out=256",
  ];
  await expect("fail", /driver is at fault/, ...untyped, planted("exp(", "exp2("));
  await expect(
    "pass",
    SOUND,
    untyped[0],
    "((global float *)out)[i] = NAN;",
    untyped[2],
    planted("NAN", "-NAN"),
  );
  await expect(
    "notrun",
    /no limit on the error of native_exp/,
    FLOATS,
    "out[i] = native_exp(in[i]);",
    "",
    planted("native_exp(", "1.1f * exp("),
  );
});

Deno.test("a wrong value is named as in the source", async () => {
  const before = "typedef struct { char tag; float3 at[2]; } Body; typedef float real;\n";
  await expect(
    "fail",
    /1 of 448 values wrong; p\[33\]\.at\[1\]\.z is/,
    "global Body *p, real dt",
    "p[i].at[1].z += dt;",
    "--arg dt=1",
    planted("+= dt", "+= dt + (i == 33)", { before }),
  );
});

Deno.test("guesses are not held against the kernel", async () => {
  await expect("notrun", /size of in;.* --arg in=65\b/, INTS, "out[i] = in[i + 1] - in[i];");
  await expect("error", /Invalid read/, INTS, "out[i] = in[i + 1];", "--arg in=64");
  await expect("error", /Invalid read/, INTS, "out[i] = in[i - 1];");
  const tiled =
    "local int t[32]; t[get_local_id(0)] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[0];";
  await expect("notrun", /size of a group;.* --local 32/, INTS, tiled);
});

Deno.test("constants and loops in the kernel hint at the guesses that it needs", async () => {
  await expect("notrun", /--arg in=97\.\.97/, INTS, "out[i] = table[in[i] - 'a'];", "", {
    before: "constant int table[26] = {1000};",
  });
  await expect(
    "notrun",
    /--arg in=0\.\.9/,
    INTS,
    "int x = 1; for (int n = 0; n < in[i]; n++) x *= 2; out[i] = x;",
  );
  const tiled =
    "local int t[20]; t[get_local_id(0)] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[19];";
  await expect("notrun", /--local 20/, INTS, tiled, "--global 100");
});

Deno.test("what only an optimiser or an address shows blames no driver", async () => {
  const before =
    "void f(global int *restrict a, global int *restrict b) { *a = 1; *b = 2; *a += 5; }\n";
  await expect(
    "notrun",
    /optimiser changes that value too/,
    "global int *out, int z",
    "f(out + i, out + i + z);",
    "--arg z=0",
    { before, driver: "pocl" },
  );
  await expect("notrun", /depends on addresses/, "global ulong *out", "out[i] = (ulong)out;");
});

Deno.test("what the specification leaves open passes", async () => {
  const body = "out[i] = copysign(1.0f, NAN * in[i]) + atan2(fmin(0.0f * in[i], -0.0f), -1.0f);";
  await expect("pass", SOUND, FLOATS, body, "", planted("NAN * in[i]", "-(NAN * in[i])"));
  await expect(
    "pass",
    SOUND,
    "global const float3 *in, global char *out",
    "((global float3 *)out)[i] = 2 * in[i];",
    "--arg out=1024",
    { driver: "pocl" },
  );
  const sum = "uint old; do old = *total; while (atomic_cmpxchg(total, old, old + i) != old);";
  await expect("pass", SOUND, "volatile global uint *total", sum);
});

Deno.test("a sample blames the driver only if its groups go wrong alone, and large data lies beside the reproducer", async () => {
  const options = "--global 1048576 --duration 1";
  await expect(
    "notrun",
    /needs groups which Oclgrind has not run/,
    "global int *out",
    "out[i] = 1000; if (i == 500001) out[3] = 7;",
    options,
    { driver: "pocl" },
  );
  const files = {
    "in.bin": crypto.getRandomValues(new Uint8Array(2 ** 16)).toBase64().slice(0, 2 ** 16 + 1024),
  };
  const source =
    "kernel void k(global const uchar *in, global int *out) { int i = get_global_id(0); out[i] = in[i & 65535] + 1000; }";
  const { message, reproducer } = await checkSource(
    source,
    `${options} --arg in=in.bin`,
    planted("1000", "1001", { files }),
  );
  assert.match(message, /driver is at fault.* a sample of its groups/);
  assert.match(reproducer, /lines, and data-\w+\.bin\), which fails alone too/);
});

Deno.test("Oclgrind's own bugs blame nobody", async () => {
  const body =
    "int4 at = min((int4)(i, i + 1, i + 2, i + 3), 63); out[i] = in[at.w] + convert_int_rtn(-0.5f - i);";
  await expect("pass", SOUND, INTS, body);
});

Deno.test("images and samplers are judged", async () => {
  const images = "read_only image2d_t in, write_only image2d_t out, sampler_t s";
  const body =
    "int2 at = (int2)(i, get_global_id(1)); write_imagef(out, at, 0.5f * read_imagef(in, s, at + 1));";
  const [size, driver] = ["--global 8,8", "pocl"];
  await expect("pass", SOUND, images, body, `${size} --arg out=unorm_int8`, { driver });
  await expect(
    "fail",
    /out\(0, 0\)\[0\] is/,
    images,
    body,
    size,
    planted("0.5f", "0.6f", { driver }),
  );
  await expect(
    "error",
    /Read outside an image/,
    images,
    body,
    `${size} --arg s=none --arg in=8x8`,
    { driver },
  );
});

Deno.test("the order of atomic operations is no evidence", async () => {
  const ticket = "out[i] = atomic_inc(n);";
  await expect(
    "pass",
    SOUND,
    "global int *n, global int *out",
    ticket,
    "",
    planted("out[i]", "out[63 - i]"),
  );
  await expect(
    "notrun",
    /order of atomic/,
    "global int *n, global int *out",
    ticket,
    "",
    planted("out[i] =", "out[i] = 1 +"),
  );
});

Deno.test("a launch that is only sampled passes only if another driver or a file confirms it", async () => {
  using folder = scratch();
  const [body, options] = ["out[i] = i ^ 5;", "--global 4194304 --duration 1"];
  const right = new Uint8Array(Int32Array.from({ length: 2 ** 22 }, (_, i) => i ^ 5).buffer);
  await expect("notrun", /checked only .* groups; --duration/, "global int *out", body, options);
  const env = withDrivers(folder, "pocl", "rusticl");
  await expect(
    "pass",
    /same on Portable/,
    "global int *out",
    body,
    `${options} --device llvmpipe`,
    { env },
  );
  const wrong = planted("i ^ 5", "i ^ 5 ^ i == 2000003", { files: { "right.bin": right } });
  await expect(
    "fail",
    /reference file: 1 of .*out\[2000003\]/,
    "global int *out",
    body,
    `${options} --reference out=right.bin`,
    wrong,
  );
});

Deno.test("without clang or Oclgrind, nobody is blamed without proof", async () => {
  using withoutOclgrind = scratch();
  const env = withOnly(withoutOclgrind, "clang");
  await expect(
    "notrun",
    /Oclgrind is not installed\. It would.* it takes .* ms/s,
    INTS,
    "out[i] = in[i];",
    "",
    { env },
  );
  await expect("error", /writes outside out/, INTS, "out[i + 1] = 1;", "--arg out=64", {
    env,
    driver: "pocl",
  });
  using withoutClang = scratch();
  const setting = { env: withOnly(withoutClang, "oclgrind"), driver: "pocl" };
  await expect(
    "error",
    /data race in global memory at line 2/,
    "global int *out, int step",
    "out[0] += step;",
    "--arg step=1",
    setting,
  );
  await expect(
    "notrun",
    /clang has not compiled/,
    INTS,
    "out[i] = 1000;",
    "",
    planted("1000", "1001", setting),
  );
});

Deno.test(
  "two drivers that agree are the reference for sub-groups",
  { ignore: !ALL_DRIVERS },
  async () => {
    using folder = scratch();
    const env = withDrivers(folder, "pocl7", "intel");
    const body = "out[i] = sub_group_broadcast(in[0], 0) + i;";
    await expect("pass", /same on .*no sub-groups/, INTS, body, "--flags=-cl-std=CL3.0", { env });
  },
);

Deno.test("generated kernels are never blamed, and a driver that miscompiles them is", async () => {
  const judged = async (first, count, faults) => {
    const script = join(ROOT, "testing/helpers/judge_generated.ts");
    const { stdout, stderr } = await deno(["run", "-A", script, `${first}`, `${count}`], {
      driver: "rusticl",
      faults,
    });
    const lines = stdout.trim().split("\n");
    assert.equal(lines.length, count, stderr);
    return lines.map((line) => JSON.parse(line));
  };
  assert.deepEqual((await judged(0, 30)).filter(({ blame }) => blame !== "nobody"), []);
  const wrong = (await judged(30, 10, [rewriting("in[", "1 + in[")])).filter(({ isRight }) =>
    !isRight
  );
  assert.ok(wrong.some(({ blame }) => blame === "driver"));
  const isUndecidable = (message) => /order of atomic|Oclgrind has known bugs/.test(message);
  assert.deepEqual(
    wrong.filter(({ blame, message }) => blame !== "driver" && !isUndecidable(message)),
    [],
  );
});
