import { oneOf } from "./bounds.ts";
import { CL } from "./constants.ts";
import type { Context } from "./context.ts";
import { ContextResource } from "./context_resource.ts";
import { type Answer, query, type QueryName } from "./info.ts";
import { opencl } from "./library.ts";

/** What kernels may do with a buffer or an image, in the words of OpenCL C. */
export type Access = "read_only" | "write_only" | "read_write";

const ACCESS: Record<Access, number> = {
  read_only: CL.MEM_READ_ONLY,
  write_only: CL.MEM_WRITE_ONLY,
  read_write: CL.MEM_READ_WRITE,
};

/** The `cl_mem_flags` bit for an access. */
export function accessFlag(access: Access = "read_write"): number {
  return oneOf("access", ACCESS, access);
}

/** What buffers and images share. */
export abstract class Memory extends ContextResource {
  /** Answers a `clGetMemObjectInfo` query, such as `"size"`. */
  memoryInfo<Name extends QueryName<"memory">>(name: Name): Answer<"memory", Name> {
    const { clGetMemObjectInfo: get } = opencl();
    return query("memory", name, "clGetMemObjectInfo", (...rest) => get(this.handle, ...rest));
  }
}

/** Linear device memory. */
export class Buffer extends Memory {
  /** The size that was asked for, in bytes. */
  readonly size: number;

  /** @internal */
  constructor(handle: Deno.PointerObject, context: Context, size: number) {
    super(handle, "clReleaseMemObject", context);
    this.size = size;
  }
}
