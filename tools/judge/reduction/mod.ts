/** Makes a launch that shows a driver's fault as small as it can be: its sizes and its source. */
import type { Launch } from "../launch.ts";
import { findProgram } from "./programs.ts";
import { Search, type SearchOptions } from "./search.ts";
import { shrinkSizes } from "./sizes.ts";
import { reduceSource } from "./source.ts";

/** How a launch is reduced. */
export interface ReductionOptions extends SearchOptions {
  seconds: number;
}

/** The smallest launch that was found. */
export interface Reduction {
  launch: Launch;
  /** Why there may be a smaller one. */
  remark?: string;
}

/** The shares of the time after which the first shrinking of the sizes ends, and then C-Vise. */
const SIZES_END = 0.25;
const SOURCE_END = 0.95;

/** A timer with a longer delay would fire at once. */
const MAX_MILLISECONDS = 2 ** 31 - 1;

/**
 * Reduces a launch that passes the test, and whose program is one preprocessed unit. When the time
 * is up or the signal aborts, the result is the best so far.
 */
export async function reduceLaunch(launch: Launch, options: ReductionOptions): Promise<Reduction> {
  const after = (share: number): AbortSignal => {
    const milliseconds = Math.min(Math.ceil(options.seconds * share * 1000), MAX_MILLISECONDS);
    return AbortSignal.any([options.signal, AbortSignal.timeout(milliseconds)]);
  };
  const [sizesEnd, sourceEnd, end] = [SIZES_END, SOURCE_END, 1].map(after);
  const search = new Search(launch, { ...options, signal: end });
  const remarks: string[] = [];
  let wasCutShort = false;

  const cvise = findProgram(/^cvise$/);
  if (Deno.build.os !== "linux") {
    remarks.push("the source was not reduced: that needs Linux");
  } else if (cvise) {
    await shrinkSizes(search, sizesEnd);
    const failure = await reduceSource(search, cvise, sourceEnd);
    if (failure) remarks.push(`C-Vise failed: ${failure}`);
    wasCutShort = sourceEnd.aborted;
  } else {
    remarks.push("the source was not reduced: install C-Vise (apt install cvise)");
  }
  await shrinkSizes(search, end);

  if (options.signal.aborted) remarks.push("the reduction was interrupted");
  else if (wasCutShort || end.aborted) remarks.push("time ran out before the reduction ended");
  return { launch: search.best, ...remarks.length > 0 && { remark: remarks.join("; ") } };
}
