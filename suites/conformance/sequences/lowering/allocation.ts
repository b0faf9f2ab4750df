/** One memory of a sequence: the calls that create, read back and release it, and the model of its contents. */
import { type Callback, CL, type Operand, type Variable } from "../../../../ffi/mod.ts";
import { type Arguments, registering } from "../../../kit/host_programs/builder.ts";
import { type Box, boxAt, inBytes } from "../boxes.ts";
import { LINEAR_SIZE, type MemoryKind } from "../memory_kinds.ts";
import type { Place, Triple } from "../sequence.ts";
import type { Lane } from "./lane.ts";

/** A call that enqueues a command, without its queue and its wait list. */
export type EnqueueCall = [name: string, args: Arguments];

const IMAGE_TYPES = {
  "1D": CL.MEM_OBJECT_IMAGE1D,
  "1Dbuffer": CL.MEM_OBJECT_IMAGE1D_BUFFER,
  "1Darray": CL.MEM_OBJECT_IMAGE1D_ARRAY,
  "2D": CL.MEM_OBJECT_IMAGE2D,
  "2Darray": CL.MEM_OBJECT_IMAGE2D_ARRAY,
  "3D": CL.MEM_OBJECT_IMAGE3D,
};

/** The width, height, depth and layers of a `cl_image_desc`. */
function descriptorSizes({ type, extent: [x, y, z] }: NonNullable<MemoryKind["image"]>): number[] {
  if (type.startsWith("1D")) return [x, 0, 0, type === "1Darray" ? y : 0];
  return [x, y, type === "3D" ? z : 0, type === "2Darray" ? z : 0];
}

export const list = (values: readonly number[]): Operand => ({ list: [...values] });

const START: Triple = [0, 0, 0];
/** The second thread's allocations are longer by these bytes, so that it shows if a driver mixes two requests up. */
const SECOND_LANE_EXTRA = 6;

export class Allocation {
  readonly kind: MemoryKind;
  /** For messages, such as `A`. */
  readonly name: string;
  /** What the whole allocation must hold. */
  readonly #model: Uint8Array;
  readonly #lane: Lane;
  /** The object or the address of the whole allocation. */
  readonly #whole: Variable;
  /** The sub-buffers so far, by their origins. */
  readonly #parts = new Map<number, Variable>();
  /** The buffer of a `1Dbuffer` image. */
  #backing: Variable | undefined;
  /** The array that it was created from. */
  readonly #array: Variable;

