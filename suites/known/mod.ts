/** Driver bugs that have been traced to their cause. `docs/drivers.md` has the evidence for each. */
import type { DeviceIdentity } from "../ffi/mod.ts";
import type { FailedSubcase, Result } from "../runner/mod.ts";
import { KNOWN_BUGS } from "./known_bugs.ts";

/** The result, with the cause of each part that is a known bug. It is known if all its problems are. */
export function withKnownCause(result: Result, { platform, driver }: DeviceIdentity): Result {
  const bugs = KNOWN_BUGS.filter((bug) => bug.platform === platform && bug.driver.test(driver));
  const causeOf = ({ key, outcome, message }: FailedSubcase): string | undefined =>
    bugs.find((bug) =>
      bug.outcome === outcome && bug.where.test(key ? `${result.id}/${key}` : result.id) &&
      bug.symptom.test(outcome === "crash" ? `${message}\n${result.output ?? ""}` : message)
    )?.cause;

  const { subcases, outcome, message = "" } = result;
  const failed = subcases?.failed.map((subcase) => ({ ...subcase, known: causeOf(subcase) }));
  const causes = new Set(
    failed?.map(({ known }) => known) ?? [causeOf({ key: "", outcome, message })],
  );
  const marked = subcases && failed ? { ...result, subcases: { ...subcases, failed } } : result;
  if (causes.size === 0 || causes.has(undefined)) return marked;
  const known = [...causes].join("; ");
  return { ...marked, known, message: `${message} (known bug: ${known})` };
}
