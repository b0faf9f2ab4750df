import assert from "node:assert/strict";
import { selectDevices } from "./select.ts";

const gpu = { name: "Big GPU", platform: "Vendor", type: "gpu" };
const DEVICES = [
  { id: "0:0", name: "Simulator", platform: "Oclgrind", type: "simulator" },
  { id: "1:0", name: "Some CPU", platform: "Portable", type: "cpu" },
  { ...gpu, id: "2:0", pci: "0000:3b:00.0", uuid: "aa11-01" },
  { ...gpu, id: "2:1", pci: "0000:5e:00.0", uuid: "aa11-02" },
];
const ids = (spec, devices = DEVICES) => selectDevices(devices, spec).map(({ id }) => id).join();

Deno.test("the default is a real GPU, else a CPU, and a simulator last", () => {
  assert.deepEqual([4, 2, 1].map((count) => ids("", DEVICES.slice(0, count))), [
    "2:0",
    "1:0",
    "0:0",
  ]);
});

Deno.test("a device is named in any of the ways that tools print it", () => {
  for (
    const spec of ["2:1", "AA11-02", "GPU-aa1102", "5e:00.0", "0000:5E:00.0", "00000000:5E:00.0"]
  ) {
    assert.equal(ids(spec), "2:1", spec);
  }
  for (const spec of ["cpu", " CPU ", "some", "portable"]) assert.equal(ids(spec), "1:0", spec);
  assert.equal(ids("all"), "0:0,1:0,2:0,2:1");
});

Deno.test("a list names several devices, unless it is one device's name", () => {
  const devices = ["A (x, y)", "B", "C"].map((name, n) => ({
    id: `0:${n}`,
    name,
    platform: "P",
    type: "gpu",
  }));
  const ids = (spec) => selectDevices(devices, spec).map(({ id }) => id);
  assert.deepEqual([ids("0:2, b,0:2"), ids("a (x, y)")], [["0:1", "0:2"], ["0:0"]]);
  assert.throws(() => ids("0:0,0:7"), /no device matches "0:7"/);
});

Deno.test("no match, or several, lists the choices", () => {
  assert.throws(() => ids("accelerator"), /no device matches[^]*0:0[^]*2:1/);
  assert.throws(() => ids("big"), /several devices[^]*2:0.*3b:00\.0[^]*2:1.*5e:00\.0/);
});

Deno.test("an address without a domain is in any domain", () => {
  assert.equal(ids("c1:00.0", [...DEVICES, { ...gpu, id: "3:0", pci: "0002:c1:00.0" }]), "3:0");
});
