/** What a command is given, and what it gives back: the call that enqueues it, and its effect on the model. */
import type { Variable } from "../../../../ffi/mod.ts";
import { type Box, gather, scatter } from "../boxes.ts";
import type { Place, Step } from "../sequence.ts";
import type { Allocation, EnqueueCall } from "./allocation.ts";
import type { Lane } from "./lane.ts";

/** A step's place, in memory that exists. */
export interface Side {
  memory: Allocation;
  place: Place;
  box: Box;
}

/** A step in one lane. It has the sides that its command declares. */
export interface Setting {
  lane: Lane;
  step: Step;
  source: Side;
  target: Side;
  /** For messages, such as `command 2`. */
  name: string;
  /** The seed of its data. */
  seed: number;
}

/** A command that is ready to be enqueued. */
export interface Effect {
  /** There is none for what the host does by itself. */
  call?: EnqueueCall;
  /** The variable for the address that a map returns. */
  result?: Variable;
  /** Does to the model what the command does to the memory. */
  apply?(): void;
  /** Reuses the arguments that the call must have copied. */
  afterCall?(): void;
  /** Uses the host memory that belongs to the command until its end. `when` says how the end has shown. */
  afterEnd?(when: string): void;
  /** Enqueues what must follow the command's end. */
  conclude?(): void;
}

/** The bytes of a side in the model. */
export const read = ({ memory, place, box }: Side): Uint8Array => gather(memory.model(place), box);
export const write = ({ memory, place, box }: Side, bytes: Uint8Array): void =>
  scatter(bytes, memory.model(place), box);
export const volumeOf = ({ size: [width, height, depth] }: Box): number => width * height * depth;

/** The same call, made to block. */
export function blocking([name, args]: EnqueueCall): EnqueueCall {
  const kind = name.match(/Read|Write|Map/)?.[0].toLowerCase() ?? "copy";
  return [name, { ...args, [name.endsWith("INTEL") ? "blocking" : `blocking_${kind}`]: 1 }];
}
