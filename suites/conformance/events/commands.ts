/** One of each kind of command, to be held back by events. */
import {
  type Buffer,
  CL,
  type Event,
  type Image,
  type Kernel,
  type Queue,
  type SharedMemory,
  unchecked,
} from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { needsImages, needsSharedMemory } from "../../kit/device/requirements.ts";

/** Enqueues a command whose objects are made already. */
export type Enqueue = (options: { after: readonly Event[]; event: true }) => Event;

/** A kind of command, by the type that its event must report. */
export type Prepare = (t: Fixture, queue: Queue) => Enqueue;

const SIZE = 64;
const region = [8, 8];

function image(t: Fixture): Image {
  skipFor(t, needsImages(t.device));
  const format = { order: CL.RGBA, dataType: CL.UNORM_INT8 };
  return t.context.createImage({
    type: "2D",
    format,
    width: 4,
    height: 4,
    data: new Uint8Array(SIZE),
  });
}

function shared(t: Fixture): SharedMemory {
  skipFor(t, needsSharedMemory(t.device));
  return t.context.createSharedMemory(SIZE);
}

/** A command on some objects, each of which is made by a function. */
function on<Objects extends unknown[]>(
  makers: { [N in keyof Objects]: (t: Fixture) => Objects[N] },
  enqueue: (queue: Queue, options: Parameters<Enqueue>[0], ...objects: Objects) => Event,
): Prepare {
  return (t, queue) => {
    const objects = makers.map((make) => make(t)) as Objects;
    return (options) => enqueue(queue, options, ...objects);
  };
}

const buffer = (t: Fixture): Buffer => t.context.createBuffer(new Uint8Array(SIZE));
const kernel = (t: Fixture): Kernel =>
  t.kernel("kernel void touch(global int *x) { *x = 1; }", "touch");
const array = (): Uint8Array => new Uint8Array(SIZE);

/** The typed layer unmaps only on release, and then waits. */
const unmap: Prepare = (t, queue) => {
  const memobj = buffer(t);
  const mapped_ptr = unchecked.mapWithoutUnmap(queue, memobj);
  return ({ after }) =>
    unchecked.enqueue(queue, "clEnqueueUnmapMemObject", { memobj, mapped_ptr }, after);
};

const mapImage: Prepare = (t, queue) => {
  const given = { image: image(t), map_flags: CL.MAP_READ, origin: [0, 0, 0], region: [4, 4, 1] };
  return ({ after }) =>
    unchecked.enqueue(queue, "clEnqueueMapImage", { ...given, image_row_pitch: [0] }, after);
};

const COMMANDS: Readonly<Partial<Record<keyof typeof CL & `COMMAND_${string}`, Prepare>>> = {
  COMMAND_NDRANGE_KERNEL: on(
    [kernel, buffer],
    (q, o, touch, x) => q.run(touch, [x], { ...o, global: 1 }),
  ),
  COMMAND_READ_BUFFER: on([buffer], (q, o, x) => q.startRead(x, array(), o)),
  COMMAND_WRITE_BUFFER: on([buffer], (q, o, x) => q.startWrite(x, array(), o)),
  COMMAND_COPY_BUFFER: on([buffer, buffer], (q, o, x, y) => q.copy(x, y, o)),
  COMMAND_FILL_BUFFER: on([buffer], (q, o, x) => q.fill(x, array(), o)),
  COMMAND_READ_BUFFER_RECT: on(
    [buffer],
    (q, o, x) => q.startReadRect(x, array(), { ...o, region }),
  ),
  COMMAND_WRITE_BUFFER_RECT: on(
    [buffer],
    (q, o, x) => q.startWriteRect(x, array(), { ...o, region }),
  ),
  COMMAND_COPY_BUFFER_RECT: on(
    [buffer, buffer],
    (q, o, x, y) => q.copyRect(x, y, { ...o, region }),
  ),
  COMMAND_MAP_BUFFER: on([buffer], (q, { after }, x) => q.startMap(x, { after }).event),
  COMMAND_UNMAP_MEM_OBJECT: unmap,
  COMMAND_MIGRATE_MEM_OBJECTS: on([buffer], (q, o, x) => q.migrate([x], o)),
  COMMAND_READ_IMAGE: on([image], (q, o, x) => q.startReadImage(x, array(), o)),
  COMMAND_WRITE_IMAGE: on([image], (q, o, x) => q.startWriteImage(x, array(), o)),
  COMMAND_COPY_IMAGE: on([image, image], (q, o, x, y) => q.copyImage(x, y, o)),
  COMMAND_FILL_IMAGE: on([image], (q, o, x) => q.fillImage(x, new Float32Array(4), o)),
  COMMAND_COPY_IMAGE_TO_BUFFER: on([image, buffer], (q, o, x, y) => q.copyImageToBuffer(x, y, o)),
  COMMAND_COPY_BUFFER_TO_IMAGE: on([buffer, image], (q, o, x, y) => q.copyBufferToImage(x, y, o)),
  COMMAND_MAP_IMAGE: mapImage,
  COMMAND_MARKER: on([], (q, { after }) => q.marker({ after })),
  COMMAND_BARRIER: on([], (q, o) => q.barrier(o)),
  COMMAND_SVM_MEMCPY: on([shared, shared], (q, o, x, y) => q.copy(x, y, o)),
  COMMAND_SVM_MEMFILL: on([shared], (q, o, x) => q.fill(x, array(), o)),
  COMMAND_SVM_MAP: on([shared], (q, { after }, x) => q.startMap(x, { after }).event),
};

/** A subcase for each kind of command, such as `read_buffer`. */
export function forEachCommand(
  run: (t: Fixture, prepare: Prepare, type: number) => void,
): Subcase[] {
  return Object.entries(COMMANDS).map(([type, prepare]) => ({
    key: type.slice("COMMAND_".length).toLowerCase(),
    run: (t) => run(t, prepare, CL[type as keyof typeof CL]),
  }));
}
