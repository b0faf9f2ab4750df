/** What `sequences` does not check of events: graphs of them, failures, user events and timers. */
import { CL, unchecked } from "../../../ffi/mod.ts";
import { check, type Fixture, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expectValue } from "../../kit/checks/expect.ts";
import { openclApi } from "../../kit/specification.ts";
import { failureSubcases } from "./failure.ts";
import { graphSubcases } from "./graphs.ts";
import { checkReleasedProgram } from "./lifetimes.ts";
import { checkTimers, needsTimers } from "./times.ts";

const { addressIn } = unchecked;

function checkUserEvent(t: Fixture): void {
  using event = t.context.createUserEvent();
  expectValue(t, "CL_EVENT_COMMAND_TYPE", CL.COMMAND_USER, event.info("commandType"));
  expectValue(t, "CL_EVENT_COMMAND_QUEUE", 0, addressIn(event.info("commandQueue")));
  expectValue(t, "a new event's status", CL.SUBMITTED, event.info("status"));
  event.succeed();
  expectValue(t, "its status once it is set", CL.COMPLETE, event.info("status"));
}

export const events: Suite = builtInSuite("events", [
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
  check("userEvent", {
    description: "A user event tells its type and its status, and has no queue.",
    specification: openclApi("clGetEventInfo"),
    run: checkUserEvent,
  }),
  check("timers", {
    description:
      "The device's and the host's timers keep time, and timestamps are read from the device's.",
    specification: openclApi("clGetDeviceAndHostTimer"),
    requires: needsTimers,
    run: checkTimers,
  }),
  check("releasedProgram", {
    description: "A program that is released while one of its kernels runs lasts until that ends.",
    specification: openclApi("clReleaseProgram"),
    requires: needsCompiler,
    run: checkReleasedProgram,
  }),
]);
