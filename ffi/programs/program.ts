import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { checkStatus, created, type OwnedHandle } from "../bindings/errors.ts";
import { type Answer, ask, query, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import { type Device, liveHandleOf } from "../devices/device.ts";
import type { Context } from "../objects/context.ts";
import { ContextResource } from "../objects/context_resource.ts";
import { addresses } from "../objects/lifetime.ts";
import { cString } from "../values/host.ts";
import { type BuildOptions, rebuild } from "./building.ts";
import { Kernel } from "./kernel.ts";

/** The underlying type of each `typedef` in a program's source. */
export let typedefsOf: (program: Program) => ReadonlyMap<string, string>;

/** Compiled code. Its kernels outlive it. */
export class Program extends ContextResource {
  readonly #typedefs: ReadonlyMap<string, string>;

  static {
    typedefsOf = (program) => program.#typedefs;
  }

  /** Made by {@linkcode Context.build} and the methods beside it. */
  constructor(
    handle: OwnedHandle,
    context: Context,
    typedefs: ReadonlyMap<string, string> = new Map(),
  ) {
    super(handle, "clReleaseProgram", context);
    this.#typedefs = typedefs;
  }

  /** Answers a `clGetProgramInfo` query, such as `"kernelNames"`. */
  info<Name extends QueryName<"program">>(name: Name): Answer<"program", Name> {
    return ask("program", this.handle, name);
  }

  /** Answers a `clGetProgramBuildInfo` query, such as `"status"`. */
  buildInfo<Name extends QueryName<"build">>(
    name: Name,
    device: Device = this.context.device,
  ): Answer<"build", Name> {
    const { clGetProgramBuildInfo: get } = opencl();
    return query(
      "build",
      name,
      "clGetProgramBuildInfo",
      (...rest) => get(this.handle, liveHandleOf(device), ...rest),
    );
  }

  /** What the compiler said, warnings included. */
  get log(): string {
    return this.buildInfo("log");
  }

  /** The program's binary for each device of the context, for {@linkcode Context.buildBinary}. */
  binaries(): Uint8Array<ArrayBuffer>[] {
    const binaries = this.info("binarySizes").map((size) => new Uint8Array(new ArrayBuffer(size)));
    const list = addresses(...binaries.map((binary) => Deno.UnsafePointer.of(binary)));
    checkStatus(
      "clGetProgramInfo(CL_PROGRAM_BINARIES)",
      opencl().clGetProgramInfo(this.handle, CL.PROGRAM_BINARIES, BigInt(list.length), list, null),
    );
    const order = this.info("devices");
    // PoCL lists a parent in place of its sub-devices.
    return this.context.devices.map(({ handle }) =>
      binaries[order.findIndex((each) => Deno.UnsafePointer.equals(each, handle))] ?? binaries[0]
    );
  }

  /**
   * Builds the program again with other options. All its kernels must have been released.
   *
   * @throws {BuildError} With the compiler's log.
   */
  rebuild(options: Pick<BuildOptions, "flags" | "argumentInfo"> = {}): void {
    checkOptions(options, { flags: true, argumentInfo: true });
    rebuild(this, options);
  }

  /** Creates the kernel with this name. */
  kernel(name: string): Kernel {
    const handle = created(
      `clCreateKernel("${name}")`,
      (status) => opencl().clCreateKernel(this.handle, cString(name), status),
    );
    return new Kernel(handle, this.context, name, this.#typedefs);
  }
}
