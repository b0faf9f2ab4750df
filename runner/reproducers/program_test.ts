import assert from "node:assert/strict";
import { toCProgram } from "./program.ts";

const SOURCE = {
  definitions: [],
  body: [
    "pthread_create(&thread, NULL, second, NULL);",
    "meet(); time(NULL);",
    "usleep(1000);",
    "MUST(0);",
  ],
};
const HEADING = { device: { platform: "P", name: "D" }, lines: [] };

const program = (os) => toCProgram(SOURCE, HEADING, os);
const headers = (os) => program(os).match(/(?<=#include <).*(?=>)/g);
const STANDARD = ["math.h", "stdio.h", "stdlib.h", "string.h"];
const POSIX = ["pthread.h", "sched.h", "unistd.h"];

Deno.test("a reproducer names only the headers and the library of its system", () => {
  assert.deepEqual(headers("linux"), ["CL/opencl.h", ...STANDARD, ...POSIX, "time.h"]);
  assert.deepEqual(headers("darwin"), ["OpenCL/opencl.h", ...STANDARD, ...POSIX, "time.h"]);
  assert.deepEqual(headers("windows"), ["CL/opencl.h", ...STANDARD, "windows.h", "time.h"]);
  assert.match(program("darwin"), /Build it with: cc FILE -framework OpenCL\./);
  assert.doesNotMatch(program("darwin"), /-lOpenCL/);
});
