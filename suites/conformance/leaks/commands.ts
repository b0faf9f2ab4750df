/** Cycles of commands, on objects that outlast them. */
import {
  bindCall,
  type BoundCall,
  type Buffer,
  CL,
  idleCallback,
  type Image,
  type SharedMemory,
  type Slot,
} from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { RGBA8 } from "../../kit/device/images.ts";
import {
  needsCommandBuffers,
  needsImages,
  needsSharedMemory,
  needsUsm,
} from "../../kit/device/requirements.ts";
import {
  type Arguments,
  type Cycle,
  type Cycles,
  enqueue,
  event,
  host,
  launch,
  made,
  mapped,
  ORIGIN,
  other,
  PIXELS,
  readyKernel,
  releaseEvent,
  replay,
  setArgument,
  SIDE,
  SIZE,
  waitFor,
} from "./cycles.ts";

const ONES = [1, 1, 1];
const RECTANGLE = { buffer_origin: ORIGIN, host_origin: ORIGIN, region: [SIZE / SIDE, SIDE, 1] };

function image(t: Fixture): Image {
  skipFor(t, needsImages(t.device));
  return t.context.createImage({ type: "2D", format: RGBA8, width: SIDE, height: SIDE });
}

function sharedMemory(t: Fixture): SharedMemory {
  skipFor(t, needsSharedMemory(t.device));
  return t.context.createSharedMemory(SIZE);
}

export const LAUNCHES: Cycles = {
  plain: (t) => [launch(t)],
  newArgument: (t) => [setArgument(t, readyKernel(t)), launch(t)],
  dimensions: (t) =>
    [2, 3].map((work_dim) =>
      launch(t, {
        work_dim,
        global_work_offset: ONES,
        global_work_size: ONES,
        local_work_size: ONES,
      })
    ),
  event: (t) => [launch(t, { event }), releaseEvent()],
  waitList: (t) => [
    launch(t, { event }),
    launch(t, { num_events_in_wait_list: 1, event_wait_list: event }),
    releaseEvent(),
  ],
  callback: (t) => [
    launch(t, { event }),
    bindCall("clSetEventCallback", { event, pfn_notify: idleCallback() }),
    releaseEvent(),
  ],
  profiled: (t) => [
    launch(t, { command_queue: t.context.createQueue({ profiling: true }), event }),
    waitFor(),
    bindCall("clGetEventProfilingInfo", {
      event,
      param_name: CL.PROFILING_COMMAND_END,
      param_value_size: 8,
      param_value: host,
    }),
    releaseEvent(),
  ],
  replay(t): BoundCall[] {
    skipFor(t, needsCommandBuffers(t.device));
    const commands = t.queue.createCommandBuffer();
    commands.run(readyKernel(t), [buffer(t)], { global: 1 });
    t.queue.replay(commands);
    t.queue.finish();
    return replay(t, commands);
  },
};

/** A command without its queue and its events. `result` receives the address that a map returns. */
type Command = [name: BoundCall["name"], given: Arguments, result?: Slot];

const MAP = { blocking_map: 1, map_flags: CL.MAP_READ | CL.MAP_WRITE };
const PATTERN = { pattern: host, pattern_size: 4, size: SIZE };
const ORIGINS = { src_origin: ORIGIN, dst_origin: ORIGIN };

const buffer = (t: Fixture): Buffer => t.context.createBuffer(host);

/** A write that does not block, and a read that does. */
const roundTrip = (object: "Buffer" | "BufferRect" | "Image", given: Arguments): Command[] => [
  [`clEnqueueWrite${object}`, { ...given, ptr: host }],
  [`clEnqueueRead${object}`, { ...given, blocking_read: 1, ptr: host.subarray(SIZE) }],
];

