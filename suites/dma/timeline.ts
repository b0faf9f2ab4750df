import { OpenCLError } from "../../ffi/mod.ts";
import type { Fixture, Span } from "../../runner/mod.ts";
import { between, isOrdered, tolerance } from "../kit/clock.ts";
import { makeLanes, type Pipeline, type Route, type Traced } from "./pipeline.ts";

function spansOf(trace: Traced[], hostTime: number): Span[] | undefined {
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

/**
 * Gives the result a timeline from one extra pass, if its timestamps agree with the host's clock.
 * The pass has queues of its own, since profiling slows a queue down.
 */
export function recordTimeline(t: Fixture, pipeline: Pipeline, route: Route): void {
  t.step("profile a pass");
  const lanes = makeLanes(t, route.lanes.length, route.chunk, true);
  // The first use of a queue or a buffer allocates it, which does not belong in the picture.
  pipeline.pass({ ...route, lanes });
  t.context.drain();
  const trace: Traced[] = [];
  const start = performance.now();
  pipeline.pass({ ...route, lanes }, trace);
  t.context.drain();
  try {
    const spans = spansOf(trace, performance.now() - start);
    if (spans) t.timeline(spans);
    else t.record({ timeline: "the timestamps disagree with the host's clock" });
  } catch (error) {
    // Judging the timestamps is the business of queue/profiling.
    if (!(error instanceof OpenCLError)) throw error;
    t.record({ timeline: error.message });
  }
  for (const { event } of trace) event.release();
  for (const { queue, buffer } of lanes) [queue, buffer].forEach((made) => made.release());
}
