/** How a table of required errors is written, and how it becomes subcases. */
import {
  type Context,
  type Device,
  OpenCLError,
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
import { pick, times } from "../../../kit/numbers/inputs.ts";
import { handleErrors, refusedByLoader } from "./handles.ts";
import { type Changes, type Errors, Objects, type Once, SIZE } from "./objects.ts";

export { type Changes, type Objects, SIDE, SIZE } from "./objects.ts";

/** Host memory that is large enough for a driver that wrongly accepts the call to read or write. */
export const host = new Uint8Array(new ArrayBuffer(64 * SIZE));

/** A valid call, and invalid changes to its arguments. */
export interface Call {
  valid: Changes;
  /** The reason why no such call is valid on a device. Its errors are still checked. */
  lacksValid?(device: Device): string | false;
  errors: Errors;
  /** For a change that a device of this version need not refuse, the reason. It then draws a warning. */
  advisory?(label: string, version: number): string | false;
}

/** Changes that pass a valid object of another kind, such as an image for a buffer. */
const WRONG_KIND = /^(wrong_kind_of_|other_type_of_|of_an_image$|of_a_buffer$|of_a_command$)/;
const WRONG_KIND_REASON = "only a null object must be recognised as invalid";

export type Calls = Readonly<Partial<Record<unchecked.CallName, Call>>>;

/** The errors of every call that enqueues a command. */
const COMMAND_ERRORS: Errors = {
  INVALID_EVENT_WAIT_LIST: {
    no_wait_list: { num_events_in_wait_list: 1 },
    uncounted_wait_list: ({ t }) => ({ event_wait_list: [t.queue.marker()] }),
    null_event: { num_events_in_wait_list: 1, event_wait_list: [null] },
  },
  INVALID_CONTEXT: {
    foreign_event: (o) => ({
      num_events_in_wait_list: 1,
      event_wait_list: [o.foreign().endedEvent()],
    }),
  },
};

/** The call that a query is made with, on an object that `valid` gives. */
export function queryCall(
  valid: (o: Objects) => unchecked.Arguments,
  param_name: number,
  more: Errors = {},
): Call {
  return {
    valid: (o) => ({ ...valid(o), param_name, param_value_size: host.length, param_value: host }),
    errors: {
      ...more,
      INVALID_VALUE: { unknown_name: { param_name: 0x0fff }, small_room: { param_value_size: 1 } },
    },
  };
}

/** The failure of an invalid call that has given none of the statuses that are right. */
export function wrongStatus(
  call: string,
  status: number,
  allowed: readonly string[],
  detail: string = "",
): Failure {
  const right = allowed.join(" or ");
  const { message, codeName } = new OpenCLError(call, status, `, not ${right}${detail}`);
  const evidence: StatusEvidence = { kind: "status", call, status: codeName };
  return new Failure(message, [], { ...evidence, kind: "wrong-status" }, evidence, right);
}

const isCommand = (call: unchecked.CallName): boolean =>
  unchecked.parametersOf(call).includes("event_wait_list");

function checkCall(o: Objects, call: unchecked.CallName, changes: Changes[], codes: string): void {
  const queue = isCommand(call) ? o.context.createQueue() : undefined;
  const given = changes.reduce<unchecked.Arguments>(
    (given, more) => ({ ...given, ...typeof more === "function" ? more(o, given) : more }),
    queue ? { command_queue: queue } : {},
  );
  const status = unchecked.statusOf(call, given, o.t.device.platform);
  const allowed = codes.split(" or ").map((code) => `CL_${code}`);
  if (allowed.includes(statusName(status))) return;
  // A command that should have been refused may never end.
  if (queue) unchecked.releaseAtOnce(queue);
  // Only a valid call can be short of memory. For an invalid one, that is just the wrong error.
  if (codes === "SUCCESS") throw new OpenCLError(call, status, ", not CL_SUCCESS");
  throw wrongStatus(call, status, allowed);
}

/** The valid call and then each invalid change to it, with the statuses that are right. */
function listChanges(
  call: unchecked.CallName,
  { errors }: Call,
): { label: string; change: Changes; codes: string }[] {
  const tables: Errors[] = [
    { SUCCESS: { valid: {} } },
    errors,
    ...handleErrors(call),
    ...isCommand(call) ? [COMMAND_ERRORS] : [],
  ];
  const changes = tables.flatMap(Object.entries<Readonly<Record<string, Changes>>>).flatMap((
    [codes, changes],
  ) => Object.entries(changes).map(([label, change]) => ({ label, change, codes })));
  // A call's own row takes the place of a generated one with the same label.
  return Array.from(Map.groupBy(changes, ({ label }) => label).values(), ([first]) => first);
}

/** Null pointers crash several drivers, and each crash costs a new worker. So a case draws at most this many. */
const NULLS_DRAWN = 2;
/** How long a call is given to refuse an object of another type. */
const OTHER_TYPE_SECONDS = 10;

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
      // A driver that takes such an object for the right one may crash, or wait for a lock that is none.
      const isOtherType = label.startsWith("other_type_of_");
      return {
        key: `${name}/${label}`,
        advisory: WRONG_KIND.test(label) ? WRONG_KIND_REASON : mayBeValid,
        tests: codes === "SUCCESS" ? undefined : "invalid call",
        damagesWorker: mayBeValid ? undefined : "onFailure",
        ...isOtherType && { isUndrawn: true, timeout: OTHER_TYPE_SECONDS },
        run(t): void {
          skipFor(t, codes === "SUCCESS" && call.lacksValid?.(t.device));
          checkCall(new Objects(t, t.context, once), name, [call.valid, change], codes);
        },
      };
    })
  );
  const withNull = subcases.filter(({ key }) => {
    const [call, label] = key.split("/");
    return label.startsWith("null_") && label !== refusedByLoader(call as unchecked.CallName);
  });
  const drawn = times(NULLS_DRAWN, () => pick(owner.random, withNull));
  for (const each of withNull) each.isUndrawn = !drawn.includes(each);
  // A second context is slow to make on a GPU, and is lost with each crash, so its users come last.
  const isForeign = ({ key }: BuiltInSubcase): number => Number(key.includes("/foreign_"));
  return subcases.sort((a, b) => isForeign(a) - isForeign(b));
}
