/** Submitting commands to a queue, and keeping track of what may be unfinished there. */
import { checkStatus, created } from "../bindings/errors.ts";
import { assertSameContext } from "../objects/context_resource.ts";
import { Event, isPending, queueStateOf, UserEvent } from "../objects/event.ts";
import type { Lifetime } from "../objects/lifetime.ts";
import { lifetimeOf, type Resource } from "../objects/resource.ts";
import type { Command } from "./command.ts";
import type { CommandOptions, Recorded } from "./command_options.ts";
import { hold, releaseArrays } from "./pending_transfers.ts";
import type { Queue } from "./queue.ts";

/** The reused out-parameter for a command's event. Only a byte array takes Deno's fast call path. */
export const newEvent = new Uint8Array(new ArrayBuffer(8));
const newEventAddress = new BigUint64Array(newEvent.buffer);

const states = new WeakMap<Resource, QueueState>();

/** The state of a queue, or `undefined` for any other resource. */
export const findState = (resource: Resource): QueueState | undefined => states.get(resource);

/** The state of a queue. */
export const stateOf = (queue: Queue): QueueState => findState(queue)!;

/** The queue of an event's command, or `undefined` for a user event or an adopted one. */
export const queueOf = (event: Event): Queue | undefined => queueStateOf(event)?.queue;

/** Flushes a queue if it may have commands that the device has not been given. */
export const flushPending = (queue: Queue): void => stateOf(queue).flushPending();

/**
 * The side of a {@linkcode Queue} that users do not see.
 * @internal
 */
export class QueueState {
  readonly queue: Queue;
  readonly lifetime: Lifetime;
  /** Whether the queue's handle has been given out, so that it may have commands that are not seen here. */
  isExposed = false;
  /** Whether a command may not have been handed to the device. */
  isUnflushed = false;
  /** Whether a command that was submitted here may be unfinished. */
  #isBusy = false;
  /** The user events that unfinished commands may wait for, directly or through other queues. */
  readonly #awaited = new Set<UserEvent>();

  constructor(queue: Queue) {
    this.queue = queue;
    this.lifetime = lifetimeOf(queue);
    this.lifetime.onRelease = () => this.drainForRelease();
    states.set(queue, this);
  }

  /** Whether any command may be unfinished. */
  get mayBeBusy(): boolean {
    return this.#isBusy || this.isExposed;
  }

  /** Enqueues a command. */
  submit<O>(command: Command, options?: CommandOptions): Recorded<O> {
    const { after, event } = options ?? {};
    const handle = this.lifetime.liveHandle;
    const waits = this.waitList(after);
    if (command.host && !command.blocks) hold(this, command.host.buffer);
    const status = command.enqueue(handle, after?.length ?? 0, waits, event ? newEvent : null);
    return this.enqueued(command.call, status, event) as Recorded<O>;
  }

  /** Returns the wait list for the next command, and flushes the other queues that it waits for. */
  waitList(events: readonly Event[] | undefined): Uint8Array<ArrayBuffer> | null {
    if (!events?.length) return null;
    const list = new Uint8Array(8 * events.length);
    for (const [index, event] of events.entries()) {
      list.set(lifetimeOf(assertSameContext(this.queue.context, event, Event)).address, 8 * index);
      if (event instanceof UserEvent) this.noteAwaited(event);
      const other = queueStateOf(event);
      if (!other || other === this) continue;
      other.flushPending();
      for (const awaited of other.#awaited) this.noteAwaited(awaited);
    }
    return list;
  }

  /** Checks the status of an enqueueing call, and returns the event that it has left in `newEvent`. */
  enqueued(call: string, status: number, withEvent: boolean | undefined): Event | undefined {
    checkStatus(call, status);
    this.#isBusy = true;
    this.isUnflushed = true;
    if (!withEvent) return undefined;
    const handle = created(call, () => Deno.UnsafePointer.create(newEventAddress[0]));
    return new Event(handle, this.queue.context, this);
  }

  /** Notes that a command waits for a user event. */
  noteAwaited(event: UserEvent): void {
    // Without this, a queue that is never drained would accumulate events without limit.
    for (const old of this.#awaited) if (old.released) this.#awaited.delete(old);
    this.#awaited.add(event);
  }

  /** Without a flush, a driver need never start a command that is polled, or that another queue waits for. */
  flushPending(): void {
    const { queue } = this;
    if (!(this.isUnflushed || this.isExposed) || queue.released) return;
    // Oclgrind runs the commands within the flush, and would wait there for ever for a user event.
    const wouldBlock = this.#awaited.size > 0 && queue.device.type === "simulator" &&
      [...this.#awaited].some(isPending);
    if (!wouldBlock) queue.flush();
  }

  /** Completes the user events that hold commands back, which a script cannot do while a release blocks. */
  completeAwaitedEvents(): void {
    for (const event of this.#awaited) if (isPending(event)) event.succeed();
  }

  /** Drains the queue for a release, which may be due to an exception and so must not wait for ever. */
  drainForRelease(): void {
    this.completeAwaitedEvents();
    this.queue.drain();
  }

  /** Drops the references to host arrays, once an event has confirmed that every command has completed. */
  markIdle(): void {
    this.#isBusy = false;
    this.#awaited.clear();
    releaseArrays(this);
  }
}
