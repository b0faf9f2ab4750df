import { CL } from "./constants.ts";
import type { Context } from "./context.ts";
import { ContextResource } from "./context_resource.ts";
import { BuildError, created } from "./errors.ts";
import { cString } from "./host.ts";
import { query } from "./info.ts";
import { Kernel } from "./kernel.ts";
import { opencl } from "./library.ts";
import { addresses } from "./resource.ts";
import { keepingSignalHandlers } from "./signals.ts";
import { typedefsOf } from "./typedefs.ts";

/** Compiled OpenCL C. Its kernels outlive it. */
export class Program extends ContextResource {
  readonly #typedefs: ReadonlyMap<string, string>;

  /** @internal */
  constructor(handle: Deno.PointerObject, context: Context, source: string) {
    super(handle, "clReleaseProgram", context);
    this.#typedefs = typedefsOf(source);
  }

  /** What the compiler said, warnings included. */
  get log(): string {
    return query(
      "program",
      "log",
      "clGetProgramBuildInfo",
      (...rest) => opencl().clGetProgramBuildInfo(this.handle, this.context.device.handle, ...rest),
    );
  }

  /** One of its kernels, by name. */
  kernel(name: string): Kernel {
    const handle = created(
      `clCreateKernel("${name}")`,
      (status) => opencl().clCreateKernel(this.handle, cString(name), status),
    );
    return new Kernel(handle, this.context, name, this.#typedefs);
  }
}

/** Sources that the driver is reading through a bare pointer, which keeps nothing alive. */
const sourcesInUse = new Set<Uint8Array>();

/** Creates and builds a program, or throws with the log. */
export function buildProgram(context: Context, source: string, flags: string): Program {
  // PoCL reads past the end of the flags for the missing operand.
  const dangling = flags.match(/(?:^|\s)(-[DI])\s*$/)?.[1];
  if (dangling) throw new BuildError(CL.INVALID_BUILD_OPTIONS, `${dangling} needs an operand`);
  const { clBuildProgram, clCreateProgramWithSource } = opencl();
  const text = cString(source);
  const list = addresses(Deno.UnsafePointer.of(text));
  const handle = created("clCreateProgramWithSource", (status) => {
    const owner = context.handle;
    sourcesInUse.add(text);
    const program = clCreateProgramWithSource(owner, 1, list, null, status);
    sourcesInUse.delete(text);
    return program;
  });
  const program = new Program(handle, context, source);
  // Arguments are checked against the parameters' types, which drivers keep only on request.
  const options = cString(`-cl-kernel-arg-info ${flags}`.trim());
  const devices = addresses(context.device.handle);
  const status = keepingSignalHandlers(() =>
    clBuildProgram(handle, 1, devices, options, null, null)
  );
  if (status === CL.SUCCESS) return program;
  using failed = program;
  throw new BuildError(status, failed.log);
}
