/** How a table of required errors is written, and how it becomes subcases. */
import {
  type Buffer,
  type BufferOptions,
  type Context,
  type Device,
  type Image,
  type ImageOptions,
  OpenCLError,
  openContext,
  statusName,
  unchecked,
} from "../../../../ffi/mod.ts";
import {
  type BuiltInSubcase,
  Failure,
  type Fixture,
  type StatusEvidence,
} from "../../../../runner/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { RGBA8 } from "../../../kit/device/images.ts";
import { needsImages } from "../../../kit/device/requirements.ts";
import { pick, times } from "../../../kit/numbers/inputs.ts";

/** The bytes of each buffer, and the pixels along each side of an image. */
export const SIZE = 1024;
export const SIDE = 8;

/** Memoises an object for all the subcases of a case, in that case's context. */
type Once = <T extends Disposable>(name: string, make: (context: Context) => T) => T;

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

/** Host memory that is large enough for a driver that wrongly accepts the call to read or write. */
export const host = new Uint8Array(new ArrayBuffer(64 * SIZE));

/** Arguments, which may need objects or the valid arguments. */
export type Changes =
  | unchecked.Arguments
  | ((o: Objects, valid: unchecked.Arguments) => unchecked.Arguments);

/**
 * A valid call, and invalid changes to its arguments. The changes are grouped by the error that
 * they must give, such as `A or B`.
 */
export interface Call {
  valid: Changes;
  /** The reason why no such call is valid on a device. Its errors are still checked. */
  lacksValid?(device: Device): string | false;
  errors: Readonly<Record<string, Readonly<Record<string, Changes>>>>;
  /** For a change that a device of this version need not refuse, the reason. It then draws a warning. */
  advisory?(label: string, version: number): string | false;
}

/** Changes that pass a valid object of another kind, such as an image for a buffer. */
const WRONG_KIND = /^(wrong_kind_of_|of_an_image$|of_a_buffer$|of_a_command$)/;
const WRONG_KIND_REASON = "only a null object must be recognised as invalid";

export type Calls = Readonly<Partial<Record<unchecked.CallName, Call>>>;

/** The errors of every call that enqueues a command. */
const COMMAND_ERRORS: Call["errors"] = {
  INVALID_COMMAND_QUEUE: { null_queue: { command_queue: null } },
  INVALID_EVENT_WAIT_LIST: {
    no_wait_list: { num_events_in_wait_list: 1 },
    uncounted_wait_list: ({ t }) => ({ event_wait_list: [t.queue.marker()] }),
    null_event: { num_events_in_wait_list: 1, event_wait_list: [null] },
  },
  INVALID_CONTEXT: {
    foreign_event(o): unchecked.Arguments {
      const event = o.foreign().context.createUserEvent();
      event.succeed();
      return { num_events_in_wait_list: 1, event_wait_list: [event] };
    },
  },
};

/** The errors of every parameter that takes a buffer or an image, beside a queue. */
function memoryErrors(name: string): Call["errors"] {
  const isImage = name.endsWith("image");
  const make = (o: Objects, image: boolean): unchecked.Arguments => ({
    [name]: image ? o.image() : o.buffer(),
  });
  return {
    INVALID_MEM_OBJECT: { [`null_${name}`]: { [name]: null } },
    // The other kind of object has neither the size nor the format that the rest of the call assumes.
    "INVALID_MEM_OBJECT or INVALID_VALUE or IMAGE_FORMAT_MISMATCH or IMAGE_FORMAT_NOT_SUPPORTED": {
      [`wrong_kind_of_${name}`]: (o) => make(o, !isImage),
    },
    INVALID_CONTEXT: { [`foreign_${name}`]: (o) => make(o.foreign(), isImage) },
  };
}

/** The call that a query is made with, on an object that `valid` gives. */
export function queryCall(
  valid: (o: Objects) => unchecked.Arguments,
  param_name: number,
  more: Call["errors"] = {},
): Call {
  return {
    valid: (o) => ({ ...valid(o), param_name, param_value_size: host.length, param_value: host }),
    errors: {
      ...more,
      INVALID_VALUE: { unknown_name: { param_name: 0x0fff }, small_room: { param_value_size: 1 } },
    },
  };
}

