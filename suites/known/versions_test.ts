import assert from "node:assert/strict";
import { fc } from "../../testing/helpers/deps.ts";
import { knownBugsOf } from "./mod.ts";
import { nearestTried } from "./versions.ts";

Deno.test("a version is judged by itself if it was tried, or else by its neighbours", () => {
  const nearest = (version) => nearestTried(version, ["7.1", "3.1", "5.0"]).join(" ");
  assert.deepEqual(
    ["1.8", "3.1", "3.1.2", "3.10", "5", "6.0", "7.0", "7.2", "10.0"].map(nearest),
    ["3.1", "3.1", "3.1", "3.1 5.0", "3.1 5.0", "5.0 7.1", "5.0 7.1", "7.1", "7.1"],
  );
});

Deno.test("no tried version lies between a version and those that it is judged by", () => {
  const version = fc.tuple(fc.nat(12), fc.nat(12));
  const rank = ([major, minor]) => 100 * major + minor;
  fc.assert(fc.property(version, fc.array(version, { minLength: 1 }), (own, tried) => {
    const found = nearestTried(own.join("."), tried.map((each) => each.join(".")))
      .map((text) => rank(text.split(".").map(Number)));
    const [low, high] = [Math.min(rank(own), ...found), Math.max(rank(own), ...found)];
    assert.notEqual(found.length, 0);
    assert.deepEqual(tried.map(rank).filter((each) => each > low && each < high), []);
  }));
});

Deno.test("a bug is expected beside the versions that have it, but not after the one that fixed it", () => {
  const isExpected = (id, driver, type = "cpu", platform = "Portable Computing Language") =>
    knownBugsOf({ platform, driver, type }).find((bug) => bug.id === id).isExpected;
  const on = (id) =>
    ["1.8", "3.1+debian", "4.0", "5.0", "6.0", "7.1", "7.2-pre", "unknown"]
      .filter((version) => isExpected(id, version)).join(" ");
  assert.equal(on("pocl-long-kernel-name"), "1.8 3.1+debian 4.0");
  assert.equal(on("pocl-value-beside-barrier"), "4.0 5.0 6.0");
  assert.equal(on("pocl-load-across-barrier"), "6.0 7.1 7.2-pre");
  assert.ok(!isExpected("pocl-load-across-barrier", "7.1", "gpu"));
  for (const version of ["535.54.03", "580.178.04", "595.12"]) {
    assert.ok(isExpected("nvidia-mad-sat", version, "gpu", "NVIDIA CUDA"));
  }
});
