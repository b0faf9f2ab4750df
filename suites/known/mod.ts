/** Driver bugs that have been traced to their cause: a file for each driver, and an entry for each cause. */
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { FailedSubcase, Result } from "../../runner/mod.ts";
import type { KnownBug } from "./bug.ts";
import { INTEL } from "./intel.ts";
import { NVIDIA } from "./nvidia.ts";
import { OCLGRIND } from "./oclgrind.ts";
import { POCL } from "./pocl.ts";
import { RUSTICL } from "./rusticl.ts";

const KNOWN_BUGS: readonly KnownBug[] = [POCL, RUSTICL, OCLGRIND, INTEL, NVIDIA].flat();

/** The result, with the cause of each part that is a known bug. It is known if all its problems are. */
export function withKnownCause(result: Result, { platform, driver }: DeviceIdentity): Result {
  const bugs = KNOWN_BUGS.filter((bug) => bug.platform === platform && bug.driver.test(driver));
  const causeOf = ({ key, outcome, message }: FailedSubcase): string | undefined => {
    const bug = bugs.find((bug) =>
      (bug.outcome ?? "fail") === outcome &&
      bug.where.test(key ? `${result.id}/${key}` : result.id) &&
      bug.symptom.test(outcome === "crash" ? `${message}\n${result.output ?? ""}` : message)
    );
    return bug && `${bug.cause}, although ${bug.rule}`;
  };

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