const COMMANDS: Readonly<Record<string, (t: Fixture) => Command[]>> = {
  buffer: (t) => roundTrip("Buffer", { buffer: buffer(t), size: SIZE }),
  rectangle: (t) => roundTrip("BufferRect", { buffer: buffer(t), ...RECTANGLE }),
  image: (t) => roundTrip("Image", { image: image(t), ...PIXELS }),
  fill: (t) => [["clEnqueueFillBuffer", { buffer: buffer(t), ...PATTERN }]],
  fillImage: (t) => [["clEnqueueFillImage", { image: image(t), fill_color: host, ...PIXELS }]],
  copy(t): Command[] {
    const sides = { src_buffer: buffer(t), dst_buffer: buffer(t) };
    return [
      ["clEnqueueCopyBuffer", { ...sides, size: SIZE }],
      ["clEnqueueCopyBufferRect", { ...sides, ...ORIGINS, region: RECTANGLE.region }],
    ];
  },
  copyImage(t): Command[] {
    const [first, second, linear, { region }] = [image(t), image(t), buffer(t), PIXELS];
    return [
      ["clEnqueueCopyBufferToImage", {
        src_buffer: linear,
        dst_image: first,
        dst_origin: ORIGIN,
        region,
      }],
      ["clEnqueueCopyImage", { src_image: first, dst_image: second, ...ORIGINS, region }],
      ["clEnqueueCopyImageToBuffer", {
        src_image: second,
        dst_buffer: linear,
        src_origin: ORIGIN,
        region,
      }],
    ];
  },
  mapBuffer(t): Command[] {
    const memobj = buffer(t);
    return [
      ["clEnqueueMapBuffer", { buffer: memobj, ...MAP, size: SIZE }, mapped],
      ["clEnqueueUnmapMemObject", { memobj, mapped_ptr: mapped }],
    ];
  },
  mapImage(t): Command[] {
    const memobj = image(t);
    return [
      ["clEnqueueMapImage", { image: memobj, ...MAP, ...PIXELS, image_row_pitch: other }, mapped],
      ["clEnqueueUnmapMemObject", { memobj, mapped_ptr: mapped }],
    ];
  },
  migration: (
    t,
  ) => [["clEnqueueMigrateMemObjects", { num_mem_objects: 1, mem_objects: [buffer(t)] }]],
  marker: () => [["clEnqueueMarkerWithWaitList", {}]],
  barrier: () => [["clEnqueueBarrierWithWaitList", {}]],
  svm(t): Command[] {
    const svm_ptr = sharedMemory(t);
    return [
      ["clEnqueueSVMMemFill", { svm_ptr, ...PATTERN }],
      ["clEnqueueSVMMemcpy", { blocking_copy: 1, dst_ptr: host, src_ptr: svm_ptr, size: SIZE }],
    ];
  },
  mapSvm(t): Command[] {
    const svm_ptr = sharedMemory(t);
    return [
      ["clEnqueueSVMMap", { blocking_map: 1, flags: MAP.map_flags, svm_ptr, size: SIZE }],
      ["clEnqueueSVMUnmap", { svm_ptr }],
    ];
  },
  usm(t): Command[] {
    skipFor(t, needsUsm(t.device, "device"));
    const usm = t.context.createSharedMemory(SIZE, { usm: "device" });
    return [
      ["clEnqueueMemFillINTEL", { dst_ptr: usm, ...PATTERN }],
      ["clEnqueueMemcpyINTEL", { blocking: 1, dst_ptr: host, src_ptr: usm, size: SIZE }],
    ];
  },
};

/** Each command gets an event, and a wait list with the event of a marker. */
const withEvents = (t: Fixture, [name, given, result]: Command): BoundCall[] => [
  enqueue(t, "clEnqueueMarkerWithWaitList", { event: made }),
  enqueue(t, name, { ...given, num_events_in_wait_list: 1, event_wait_list: made, event }, result),
  bindCall("clReleaseEvent", { event: made }),
  releaseEvent(),
];

export const TRANSFERS: Cycles = Object.fromEntries(
  Object.entries(COMMANDS).flatMap(([key, commandsFor]): [string, Cycle][] => [
    [`${key}/plain`, (t) => commandsFor(t).map((command) => enqueue(t, ...command))],
    [`${key}/events`, (t) => commandsFor(t).flatMap((command) => withEvents(t, command))],
  ]),
);
