/** Telling whether two failures of generated kernels are the same. */
import { createHash } from "node:crypto";
import type { Verdict } from "../../base/verdicts.ts";

/** The line of a compiler's output that says what is wrong. */
const COMPLAINT = /.*(assert|error|unreachable|unsupported|cannot select|not implemented).*/i;

/** A digest of a complaint, without the numbers, names and paths that differ between kernels. */
function fingerprint(output: string): string | undefined {
  const line = output.match(COMPLAINT)?.[0].replace(/\S*\/\S*|'.*?'|%\S+|0x[\da-f]+|\d+/gi, "");
  return line && createHash("sha256").update(line).digest("hex").slice(0, 6);
}

/** How a kernel fails, as one segment of a key: such as `wrong-value`, `crash-SIGSEGV` or `build-message-3fa2c1`. */
export function symptomOf({ outcome, failure, message = "", output = "" }: Verdict): string {
  const kind = failure?.kind ?? outcome;
  const digest = kind === "build"
    ? fingerprint(message.slice(message.indexOf("\n")))
    : kind === "crash"
    ? fingerprint(output)
    : undefined;
  return [kind, digest ? `message-${digest}` : failure?.signal ?? failure?.status].filter(Boolean)
    .join("-").replace(/[^\w-]/g, "");
}

/** Whether a symptom includes the driver's own error message, and so identifies one cause. */
export const isSpecific = (symptom: string): boolean => symptom.includes("-message-");

/** A finding's key: its symptom, and the constructs of its reduced kernel. */
export const findingKey = (symptom: string, constructs: readonly string[]): string =>
  `${symptom}/${constructs.join("+")}`;

/** The parts of a saved finding's key. */
export function parseFindingKey(key: string): { symptom: string; constructs: string[] } {
  const [symptom, constructs = ""] = key.split("/");
  return { symptom, constructs: constructs.split("+") };
}

/**
 * Whether two symptoms may be of one finding. Only a crash's signal may differ, as it does with damaged memory.
 * The kind of a failure decides its impact, so a wrong value must never be counted as a crash.
 */
export function mayShareCause(a: string, b: string): boolean {
  const withoutSignal = (symptom: string): string => symptom.replace(/-SIG\w+$/, "");
  return withoutSignal(a) === withoutSignal(b);
}
