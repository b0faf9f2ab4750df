/** Calls that a long-running program repeats. Each cycle gives back all that it takes. */
import {
  bindArguments,
  bindCall,
  type BoundCall,
  CL,
  idleCallback,
  type Image,
  type Kernel,
  type Queue,
  type SharedMemory,
  Slot,
} from "../../../ffi/mod.ts";
import { type Fixture, KiB, needsCompiler } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { RGBA8 } from "../../kit/device/images.ts";
import { needsImages, needsSharedMemory, needsVersion } from "../../kit/device/requirements.ts";

/** Makes what a cycle needs, and returns its calls. */
export type Cycle = (t: Fixture) => BoundCall[];
type Cycles = Readonly<Record<string, Cycle>>;
type Arguments = Parameters<typeof bindCall>[1];

const SOURCE = "kernel void touch(global int *out) { *out = 1; }";
const TEXT = new TextEncoder().encode(`${SOURCE}\0`);

/** The bytes that a command moves, as a range, as a rectangle, and as the pixels of an image. */
const SIZE = 256;
const SIDE = 8;
const ORIGIN = [0, 0, 0];
const PIXELS = { origin: ORIGIN, region: [SIDE, SIDE, 1] };
const RECTANGLE = { buffer_origin: ORIGIN, host_origin: ORIGIN, region: [SIZE / SIDE, SIDE, 1] };
/** The bytes of an object that is made and released. A few lost ones of this size move a device's gauge. */
const OBJECT_SIZE = 64 * KiB;

const host = new Uint8Array(new ArrayBuffer(OBJECT_SIZE));
const [event, made, other, mapped] = Array.from({ length: 4 }, () => new Slot());

/** A command on the fixture's queue, unless the arguments name another. */
const enqueue = (
  t: Fixture,
  name: BoundCall["name"],
  given: Arguments = {},
  result?: Slot,
): BoundCall => bindCall(name, { command_queue: t.queue, ...given }, result);

const waitFor = (): BoundCall => bindCall("clWaitForEvents", { num_events: 1, event_list: event });
const releaseEvent = (): BoundCall => bindCall("clReleaseEvent", { event });

function readyKernel(t: Fixture): Kernel {
  const kernel = t.kernel(SOURCE, "touch");
  bindArguments(kernel, [t.context.createBuffer(SIZE)]);
  return kernel;
}

const launch = (t: Fixture, given: Arguments = {}): BoundCall =>
  enqueue(t, "clEnqueueNDRangeKernel", {
    kernel: given.kernel ?? readyKernel(t),
    work_dim: 1,
    global_work_size: [1],
    ...given,
  });

const setArgument = (t: Fixture, kernel: Kernel | Slot): BoundCall =>
  bindCall("clSetKernelArg", { kernel, arg_size: 8, arg_value: [t.context.createBuffer(SIZE)] });

const fill = (t: Fixture, given: Arguments): BoundCall =>
  enqueue(t, "clEnqueueFillBuffer", { pattern: host, pattern_size: 4, size: SIZE, ...given });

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

/** Fills a buffer and waits, since drivers allocate at first use and free after the last. */
const useBuffer = (
  t: Fixture,
  buffer: Slot,
  command_queue: Queue | Slot = t.queue,
): BoundCall[] => [
  fill(t, { command_queue, buffer, event }),
  waitFor(),
  releaseEvent(),
];

const releaseMemory = (): BoundCall => bindCall("clReleaseMemObject", { memobj: made });

const bufferWith = (given: Arguments): Cycle => (t) => [
  bindCall("clCreateBuffer", { context: t.context, size: OBJECT_SIZE, ...given }, made),
  ...useBuffer(t, made),
  releaseMemory(),
];

/** Makes a kernel, launches it, waits, and releases it. */
const useKernel = (t: Fixture, creation: BoundCall): BoundCall[] => [
  creation,
  setArgument(t, other),
  launch(t, { kernel: other, event }),
  waitFor(),
  releaseEvent(),
  bindCall("clReleaseKernel", { kernel: other }),
];

