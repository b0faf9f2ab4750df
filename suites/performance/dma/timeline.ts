import { OpenCLError } from "../../../ffi/mod.ts";
import { between, type Fixture, isOrdered, type Span, tolerance } from "../../../runner/mod.ts";
import { makeLanes, type Pipeline, type Route, type Traced } from "./pipeline.ts";

/** A stalled host thread ruins one pass, whereas a wrong device clock ruins them all. */
const ATTEMPTS = 8;

function toSpans(trace: Traced[], hostTime: number): Span[] | undefined {
  const profiles = trace.map(({ event }) => event.profile());
  const origin = profiles.map(({ start }) => start).reduce((a, b) => a < b ? a : b);
  const spans = trace.map(({ queue, kind }, index) => ({
    queue,
    kind,
    start: between(origin, profiles[index].start),
    end: between(origin, profiles[index].end),
  }));
  const deviceTime = Math.max(...spans.map(({ end }) => end));
  const agrees = deviceTime <= hostTime + tolerance(hostTime) && deviceTime >= hostTime / 4;
  return agrees && profiles.every(isOrdered) ? spans : undefined;
}

/** The spans of one pass, or why there are none. */
function profiledPass(t: Fixture, pipeline: Pipeline, route: Route): Span[] | string {
  const trace: Traced[] = [];
  const start = performance.now();
  pipeline.pass(route, trace);
  t.context.drain();
  const hostTime = performance.now() - start;
  try {
    return toSpans(trace, hostTime) ?? "the timestamps disagree with the host's clock";
  } catch (error) {
    // Judging the timestamps is the business of queue/profiling.
    if (!(error instanceof OpenCLError)) throw error;
    return error.message;
  } finally {
    for (const { event } of trace) event.release();
  }
}

/**
 * Gives the result a timeline from an extra pass, if its timestamps agree with the host's clock.
 * The pass has queues of its own, since profiling slows a queue down.
 */
export function recordTimeline(t: Fixture, pipeline: Pipeline, route: Route): void {
  t.step("profile a pass");
  const lanes = makeLanes(t, route.lanes.length, route.chunk, true);
  const profiled = { ...route, lanes };
  // The first use of a queue or a buffer allocates it, which does not belong in the picture.
  pipeline.pass(profiled);
  t.context.drain();
  pipeline.verifyPass(profiled);
  let found = profiledPass(t, pipeline, profiled);
  for (let attempt = 1; attempt < ATTEMPTS && typeof found === "string"; attempt++) {
    found = profiledPass(t, pipeline, profiled);
  }
  if (typeof found === "string") t.record({ timeline: found });
  else t.timeline(found);
  for (const { queue, buffer } of lanes) [queue, buffer].forEach((made) => made.release());
}
