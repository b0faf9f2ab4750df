/** The options of a queue's commands. */
import type { Event } from "./event.ts";

/** What every command that returns at once takes. */
export interface CommandOptions {
  /** Commands, usually of other queues, that must complete first. Their queues are flushed. */
  after?: readonly Event[];
  /** Return an {@linkcode Event} for the command. */
  event?: boolean;
}

/** An {@linkcode Event} if the options asked for one. */
export type Recorded<Options> = Options extends { event: true } ? Event
  : Options extends { event: boolean } ? Event | undefined
  : undefined;

/**
 * `Known`, so that an unknown key in a literal is a type error. The second half is always `never`;
 * it is there for TypeScript to infer `Given` from, on which the result's type depends.
 */
export type Only<Known, Given> = Known | (Given extends never ? Given : never);

/** Where in a buffer a command works. */
export interface BufferRange {
  /** In bytes. Default: 0. */
  offset?: number;
  /** In bytes. Default: the rest of the buffer. */
  size?: number;
}

/** Where in a buffer a transfer begins. The host array gives its length. */
export type TransferOptions = Pick<BufferRange, "offset"> & Pick<CommandOptions, "after">;

/** The work-items of a launch, in one, two or three dimensions. */
export interface LaunchOptions extends CommandOptions {
  /** How many in all. */
  global: number | readonly number[];
  /** How many in a group. Default: the driver chooses. */
  local?: number | readonly number[];
}

/** What the host does with a mapping. `overwrite` promises to write all of it. */
export type MapAccess = "read" | "write" | "overwrite";

const COMMAND = ["after", "event"];

/** The keys that each kind of command takes. */
export const OPTION_NAMES = {
  launch: ["global", "local", ...COMMAND],
  transfer: ["offset", ...COMMAND],
  fill: ["offset", "size", ...COMMAND],
  copy: ["offset", "size", "targetOffset", ...COMMAND],
  map: ["offset", "size", "access"],
  image: ["origin", "region", ...COMMAND],
};
