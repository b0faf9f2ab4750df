/** Cycles of commands, on objects that outlast them. */
import {
  bindCall,
  type BoundCall,
  CL,
  idleCallback,
  type Image,
  type SharedMemory,
} from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { RGBA8 } from "../../kit/device/images.ts";
import { needsImages, needsSharedMemory } from "../../kit/device/requirements.ts";
import {
  type Arguments,
  type Cycles,
  enqueue,
  event,
  fill,
  host,
  launch,
  mapped,
  ORIGIN,
  other,
  PIXELS,
  readyKernel,
  releaseEvent,
  setArgument,
  SIDE,
  SIZE,
  waitFor,
} from "./cycles.ts";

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
};

/** A write that does not block, and a read that does. */
const roundTrip = (
  t: Fixture,
  object: "Buffer" | "BufferRect" | "Image",
  given: Arguments,
): BoundCall[] => [
  enqueue(t, `clEnqueueWrite${object}`, { ...given, ptr: host }),
  enqueue(t, `clEnqueueRead${object}`, { ...given, blocking_read: 1, ptr: host.subarray(SIZE) }),
];

const MAP = { blocking_map: 1, map_flags: CL.MAP_READ | CL.MAP_WRITE };

export const TRANSFERS: Cycles = {
  buffer: (t) => roundTrip(t, "Buffer", { buffer: t.context.createBuffer(SIZE), size: SIZE }),
  rectangle: (t) =>
    roundTrip(t, "BufferRect", { buffer: t.context.createBuffer(SIZE), ...RECTANGLE }),
  image: (t) => roundTrip(t, "Image", { image: image(t), ...PIXELS }),
  fill: (t) => [fill(t, { buffer: t.context.createBuffer(SIZE) })],
  copy(t): BoundCall[] {
    const [src_buffer, dst_buffer] = [0, 1].map(() => t.context.createBuffer(host));
    return [enqueue(t, "clEnqueueCopyBuffer", { src_buffer, dst_buffer, size: SIZE })];
  },
  mapBuffer(t): BoundCall[] {
    const buffer = t.context.createBuffer(SIZE);
    return [
      enqueue(t, "clEnqueueMapBuffer", { buffer, ...MAP, size: SIZE }, mapped),
      enqueue(t, "clEnqueueUnmapMemObject", { memobj: buffer, mapped_ptr: mapped }),
    ];
  },
  mapImage(t): BoundCall[] {
    const memobj = image(t);
    return [
      enqueue(
        t,
        "clEnqueueMapImage",
        { image: memobj, ...MAP, ...PIXELS, image_row_pitch: other },
        mapped,
      ),
      enqueue(t, "clEnqueueUnmapMemObject", { memobj, mapped_ptr: mapped }),
    ];
  },
  svm(t): BoundCall[] {
    const svm_ptr = sharedMemory(t);
    return [
      enqueue(t, "clEnqueueSVMMemFill", { svm_ptr, pattern: host, pattern_size: 4, size: SIZE }),
      enqueue(t, "clEnqueueSVMMemcpy", {
        blocking_copy: 1,
        dst_ptr: host,
        src_ptr: svm_ptr,
        size: SIZE,
      }),
    ];
  },
  mapSvm(t): BoundCall[] {
    const svm_ptr = sharedMemory(t);
    return [
      enqueue(t, "clEnqueueSVMMap", { blocking_map: 1, flags: MAP.map_flags, svm_ptr, size: SIZE }),
      enqueue(t, "clEnqueueSVMUnmap", { svm_ptr }),
    ];
  },
};
