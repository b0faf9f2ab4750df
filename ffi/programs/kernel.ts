import { CL } from "../bindings/constants.ts";
import { created, OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { extensionFunction } from "../bindings/extensions.ts";
import { type Answer, ask, query, type QueryName } from "../bindings/info.ts";
import { opencl, requireSymbol } from "../bindings/library.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import { type Device, liveHandleOf } from "../devices/device.ts";
import type { Context } from "../objects/context.ts";
import { ContextResource } from "../objects/context_resource.ts";
import type { Lifetime } from "../objects/lifetime.ts";
import { lifetimeOf } from "../objects/resource.ts";
import { describeValue, instance } from "../values/bounds.ts";
import { sizes } from "../values/host.ts";
import { type Argument, type Binder, binder, untypedBinder } from "./arguments.ts";
import { declareReached, type Reached } from "./indirect_access.ts";

/**
 * Checks and sets every argument of a kernel, and returns the handle to launch. With `root`, the kernel
 * must belong to that context.
 */
export let bindArguments: (
  kernel: Kernel,
  values: readonly Argument[],
  root?: Lifetime,
) => Deno.PointerObject;

/** A kernel function, to be launched by {@linkcode Queue.run}. */
export class Kernel extends ContextResource {
  /** Its name in the source. */
  readonly name: string;
  readonly #typedefs: ReadonlyMap<string, string>;
  #binders: Binder[] | undefined;
  /** The bytes of local memory that the kernel's own variables leave for arguments. */
  #localRoom: number | undefined;
  readonly #lifetime = lifetimeOf(this);

  static {
    bindArguments = (kernel, values, root) => {
      if (!(kernel instanceof Kernel)) instance(kernel, Kernel);
      if (root && root !== kernel.#lifetime.root) {
        throw new TypeError("the Kernel belongs to another context");
      }
      return kernel.#bind(values);
    };
  }

  /** Made by {@linkcode Program.kernel}. */
  constructor(
    handle: OwnedHandle,
    context: Context,
    name: string,
    typedefs: ReadonlyMap<string, string>,
  ) {
    super(handle, "clReleaseKernel", context);
    this.name = name;
    this.#typedefs = typedefs;
  }

  /** Answers a `clGetKernelWorkGroupInfo` query, such as `"workGroupSize"`. */
  info<Name extends QueryName<"workGroup">>(
    name: Name,
    device: Device = this.context.device,
  ): Answer<"workGroup", Name> {
    const { clGetKernelWorkGroupInfo: get } = opencl();
    const call = "clGetKernelWorkGroupInfo";
    return query(
      "workGroup",
      name,
      call,
      (...rest) => get(this.handle, liveHandleOf(device), ...rest),
    );
  }

  /** Answers a `clGetKernelInfo` query, such as `"numArgs"`. */
  kernelInfo<Name extends QueryName<"kernel">>(name: Name): Answer<"kernel", Name> {
    return ask("kernel", this.handle, name);
  }

  /** Answers a `clGetKernelArgInfo` query, such as `"type"`. */
  argumentInfo<Name extends QueryName<"argument">>(
    index: number,
    name: Name,
  ): Answer<"argument", Name> {
    const { clGetKernelArgInfo: get } = opencl();
    return query(
      "argument",
      name,
      "clGetKernelArgInfo",
      (...rest) => get(this.handle, index, ...rest),
    );
  }

  /** Answers a `clGetKernelSubGroupInfo` query. `input` is the local size or the sub-group count that the query takes. */
  subGroupInfo<Name extends QueryName<"subGroup">>(
    name: Name,
    input: readonly number[] = [],
  ): Answer<"subGroup", Name> {
    const { device } = this.context;
    const isCore = device.version >= 2.1;
    const call = isCore ? "clGetKernelSubGroupInfo" : "clGetKernelSubGroupInfoKHR";
    const get = isCore
      ? requireSymbol("clGetKernelSubGroupInfo")
      : extensionFunction(device.platform, "clGetKernelSubGroupInfoKHR");
    if (!get || !(isCore || device.has("cl_khr_subgroups"))) {
      throw new OpenCLError(
        call,
        CL.INVALID_OPERATION,
        ": it needs OpenCL 2.1 or cl_khr_subgroups",
      );
    }
    const given = [BigInt(8 * input.length), input.length > 0 ? sizes(input) : null] as const;
    return query(
      "subGroup",
      name,
      call,
      (constant, ...rest) => get(this.handle, liveHandleOf(device), constant, ...given, ...rest),
    );
  }

  /** A copy with arguments of its own. Needs OpenCL 2.1. */
  clone(): Kernel {
    const clone = requireVersionedSymbol(this.context.device, 2.1, "clCloneKernel");
    const copy = new Kernel(
      created("clCloneKernel", (status) => clone(this.handle, status)),
      this.context,
      this.name,
      this.#typedefs,
    );
    copy.#localRoom = this.#localRoom;
    return copy;
  }

  /**
   * Declares the memory that the kernel reaches through stored pointers, rather than as an argument.
   * SVM, USM and device pointers are three lists, and a call replaces those that it has an item for.
   * A kind of USM, such as `"device"`, stands from then on for every allocation of that kind.
   */
  reaches(memories: readonly Reached[]): void {
    declareReached(this, memories);
  }

  #bind(values: readonly Argument[]): Deno.PointerObject {
    const handle = this.#lifetime.liveHandle;
    const binders = this.#binders ??= this.#inspect();
    if (!Array.isArray(values) || values.length !== binders.length) {
      const names = binders.map(({ name }) => name).join(", ");
      throw new TypeError(
        `${this.name}(${names}) takes ${binders.length} arguments, but got ${
          describeValue(values)
        }`,
      );
    }
    let local = 0;
    for (let index = 0; index < binders.length; index++) {
      binders[index].set(handle, values[index]);
      if (binders[index].isLocal) local += (values[index] as { local: number }).local;
    }
    // The spec promises an error for this, but PoCL aborts.
    if (local > this.#localRoom!) {
      throw new RangeError(
        `${this.name} has ${this.#localRoom} bytes for local arguments, not ${local}`,
      );
    }
    return handle;
  }

  #inspect(): Binder[] {
    this.#localRoom ??= Math.max(
      0,
      this.context.device.info("localMemSize") - this.info("localMemSize"),
    );
    return Array.from({ length: this.kernelInfo("numArgs") }, (_, index) => {
      try {
        const type = this.argumentInfo(index, "type");
        return binder(this, {
          index,
          name: this.argumentInfo(index, "name"),
          type,
          underlying: this.#typedefs.get(type) ?? type,
          space: this.argumentInfo(index, "space"),
          access: this.argumentInfo(index, "access"),
        });
      } catch (error) {
        if ((error as OpenCLError).code !== CL.KERNEL_ARG_INFO_NOT_AVAILABLE) throw error;
        return untypedBinder(this, index);
      }
    });
  }
}
