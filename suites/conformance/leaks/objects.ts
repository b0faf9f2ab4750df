/** Cycles that create, use and release an object. */
import {
  bindCall,
  type BoundCall,
  CL,
  type Queue,
  Slot,
  USM_ALLOCATORS,
  type UsmKind,
} from "../../../ffi/mod.ts";
import { type Fixture, needsCompiler } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { RGBA8 } from "../../kit/device/images.ts";
import {
  needsCommandBuffers,
  needsImages,
  needsSharedMemory,
  needsUsm,
  needsVersion,
} from "../../kit/device/requirements.ts";
import {
  type Arguments,
  type Cycle,
  type Cycles,
  enqueue,
  event,
  fill,
  host,
  launch,
  made,
  OBJECT_SIZE,
  other,
  PIXELS,
  readyKernel,
  releaseEvent,
  setArgument,
  SIZE,
  SOURCE,
  waitFor,
} from "./cycles.ts";

const TEXT = new TextEncoder().encode(`${SOURCE}\0`);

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

const usmOf = (kind: UsmKind): Cycle => (t) => {
  const { context, device } = t;
  skipFor(t, needsUsm(device, kind));
  const request = { context, size: OBJECT_SIZE, ...kind !== "host" && { device } };
  return [
    bindCall(USM_ALLOCATORS[kind], request, made, device.platform),
    enqueue(t, "clEnqueueMemcpyINTEL", { blocking: 1, dst_ptr: made, src_ptr: host, size: SIZE }),
    bindCall("clMemFreeINTEL", { context, ptr: made }, undefined, device.platform),
  ];
};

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
  ...Object.fromEntries(
    (["host", "device", "shared"] as const).map((kind) => [`usm/${kind}`, usmOf(kind)]),
  ),
  commandBuffer(t): BoundCall[] {
    skipFor(t, needsCommandBuffers(t.device));
    const call = (name: BoundCall["name"], given: Arguments, result?: Slot): BoundCall =>
      bindCall(name, given, result, t.device.platform);
    const command_buffer = made;
    const recorded = { kernel: readyKernel(t), work_dim: 1, global_work_size: [1] };
    return [
      call("clCreateCommandBufferKHR", { num_queues: 1, queues: [t.queue] }, command_buffer),
      call("clCommandNDRangeKernelKHR", { command_buffer, ...recorded }),
      call("clFinalizeCommandBufferKHR", { command_buffer }),
      call("clReleaseCommandBufferKHR", { command_buffer }),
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
