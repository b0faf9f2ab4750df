/** Entries for the invalid calls of `api/errors` and `usm/errors` that a driver mishandles. */
import { intelUsm, openclApi } from "../kit/specification.ts";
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
type Entries = (
  prefix: string,
  responses: Readonly<Record<string, Calls>>,
  seenOn?: readonly string[],
) => Bug[];

const entriesFor = (cases: string, link: string): Entries => (prefix, responses, seenOn) => {
  return Object.entries(responses).map(([response, calls]) => {
    const { id, cause, symptom } = describe(response);
    return {
      id: `${prefix}-invalid-call-${id}`,
      cases: Object.entries(calls).flatMap(([call, labels]) =>
        labels.split(" ").map((label) => `${cases}/${call}/${label}`)
      ),
      symptom,
      // A driver that accepts everything fails the call's other errors, and one that refuses it the valid call.
      control: Object.keys(calls).map((call) =>
        `${cases}/${call}/${response === "SUCCESS" ? "*" : "valid"}`
      ),
      cause,
      rule: "a call must return the error that the specification names for an invalid argument",
      link,
      seenOn,
    };
  });
};

/** Entries for core calls. */
export const invalidCalls: Entries = entriesFor("api/errors/*", openclApi("opencl-runtime"));

/** Entries for the calls of `cl_intel_unified_shared_memory`. */
export const invalidUsmCalls: Entries = entriesFor(
  "usm/errors",
  intelUsm("_new_section_5_x_unified_shared_memory"),
);
