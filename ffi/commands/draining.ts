/** Waiting for all the queues of a context and of its scopes. */
import type { Context } from "../objects/context.ts";
import { madeThrough } from "../objects/context_resource.ts";
import { findState, type QueueState } from "./queue_state.ts";

/** The states of the live queues of a context and of its scopes. */
export const queuesOf = (context: Context): QueueState[] =>
  madeThrough(context).flatMap((resource) => findState(resource) ?? []);

/** {@linkcode QueueState.drainForRelease} on every queue. */
export function drainForRelease(context: Context): void {
  for (const state of queuesOf(context)) state.drainForRelease();
}

/**
 * Ends a timed run. `clFinish` alone is not trusted: a marker on each busy queue must confirm the end.
 * `onEnd` is called at once, before any tidying.
 */
export function finishAndConfirm(context: Context, onEnd: () => void): void {
  const busy = queuesOf(context).filter((state) => state.mayBeBusy);
  // A marker costs least if it is enqueued while the work is still under way.
  using markers = new DisposableStack();
  const ends = busy.map(({ queue }) => markers.use(queue.marker()));
  if (busy.length > 1) busy.forEach(({ queue }) => queue.flush());
  for (const { queue } of busy) queue.finish({ confirm: false });
  for (const end of ends) if (!end.complete) end.wait();
  onEnd();
  for (const state of busy) state.markIdle();
}
