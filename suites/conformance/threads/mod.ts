/** Builds, counts of references and tight loops of calls on several host threads at once. `sequences` does that with commands. */
import { CL, type Variable } from "../../../ffi/mod.ts";
import {
  check,
  type Fixture,
  needsCompiler,
  type Subcase,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { subcasesFrom } from "../../kit/checks/expect.ts";
import { type Arguments, ProgramBuilder } from "../../kit/host_programs/builder.ts";
import { checkHostProgram } from "../../kit/host_programs/reproducer.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { openclApi } from "../../kit/specification.ts";
import { expectStored, storing } from "../compiler/building.ts";
import { raceSubcases } from "./races.ts";

const THREADS = 4;
const TURNS = { quick: 4000, full: 200_000 };

async function checkBuilds(t: Fixture, values: number[]): Promise<void> {
  const builds = await Promise.allSettled(
    values.map((value) => t.context.buildAsync(storing(String(value)))),
  );
  for (const [n, build] of builds.entries()) {
    if (build.status === "rejected") throw build.reason;
    expectStored(t, build.value, values[n]);
  }
}

// Not from the seed: a program in the compiler's cache would not be built at all.
const newValue = (): number => crypto.getRandomValues(new Uint32Array(1))[0] >>> 1;

const buildSubcases = (): Subcase[] =>
  subcasesFrom({
    oneThread: (t) => checkBuilds(t, [newValue()]),
    differentSources: (t) => checkBuilds(t, times(THREADS, newValue)),
    oneSource: (t) => checkBuilds(t, Array(THREADS).fill(newValue())),
  });

/** Threads retain and release the same objects, whose counts of references must end as they began. */
function checkReferences(t: Fixture, hasSecondThread: boolean): void {
  const builder = new ProgramBuilder();
  const context = builder.scalar("cl_context", "context");
  const device = builder.scalar("cl_device_id", "device");
  const program = builder.scalar("cl_program", "program");
  const sampling = { addressing_mode: CL.ADDRESS_CLAMP, filter_mode: CL.FILTER_NEAREST };
  const objects: [type: string, parameter: string, query: number, object: Variable][] = [
    ["Context", "context", CL.CONTEXT_REFERENCE_COUNT, context],
    ["Program", "program", CL.PROGRAM_REFERENCE_COUNT, program],
  ];
  function add(
    type: string,
    parameter: string,
    query: number,
    call: string,
    given: Arguments,
  ): void {
    objects.push([type, parameter, query, builder.create(parameter, call, given)]);
  }
  add("MemObject", "memobj", CL.MEM_REFERENCE_COUNT, "clCreateBuffer", { context, size: 64 });
  add("CommandQueue", "command_queue", CL.QUEUE_REFERENCE_COUNT, "clCreateCommandQueue", {
    context,
    device,
  });
  add("Event", "event", CL.EVENT_REFERENCE_COUNT, "clCreateUserEvent", { context });
  add("Kernel", "kernel", CL.KERNEL_REFERENCE_COUNT, "clCreateKernel", {
    program,
    kernel_name: "idle",
  });
  if (t.device.info("imageSupport")) {
    add("Sampler", "sampler", CL.SAMPLER_REFERENCE_COUNT, "clCreateSampler", {
      context,
      ...sampling,
    });
  }
  const counts = (): Variable[] =>
    objects.map(([type, parameter, param_name, object]) =>
      builder.query(
        `clGet${type}Info`,
        { [parameter]: object, param_name },
        builder.scalar("cl_uint", "count"),
      )
    );
  const callOnEach = (verb: string, some: typeof objects = objects): void =>
    some.forEach(([type, parameter, , object]) =>
      builder.call(`cl${verb}${type}`, { [parameter]: object })
    );
  const loop = (): void => {
    const statements = builder.gather(() => {
      for (const verb of ["Retain", "Release"]) {
        callOnEach(verb);
        builder.call(`cl${verb}Device`, { device });
      }
    });
    builder.add({ do: "repeat", turns: TURNS[t.level], statements });
  };

  const before = counts();
  if (hasSecondThread) builder.startThread("second_thread", loop);
  loop();
  if (hasSecondThread) builder.add({ do: "join" });
  counts().forEach((count, n) => {
    const what = `the count of references of the ${objects[n][1]}`;
    builder.expect("references", what, count, "==", before[n]);
  });
  builder.call("clSetUserEventStatus", { event: builder.program.userEvents[0] });
  callOnEach("Release", objects.slice(2));
  const source = "kernel void idle(global int *x) {}";
  checkHostProgram(t, builder, source, "objects that are retained and released in a loop");
}

const specification = openclApi("_multiple_host_threads");

export const threads: Suite = builtInSuite("threads", [
  check("build", {
    description: "Programs that several threads build at once are all right.",
    specification,
    requires: needsCompiler,
    subcases: buildSubcases,
  }),
  check("races", {
    description:
      "Two threads that repeat the same calls each get the results of their own arguments.",
    specification,
    requires: needsCompiler,
    subcases: raceSubcases,
  }),
  check("references", {
    description: "Counts of references stay right when several threads change them at once.",
    specification,
    requires: needsCompiler,
    subcases: () =>
      subcasesFrom({
        oneThread: (t) => checkReferences(t, false),
        severalThreads: (t) => checkReferences(t, true),
      }),
  }),
]);
