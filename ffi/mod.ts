/** OpenCL for TypeScript. Other folders import it from here; the root `opencl.ts` says what is public. */
export { adoptDevice, type Adopted, adoptSystemMemory } from "./objects/adopt.ts";
export type { Argument } from "./programs/arguments.ts";
export type { BuildOptions, CompileOptions, SpirvOptions } from "./programs/building.ts";
export { captureOutput } from "./linux/capture.ts";
export type * from "./commands/command_options.ts";
export { CL } from "./bindings/constants.ts";
export {
  adoptContext,
  Context,
  findDevice,
  openContext,
  openContextOfType,
  type QueueOptions,
} from "./objects/context.ts";
export { ContextResource, rootOf } from "./objects/context_resource.ts";
export {
  Device,
  hasExtensionVersion,
  Platform,
  platforms,
  SubDevice,
  type UsmKind,
} from "./devices/device.ts";
export { BuildError, constantName, OpenCLError, statusName } from "./bindings/errors.ts";
export { DevicePointer } from "./objects/device_pointer.ts";
export type { Reached } from "./programs/indirect_access.ts";
export { USM_ALLOCATORS } from "./objects/usm.ts";
export * from "./bare/launches.ts";
export * from "./bare/objects.ts";
export { Event, type Profile, UserEvent } from "./objects/event.ts";
export { type MemoryGauge, memoryGauge } from "./devices/free_memory.ts";
export { beforeGuardPage } from "./linux/guard_page.ts";
export { Llvm } from "./linux/llvm.ts";
export * from "./linux/process_usage.ts";
export { bindCall, type BoundCall, Slot } from "./bound_calls.ts";
export { readHealth } from "./linux/health.ts";
export { pageAligned } from "./values/host.ts";
export {
  hasImagesFromBuffers,
  Image,
  type ImageOptions,
  type ImageRegion,
} from "./objects/image.ts";
export * from "./objects/image_format.ts";
export { versionText } from "./bindings/info.ts";
export { bindArguments, Kernel } from "./programs/kernel.ts";
export { DIRECT_DRIVER } from "./bindings/direct_driver.ts";
export { readRegistry } from "./windows/registry.ts";
export {
  libraryName,
  loaderLacks,
  MissingCallError,
  NoDeviceError,
  opencl,
  type Symbols,
} from "./bindings/library.ts";
export { Mapping } from "./objects/mapping.ts";
export {
  type Access,
  Buffer,
  type BufferOptions,
  Memory,
  type SubBufferOptions,
} from "./objects/memory.ts";
export { type Link, nvmlDevice, type Ratings } from "./linux/nvml.ts";
export { Program } from "./programs/program.ts";
export { QUERIES } from "./bindings/queries.ts";
export { Queue } from "./commands/queue.ts";
export { flushPending, queueOf } from "./commands/queue_state.ts";
export { drainForRelease, finishAndConfirm } from "./commands/draining.ts";
export { Resource } from "./objects/resource.ts";
export type { Properties } from "./values/properties.ts";
export { Sampler, type SamplerOptions } from "./objects/sampler.ts";
export { elementTypeOf, numeric, type ScalarName } from "./values/scalars.ts";
export * from "./devices/select.ts";
export { SharedMemory, type SharedMemoryOptions } from "./objects/shared_memory.ts";
export { ignoresSignal, keepingSignalHandlers } from "./linux/signals.ts";
export * from "./values/struct.ts";
export { addressOf, asBytes, bytesAt, stringAt } from "./values/addresses.ts";
export {
  addListener,
  type Call,
  type CallArgument,
  type CallResult,
  hasListeners,
  type HostEvent,
  type Listener,
} from "./bindings/listeners.ts";
export { DECLARATIONS, NEWER_THAN_HEADERS } from "./bindings/declarations.ts";
export { type CParameter, prototypeOf } from "./bindings/prototypes.ts";
export * as unchecked from "./unchecked.ts";
export {
  CommandBuffer,
  commandBufferVersion,
  hasLateProperties,
} from "./commands/command_buffer.ts";
export { createCallback, deliverCallbacks, type PreparedCall } from "./threads/callbacks.ts";
export type { CallbackKind, CallbackReply } from "./threads/callback_thread.ts";
export * from "./host_programs/mod.ts";
