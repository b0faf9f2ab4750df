/** Running a host program, holding it to its expectations, and offering it as its own reproducer. */
import {
  type Context,
  type HostRun,
  OpenCLError,
  type Program,
  runHostProgram,
  type Variable,
} from "../../../ffi/mod.ts";
import {
  announceKernel,
  cLiteral,
  cTextLines,
  type Evidence,
  type Fixture,
  hostProgramInC,
} from "../../../runner/mod.ts";
import { WrongValues } from "../checks/wrong_values.ts";
import type { Expectation, ProgramBuilder, Relation, Topic } from "./builder.ts";

/** What a program begins with, in its variables `context`, `device`, `other_device` and `program`. */
export interface Environment {
  /** The fixture that owns the context. */
  t: Fixture;
  context: Context;
  devices: "one" | "peers" | "halves";
  /** The source of `program`. */
  source: string;
}

/** A value that a host program has observed, and that is not as it must be. */
export interface ObservationEvidence extends Evidence {
  kind: "observation";
  topic: Topic;
  what: string;
  /** The number that the value was compared with. */
  expected: number;
  actual: number;
}

/** An expectation that does not hold. */
export interface Violation extends ObservationEvidence {
  expectation: Expectation;
  /** The right values and the wrong one, for a message. */
  wanted: string;
  shown: string;
}

/** How a program has failed: a call was refused, or else it has observed wrong values. */
export interface HostFailure {
  refusal?: OpenCLError;
  violations: Violation[];
}

const RELATIONS: Readonly<Record<Relation, (a: bigint, b: bigint) => boolean>> = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function violationOf(expectation: Expectation, run: HostRun): Violation | undefined {
  const { topic, what, variable, callback } = expectation;
  if (callback && run.valueOf(callback.turn) === 0n) return undefined;
  const common = { kind: "observation", topic, expectation } as const;
  if ("bytes" in expectation) {
    const bytes = run.bytesOf(variable);
    const index = expectation.bytes.findIndex((byte, n) => byte !== bytes[n]);
    if (index < 0) return undefined;
    const expected = expectation.bytes[index];
    const wanted = String(expected);
    return {
      ...common,
      what: `byte ${index} of ${what}`,
      expected,
      actual: bytes[index],
      wanted,
      shown: String(bytes[index]),
    };
  }
  const { relation, to } = expectation;
  const expected = typeof to === "number" ? BigInt(to) : run.valueOf(to);
  const actual = run.valueOf(variable);
  if (RELATIONS[relation](actual, expected)) return undefined;
  const { wanted = String(expected) } = expectation;
  return {
    ...common,
    what,
    expected: Number(expected),
    actual: Number(actual),
    wanted,
    shown: String(actual),
  };
}

const programs = new WeakMap<Environment, Program>();

/** The program of the device's own context comes from the cache that cases share. */
function programOf(environment: Environment): Program {
  const { t, context, source } = environment;
  if (!programs.has(environment)) {
    const [, name] = source.match(/kernel void (\w+)/)!;
    const program = context.devices.length > 1
      ? context.build(source)
      : context.adopt("program", t.kernel(source, name).kernelInfo("program"));
    programs.set(environment, program);
  }
  return programs.get(environment)!;
}

const uses = ({ program }: ProgramBuilder, variable: string): boolean =>
  program.variables.some(({ name }) => name === variable);

