/** A host program as its own reproducer. */
import type { Variable } from "../../../ffi/mod.ts";
import {
  announceKernel,
  cLiteral,
  cTextLines,
  type Fixture,
  hostProgramInC,
} from "../../../runner/mod.ts";
import type { ProgramBuilder } from "./builder.ts";
import {
  type Environment,
  type HostFailure,
  raiseHostFailure,
  tryHostProgram,
  unexplainedFirst,
  type Violation,
} from "./run.ts";

const DEVICE_SET_UPS: Readonly<Record<Environment["devices"], string[]>> = {
  one: [],
  peers: [
    "cl_device_id all[64] = {0};",
    "MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, all, NULL));",
    "other_device = all[all[0] == device];",
  ],
  halves: [
    "cl_uint units;",
    "cl_device_id halves[3];",
    "MUST(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));",
    "cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, units / 2, 0};",
    "MUST(clCreateSubDevices(device, equally, 3, halves, NULL));",
    "device = halves[0], other_device = halves[1];",
  ],
};

function setUpInC(builder: ProgramBuilder, { devices, source }: Environment): string[] {
  const list = devices === "one" ? "1, &device" : "2, (cl_device_id[]){device, other_device}";
  const build = [
    "const char *source =",
    ...cTextLines(source).map((line, n, all) => `  ${line}${n + 1 < all.length ? "" : ";"}`),
    "MUST(program = clCreateProgramWithSource(context, 1, &source, NULL, &status), status);",
    "MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));",
  ];
  return [
    ...DEVICE_SET_UPS[devices],
    `MUST(context = clCreateContext(NULL, ${list}, NULL, NULL, &status), status);`,
    ...builder.declares("program") ? build : [],
  ];
}

/** The condition under which an expectation holds, and the statement that prints its wrong value. */
function checkInC({ expectation, what, wanted }: Violation): { holds: string; print: string } {
  const { name, type }: Variable = expectation.variable;
  const print = (value: string): string =>
    `printf("%s\\n  expected %s\\n  actual   %lld\\n", ${cLiteral(what)}, ${
      cLiteral(wanted)
    }, (long long)${value});`;
  if ("bytes" in expectation) {
    const sum = expectation.bytes.reduce((hash, byte) => Math.imul(hash, 31) + byte >>> 0, 0);
    const [index] = what.match(/\d+/)!;
    return {
      holds: `checksum(${name}, sizeof ${name}) == ${sum}u`,
      print: print(`${name}[${index}]`),
    };
  }
  const { relation, to } = expectation;
  const right = typeof to === "number" ? to : to.name;
  return {
    holds: `${name} ${relation} ${right}`,
    print: print(type.startsWith("cl_u") || type === "cl_int" ? name : `(size_t)${name}`),
  };
}

/** Tells the parent of a program, in words and in C: before a run that may crash, or after one that has failed. */
export function announceHostProgram(
  t: Fixture,
  builder: ProgramBuilder,
  environment: Environment,
  text: string,
  { refusal, violations }: HostFailure = { violations: [] },
): void {
  const [violation] = unexplainedFirst(t, violations);
  const ending = refusal ? "No call was refused." : "It has neither crashed nor hung.";
  const check = violation && checkInC(violation);
  const surroundings = {
    before: setUpInC(builder, environment),
    holds: check?.holds,
    after: check
      ? [check.print, `return verdict(${check.holds});`]
      : [`return verdict(1); // ${ending}`],
    wrongStatus: refusal?.code,
  };
  announceKernel(t, text, hostProgramInC(builder.program, surroundings));
}

/** Runs a program on the fixture's context, where `source` is that of its `program`, and fails unless it does as expected. */
export function checkHostProgram(
  t: Fixture,
  builder: ProgramBuilder,
  source: string,
  text: string,
): void {
  const environment: Environment = { t, context: t.context, devices: "one", source };
  announceHostProgram(t, builder, environment, text);
  const failure = tryHostProgram(builder, environment);
  if (!failure) return;
  announceHostProgram(t, builder, environment, text, failure);
  raiseHostFailure(t, failure, builder.expectations.length);
}
