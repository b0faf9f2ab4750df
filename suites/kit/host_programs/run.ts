/** Running a host program, and holding it to its expectations. */
import {
  constantName,
  type Context,
  type HostRun,
  OpenCLError,
  type Program,
  runHostProgram,
} from "../../../ffi/mod.ts";
import { type Evidence, failuresOf, type Fixture } from "../../../runner/mod.ts";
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

const EXECUTION_STATUSES = ["CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"];

/** A status, or the answer to a query, by its name if it has one. */
function describeValue({ topic, variable }: Expectation, value: bigint): string {
  const number = Number(value);
  if (variable.type === "cl_int" && number >= 0) return EXECUTION_STATUSES[number] ?? `${value}`;
  const name = (variable.type === "cl_int" || topic === "query" && number > 0) &&
    constantName(number);
  return name ? `CL_${name}` : `${value}`;
}

function violationOf(expectation: Expectation, run: HostRun): Violation | undefined {
  const { topic, what, variable, callback } = expectation;
  if (callback && run.valueOf(callback.turn) === 0n) return undefined;
  const common = { kind: "observation", topic, expectation } as const;
  if ("bytes" in expectation) {
    // A command that has not ended may still change them.
    const bytes = run.bytesOf(variable).slice();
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
  const { wanted = describeValue(expectation, expected) } = expectation;
  return {
    ...common,
    what,
    expected: Number(expected),
    actual: Number(actual),
    wanted,
    shown: describeValue(expectation, actual),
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

/** Runs a program, and returns how it has failed, if it has. */
export function tryHostProgram(
  builder: ProgramBuilder,
  environment: Environment,
): HostFailure | undefined {
  const { context } = environment;
  const [device, other_device = device] = context.devices;
  const program = builder.declares("program") ? programOf(environment) : context;
  const run = runHostProgram(builder.program, device, { context, device, other_device, program });
  const { stop } = run;
  if (stop?.status !== undefined) {
    const detail = stop.status === 0 ? " together with a null pointer" : "";
    return { refusal: new OpenCLError(stop.name, stop.status, detail), violations: [] };
  }
  // A program that has ended for want of a callback has observed nothing else.
  const violations = stop
    ? [violationOf(builder.returnFrom(stop.name), { ...run, valueOf: () => 0n })!]
    : builder.expectations.flatMap((each) => violationOf(each, run) ?? []);
  return violations.length > 0 ? { violations } : undefined;
}

/** Violations, with those first that no known bug of the subcase explains. */
export function unexplainedFirst(t: Fixture, violations: readonly Violation[]): Violation[] {
  const isKnown = (violation: Violation): number =>
    Number(failuresOf(t).candidates.some(({ explains }) => explains(violation)));
  return violations.toSorted((a, b) => isKnown(a) - isKnown(b));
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