function checkCall(o: Objects, call: unchecked.CallName, changes: Changes[], codes: string): void {
  const isCommand = unchecked.parametersOf(call).includes("event_wait_list");
  const queue = isCommand ? o.context.createQueue() : undefined;
  const given = changes.reduce<unchecked.Arguments>(
    (given, more) => ({ ...given, ...typeof more === "function" ? more(o, given) : more }),
    queue ? { command_queue: queue } : {},
  );
  const status = unchecked.statusOf(call, given, o.t.device.platform);
  const allowed = codes.split(" or ").map((code) => `CL_${code}`);
  if (allowed.includes(statusName(status))) return;
  // A command that should have been refused may never end.
  if (queue) unchecked.releaseAtOnce(queue);
  const error = new OpenCLError(call, status, `, not ${allowed.join(" or ")}`);
  // Only a valid call can be short of memory. For an invalid one, that is just the wrong error.
  if (codes === "SUCCESS") throw error;
  const evidence: StatusEvidence = { kind: "status", call, status: error.codeName };
  throw new Failure(
    error.message,
    [],
    { ...evidence, kind: "wrong-status" },
    evidence,
    allowed.join(" or "),
  );
}

/** The valid call and then each invalid change to it, with the statuses that are right. */
function listChanges(
  call: unchecked.CallName,
  { errors }: Call,
): { label: string; change: Changes; codes: string }[] {
  const parameters = unchecked.parametersOf(call);
  const memories = parameters.filter((name) => /^((src|dst)_)?(buffer|image)$/.test(name));
  const common = parameters.includes("event_wait_list")
    ? [...memories.map(memoryErrors), COMMAND_ERRORS]
    : [];
  const tables: Call["errors"][] = [{ SUCCESS: { valid: {} } }, errors, ...common];
  return tables.flatMap(Object.entries<Readonly<Record<string, Changes>>>).flatMap((
    [codes, changes],
  ) => Object.entries(changes).map(([label, change]) => ({ label, change, codes })));
}

/** Null pointers crash several drivers, and each crash costs a new worker. So a case draws at most this many. */
const NULLS_DRAWN = 2;

/** One subcase for each call with valid arguments, and one for each error. */
export function errorSubcases(owner: Fixture, calls: Calls): BuiltInSubcase[] {
  const made = new Map<string, Disposable>();
  owner.defer(() => made.forEach((each) => each[Symbol.dispose]()));
  const once: Once = <T extends Disposable>(name: string, make: (context: Context) => T): T => {
    if (!made.has(name)) made.set(name, make(owner.context));
    return made.get(name) as T;
  };

  const subcases = (Object.entries(calls) as [unchecked.CallName, Call][]).flatMap(([name, call]) =>
    listChanges(name, call).map(({ label, change, codes }): BuiltInSubcase => {
      const mayBeValid = call.advisory?.(label, owner.device.version) || undefined;
      return {
        key: `${name}/${label}`,
        advisory: WRONG_KIND.test(label) ? WRONG_KIND_REASON : mayBeValid,
        tests: codes === "SUCCESS" ? undefined : "invalid call",
        damagesWorker: mayBeValid ? undefined : "onFailure",
        run(t): void {
          skipFor(t, codes === "SUCCESS" && call.lacksValid?.(t.device));
          checkCall(new Objects(t, t.context, once), name, [call.valid, change], codes);
        },
      };
    })
  );
  const withNull = subcases.filter(({ key }) => key.includes("/null_"));
  const drawn = times(NULLS_DRAWN, () => pick(owner.random, withNull));
  for (const each of withNull) each.isUndrawn = !drawn.includes(each);
  // A second context is slow to make on a GPU, and is lost with each crash, so its users come last.
  const isForeign = ({ key }: BuiltInSubcase): number => Number(key.includes("/foreign_"));
  return subcases.sort((a, b) => isForeign(a) - isForeign(b));
}
