/** Events: waiting for them, what they say of themselves, and how they fail. */
import { CL, unchecked } from "../../../ffi/mod.ts";
import { check, type Fixture, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { asQueries, expectValue } from "../../kit/checks/expect.ts";
import { openclApi } from "../../kit/specification.ts";
import { forEachCommand, type Prepare } from "./commands.ts";
import { failureSubcases } from "./failure.ts";
import { graphSubcases } from "./graphs.ts";
import { lifetimeSubcases } from "./lifetimes.ts";
import { checkTimers, checkTimestamps, needsTimers } from "./times.ts";
import { checkWaitList, orderSubcases } from "./waiting.ts";

const { addressIn, addressOf } = unchecked;

function checkQueries(t: Fixture, prepare: Prepare, type: number): void {
  const event = prepare(t, t.queue)({ after: [], event: true });
  event.wait();
  expectValue(t, "CL_EVENT_COMMAND_TYPE", type, event.info("commandType"));
  expectValue(
    t,
    "CL_EVENT_COMMAND_QUEUE",
    addressOf(t.queue),
    addressIn(event.info("commandQueue")),
  );
  expectValue(t, "CL_EVENT_CONTEXT", addressOf(t.context), addressIn(event.info("context")));
}

function checkUserEvent(t: Fixture): void {
  using event = t.context.createUserEvent();
  expectValue(t, "CL_EVENT_COMMAND_TYPE", CL.COMMAND_USER, event.info("commandType"));
  expectValue(t, "CL_EVENT_COMMAND_QUEUE", 0, addressIn(event.info("commandQueue")));
  expectValue(t, "a new event's status", CL.SUBMITTED, event.info("status"));
  event.succeed();
  expectValue(t, "its status once it is set", CL.COMPLETE, event.info("status"));
}

export const events: Suite = builtInSuite("events", [
  check("waitList", {
    description: "Each kind of command waits for every event of its wait list.",
    specification: openclApi("event-objects"),
    subcases: () => forEachCommand(checkWaitList),
  }),
  check("order", {
    description: "Markers and barriers hold later commands back until earlier ones have ended.",
    specification: openclApi("markers-barriers-waiting-for-events"),
    subcases: orderSubcases,
  }),
  check("graphs", {
    description:
      "Seeded graphs of commands over several queues run in an order that their events allow.",
    specification: openclApi("event-objects"),
    subcases: graphSubcases,
  }),
  check("failure", {
    description: "A failed event has a negative status, and waiting for it returns an error.",
    specification: openclApi("clSetUserEventStatus"),
    subcases: failureSubcases,
  }),
  check("queries", {
    description: "An event tells its command, its queue, its context and its status.",
    specification: openclApi("clGetEventInfo"),
    subcases: () => [...forEachCommand(checkQueries), { key: "user", run: checkUserEvent }],
  }),
  check("profiling", {
    description:
      "Each kind of command, copies and those on images included, has timestamps in order.",
    specification: openclApi("profiling-operations"),
    subcases: () => asQueries(forEachCommand(checkTimestamps)),
  }),
  check("timers", {
    description:
      "The device's and the host's timers keep time, and timestamps are read from the device's.",
    specification: openclApi("clGetDeviceAndHostTimer"),
    requires: needsTimers,
    run: checkTimers,
  }),
  check("released", {
    description: "Objects that are released while commands use them stay alive until those end.",
    specification: openclApi("clReleaseMemObject"),
    requires: needsCompiler,
    subcases: lifetimeSubcases,
  }),
]);
