/** What concerns a whole program, or several: headers, linkage between objects, and lists of kernels. */
import { captureOutput, type Program, unchecked } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { expectValue, expectValues, skipFor, subcasesFrom } from "../../kit/checks/expect.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { expectStored, includeFolder, storing } from "../compiler/building.ts";

const linked = (t: Fixture, ...sources: string[]): Program =>
  t.context.link(sources.map((source) => t.context.compile(source)));

/** A folder for headers, whose name can follow `-I` without quotes. */
function headerFolder(t: Fixture): string {
  const folder = includeFolder(t, "headers");
  skipFor(t, /\s/.test(folder) && "the name of the temporary folder has a space");
  return folder;
}

function expectKernels(t: Fixture, source: string, names: readonly string[]): void {
  const program = t.context.build(source);
  expectValue(t, "CL_PROGRAM_NUM_KERNELS", names.length, program.info("numKernels"));
  const listed = program.info("kernelNames").split(";").sort().join(";");
  expectValue(t, "CL_PROGRAM_KERNEL_NAMES", names.join(";"), listed);
  const count = Uint32Array.of(99);
  unchecked.call("clCreateKernelsInProgram", { program, num_kernels_ret: count });
  expectValue(t, "the count of clCreateKernelsInProgram", names.length, count[0]);
}

export const programSubcases = (): Subcase[] =>
  subcasesFrom({
    noKernels: (t) => expectKernels(t, "int helper(int x) { return x; }", []),
    onlyComment: (t) => expectKernels(t, "// nothing", []),
    declaredKernel: (t) =>
      expectKernels(t, `kernel void store(global int *); void helper(void) {}\n${storing("1")}`, [
        "store",
      ]),
    parametersNamedAsBuiltIns(t): void {
      const kernel = t.kernel("kernel void named(int step, int length) {}", "named");
      const names = [0, 1].map((index) => kernel.argumentInfo(index, "name"));
      expectValues(t, "the parameters' names", ["step", "length"], names);
    },
    // Whatever a driver puts before the source must not count.
    firstLines: (t) => expectStored(t, t.context.build(`\n\n${storing("__LINE__")}`), 3),
    // The source and the options stay the same, so a cache must look at the inner header.
    changedHeader(t): void {
      const folder = headerFolder(t);
      Deno.writeTextFileSync(`${folder}/outer.h`, '#include "found.h"\n');
      const source = `#define HEADER <outer.h>\n#include HEADER\n${storing("FOUND")}`;
      for (const value of [5, 6]) {
        Deno.writeTextFileSync(`${folder}/found.h`, `#define FOUND ${value}`);
        expectStored(t, t.context.build(source, { flags: `-I ${folder}` }), value);
      }
    },
    changedEmbeddedHeader(t): void {
      for (const value of [5, 6]) {
        const headers = { "given.h": `#define GIVEN ${value}\n` };
        const object = t.context.compile(`#include "given.h"\n${storing("GIVEN")}`, { headers });
        expectStored(t, t.context.link([object]), value);
      }
    },
    staticInTwoObjects(t): void {
      const own = (value: number): string =>
        `static constant int table[] = {${value}, 0}; static int own(int n) { return table[n]; }\n`;
      const caller = `${own(1)}int other(int);\n${
        storing("own(get_global_id(0)) + other(get_global_id(0))")
      }`;
      expectStored(t, linked(t, caller, `${own(20)}int other(int n) { return own(n); }`), 21);
    },
    printfInObjects(t): void {
      skipFor(t, Deno.build.os !== "linux" && "what a kernel prints is caught only on Linux");
      const program = linked(
        t,
        'void say(int); kernel void speak(int x) { printf("first %d\\n", x); say(x + 1); }',
        'void say(int x) { printf("second %d\\n", x); }',
      );
      const printed = captureOutput(() => {
        t.queue.run(program.kernel("speak"), [Int32Array.of(7)], { global: 1 });
        t.queue.drain();
        t.queue.finish();
      });
      expectValue(t, "what the kernel prints", "first 7\nsecond 8\n", printed);
    },
  });

/** Variables of a program begin with their initializers, and keep their values from launch to launch. */
export function checkGlobals(t: Fixture): void {
  const source = `
  int counter = 5;
  global int zeros[3];
  kernel void advance(global int *out) {
    static int calls;
    out[0] = counter++;
    out[1] = zeros[2] += 2;
    out[2] = ++calls;
  }
  kernel void look(global int *out) { out[0] = counter; }`;
  const program = t.context.build(source, { flags: languageFlag(t.device) });
  const out = roomFor(t, TYPES.int, 3);
  const launches = [["advance", 5, 2, 1], ["advance", 6, 4, 2], ["look", 7]] as const;
  for (const [name, ...expected] of launches) {
    t.queue.run(program.kernel(name), [out], { global: 1 });
    expectValues(t, `what ${name} finds`, expected, t.queue.read(out, new Int32Array(3)));
  }
}
