/** Entries for the invalid calls of `api/errors` that a driver mishandles. */
import { openclApi } from "../kit/specification.ts";
import type { Bug } from "./bug.ts";
import { crashes, returns } from "./symptoms.ts";

/** For each OpenCL function, the labels of its subcases, separated by spaces. */
type Calls = Readonly<Record<string, string>>;

/** What the driver does, and its part of the entry's id. */
function describe(response: string): Pick<Bug, "id" | "cause" | "symptom"> {
  if (response.startsWith("SIG")) {
    return {
      id: response.toLowerCase(),
      cause: `some calls crash with ${response} on an invalid argument`,
      symptom: crashes(response),
    };
  }
  return {
    id: response === "SUCCESS" ? "accepted" : response.toLowerCase().replaceAll("_", "-"),
    cause: response === "SUCCESS"
      ? "some calls accept an invalid argument"
      : `some calls refuse an invalid argument with CL_${response}`,
    symptom: returns(/^cl/, response),
  };
}

/**
 * One entry for each way of responding: a status such as `SUCCESS`, or a signal such as `SIGSEGV`.
 * Their ids begin with `prefix`.
 */
export function invalidCalls(
  prefix: string,
  responses: Readonly<Record<string, Calls>>,
  seenOn?: readonly string[],
): Bug[] {
  return Object.entries(responses).map(([response, calls]) => {
    const { id, cause, symptom } = describe(response);
    return {
      id: `${prefix}-invalid-call-${id}`,
      cases: Object.entries(calls).flatMap(([call, labels]) =>
        labels.split(" ").map((label) => `api/errors/*/${call}/${label}`)
      ),
      symptom,
      // A driver that accepts everything fails the call's other errors, and one that refuses it the valid call.
      control: Object.keys(calls).map((call) =>
        `api/errors/*/${call}/${response === "SUCCESS" ? "*" : "valid"}`
      ),
      cause,
      rule: "a call must return the error that the specification names for an invalid argument",
      link: openclApi("opencl-runtime"),
      seenOn,
    };
  });
}
