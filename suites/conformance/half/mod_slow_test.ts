import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { expectAll, resultsOf } from "../../../testing/helpers/cli.ts";
import { claiming, rewriting } from "../../../testing/helpers/drivers.ts";

const NO_DOUBLES = claiming(CL.DEVICE_EXTENSIONS, "cl_khr_byte_addressable_store");
const STORE = "half/vstorea_half_rtz";

Deno.test("a wrong rounding names the function, the space, the input and the count", async () => {
  const faults = [NO_DOUBLES, rewriting("vstorea_half3_rtz(", "vstorea_half3_rte(")];
  const summary = /^float\/width=3\/global\/aligned: vstorea_half3_rtz is wrong for [\d,]+ inputs$/;
  const [{ mismatches }] = await expectAll("fail", STORE, faults, summary);
  assert.equal(mismatches.length, 1);
  // Just above half of the least subnormal half.
  assert.match(mismatches[0].what, /input 0x33000001$/);
  assert.deepEqual([mismatches[0].expected, mismatches[0].actual], ["0x0000", "0x0001"]);
});

Deno.test("each store is held to its own rounding", async () => {
  for (const store of ["vstore_half", "vstorea_half"]) {
    for (const mode of ["", "_rte", "_rtz", "_rtp", "_rtn"]) {
      const other = mode === "_rtz" ? "_rte" : "_rtz";
      const faults = [NO_DOUBLES, rewriting(`${store}4${mode}(`, `${store}4${other}(`)];
      const line = `half/${store}${mode} --subcase float/width=4/global`;
      await expectAll("fail", line, faults, /is wrong for/);
    }
  }
});

Deno.test("rounding a double twice is caught", () => {
  const from = "((global const double2 *)in)[i]";
  return expectAll(
    "fail",
    STORE,
    [rewriting(from, `convert_float2(${from})`)],
    /^double\/width=2.*half2_rtz is wrong/,
  );
});

Deno.test("a write beside the outputs is caught, in global and in private memory", async () => {
  const strays = "if (arm == 0) out[64 + 2 * items] = 0; ushort16 own[3];";
  await expectAll(
    "fail",
    STORE,
    [NO_DOUBLES, rewriting("ushort16 own[3];", strays)],
    /global\/aligned: the kernel writes outside/,
  );
  const call = "one, (private half *)base);";
  await expectAll(
    "fail",
    STORE,
    [NO_DOUBLES, rewriting(call, `${call} cells[2] = 0;`)],
    /private\/aligned: the kernel writes outside/,
  );
});

Deno.test("a dropped or shortened conversion leaves poison", async () => {
  const dropped = { at: "kernel", match: "from_float", do: "drop", skip: 2, times: 1 };
  for (const fault of [dropped, rewriting("i < items;", "i + 1 < items;")]) {
    const [{ mismatches }] = await expectAll("fail", STORE, [NO_DOUBLES, fault], /wrong for/);
    assert.match(mismatches[0].actual, /never written/);
  }
});

Deno.test("a checker that is dropped, cut short, blind or over-eager is found out", async () => {
  const cases = [
    [{ at: "kernel", match: "judge", do: "drop", skip: 5 }, /did not cover its input/],
    [{ at: "kernel", match: "judge", do: "short" }, /did not cover its input/],
    [rewriting("wrong++;", ""), /miscounted planted wrong values/],
    [
      rewriting("first + i < range.y) continue", "first + i + 1 < range.y) continue"),
      /but the host does not/,
    ],
  ];
  for (const [fault, message] of cases) {
    await expectAll("fail", STORE, [NO_DOUBLES, fault], message);
  }
});

Deno.test("the full level finds one wrong result among all floats", async () => {
  const planted = "value = as_float16(n); if (n.s0 == 0x3c123450) value.s5 = 1;";
  const faults = [NO_DOUBLES, rewriting("value = as_float16(n);", planted)];
  const line = `${STORE} --level full --subcase float/width=16/global`;
  const [{ mismatches }] = await expectAll("fail", line, faults, /wrong for 1 input$/);
  assert.match(mismatches[0].what, /input 0x3c123455$/);
});

Deno.test("a load that flushes subnormals fails, except on the embedded profile", async () => {
  const from = "vloada_half2(i, (constant half *)fixed + shift);";
  const flush = rewriting(
    from,
    `${from} value = select(value, 0 * value, fabs(value) < 0x1p-14f);`,
  );
  const summary = /^width=2\/constant\/aligned: vloada_half2 is wrong for 2,046 inputs/;
  await expectAll("fail", "half/vloada_half", [flush], summary);
  const embedded = [
    claiming(CL.DEVICE_PROFILE, "EMBEDDED_PROFILE"),
    claiming(CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE, 1024),
  ];
  await expectAll("pass", "half/vloada_half", [flush, ...embedded]);
});

Deno.test("a load that ignores 2-byte alignment, and a lossy round trip, are caught", async () => {
  const from = "vload_half4(i, (global const half *)in + shift)";
  await expectAll(
    "fail",
    "half/vload_half",
    [rewriting(from, from.replace(" + shift", ""))],
    /^width=4\/global\/unaligned/,
  );
  await expectAll(
    "fail",
    "half/roundTrip --subcase float/width=4",
    [NO_DOUBLES, rewriting(from, `fabs(${from})`)],
    /the round trip is wrong/,
  );
});

Deno.test("an embedded device that rounds toward zero is held to that", () => {
  const faults = [
    NO_DOUBLES,
    claiming(CL.DEVICE_PROFILE, "EMBEDDED_PROFILE"),
    claiming(CL.DEVICE_SINGLE_FP_CONFIG, CL.FP_ROUND_TO_ZERO),
  ];
  return expectAll("fail", "half/vstorea_half", faults, /15 of 15 subcases/);
});

Deno.test("a form that does not build fails alone, and the others are still judged", async () => {
  const faults = [rewriting("vloada_half3(i, (global", "no_such_function(i, (global")];
  const [{ subcases }] = await resultsOf("half/vloada_half --subcase width=3", { faults });
  assert.deepEqual(subcases.failed.map(({ key }) => key), ["width=3/global/aligned"]);
  assert.equal(subcases.passed, 3);
});
