/** Driver bugs that have been traced to their cause. `docs/drivers.md` has the evidence for each. */
import type { DeviceIdentity } from "../ffi/mod.ts";
import type { Outcome, Result } from "../runner/mod.ts";
import { matches } from "../runner/cases/selection.ts";

interface KnownBug {
  platform: string;
  /** The driver versions on which it was seen. */
  driver: RegExp;
  /** A case pattern. */
  cases: string;
  outcome: Outcome;
  /** What the message or the driver's output shows, so that another fault cannot hide behind it. */
  symptom: RegExp;
  cause: string;
}

const KNOWN_BUGS: readonly KnownBug[] = [{
  platform: "Portable Computing Language",
  driver: /^(3\.1|5\.0|7\.1)\b/,
  cases: "half/roundTrip",
  outcome: "crash",
  symptom: /SIGSEGV during "vload_half(8|16) .*2-byte aligned"/,
  cause:
    "PoCL's vload_half8 and vload_half16 assume 16-byte alignment, where the spec promises only 2",
}, {
  platform: "Portable Computing Language",
  driver: /^(3\.1|5\.0)\b/,
  cases: "images/1Dbuffer",
  outcome: "crash",
  symptom: /get_image_channel_order/,
  cause: "PoCL lacks get_image_channel_order for image1d_buffer_t, and aborts",
}, {
  platform: "rusticl",
  driver: /^22\.3\b/,
  cases: "queue/finish",
  outcome: "fail",
  symptom: /after clFlush and clFinish, commands of the queue were still unfinished/,
  cause: "rusticl's clFinish does not wait for commands that have already been flushed",
}, {
  platform: "rusticl",
  driver: /^22\.3\b/,
  cases: "queue/finish",
  outcome: "fail",
  symptom: /after clFinish, the last command was complete/,
  cause: "rusticl's clFinish waits for the last event only, and marks the others complete later",
}, {
  platform: "rusticl",
  driver: /^22\.3\b/,
  cases: "queue/profiling",
  outcome: "fail",
  symptom: /every command has the same ones/,
  cause: "rusticl answers every profiling query with the constants 0, 1, 2 and 3",
}];

/** The result, with its cause if it is a known bug. */
export function withKnownCause(result: Result, { platform, driver }: DeviceIdentity): Result {
  const bug = KNOWN_BUGS.find((each) =>
    each.platform === platform && each.driver.test(driver) && each.outcome === result.outcome &&
    matches(each.cases, result.id) && each.symptom.test(`${result.message}\n${result.output ?? ""}`)
  );
  if (!bug) return result;
  return { ...result, known: bug.cause, message: `${result.message} (known bug: ${bug.cause})` };
}
