import assert from "node:assert/strict";
import { registeredIcds } from "./registered.ts";
import { remediesFor } from "./remedies.ts";

Deno.test("the advice for Windows and macOS names nothing of Linux's", () => {
  const { conflict, ...windows } = remediesFor("windows");
  const { noLoader, noDriver, noDevice, noPlatform } = remediesFor("darwin");
  for (
    const text of [
      conflict("x"),
      ...Object.values(windows),
      noLoader,
      noDriver,
      noDevice,
      noPlatform,
    ]
  ) {
    assert.doesNotMatch(text, /\bapt\b|\/dev\/|kernel module|OCL_ICD_VENDORS|works around/);
  }
});

Deno.test("the registry's drivers are those of the adapters, and the vendors' that are switched on", () => {
  const adapters = String
    .raw`SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}`;
  const keys = {
    [adapters]: { subkeys: ["0000", "0001"] },
    [`${adapters}\\0001`]: { values: new Map([["OpenCLDriverName", ["C:\\gpu.dll"]]]) },
    "SOFTWARE\\Khronos\\OpenCL\\Vendors": { values: new Map([["cpu.dll", 0], ["off.dll", 1]]) },
  };
  const found = registeredIcds((path) => ({ subkeys: [], values: new Map(), ...keys[path] }));
  assert.deepEqual(found.map(({ library }) => library), ["C:\\gpu.dll", "cpu.dll"]);
  assert.match(found[0].source, /^HKLM\\SYSTEM.*0001\\OpenCLDriverName$/);
});
