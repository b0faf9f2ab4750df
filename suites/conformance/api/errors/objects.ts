/** The objects that invalid calls are made with, and the changes that make a call invalid. */
import {
  type Buffer,
  type BufferOptions,
  type Context,
  type Image,
  type ImageOptions,
  openContext,
  type unchecked,
  type UserEvent,
} from "../../../../ffi/mod.ts";
import type { Fixture } from "../../../../runner/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { RGBA8 } from "../../../kit/device/images.ts";
import { needsImages } from "../../../kit/device/requirements.ts";

/** The bytes of each buffer, and the pixels along each side of an image. */
export const SIZE = 1024;
export const SIDE = 8;

/** Memoises an object for all the subcases of a case, in that case's context. */
export type Once = <T extends Disposable>(name: string, make: (context: Context) => T) => T;

/** Makes fresh objects for one call. */
export class Objects {
  readonly t: Fixture;
  readonly context: Context;
  readonly once: Once;

  constructor(t: Fixture, context: Context, once: Once) {
    this.t = t;
    this.context = context;
    this.once = once;
  }

  /** The same in another context. */
  foreign(): Objects {
    return new Objects(
      this.t,
      this.once("context", ({ device }) => openContext(device)),
      this.once,
    );
  }

  buffer(options?: BufferOptions): Buffer {
    return this.context.createBuffer(SIZE, options);
  }

  endedEvent(): UserEvent {
    const event = this.context.createUserEvent();
    event.succeed();
    return event;
  }

  image(options?: Partial<ImageOptions>): Image {
    skipFor(this.t, needsImages(this.t.device));
    return this.context.createImage({
      type: "2D",
      format: RGBA8,
      width: SIDE,
      height: SIDE,
      ...options,
    });
  }
}

/** Arguments, which may need objects or the valid arguments. */
export type Changes =
  | unchecked.Arguments
  | ((o: Objects, valid: unchecked.Arguments) => unchecked.Arguments);

/** Invalid changes by their labels, grouped by the error that they must give, such as `A or B`. */
export type Errors = Readonly<Record<string, Readonly<Record<string, Changes>>>>;
