/** The life of a program: building it again, loading its parts from binaries, and what a failure leaves. */
import { BuildError, CL, type Program, statusName, unchecked } from "../../../ffi/mod.ts";
import { type Fixture, sleep, type Subcase } from "../../../runner/mod.ts";
import { expectThat, expectValue, subcasesFrom } from "../../kit/checks/expect.ts";
import { expectStored, expectType, parts, storing } from "./building.ts";

/** A program, made again from its binary. */
function reloaded(t: Fixture, program: Program, type: "COMPILED_OBJECT" | "LIBRARY"): Program {
  const copy = t.context.loadBinary(program.binaries());
  program.release();
  expectType(t, copy, type);
  return copy;
}

function expectLogged(t: Fixture, program: Program, word: string): void {
  expectValue(
    t,
    "CL_PROGRAM_BUILD_STATUS after a failure",
    CL.BUILD_ERROR,
    program.buildInfo("status"),
  );
  // What a log says is up to the compiler.
  if (!program.log.includes(word)) {
    t.warn(`the log of a failed build or link does not name the cause, ${word}`);
  }
}

/** A driver may hold on to a released kernel for a moment after its last launch, and refuse a build until then. */
function rebuildOnceUnused(program: Program, flags: string): void {
  for (let tries = 1;; tries++) {
    try {
      return program.rebuild({ flags });
    } catch (error) {
      if (!(error instanceof BuildError && error.code === CL.INVALID_OPERATION) || tries === 100) {
        throw error;
      }
      sleep(10);
    }
  }
}

export const programSubcases = (): Subcase[] =>
  subcasesFrom({
    rebuild(t): void {
      const program = unchecked.unbuiltProgram(t.context, storing("VALUE"));
      for (const value of [1, 2, 1]) {
        rebuildOnceUnused(program, `-DVALUE=${value}`);
        expectStored(t, program, value);
      }
    },
    rebuildAfterFailure(t): void {
      const program = unchecked.unbuiltProgram(t.context, storing("missing_value"));
      const status = unchecked.statusOf("clBuildProgram", { program });
      expectValue(
        t,
        "the status of the first build",
        "CL_BUILD_PROGRAM_FAILURE",
        statusName(status),
      );
      expectLogged(t, program, "missing_value");
      program.rebuild({ flags: "-Dmissing_value=3" });
      expectValue(t, "CL_PROGRAM_BUILD_STATUS", CL.BUILD_SUCCESS, program.buildInfo("status"));
      expectStored(t, program, 3);
    },
    failedLink(t): void {
      const input_programs = [
        t.context.compile(`int missing_function(void);\n${storing("missing_function()")}`),
      ];
      const { status, program } = unchecked.link(t.context, {
        num_input_programs: 1,
        input_programs,
      });
      expectThat(
        t,
        "the status of the link",
        statusName(status),
        status !== CL.SUCCESS,
        "an error",
      );
      if (program) expectLogged(t, program, "missing_function");
      const missing = t.context.compile("int missing_function(void) { return 4; }");
      expectStored(t, t.context.link([...input_programs, missing]), 4);
    },
    unloadCompiler(t): void {
      const earlier = t.context.build(storing("7"));
      t.device.platform.unloadCompiler();
      expectStored(t, earlier, 7);
      expectStored(t, t.context.build(storing("8")), 8);
    },
    objectsFromBinaries(t): void {
      expectStored(
        t,
        t.context.link(parts(t).map((part) => reloaded(t, part, "COMPILED_OBJECT"))),
        121,
      );
    },
    libraryFromBinary(t): void {
      const [caller, callee] = parts(t);
      const library = reloaded(
        t,
        t.context.link([callee], { flags: "-create-library" }),
        "LIBRARY",
      );
      expectStored(t, t.context.link([caller, library]), 121);
    },
    withoutArgumentInfo(t): void {
      const source = `
        kernel void mixed(global int *out, char small, local int *room, float2 pair, constant int *fixed) {
          *room = small + pair.y;
          *out = *room + *fixed;
        }`;
      const [out, fixed] = [0, 100].map((value) => t.context.createBuffer(Int32Array.of(value)));
      const args = [out, Int8Array.of(-3), { local: 4 }, Float32Array.of(1, 20), fixed];
      t.queue.run(t.context.build(source, { argumentInfo: false }).kernel("mixed"), args, {
        global: 1,
      });
      expectValue(t, "what the kernel stores", 117, t.queue.read(out, new Int32Array(1))[0]);
    },
  });
