/** What known bugs look like: tests of one wrong value, status or crash. */
import type { BuildEvidence, DeathEvidence, Evidence, StatusEvidence } from "../../runner/mod.ts";
import type { CallbackEvidence } from "../conformance/callbacks/watch.ts";
import type { LeakEvidence } from "../conformance/leaks/watch.ts";
import type { ChannelEvidence } from "../conformance/pixels/picture.ts";
import type { ComponentEvidence } from "../conformance/pixels/read.ts";
import type { UnfinishedEvidence } from "../conformance/queue.ts";
import type { ValueEvidence } from "../kit/checks/expect.ts";
import type { ResultEvidence } from "../kit/expression/assessment.ts";
import type { StrayWriteEvidence } from "../kit/expression/launch.ts";
import type { Topic } from "../kit/host_programs/builder.ts";
import type { ObservationEvidence } from "../kit/host_programs/run.ts";

/** The two halves of a symptom. A test gives every input what `gives` accepts, and expects a failure. */
interface Tests<E extends Evidence> {
  /** The condition that sets the bug off. It cannot see what the driver gave. Default: the subcase alone. */
  when?(inputs: Omit<E, "actual" | "error">): boolean;
  /** Whether the driver gave what the bug gives. Default: garbage, so that anything fits. */
  gives?(evidence: E): boolean;
}

/** What a bug does to one kind of evidence. */
export interface Symptom extends Tests<Evidence> {
  kind: string;
}

/** Whether evidence looks like a symptom, whatever has set it off. */
export const looksLike = ({ kind, gives }: Symptom, evidence: Evidence): boolean =>
  evidence.kind === kind && (gives?.(evidence) ?? true);

/** Whether evidence meets a symptom's condition, and looks like it. */
export const explains = (symptom: Symptom, evidence: Evidence): boolean =>
  evidence.kind === symptom.kind && (symptom.when?.(evidence) ?? true) &&
  looksLike(symptom, evidence);

type SymptomOf<E extends Evidence> = (tests: Tests<E>) => Symptom;

const ofKind = <E extends Evidence>(kind: E["kind"]): SymptomOf<E> => (tests) =>
  ({ kind, ...tests }) as Symptom;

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
/** A wrong value that a sequence of commands, or another host program, has observed. */
export const observation: SymptomOf<ObservationEvidence> = ofKind("observation");
/** `clFinish` has returned before a command was complete. */
export const unfinished: SymptomOf<UnfinishedEvidence> = ofKind("unfinished");
/** A worker has been killed by a signal. */
export const crash: SymptomOf<DeathEvidence> = ofKind("crash");

/** This wrong value, in place of any right one. */
export const is = (wrong: unknown) => ({ actual }: { actual: unknown }): boolean =>
  actual === wrong;

/** Just this wrong value in place of that right one. */
export const gives = (wrong: unknown, right: unknown): Symptom =>
  value({ when: ({ expected }) => expected === right, gives: is(wrong) });

/** A host program observes just this wrong value, in place of that right one or of any. */
export const observes = (topic: Topic, wrong: number, right?: number): Symptom =>
  observation({
    when: (found) => found.topic === topic && found.expected === (right ?? found.expected),
    gives: is(wrong),
  });

/** A large block of memory does not hold its pattern. */
export const wrongPattern: Symptom = { kind: "pattern" };

/** A sequence of commands leaves wrong bytes. */
export const wrongBytes: Symptom = observation({ when: ({ topic }) => topic === "bytes" });

/** A kernel prints this line, or one that fits this pattern. */
export const prints = (line: string | RegExp): Symptom =>
  value({
    gives: ({ actual }) =>
      typeof line === "string" ? actual === `${line}\n` : line.test(`${actual}`),
  });

/** A call returns this status. `call` may be a pattern for several. */
export const returns = (call: string | RegExp, status: string): Symptom =>
  ofKind<StatusEvidence>("status")({
    gives: (found) =>
      found.status === `CL_${status}` &&
      (typeof call === "string" ? found.call === call : call.test(found.call)),
  });

/** A call returns this status, but succeeds when it is made again a moment later. */
export const returnsForAMoment = (call: string, status: string): Symptom => ({
  ...returns(call, status),
  when: (found) => (found as StatusEvidence).isMomentary === true,
});

/** A build fails with this in the compiler's log. */
export const buildFails = (log: RegExp): Symptom =>
  ofKind<BuildEvidence>("build")({ gives: (found) => log.test(found.log) });

/** The worker is killed by one of these signals, after the driver has printed `output`. */
export const crashes = (signals: string | readonly string[], output: RegExp = /^/): Symptom =>
  crash({
    gives: (found) => [signals].flat().includes(found.signal!) && output.test(found.output),
  });

/** The worker never answers. */
export const hangs: Symptom = { kind: "timeout" };

/** Each repetition of some calls leaks at most this many bytes of the heap. */
export const leaksHeap = (bytes: number): Symptom =>
  ofKind<LeakEvidence>("leak")({
    gives: ({ resource, actual }) => resource === "heap" && actual <= bytes,
  });

/** A callback that is due is never called. */
export const neverCalled: Symptom = ofKind<CallbackEvidence>("callback")({
  gives: ({ expected, actual }) => expected === 1 && actual === 0,
});

/** Whether a result is a zero, as it should be, but of the wrong sign. */
export const isWrongZero = ({ expected, actual }: ResultEvidence<number>): boolean =>
  expected === 0 && actual === 0;

/** Whether a result is less than this many ulps off. */
export const isWithin = (ulps: number) => ({ error }: { error: number }): boolean => error < ulps;