/** Runs a program, and returns how it has failed, if it has. */
export function tryHostProgram(
  builder: ProgramBuilder,
  environment: Environment,
): HostFailure | undefined {
  const { context } = environment;
  const [device, other_device = device] = context.devices;
  const program = uses(builder, "program") ? programOf(environment) : context;
  const run = runHostProgram(builder.program, device, { context, device, other_device, program });
  const { stop } = run;
  if (stop?.status !== undefined) {
    const detail = stop.status === 0 ? " together with a null pointer" : "";
    return { refusal: new OpenCLError(stop.name, stop.status, detail), violations: [] };
  }
  // A program that has ended for want of a callback has observed nothing else.
  const violations = builder.expectations
    .filter(({ variable }) => !stop || variable.name === `${stop.name}_calls`)
    .flatMap((each) => violationOf(each, run) ?? []);
  const [expectation] = builder.expectations.filter(({ variable }) =>
    variable.name === `${stop?.name}_calls`
  );
  if (stop && violations.length === 0) {
    const what = `the number of returns in time from ${
      expectation.what.replace(/.* calls of /, "")
    }`;
    violations.push({
      kind: "observation",
      topic: "calls",
      what,
      expected: 1,
      actual: 0,
      wanted: "1",
      shown: "0",
      expectation,
    });
  }
  return violations.length > 0 ? { violations } : undefined;
}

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
    ...uses(builder, "program") ? build : [],
  ];
}

function checkInC({ expectation, what, wanted }: Violation): string[] {
  const { name, type }: Variable = expectation.variable;
  const print = (value: string): string =>
    `printf("%s\\n  expected %s\\n  actual   %lld\\n", ${cLiteral(what)}, ${
      cLiteral(wanted)
    }, (long long)${value});`;
  if ("bytes" in expectation) {
    const sum = expectation.bytes.reduce((hash, byte) => Math.imul(hash, 31) + byte >>> 0, 0);
    const [index] = what.match(/\d+/)!;
    return [
      print(`${name}[${index}]`),
      `return verdict(checksum(${name}, sizeof ${name}) == ${sum}u);`,
    ];
  }
  const { relation, to } = expectation;
  const right = typeof to === "number" ? to : to.name;
  return [
    print(type.startsWith("cl_u") || type === "cl_int" ? name : `(size_t)${name}`),
    `return verdict(${name} ${relation} ${right});`,
  ];
}

/**
 * Tells the parent of a program, in words and in C, in case that it crashes or has failed. The C checks
 * `violation`, or fails on the status of `refusal`.
 */
export function announceHostProgram(
  t: Fixture,
  builder: ProgramBuilder,
  environment: Environment,
  text: string,
  { violation, refusal }: { violation?: Violation; refusal?: OpenCLError } = {},
): void {
  const check = violation ? checkInC(violation) : [
    `return verdict(1); // ${
      refusal ? "No call was refused." : "It has neither crashed nor hung."
    }`,
  ];
  const around = { before: setUpInC(builder, environment), after: check };
  announceKernel(
    t,
    text,
    hostProgramInC(builder.program, { ...around, wrongStatus: refusal?.code }),
  );
}

/** Fails the subcase, unless known bugs explain the failure. `ending` follows the first wrong value in its message. */
export function raiseHostFailure(
  t: Fixture,
  { refusal, violations }: HostFailure,
  total: number,
  ending: string = "",
): void {
  if (refusal) throw refusal;
  const wrong = new WrongValues(t);
  for (const evidence of violations) {
    const { what, wanted, shown, topic } = evidence;
    wrong.add({
      evidence,
      edgeCase: topic === "query" || topic === "timestamps" ? "query" : undefined,
      describe: () => ({ what, expected: wanted, actual: shown }),
    });
  }
  const [{ what, expected, actual }] = wrong.shown.examples;
  const example = `${what} is ${actual}, not ${expected}`;
  wrong.conclude(total, () => example + ending, example);
}

/** Runs a program that needs no reduction, and fails the subcase if it fails. */
export function checkHostProgram(
  t: Fixture,
  builder: ProgramBuilder,
  environment: Environment,
  text: string,
): void {
  announceHostProgram(t, builder, environment, text);
  const failure = tryHostProgram(builder, environment);
  if (!failure) return;
  const { refusal, violations: [violation] } = failure;
  announceHostProgram(t, builder, environment, text, { refusal, violation });
  raiseHostFailure(t, failure, builder.expectations.length);
}
