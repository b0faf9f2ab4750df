import assert from "node:assert/strict";
import { mayLackDriver } from "./discovery.ts";

const ICDS = ["pocl", "mesa", "rusticl"].map((library) => ({ source: library, library }));
const POCL = { name: "Portable Computing Language", devices: [{}] };
const empty = (name) => ({ name, devices: [] });
const DEBIAN = [POCL, empty("Clover"), empty("rusticl")];
const BARE = { hasGpuNodes: false, isRusticlEnabled: false };

Deno.test("Mesa's empty platforms are listed again only if they could have a device", () => {
  assert.equal(mayLackDriver(DEBIAN, ICDS, BARE), false);
  assert.equal(mayLackDriver(DEBIAN, ICDS, { ...BARE, hasGpuNodes: true }), true);
  assert.equal(mayLackDriver(DEBIAN, ICDS, { ...BARE, isRusticlEnabled: true }), true);
});

Deno.test("any other empty or absent platform is listed again", () => {
  assert.equal(mayLackDriver(DEBIAN.with(0, empty(POCL.name)), ICDS, BARE), true);
  assert.equal(mayLackDriver(DEBIAN.slice(0, 2), ICDS, BARE), true);
});
