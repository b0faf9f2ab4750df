import assert from "node:assert/strict";
import { scratch } from "../../testing/helpers/files.ts";
import { amdPciAddress } from "./pci.ts";

Deno.test("an AMD GPU's domain is looked up, and never guessed", () => {
  using sysfs = scratch();
  const address = () => amdPciAddress([0xc1, 0, 0], sysfs.path);
  sysfs.file("0000:c1:00.0/vendor", "0x8086\n");
  sysfs.file("0002:c1:00.0/vendor", "0x1002\n");
  assert.equal(address(), "0002:c1:00.0");
  sysfs.file("0003:c1:00.0/vendor", "0x1002\n");
  assert.equal(address(), undefined);
});
