/** The errors of the calls on devices, contexts, queues and events. */
import { CL, createCallback, DECLARATIONS, type unchecked } from "../../../../ffi/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { needsFeature, needsOutOfOrder, needsVersion } from "../../../kit/device/requirements.ts";
import { times } from "../../../kit/numbers/inputs.ts";
import { type Call, type Calls, host, type Objects, queryCall } from "./calls.ts";

function finished({ context }: Objects, profiling: boolean): unchecked.Arguments {
  const event = context.createQueue({ profiling }).fill(
    context.createBuffer(4),
    host.subarray(0, 4),
    { event: true },
  );
  event.wait();
  return { event };
}

const queueCall: Call = { valid: ({ t }) => ({ command_queue: t.queue }), errors: {} };

/** The properties of a partition into sub-devices with these numbers of compute units. */
function byCounts({ t }: Objects, counts: number[]): unchecked.Arguments {
  const has = t.device.info("partitionProperties").includes(CL.DEVICE_PARTITION_BY_COUNTS);
  skipFor(t, !has && "the device cannot be partitioned by counts");
  return { properties: [CL.DEVICE_PARTITION_BY_COUNTS, ...counts, 0, 0] };
}

/** The calls that retain and release. Their one parameter is an object, so all their errors are generated. */
const REFERENCE_CALLS: Calls = Object.fromEntries(
  Object.keys(DECLARATIONS).filter((name) =>
    /^cl(Retain|Release)/.test(name) && !/[A-Z]$/.test(name)
  )
    .map((name): [string, Call] => [name, {
      valid: {},
      lacksValid: () => "a valid call by itself would leave a wrong count of references",
      errors: {},
    }]),
);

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
  clCreateSubDevices: {
    valid: (o) => ({ in_device: o.t.device, ...byCounts(o, [1]), num_devices_ret: host }),
    errors: {
      INVALID_DEVICE_PARTITION_COUNT: {
        too_many_units: (o) => byCounts(o, [o.t.device.info("maxComputeUnits") + 1]),
        too_many_parts: (o) =>
          byCounts(o, times(o.t.device.info("partitionMaxSubDevices") + 1, () => 1)),
      },
    },
  },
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
      "INVALID_VALUE or INVALID_QUEUE_PROPERTIES": { unknown_property: { properties: 2 ** 20 } },
      INVALID_QUEUE_PROPERTIES: {
        unsupported_property({ t }): unchecked.Arguments {
          skipFor(t, !needsOutOfOrder(t.device) && "the device supports every property");
          return { properties: CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };
        },
      },
    },
  },
  clCreateCommandQueueWithProperties: {
    valid({ t, context }): unchecked.Arguments {
      skipFor(t, needsVersion(t.device, 2));
      return { context, device: t.device };
    },
    errors: {
      "INVALID_VALUE or INVALID_QUEUE_PROPERTIES": {
        too_large({ t }): unchecked.Arguments {
          skipFor(t, needsFeature(t.device, "device_enqueue"));
          const flags = CL.QUEUE_ON_DEVICE | CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
          const size = t.device.info("queueOnDeviceMaxSize") + 1;
          skipFor(t, size === 2 ** 32 && "the device takes any size that a cl_uint can hold");
          return { properties: [CL.QUEUE_PROPERTIES, flags, CL.QUEUE_SIZE, size, 0] };
        },
      },
    },
  },
  clGetCommandQueueInfo: queryCall(({ t }) => ({ command_queue: t.queue }), CL.QUEUE_CONTEXT),
  clFlush: queueCall,
  clFinish: queueCall,
  clSetEventCallback: {
    valid: (o) => ({
      event: o.endedEvent(),
      pfn_notify: createCallback("event", () => {}).function,
    }),
    errors: {
      INVALID_VALUE: {
        null_callback: { pfn_notify: null },
        queued: { command_exec_callback_type: CL.QUEUED },
      },
    },
  },
  clEnqueueMarkerWithWaitList: { valid: {}, errors: {} },
  clEnqueueBarrierWithWaitList: { valid: {}, errors: {} },
  clCreateUserEvent: { valid: ({ context }) => ({ context }), errors: {} },
  clSetUserEventStatus: {
    valid: ({ context }) => ({ event: context.createUserEvent() }),
    errors: {
      INVALID_VALUE: { running: { execution_status: CL.RUNNING } },
      INVALID_OPERATION: { twice: (o) => ({ event: o.endedEvent() }) },
      "INVALID_EVENT or INVALID_OPERATION": { of_a_command: (o) => finished(o, false) },
    },
  },
  clWaitForEvents: {
    valid: (o) => ({ num_events: 1, event_list: [o.endedEvent()] }),
    errors: {
      INVALID_VALUE: { none: { num_events: 0 }, null_list: { event_list: null } },
      INVALID_EVENT: { null_event: (o) => ({ num_events: 2, event_list: [o.endedEvent(), null] }) },
      INVALID_CONTEXT: {
        two_contexts: (o) => ({
          num_events: 2,
          event_list: [o.endedEvent(), o.foreign().endedEvent()],
        }),
      },
    },
  },
  clGetEventInfo: queryCall((o) => ({ event: o.endedEvent() }), CL.EVENT_CONTEXT),
  clGetEventProfilingInfo: queryCall((o) => finished(o, true), CL.PROFILING_COMMAND_END, {
    PROFILING_INFO_NOT_AVAILABLE: {
      no_profiling: (o) => finished(o, false),
      user_event: (o) => ({ event: o.endedEvent() }),
    },
  }),
  ...REFERENCE_CALLS,
};
