/** The ways to build a program, and the options that they take. */
import { BuildError, CL, type Program } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { expectThat, expectValue, skipFor, subcasesFrom } from "../../kit/checks/expect.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { addingModule } from "./spirv.ts";

/** A kernel that stores the value of an expression. */
export const storing = (expression: string): string =>
  `kernel void store(global int *out) { *out = ${expression}; }`;

/** Fails unless a program's kernel stores a value. */
export function expectStored(
  t: Fixture,
  program: Program,
  expected: number,
  name: string = "store",
): void {
  const out = roomFor(t, TYPES.int, 1);
  using kernel = program.kernel(name);
  t.queue.run(kernel, [out], { global: 1 });
  expectValue(t, "what the kernel stores", expected, t.queue.read(out, new Int32Array(1))[0]);
}

const withFlags = (flags: string, source: string, expected: number) => (t: Fixture): void =>
  expectStored(t, t.context.build(source, { flags }), expected);

/** The log of a build that must fail. */
export function logOfRefusal(t: Fixture, source: string, flags?: string): string {
  try {
    t.context.build(source, { flags });
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    expectValue(t, "the build's status", "CL_BUILD_PROGRAM_FAILURE", error.codeName);
    return error.log;
  }
  expectValue(t, "the build's status", "CL_BUILD_PROGRAM_FAILURE", "CL_SUCCESS");
  return "";
}

/** A temporary folder of a given name. Its `found.h` defines `FOUND` as 5. */
export function includeFolder(t: Fixture, name: string): string {
  const parent = Deno.makeTempDirSync({ prefix: "clbench-" });
  t.defer(() => Deno.removeSync(parent, { recursive: true }));
  Deno.mkdirSync(`${parent}/${name}`);
  Deno.writeTextFileSync(`${parent}/${name}/found.h`, "#define FOUND 5\n");
  return `${parent}/${name}`;
}

const MATH_FLAGS =
  "-cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-denorms-are-zero";

export const optionSubcases = (): Subcase[] =>
  subcasesFrom({
    define: withFlags("-D ONE -DTWO=2 -D SUM=(3+4)", storing("ONE + 10 * TWO + 100 * SUM"), 721),
    include(t): void {
      const folder = includeFolder(t, "headers");
      skipFor(t, /\s/.test(folder) && "the name of the temporary folder has a space");
      withFlags(`-I ${folder}`, `#include "found.h"\n${storing("FOUND")}`, 5)(t);
    },
    language: withFlags("-cl-std=CL1.2 -cl-opt-disable -w", storing("__OPENCL_C_VERSION__"), 120),
    singleConstants: withFlags(
      `-cl-single-precision-constant ${MATH_FLAGS}`,
      storing("sizeof(0.1)"),
      4,
    ),
    relaxedMath: withFlags("-cl-fast-relaxed-math", storing("__FAST_RELAXED_MATH__"), 1),
  });

export const logSubcases = (): Subcase[] =>
  subcasesFrom({
    error(t): void {
      const log = logOfRefusal(t, "#error the_marked_line\n");
      const holds = log.includes("the_marked_line");
      expectThat(t, "the log", JSON.stringify(log), holds, "the text of the #error");
    },
    warningAsError(t): void {
      const source = `#warning the_marked_line\n${storing("1")}`;
      skipFor(
        t,
        !t.context.build(source).log.includes("the_marked_line") && "the compiler has no #warning",
      );
      logOfRefusal(t, source, "-Werror");
    },
  });

const CALLER = `#include "deep/outer.h"\n${storing("scaled(BASE) + offset")}`;
const HEADERS = {
  "deep/outer.h": '#include "inner.h"\nint scaled(int x);\nextern constant int offset;\n',
  "inner.h": "#define BASE 7\n",
};
const CALLEE = "constant int offset = 100;\nint scaled(int x) { return x * FACTOR; }";

/** Two compiled parts, whose kernel stores 121. */
export function parts({ context }: Fixture): Program[] {
  return [
    context.compile(CALLER, { headers: HEADERS }),
    context.compile(CALLEE, { flags: "-D FACTOR=3" }),
  ];
}

/** Fails unless a program has a type of binary. */
export function expectType(
  t: Fixture,
  program: Program,
  type: "COMPILED_OBJECT" | "LIBRARY" | "EXECUTABLE",
): void {
  expectValue(
    t,
    `the binary's type, for ${type}`,
    CL[`PROGRAM_BINARY_TYPE_${type}`],
    program.buildInfo("binaryType"),
  );
}

export const linkSubcases = (): Subcase[] =>
  subcasesFrom({
    objects(t): void {
      const objects = parts(t);
      expectType(t, objects[0], "COMPILED_OBJECT");
      const program = t.context.link(objects);
      expectType(t, program, "EXECUTABLE");
      expectStored(t, program, 121);
    },
    library(t): void {
      const [caller, callee] = parts(t);
      const library = t.context.link([callee], { flags: "-create-library" });
      expectType(t, library, "LIBRARY");
      expectStored(t, t.context.link([caller, library]), 121);
    },
  });

export function checkBinary(t: Fixture): void {
  const value = t.random.integer(1, 1000);
  const original = t.context.build(storing(String(value)));
  const binaries = original.binaries();
  original.release();
  const program = t.context.buildBinary(binaries);
  // The driver must have taken its own copy.
  for (const binary of binaries) binary.fill(0);
  expectStored(t, program, value);
}

export function checkSpirv(t: Fixture): void {
  const start = t.random.integer(1, 1000);
  const term = t.random.integer(1, 1000);
  const buffer = t.context.createBuffer(Int32Array.of(start));
  const kernel = t.kernel(addingModule(t.device.info("addressBits"), term), "add");
  t.queue.run(kernel, [buffer], { global: 1 });
  expectValue(t, "the sum", start + term, t.queue.read(buffer, new Int32Array(1))[0]);
}
