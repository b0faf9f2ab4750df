/** The list of known bugs: one entry for each cause. */
import type { Outcome } from "../runner/mod.ts";

/** A driver's bug, and how to recognise it. */
export interface KnownBug {
  platform: string;
  /** The driver versions on which it was seen. */
  driver: RegExp;
  /** The case's id and, after a slash, the subcase's key. */
  where: RegExp;
  outcome: Outcome;
  /** What the message or a crash's output shows, so that another fault cannot hide behind it. */
  symptom: RegExp;
  cause: string;
}

const POCL = "Portable Computing Language";
const RUSTICL = { platform: "rusticl", driver: /^22\.3\b/ };

export const KNOWN_BUGS: readonly KnownBug[] = [{
  platform: POCL,
  driver: /^(3\.1|5\.0|7\.1)\b/,
  where: /^half\/roundTrip\/\w+\/width=(8|16)\/\w+\/unaligned$/,
  outcome: "crash",
  symptom: /SIGSEGV/,
  cause:
    "PoCL's vload_half8 and vload_half16 assume 16-byte alignment, where the spec promises only 2",
}, {
  platform: POCL,
  driver: /^(3\.1|5\.0)\b/,
  where: /^images\/1Dbuffer(\/|$)/,
  outcome: "crash",
  symptom: /get_image_channel_order/,
  cause: "PoCL lacks get_image_channel_order for image1d_buffer_t, and aborts",
}, {
  ...RUSTICL,
  where: /^queue\/finish$/,
  outcome: "fail",
  symptom: /after clFlush and clFinish, commands of the queue were still unfinished/,
  cause: "rusticl's clFinish does not wait for commands that have already been flushed",
}, {
  ...RUSTICL,
  where: /^queue\/finish$/,
  outcome: "fail",
  symptom: /after clFinish, the last command was complete/,
  cause: "rusticl's clFinish waits for the last event only, and marks the others complete later",
}, {
  ...RUSTICL,
  where: /^queue\/profiling$/,
  outcome: "fail",
  symptom: /every command has the same ones/,
  cause: "rusticl answers every profiling query with the constants 0, 1, 2 and 3",
}];
