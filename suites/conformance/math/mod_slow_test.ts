import assert from "node:assert/strict";
import { join } from "node:path";
import { CL } from "../../../mod.ts";
import { resultsOf } from "../../../testing/helpers/cli.ts";
import { ALL_DRIVERS, claiming, rewriting } from "../../../testing/helpers/drivers.ts";
import { ROOT } from "../../../testing/helpers/files.ts";

const SHORT = `--level full --suite ${join(ROOT, "testing/helpers/short_sweeps.ts")}`;

/** A fault that changes what a function gives, in the kernel under test alone. */
const adding = (call, error) => rewriting(`r = ${call};`, `r = ${call} + (${error});`);

Deno.test("a pass gives the largest error, its input and the limit", async () => {
  const [{ outcome, message, accuracy }] = await resultsOf("math/cbrt/float");
  assert.equal(outcome, "pass");
  assert.match(message, /^\d\.\d\d ulp at -?0x\S+ \(limit 2\)/);
  assert.ok(accuracy.error > 0.4 && accuracy.error <= 2);
});

Deno.test("a failure gives the input, both results, the error, the count and the rule", async () => {
  const faults = [adding("cbrt(a)", "a == 8 ? 0x1p-20f : -0.0f")];
  const [{ message, mismatches }] = await resultsOf("math/cbrt/float", { faults });
  assert.match(message, /cbrt\(a\) is wrong for \d of [\d,]+ inputs, by up to \d\.000 ulp/);
  assert.equal(mismatches[0].what, "width=1: a = 0x1p+3 (8)");
  assert.equal(mismatches[0].expected, "0x1p+1 (2), or within 2 ulp of 2");
  assert.match(mismatches[0].actual, /^0x1\.000008p\+1 \(2\.00000095\), off by \d\.00 ulp$/);
});

Deno.test("the embedded profile has limits of its own", async () => {
  const faults = [claiming(CL.DEVICE_PROFILE, "EMBEDDED_PROFILE")];
  const [{ accuracy }] = await resultsOf("math/cbrt/float", { faults });
  assert.equal(accuracy.limit, 4);
});

// It takes two minutes on two cores.
const ignore = !ALL_DRIVERS;

Deno.test("one wrong result among all 2^32 is found", { ignore }, async () => {
  const faults = [adding("fabs(a)", "a == 0x1.234566p+40f ? 0x1p17f : 0")];
  const [{ subcases }] = await resultsOf("math/fabs/float --level full --subcase sweep", {
    faults,
  });
  assert.match(
    subcases.failed[0].message,
    /wrong for 1 of 4,294,967,296 inputs.* 0x1\.234566p\+40/,
  );
});

Deno.test("a driver whose float and double log are wrong alike fails", async () => {
  const faults = [
    adding("log(a)", "log(a) * 1e-5f"),
    rewriting("log((double)a)", "log((double)a) * (1 + 1e-5)"),
  ];
  const [{ subcases }] = await resultsOf(`short/math/log/float ${SHORT}`, { faults });
  assert.deepEqual(subcases.failed.map(({ key }) => key), ["width=1", "sweep/scalar"]);
});

Deno.test("each kind of screen is proved, and so is used", async () => {
  const ids = [
    "cbrt/float",
    "acos/double",
    "fma/double",
    "mad/float",
    "remquo/float",
    "exp/relaxed",
  ];
  const line = `${ids.map((id) => `short/math/${id}`).join(" ")} ${SHORT}`;
  for (const { id, outcome, message } of await resultsOf(line)) {
    assert.equal(outcome, "pass", `${id}: ${message}`);
    assert.doesNotMatch(message, /in place of the screen/, id);
  }
});
