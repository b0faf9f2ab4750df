import assert from "node:assert/strict";
import { fc } from "../testing/helpers/deps.ts";
import { portableName, requireWindowsName, windowsDevicePath } from "./file_names.ts";

Deno.test("Windows takes every portable name, and ordinary ids stay readable", () => {
  const parts = fc.constantFrom("nul", "CON", "com1", ".", "x", " ", ...'/\\:*?"<>|\n');
  fc.assert(fc.property(fc.string({ unit: parts, minLength: 1 }), (text) => {
    const name = `${portableName(text)}-1234abcd.c`;
    requireWindowsName(name);
    assert.doesNotMatch(name, /[\\/\s]/);
  }));
  assert.equal(portableName("math/sin/float/width=8"), "math_sin_float_width=8");
  assert.equal(portableName("crash-SIGSEGV/goto+switch"), "crash-SIGSEGV_goto+switch");
  assert.equal(portableName("aux.v2/case"), "_aux.v2_case");
});

Deno.test("the devices and pipes of Windows are told from its files", () => {
  assert.deepEqual(
    ["NUL", "out\\nul", "CON:", "//./pipe/report"].map(windowsDevicePath),
    ["\\\\.\\NUL", "\\\\.\\nul", "\\\\.\\CON", "\\\\.\\pipe\\report"],
  );
  for (const path of ["null", "C:\\con\\a.json", "\\\\.\\C:\\a.json", "\\\\host\\share\\a.json"]) {
    assert.equal(windowsDevicePath(path), undefined);
    requireWindowsName(path);
  }
  assert.throws(() => requireWindowsName("C:\\run-12:30.json"), /cannot have :/);
  assert.throws(() => requireWindowsName("aux.json"), /name of a device/);
});
