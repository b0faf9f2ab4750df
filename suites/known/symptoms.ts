/** What known bugs look like: tests of one wrong value, status or crash. */
import type { BuildEvidence, DeathEvidence, Evidence, StatusEvidence } from "../../runner/mod.ts";
import type { CallbackEvidence } from "../conformance/callbacks/watch.ts";
import type { ChannelEvidence } from "../conformance/pixels/picture.ts";
import type { ComponentEvidence } from "../conformance/pixels/read.ts";
import type { UnfinishedEvidence } from "../conformance/queue.ts";
import type { ValueEvidence } from "../kit/checks/expect.ts";
import type { ResultEvidence } from "../kit/expression/assessment.ts";
import type { StrayWriteEvidence } from "../kit/expression/launch.ts";
import type { IntegerType } from "../kit/numbers/types.ts";

/** Whether something that went wrong is what a bug does. */
export type Symptom = (evidence: Evidence) => boolean;

const ofKind =
  <E extends Evidence>(kind: E["kind"]) =>
  (test: (evidence: E) => boolean): Symptom =>
  (evidence) => evidence.kind === kind && test(evidence as E);

type SymptomOf<E> = (test: (evidence: E) => boolean) => Symptom;

/** A wrong result of a built-in on floating-point values. */
export const floatResult: SymptomOf<ResultEvidence<number>> = ofKind("result");
/** A wrong result of a built-in on integers. */
export const integerResult: SymptomOf<ResultEvidence<bigint>> = ofKind("result");
/** A wrong value in a directed check. */
export const value: SymptomOf<ValueEvidence> = ofKind("value");
/** A wrong channel in an image, or in a copy of one. */
export const channel: SymptomOf<ChannelEvidence> = ofKind("channel");
/** A wrong component of a colour that a kernel has read. */
export const component: SymptomOf<ComponentEvidence> = ofKind("component");
/** A built-in has written outside its results. */
export const strayWrite: SymptomOf<StrayWriteEvidence> = ofKind("stray-write");
/** `clFinish` has returned before a command was complete. */
export const unfinished: SymptomOf<UnfinishedEvidence> = ofKind("unfinished");

/** Just this wrong value in place of that right one. */
export const gives = (wrong: unknown, right: unknown): Symptom =>
  value(({ expected, actual }) => actual === wrong && expected === right);

/** A kernel prints this line, or one that fits this pattern. */
export const prints = (line: string | RegExp): Symptom =>
  value(({ actual }) => typeof line === "string" ? actual === `${line}\n` : line.test(`${actual}`));

/** A call returns this status. `call` may be a pattern for several. */
export const returns = (call: string | RegExp, status: string): Symptom =>
  ofKind<StatusEvidence>("status")((found) =>
    found.status === `CL_${status}` &&
    (typeof call === "string" ? found.call === call : call.test(found.call))
  );

/** A build fails with this in the compiler's log. */
export const buildFails = (log: RegExp): Symptom =>
  ofKind<BuildEvidence>("build")((found) => log.test(found.log));

/** The worker is killed by one of these signals, after the driver has printed `output`. */
export const crashes = (signals: string | readonly string[], output: RegExp = /^/): Symptom =>
  ofKind<DeathEvidence>("crash")((found) =>
    [signals].flat().includes(found.signal!) && output.test(found.output)
  );

/** The worker never answers. */
export const hangs: Symptom = ({ kind }) => kind === "timeout";

/** Any of these symptoms. */
export const either = (...symptoms: Symptom[]): Symptom => (evidence) =>
  symptoms.some((symptom) => symptom(evidence));

/** Whether a result is a zero, as it should be, but of the wrong sign. */
export const isWrongZero = ({ expected, actual }: ResultEvidence<number>): boolean =>
  expected === 0 && actual === 0;

/** A kernel prints a vector as one line with the right number of lanes, whatever numbers they hold. */
export const hasAllLanes: Symptom = value(({ expected, actual }) => {
  const shapeOf = (line: unknown): string => String(line).replace(/[-+ .\da-fxin]+/g, "0");
  return shapeOf(actual) === shapeOf(expected);
});

/** Whether `mad_sat` has saturated where it should not, or has wrapped around where it should saturate. */
export function isWrongSaturation(
  { type, inputs: [a, b, c], actual }: ResultEvidence<bigint>,
): boolean {
  const { min, max, wrap } = type as IntegerType;
  return [min, max, wrap(a * b + c)].includes(actual);
}

/** A callback that is due is never called. */
export const neverCalled: Symptom = ofKind<CallbackEvidence>("callback")(({ expected, actual }) =>
  expected === 1 && actual === 0
);
