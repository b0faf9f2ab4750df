/** Callbacks for the end of a build, a compilation and a link. */
import { CL, type Program, statusName, unchecked } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectAddress, expectThat, expectValue, subcasesFrom } from "../../kit/checks/expect.ts";
import { expectStored, storing } from "../compiler/building.ts";
import { Watch } from "./watch.ts";

const { addressOf, prepare, statusOf, unbuiltProgram } = unchecked;

const FAILURES = {
  clBuildProgram: CL.BUILD_PROGRAM_FAILURE,
  clCompileProgram: CL.COMPILE_PROGRAM_FAILURE,
};

async function expectCallFor(t: Fixture, watch: Watch, program: Program): Promise<boolean> {
  const args = await watch.expectCall(true);
  if (args) {
    expectAddress(t, "the callback's first argument", "its program", addressOf(program), args[0]);
  }
  return args !== undefined;
}

/** The callback comes whether the source is right or not, and can see how the build has ended. */
async function checkBuild(
  t: Fixture,
  call: keyof typeof FAILURES,
  isRight: boolean,
): Promise<Program> {
  const program = unbuiltProgram(t.context, isRight ? storing("5") : "#error the_marked_line\n");
  const seen = Int32Array.of(CL.BUILD_NONE);
  const query = {
    program,
    device: t.device,
    param_name: CL.PROGRAM_BUILD_STATUS,
    param_value_size: 4,
    param_value: seen,
  };
  const watch = new Watch(
    t,
    `the callback of ${call}`,
    "object",
    prepare("clGetProgramBuildInfo", query),
  );
  const status = statusOf(call, { program, ...watch.given });
  const isAllowed = status === CL.SUCCESS || !isRight && status === FAILURES[call];
  expectThat(t, `the status of ${call}`, statusName(status), isAllowed, "that the build has begun");
  if (await expectCallFor(t, watch, program)) {
    expectValue(
      t,
      "the build's status within the callback",
      isRight ? CL.BUILD_SUCCESS : CL.BUILD_ERROR,
      seen[0],
    );
  }
  return program;
}

export const buildSubcases = (): Subcase[] =>
  subcasesFrom({
    build: async (t) => expectStored(t, await checkBuild(t, "clBuildProgram", true), 5),
    failedBuild: async (t) => void await checkBuild(t, "clBuildProgram", false),
    compile: async (t) => void await checkBuild(t, "clCompileProgram", true),
    failedCompile: async (t) => void await checkBuild(t, "clCompileProgram", false),
    async link(t): Promise<void> {
      const watch = new Watch(t, "the callback of clLinkProgram", "object");
      const input_programs = [t.context.compile(storing("6"))];
      const { status, program } = unchecked.link(t.context, {
        num_input_programs: 1,
        input_programs,
        ...watch.given,
      });
      expectValue(t, "the status of clLinkProgram", "CL_SUCCESS", statusName(status));
      await expectCallFor(t, watch, program!);
      expectStored(t, program!, 6);
    },
  });