  constructor(lane: Lane, kind: MemoryKind, name: string, seed: number) {
    const { builder, traits: { alignment } } = lane;
    this.#lane = lane;
    this.kind = kind;
    this.name = name;
    const size = kind.image
      ? inBytes(kind.image.extent).reduce((a, b) => a * b)
      : LINEAR_SIZE + (kind.isPart ? 2 * alignment : 0) + lane.index * SECOND_LANE_EXTRA;
    const isInPlace = !!(kind.flags & CL.MEM_USE_HOST_PTR);
    const skew = kind.isUnaligned ? 1 : 0;
    const array = this.#array = builder.array("contents", skew + size, seed, isInPlace);
    this.#model = builder.contentsOf(array).subarray(skew);
    const isCopied = !!(kind.flags & CL.MEM_COPY_HOST_PTR);
    this.#whole = this.#create(isInPlace || isCopied ? { base: array, plus: skew } : 0);
    // Memory that was given a copy must not look at the array again.
    if (isCopied) builder.add({ do: "clear", to: array, size });
    else if (!isInPlace) lane.enqueue(...this.#transferOfWhole("Write", array));
  }

  #create(host_ptr: Operand): Variable {
    const { builder, given } = this.#lane;
    const { family, flags, image, allocator, hasDeviceAddress } = this.kind;
    const context = given("context");
    const size = this.#model.length;
    if (family === "svm") return builder.create("svm", "clSVMAlloc", { context, flags, size });
    if (allocator) {
      const device = allocator.includes("Host") ? undefined : given("device");
      return builder.create("usm", allocator, { context, device, size });
    }
    const buffer = (): Variable =>
      this.#lane.own(
        builder.create("buffer", `clCreateBuffer${hasDeviceAddress ? "WithProperties" : ""}`, {
          ...{ context, flags, size, host_ptr },
          properties: hasDeviceAddress
            ? list([CL.MEM_DEVICE_PRIVATE_ADDRESS_EXT, 1, 0])
            : undefined,
        }),
      );
    if (!image) return buffer();
    if (image.type === "1Dbuffer") this.#backing = buffer();
    return this.#lane.own(builder.create("image", "clCreateImage", {
      ...this.#backing ? { context } : { context, flags, host_ptr },
      image_format: { list: [CL.RGBA, CL.UNSIGNED_INT8], bits: 32 },
      image_desc: {
        list: [IMAGE_TYPES[image.type], ...descriptorSizes(image), 0, 0, 0, this.#backing ?? 0],
      },
    }));
  }

  /** Where a view begins in the allocation. */
  #originOf({ view }: Pick<Place, "view">): number {
    if (!this.kind.isPart || view === "whole") return 0;
    return this.#lane.traits.alignment * (view === "second" ? 2 : 1);
  }

  /** The memory object of a place. A sub-buffer is created when it is first asked for. */
  object(place: Pick<Place, "view">): Variable {
    const origin = this.#originOf(place);
    if (origin === 0) return this.#whole;
    if (!this.#parts.has(origin)) {
      const part = this.#lane.builder.create("sub_buffer", "clCreateSubBuffer", {
        buffer: this.#whole,
        buffer_create_type: CL.BUFFER_CREATE_TYPE_REGION,
        buffer_create_info: list([origin, LINEAR_SIZE]),
      });
      this.#parts.set(origin, this.#lane.own(part));
    }
    return this.#parts.get(origin)!;
  }

  /** In SVM or USM: the address of a place's first byte, or of another byte of its view. */
  pointer(place: Pick<Place, "view" | "origin">, offset: number = place.origin[0]): Operand {
    return { base: this.#whole, plus: this.#originOf(place) + offset };
  }

  /** What a place's view must hold. */
  model(place: Pick<Place, "view">): Uint8Array {
    return this.#model.subarray(this.#originOf(place));
  }

  /** The bytes of a region at a place. */
  box(place: Place, size: Triple): Box {
    return boxAt(place, size, this.kind);
  }

  /** The call that reads or writes a region, which for linear memory is one row. */
  transfer(
    direction: "Read" | "Write",
    place: Pick<Place, "view" | "origin">,
    region: Triple,
    ptr: Operand,
  ): EnqueueCall {
    const { family } = this.kind;
    const [size] = region;
    if (family === "buffers") {
      const buffer = this.object(place);
      return [`clEnqueue${direction}Buffer`, { buffer, offset: place.origin[0], size, ptr }];
    }
    if (family === "images") {
      const pixels = { image: this.#whole, origin: list(place.origin), region: list(region) };
      return [`clEnqueue${direction}Image`, { ...pixels, ptr }];
    }
    const own = this.pointer(place);
    return this.memcpy(
      ...(direction === "Read" ? [ptr, own] : [own, ptr]) as [Operand, Operand],
      size,
    );
  }

  memcpy(dst_ptr: Operand, src_ptr: Operand, size: number): EnqueueCall {
    const call = this.kind.family === "svm" ? "clEnqueueSVMMemcpy" : "clEnqueueMemcpyINTEL";
    return [call, { dst_ptr, src_ptr, size }];
  }

  /** The call that fills a region with a pattern, which for an image is the channels of a pixel. */
  fill(place: Place, region: Triple, pattern: Variable): EnqueueCall {
    const { family } = this.kind;
    if (family === "images") {
      const channels = this.#lane.builder.contentsOf(pattern);
      return ["clEnqueueFillImage", {
        image: this.#whole,
        fill_color: { list: [...channels], bits: 32 },
        origin: list(place.origin),
        region: list(region),
      }];
    }
    const common = { pattern, pattern_size: pattern.length, size: region[0] };
    if (family === "buffers") {
      const buffer = this.object(place);
      return ["clEnqueueFillBuffer", { buffer, offset: place.origin[0], ...common }];
    }
    return family === "svm"
      ? ["clEnqueueSVMMemFill", { svm_ptr: this.pointer(place), ...common }]
      : ["clEnqueueMemFillINTEL", { dst_ptr: this.pointer(place), ...common }];
  }

  /** Makes a place's view the argument of a kernel. */
  pass(kernel: Variable, arg_index: number, place: Place): void {
    const { builder } = this.#lane;
    const { family, hasDeviceAddress } = this.kind;
    if (hasDeviceAddress) {
      const base = builder.query("clGetMemObjectInfo", {
        memobj: this.#whole,
        param_name: CL.MEM_DEVICE_ADDRESS_EXT,
      }, builder.scalar("cl_ulong", "address"));
      const arg_value = { base, plus: this.#originOf(place) };
      builder.call("clSetKernelArgDevicePointerEXT", { kernel, arg_index, arg_value });
    } else if (family === "svm" || family === "usm") {
      const call = family === "svm" ? "clSetKernelArgSVMPointer" : "clSetKernelArgMemPointerINTEL";
      builder.call(call, { kernel, arg_index, arg_value: this.pointer(place, 0) });
    } else this.#lane.setObject(kernel, arg_index, this.object(place));
  }

  #transferOfWhole(direction: "Read" | "Write", array: Variable): EnqueueCall {
    const region: Triple = this.kind.image?.extent ?? [this.#model.length, 1, 1];
    return this.transfer(direction, { view: "whole", origin: START }, region, array);
  }

  /** Enqueues a read of the whole allocation, which must give what the model holds now. */
  readBack(): void {
    const lane = this.#lane;
    const { builder } = lane;
    const size = this.#model.length;
    const ptr = builder.array(`final_${this.name}`, size);
    builder.expectBytes(`${this.name} at its end`, ptr, this.#model);
    if (!this.kind.forbids?.includes("hostRead")) {
      return lane.enqueue(...this.#transferOfWhole("Read", ptr));
    }
    const context = lane.given("context");
    const buffer = lane.own(builder.create("readable", "clCreateBuffer", { context, size }));
    lane.enqueue("clEnqueueCopyBuffer", { src_buffer: this.#whole, dst_buffer: buffer, size });
    lane.enqueue("clEnqueueReadBuffer", { buffer, size, ptr });
  }

  /** The call that frees SVM after the commands before it. */
  enqueuedFree(): EnqueueCall {
    return ["clEnqueueSVMFree", { num_svm_pointers: 1, svm_pointers: { list: [this.#whole] } }];
  }

  /** Registers two destructors, which clear the host array, and returns them. */
  #addDestructors(): Callback[] {
    const { builder } = this.#lane;
    const memobj = this.#backing ?? this.#whole;
    const array = this.#array;
    const [first, second] = ["first", "second"].map((ordinal) => {
      const what = `the ${ordinal} destructor of ${this.name}`;
      const destructor = builder.callback("destructor", what, () => {
        if (this.kind.flags & CL.MEM_USE_HOST_PTR) {
          builder.add({ do: "clear", to: array, size: array.length! });
        }
      });
      builder.call("clSetMemObjectDestructorCallback", { memobj, ...registering(destructor) });
      builder.onceCalled(
        destructor,
        () =>
          builder.expect(
            "callback argument",
            `the object that ${what} is given`,
            destructor.object,
            "==",
            memobj,
            "its memory object",
          ),
      );
      return destructor;
    });
    builder.onceCalled(
      first,
      () =>
        builder.expect(
          "order",
          `the turn of the first destructor of ${this.name}`,
          first.turn,
          ">",
          second.turn,
          "after that of the second",
        ),
    );
    return [first, second];
  }

  /** Releases it while commands may still use it: an object before those that depend on it. Returns its destructors. */
  releaseInUse(hasDestructors: boolean): Callback[] {
    const lane = this.#lane;
    const { builder } = lane;
    const { family } = this.kind;
    if (family === "svm") lane.enqueue(...this.enqueuedFree());
    if (family === "usm") {
      lane.flush();
      builder.call("clMemBlockingFreeINTEL", { context: lane.given("context"), ptr: this.#whole });
    }
    if (family === "svm" || family === "usm") return [];
    const destructors = hasDestructors ? this.#addDestructors() : [];
    const objects = [this.#backing ?? [], this.#whole, ...this.#parts.values()].flat();
    for (const object of objects.slice(0, -1)) lane.release(object);
    for (const { calls } of destructors.slice(-1)) {
      if (objects.length > 1) lane.pause();
      const what = `the number of calls of a destructor of ${this.name} before its last release`;
      builder.expect("calls", what, builder.snapshot(calls), "==", 0);
    }
    lane.release(objects.at(-1)!);
    return destructors;
  }

  /** Frees SVM or USM, once no command uses it. The lane releases memory objects. */
  free(): void {
    const { builder, given } = this.#lane;
    const context = given("context");
    const { family } = this.kind;
    if (family === "svm") builder.call("clSVMFree", { context, svm_pointer: this.#whole });
    if (family === "usm") builder.call("clMemFreeINTEL", { context, ptr: this.#whole });
  }
}