export const OBJECTS: Cycles = {
  buffer: bufferWith({}),
  pinnedBuffer: bufferWith({ flags: CL.MEM_ALLOC_HOST_PTR }),
  bufferInPlace: bufferWith({ flags: CL.MEM_USE_HOST_PTR, host_ptr: host }),
  subBuffer: (t) => [
    bindCall("clCreateSubBuffer", {
      buffer: t.context.createBuffer(OBJECT_SIZE),
      buffer_create_type: CL.BUFFER_CREATE_TYPE_REGION,
      buffer_create_info: [0, SIZE],
    }, made),
    ...useBuffer(t, made),
    releaseMemory(),
  ],
  image(t): BoundCall[] {
    skipFor(t, needsImages(t.device));
    const side = Math.sqrt(OBJECT_SIZE / 4);
    return [
      bindCall("clCreateImage", {
        context: t.context,
        image_format: Uint32Array.of(RGBA8.order, RGBA8.dataType),
        image_desc: [CL.MEM_OBJECT_IMAGE2D, side, side, 0, 0, 0, 0, 0, 0],
      }, made),
      enqueue(t, "clEnqueueWriteImage", { image: made, blocking_write: 1, ...PIXELS, ptr: host }),
      releaseMemory(),
    ];
  },
  sampler(t): BoundCall[] {
    skipFor(t, needsImages(t.device));
    const modes = { addressing_mode: CL.ADDRESS_CLAMP, filter_mode: CL.FILTER_NEAREST };
    return [
      bindCall("clCreateSampler", { context: t.context, ...modes }, made),
      bindCall("clReleaseSampler", { sampler: made }),
    ];
  },
  svm(t): BoundCall[] {
    skipFor(t, needsSharedMemory(t.device));
    const { context } = t;
    return [
      bindCall("clSVMAlloc", { context, flags: CL.MEM_READ_WRITE, size: OBJECT_SIZE }, made),
      enqueue(t, "clEnqueueSVMMemcpy", {
        blocking_copy: 1,
        dst_ptr: made,
        src_ptr: host,
        size: SIZE,
      }),
      bindCall("clSVMFree", { context, svm_pointer: made }),
    ];
  },
  userEvent: ({ context }) => [
    bindCall("clCreateUserEvent", { context }, event),
    bindCall("clSetUserEventStatus", { event, execution_status: CL.COMPLETE }),
    releaseEvent(),
  ],
  kernel(t): BoundCall[] {
    const program = t.kernel(SOURCE, "touch").kernelInfo("program");
    return useKernel(t, bindCall("clCreateKernel", { program, kernel_name: "touch" }, other));
  },
  clonedKernel(t): BoundCall[] {
    skipFor(t, needsVersion(t.device, 2.1));
    return useKernel(t, bindCall("clCloneKernel", { source_kernel: readyKernel(t) }, other));
  },
  queue: (t) => [
    bindCall("clCreateCommandQueue", { context: t.context, device: t.device }, made),
    fill(t, { command_queue: made, buffer: t.context.createBuffer(SIZE), event }),
    waitFor(),
    releaseEvent(),
    bindCall("clReleaseCommandQueue", { command_queue: made }),
  ],
};

/** A whole context, with a queue and a buffer that are used once. */
export const CONTEXT: Cycle = (t) => {
  const { device } = t;
  const context = new Slot();
  const properties = [CL.CONTEXT_PLATFORM, device.platform, 0];
  return [
    bindCall("clCreateContext", { properties, num_devices: 1, devices: [device] }, context),
    bindCall("clCreateCommandQueue", { context, device }, other),
    bindCall("clCreateBuffer", { context, size: OBJECT_SIZE }, made),
    ...useBuffer(t, made, other),
    releaseMemory(),
    bindCall("clReleaseCommandQueue", { command_queue: other }),
    bindCall("clReleaseContext", { context }),
  ];
};

function fromSource(t: Fixture, program: Slot): BoundCall {
  skipFor(t, needsCompiler(t.device));
  return bindCall(
    "clCreateProgramWithSource",
    { context: t.context, count: 1, strings: [TEXT] },
    program,
  );
}

/** Runs the kernel of a program, and releases that. */
const useProgram = (t: Fixture, program: Slot): BoundCall[] => [
  ...useKernel(t, bindCall("clCreateKernel", { program, kernel_name: "touch" }, other)),
  bindCall("clReleaseProgram", { program }),
];

/** The source is always the same, so a cache of programs has nothing to gain. */
export const BUILDS: Cycles = {
  source: (t) => [
    fromSource(t, made),
    bindCall("clBuildProgram", { program: made }),
    ...useProgram(t, made),
  ],
  binary(t): BoundCall[] {
    skipFor(t, needsCompiler(t.device));
    const [binary] = t.context.build(SOURCE).binaries();
    return [
      bindCall("clCreateProgramWithBinary", {
        context: t.context,
        num_devices: 1,
        device_list: [t.device],
        lengths: [binary.length],
        binaries: [binary],
      }, made),
      bindCall("clBuildProgram", { program: made }),
      ...useProgram(t, made),
    ];
  },
  link(t): BoundCall[] {
    skipFor(t, !t.device.info("linkerAvailable") && "the device has no linker");
    const part = new Slot();
    return [
      fromSource(t, part),
      bindCall("clCompileProgram", { program: part }),
      bindCall(
        "clLinkProgram",
        { context: t.context, num_input_programs: 1, input_programs: part },
        made,
      ),
      bindCall("clReleaseProgram", { program: part }),
      ...useProgram(t, made),
    ];
  },
};
