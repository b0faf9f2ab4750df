/** OpenCL C, "printf". What a kernel prints is caught from the worker's standard output. */
import { type Argument, captureOutput, type Device, type Kernel } from "../../../ffi/mod.ts";
import {
  check,
  type Fixture,
  prefersSmall,
  type Subcase,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { expectValue, failValue } from "../../kit/checks/expect.ts";
import { enable, hasLanguage31, languageFlag } from "../../kit/device/opencl_c.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { openclC } from "../../kit/specification.ts";
import { FLOATS, INTEGERS, type Print, type Prints, SIZES, STRINGS, VECTORS } from "./formats.ts";

function printed(t: Fixture, kernel: Kernel, args: Argument[], global: number): string {
  return captureOutput(() => {
    t.queue.run(kernel, args, { global });
    t.queue.drain();
    t.queue.finish();
  });
}

/** Some compilers take far longer over one large kernel than over several small ones. */
const PRINTS_IN_A_KERNEL = 13;

function printPrintfKernel(device: Device, prints: readonly Print[]): string {
  const arms = prints.map(([format, args], arm) =>
    `if (arm == ${arm}) printf("${format}\\n"${args && ", "}${args});`
  );
  return `${needsType(device, "double") ? "" : enable("double")}
  kernel void print(global int *memory, uint arm) {
    ${arms.join("\n    ")}
  }`;
}

function checkPrint(t: Fixture, prints: readonly Print[], index: number, flags: string): void {
  const together = prefersSmall(t) ? 1 : PRINTS_IN_A_KERNEL;
  const arm = index % together;
  const source = printPrintfKernel(
    t.device,
    prints.slice(index - arm, index - arm + together),
  );
  const actual = printed(t, t.kernel(source, "print", flags), [roomFor(t, TYPES.int, 1), arm], 1);
  const [format, , text] = prints[index];
  const line = actual.slice(0, -1);
  if (actual.endsWith("\n") && (typeof text === "string" ? line === text : text.test(line))) return;
  const expected = typeof text === "string" ? `${text}\n` : text;
  const [wrong, right] = [actual, expected].map((text) => JSON.stringify(text));
  failValue(t, format, expected, actual, `"${format}" prints ${wrong}, not ${right}`);
}

function printfSubcases({ device }: Fixture, all: Prints, flags: string = "-w"): Subcase[] {
  const keys = Object.keys(all).filter((key) => !needsType(device, all[key][3] ?? "int"));
  const prints = keys.map((key) => all[key]);
  return keys.map((key, index) => ({ key, run: (t) => checkPrint(t, prints, index, flags) }));
}

/** Unlike C's, this `printf` returns 0 when it succeeds. */
function checkResult(t: Fixture): void {
  const source = `kernel void print(global int *out) { *out = printf("%d\\n", 7); }`;
  const out = roomFor(t, TYPES.int, 1);
  expectValue(t, "what printf prints", "7\n", printed(t, t.kernel(source, "print"), [out], 1));
  expectValue(t, "what printf returns", 0, t.queue.read(out, new Int32Array(1))[0]);
}

/** The output of several work-items may be mixed in any way, but no character may be lost. */
function checkManyItems(t: Fixture): void {
  const source =
    `kernel void print(uint salt) { printf("<%x>\\n", (uint)get_global_id(0) * salt); }`;
  const salt = t.random.uint32();
  const items = t.device.embedded || t.device.type === "simulator" ? 16 : 512;
  const expected = times(items, (id) => `<${(Math.imul(id, salt) >>> 0).toString(16)}>\n`).join("");
  const actual = printed(t, t.kernel(source, "print"), [salt], items);
  for (const character of new Set(expected + actual)) {
    const countIn = (text: string): number => text.split(character).length - 1;
    expectValue(
      t,
      `the number of ${JSON.stringify(character)}`,
      countIn(expected),
      countIn(actual),
    );
  }
}

function requires({ version }: Device): string | false {
  if (Deno.build.os !== "linux") return "a kernel's output can be caught only on Linux";
  return version < 1.2 && "it needs OpenCL 1.2";
}

export const printf: Suite = builtInSuite("printf", [
  ...Object.entries({ integers: INTEGERS, floats: FLOATS, strings: STRINGS, vectors: VECTORS })
    .map(([name, prints]) =>
      check(name, {
        description: `printf prints ${name} as their formats prescribe.`,
        specification: openclC("printf-format-string"),
        requires,
        subcases: (t) => printfSubcases(t, prints),
      })
    ),
  check("sizes", {
    description: "printf prints a size_t with %z, and a ptrdiff_t with %t.",
    specification: openclC("printf-format-string"),
    requires: (device) => requires(device) || !hasLanguage31(device) && "it needs OpenCL C 3.1",
    subcases: (t) => printfSubcases(t, SIZES, `-w ${languageFlag(t.device)}`),
  }),
  check("result", {
    description: "printf returns 0 when it succeeds.",
    specification: openclC("printf"),
    requires,
    run: checkResult,
  }),
  check("manyItems", {
    description: "Each work-item's line is printed once, and whole.",
    specification: openclC("printf-output-synchronization"),
    requires,
    run: checkManyItems,
  }),
]);
