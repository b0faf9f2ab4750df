import type { OwnedHandle } from "../bindings/errors.ts";
import { ContextResource } from "./context_resource.ts";

/**
 * The address of a byte of a buffer on one device (`cl_ext_buffer_device_address`). A kernel on that
 * device takes it as an argument. It is released with its buffer.
 */
export class DevicePointer extends ContextResource {
  /** Made by {@linkcode Buffer.devicePointer}. */
  constructor(address: OwnedHandle, buffer: ContextResource) {
    super(address, null, buffer.context, buffer);
  }

  /** The address, to be stored in a pointer that a kernel follows. */
  get pointer(): bigint {
    return Deno.UnsafePointer.value(this.handle);
  }
}
