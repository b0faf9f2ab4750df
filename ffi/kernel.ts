import { type Argument, type Binder, binder } from "./arguments.ts";
import { describeValue } from "./bounds.ts";
import type { Context } from "./context.ts";
import { ContextResource } from "./context_resource.ts";
import { type Answer, query, type QueryName } from "./info.ts";
import { opencl } from "./library.ts";

/** A kernel function, to be launched by {@linkcode Queue.run}. */
export class Kernel extends ContextResource {
  /** Its name in the source. */
  readonly name: string;
  readonly #typedefs: ReadonlyMap<string, string>;
  #binders: Binder[] | undefined;
  /** The local memory that its own variables leave for arguments. */
  #localRoom = 0;

  /** @internal */
  constructor(
    handle: Deno.PointerObject,
    context: Context,
    name: string,
    typedefs: ReadonlyMap<string, string>,
  ) {
    super(handle, "clReleaseKernel", context);
    this.name = name;
    this.#typedefs = typedefs;
  }

  /** Answers a `clGetKernelWorkGroupInfo` query, such as `"workGroupSize"`. */
  info<Name extends QueryName<"workGroup">>(name: Name): Answer<"workGroup", Name> {
    const { clGetKernelWorkGroupInfo: get } = opencl();
    const device = this.context.device.handle;
    const call = "clGetKernelWorkGroupInfo";
    return query("workGroup", name, call, (...rest) => get(this.handle, device, ...rest));
  }

  /**
   * Checks and sets every argument, and returns the handle to launch.
   * @internal
   */
  bind(values: readonly Argument[]): Deno.PointerObject {
    const handle = this.native.handle ?? this.handle;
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
    if (local > this.#localRoom) {
      throw new RangeError(
        `${this.name} has ${this.#localRoom} bytes for local arguments, not ${local}`,
      );
    }
    return handle;
  }

  #inspect(): Binder[] {
    const { clGetKernelArgInfo, clGetKernelInfo } = opencl();
    const { handle } = this;
    this.#localRoom = Math.max(
      0,
      this.context.device.info("localMemSize") - this.info("localMemSize"),
    );
    const length = query(
      "kernel",
      "numArgs",
      "clGetKernelInfo",
      (...rest) => clGetKernelInfo(handle, ...rest),
    );
    return Array.from({ length }, (_, index) => {
      const ask = <Name extends QueryName<"argument">>(name: Name): Answer<"argument", Name> =>
        query(
          "argument",
          name,
          "clGetKernelArgInfo",
          (...rest) => clGetKernelArgInfo(handle, index, ...rest),
        );
      const type = ask("type");
      const underlying = this.#typedefs.get(type) ?? type;
      return binder(this, {
        index,
        name: ask("name"),
        type,
        underlying,
        space: ask("space"),
        access: ask("access"),
      });
    });
  }
}
