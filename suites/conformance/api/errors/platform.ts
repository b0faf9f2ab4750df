/** The errors of the calls on devices, contexts, queues and events. */
import { CL, createCallback, type unchecked, type UserEvent } from "../../../../ffi/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { needsOutOfOrder } from "../../../kit/device/requirements.ts";
import { type Call, type Calls, host, type Objects, queryCall } from "./calls.ts";

function ended({ context }: Objects): UserEvent {
  const event = context.createUserEvent();
  event.succeed();
  return event;
}

function finished({ context }: Objects, profiling: boolean): unchecked.Arguments {
  const event = context.createQueue({ profiling }).fill(
    context.createBuffer(4),
    host.subarray(0, 4),
    { event: true },
  );
  event.wait();
  return { event };
}

const queueCall: Call = {
  valid: ({ t }) => ({ command_queue: t.queue }),
  errors: { INVALID_COMMAND_QUEUE: { null_queue: { command_queue: null } } },
};

export const PLATFORM_CALLS: Calls = {
  clGetPlatformInfo: queryCall(({ t }) => ({ platform: t.device.platform }), CL.PLATFORM_VERSION),
  clGetDeviceIDs: {
    valid: ({ t }) => ({
      platform: t.device.platform,
      device_type: CL.DEVICE_TYPE_ALL,
      num_entries: 1,
      devices: host,
    }),
    errors: {
      "INVALID_DEVICE_TYPE or DEVICE_NOT_FOUND": { no_type: { device_type: 0 } },
      INVALID_VALUE: { no_room: { num_entries: 0 }, no_answer: { devices: null } },
    },
  },
  clGetDeviceInfo: queryCall(({ t }) => ({ device: t.device }), CL.DEVICE_TYPE),
  clCreateContext: {
    valid: ({ t: { device } }) => ({
      properties: [CL.CONTEXT_PLATFORM, device.platform, 0],
      num_devices: 1,
      devices: [device],
    }),
    errors: {
      "INVALID_PLATFORM or INVALID_PROPERTY": {
        null_platform: { properties: [CL.CONTEXT_PLATFORM, null, 0] },
      },
      INVALID_PROPERTY: {
        unknown_property: ({ t }) => ({
          properties: [CL.CONTEXT_PLATFORM, t.device.platform, 0x0fff, 1, 0],
        }),
        repeated_property: ({ t: { device: { platform } } }) => ({
          properties: [CL.CONTEXT_PLATFORM, platform, CL.CONTEXT_PLATFORM, platform, 0],
        }),
      },
      INVALID_VALUE: {
        null_devices: { devices: null },
        no_devices: { num_devices: 0 },
        needless_data: { user_data: host },
      },
    },
  },
  clGetContextInfo: queryCall(({ context }) => ({ context }), CL.CONTEXT_DEVICES),
  clCreateCommandQueue: {
    valid: ({ context }) => ({ context, device: context.device }),
    errors: {
      INVALID_CONTEXT: { null_context: { context: null } },
      INVALID_DEVICE: { null_device: { device: null } },
      "INVALID_VALUE or INVALID_QUEUE_PROPERTIES": { unknown_property: { properties: 2 ** 20 } },
      INVALID_QUEUE_PROPERTIES: {
        unsupported_property({ t }): unchecked.Arguments {
          skipFor(t, !needsOutOfOrder(t.device) && "the device supports every property");
          return { properties: CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };
        },
      },
    },
  },
  clGetCommandQueueInfo: queryCall(({ t }) => ({ command_queue: t.queue }), CL.QUEUE_CONTEXT),
  clFlush: queueCall,
  clFinish: queueCall,
  clSetEventCallback: {
    valid: (o) => ({ event: ended(o), pfn_notify: createCallback("event", () => {}).function }),
    errors: {
      INVALID_EVENT: { null_event: { event: null } },
      INVALID_VALUE: {
        null_callback: { pfn_notify: null },
        queued: { command_exec_callback_type: CL.QUEUED },
      },
    },
  },
  clEnqueueMarkerWithWaitList: { valid: {}, errors: {} },
  clEnqueueBarrierWithWaitList: { valid: {}, errors: {} },
  clSetUserEventStatus: {
    valid: ({ context }) => ({ event: context.createUserEvent() }),
    errors: {
      INVALID_VALUE: { running: { execution_status: CL.RUNNING } },
      INVALID_OPERATION: { twice: (o) => ({ event: ended(o) }) },
      "INVALID_EVENT or INVALID_OPERATION": { of_a_command: (o) => finished(o, false) },
    },
  },
  clWaitForEvents: {
    valid: (o) => ({ num_events: 1, event_list: [ended(o)] }),
    errors: {
      INVALID_VALUE: { none: { num_events: 0 }, null_list: { event_list: null } },
      INVALID_EVENT: { null_event: (o) => ({ num_events: 2, event_list: [ended(o), null] }) },
      INVALID_CONTEXT: {
        two_contexts: (o) => ({ num_events: 2, event_list: [ended(o), ended(o.foreign())] }),
      },
    },
  },
  clGetEventInfo: queryCall((o) => ({ event: ended(o) }), CL.EVENT_CONTEXT),
  clGetEventProfilingInfo: queryCall((o) => finished(o, true), CL.PROFILING_COMMAND_END, {
    PROFILING_INFO_NOT_AVAILABLE: {
      no_profiling: (o) => finished(o, false),
      user_event: (o) => ({ event: ended(o) }),
    },
  }),
};
