/** OpenCL for TypeScript. Other folders import it from here; the root `mod.ts` says what is public. */
export type { Argument } from "./arguments.ts";
export type {
  BufferRange,
  CommandOptions,
  LaunchOptions,
  MapAccess,
  Only,
  Recorded,
  TransferOptions,
} from "./command_options.ts";
export { CL } from "./constants.ts";
export { type BufferOptions, type Context, openContext } from "./context.ts";
export type { ContextResource } from "./context_resource.ts";
export { type Device, type Platform, platforms } from "./device.ts";
export { BuildError, OpenCLError } from "./errors.ts";
export type { Event, Profile } from "./event.ts";
export { type MemoryGauge, memoryGauge } from "./free_memory.ts";
export { pageAligned } from "./host.ts";
export type { Image, ImageOptions, ImageRegion } from "./image.ts";
export * from "./image_format.ts";
export { QUERIES } from "./info.ts";
export type { Kernel } from "./kernel.ts";
export { libraryName, NoDeviceError, opencl, type Symbols } from "./library.ts";
export type { Mapping } from "./mapping.ts";
export type { Access, Buffer, Memory } from "./memory.ts";
export { type Link, nvmlDevice } from "./nvml.ts";
export type { Program } from "./program.ts";
export type { Queue } from "./queue.ts";
export type { Resource } from "./resource.ts";
export type { Sampler, SamplerOptions } from "./sampler.ts";
export type { ScalarName } from "./scalars.ts";
export * from "./select.ts";
export { ignoresSignal } from "./signals.ts";
export * from "./struct.ts";
export { traceCallsTo, traceRemark } from "./trace.ts";
