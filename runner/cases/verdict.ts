/** From an exception to an outcome. */
import { messageOf } from "../../base/input.ts";
import { type FailureData, type Mismatch, MOST_MISMATCHES } from "../../base/result.ts";
import type { Verdict } from "../../base/verdicts.ts";
import type { BuildError, OpenCLError } from "../../ffi/mod.ts";
import {
  captureFailure,
  type ProbedMismatch,
  probeFor,
  type RecordFailure,
} from "../reproducers/comparison.ts";
import type { BuildEvidence, Evidence, StatusEvidence } from "./known_bugs.ts";

/** Thrown by `t.skip`. */
export class Skip extends Error {
  override readonly name = "Skip";
}

/** Ends a subcase with the crash or the hang that one of its retried steps has had. `message` is added to that one's. */
export class EarlierCrash extends Error {
  override readonly name = "EarlierCrash";
  readonly step: string;

  constructor(step: string, message: string = "") {
    super(message);
    this.step = step;
  }
}

/** Characters that are kept of a failure's example. */
const LONGEST_EXAMPLE = 200;

/** A failed check. `t.fail` throws one that has only a message and examples. */
export class Failure extends Error {
  override readonly name = "Failure";
  readonly mismatches: Mismatch[];
  readonly data: FailureData;
  /** What known bugs are tested against, unless that has been done value by value. */
  readonly evidence: Evidence | undefined;

  /** Adds it to the recording, where the calls are recorded for a reproducer. */
  readonly record: RecordFailure | undefined;

  constructor(
    message: string,
    mismatches: ProbedMismatch[] = [],
    data: FailureData = { kind: "other" },
    evidence?: Evidence,
    allowedStatuses: string = "CL_SUCCESS",
  ) {
    super(message);
    this.mismatches = mismatches;
    const [firstLine] = String(message).split("\n");
    // A refusal and a failed build are told by their call and their status.
    const example = data.kind === "refused" || data.kind === "build" ? undefined : firstLine;
    this.data = { ...data, example: (data.example ?? example)?.slice(0, LONGEST_EXAMPLE) };
    this.evidence = evidence;
    const { call, status } = data;
    const unexplained = { what: firstLine, expected: "", actual: "" };
    this.record = captureFailure(
      mismatches[0] ??
        (call && status ? { what: call, expected: allowedStatuses, actual: status } : unexplained),
    );
  }
}

const MOST_CHARACTERS = 16384;

const clip = (text: string): string =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;

/** Of two lists, the first place where they differ. */
function probeForAssertion(expected: unknown, actual: unknown): ProbedMismatch["probe"] {
  const isList = (value: unknown): value is ArrayLike<unknown> =>
    Array.isArray(value) || ArrayBuffer.isView(value);
  if (!isList(expected) || !isList(actual)) return undefined;
  const index = Array.from(actual).findIndex((value, n) => !Object.is(value, expected[n]));
  return index < 0 ? undefined : probeFor(actual, index, expected[index]);
}

function fromAssertion(error: Error): Failure {
  if (!("actual" in error && "expected" in error) || error.actual === error.expected) {
    return new Failure(error.message);
  }
  const [expected, actual] = [error.expected, error.actual].map((value) => Deno.inspect(value));
  const probe = probeForAssertion(error.expected, error.actual);
  return new Failure(error.message, [{ what: "assertion", expected, actual, probe }], {
    kind: "wrong-value",
    example: "generatedMessage" in error && error.generatedMessage
      ? `an assertion fails for ${actual} and ${expected}`
      : undefined,
  });
}

function fromRefusal({ message, call, codeName: status }: OpenCLError): Failure {
  const evidence: StatusEvidence = { kind: "status", call, status };
  return new Failure(message, [], { kind: "refused", call, status }, evidence);
}

function fromBuildError({ message, call, codeName: status, log }: BuildError): Failure {
  const evidence: BuildEvidence = { kind: "build", log };
  // The place of the error comes before the word or after it.
  const example = log.match(/\berror: (?:\S+:\d+:\d+: )?(.+)/i)?.[1];
  return new Failure(message, [], { kind: "build", example, call, status }, evidence);
}

/**
 * The driver's failure that an exception stands for, if it stands for one. Errors are recognised by
 * name, since a user's suite may bring its own copy of clbench or of an assert module.
 */
export function asFailure(error: unknown, blameDriver: boolean = false): Failure | undefined {
  if (error instanceof Failure) return error;
  if (!(error instanceof Error)) return undefined;
  if (error.name === "AssertionError") return fromAssertion(error);
  if (error.name === "Failure") return new Failure(error.message, (error as Failure).mismatches);
  if (blameDriver && error.name === "OpenCLError") return fromRefusal(error as OpenCLError);
  if (blameDriver && error.name === "BuildError") return fromBuildError(error as BuildError);
}

/** The verdict on a case that threw `error`. */
export function verdictForError(
  error: unknown,
  blameDriver: boolean = false,
): Omit<Verdict, "key"> {
  if (error instanceof EarlierCrash) {
    const { step: crashedStep, message } = error;
    return { outcome: "crash", message, crashedStep, failure: { kind: "crash" } };
  }
  const message = clip(messageOf(error)) || "an exception without a message";
  if (error instanceof Skip || (error as Error | undefined)?.name === "MissingCallError") {
    return { outcome: "skip", message };
  }
  const failure = asFailure(error, blameDriver);
  if (!failure) {
    const stack = error instanceof Error ? clip(error.stack ?? "") : undefined;
    return { outcome: "error", message, stack };
  }
  const mismatches = failure.mismatches.slice(0, MOST_MISMATCHES).map((mismatch) => ({
    what: clip(String(mismatch.what)),
    expected: clip(String(mismatch.expected)),
    actual: clip(String(mismatch.actual)),
  }));
  return {
    outcome: "fail",
    message,
    failure: failure.data,
    mismatches: mismatches.length > 0 ? mismatches : undefined,
  };
}

/** Whether an exception may have left the device lost or the process in a bad state. */
export function needsRestartAfter(error: unknown): boolean {
  return !/^(Skip|MissingCallError|EarlierCrash|Failure|AssertionError|BuildError)$/.test(
    (error as Error | undefined)?.name ?? "",
  );
}
