/**
 * OpenCL for TypeScript: devices, contexts, buffers, images, programs and queues, with their arguments
 * checked. Objects are made by a {@linkcode Context}; the classes are exported for `instanceof`.
 *
 * @example
 * ```ts
 * import { Buffer, openContext } from "@acme/clbench/opencl";
 * import assert from "node:assert/strict";
 *
 * using context = openContext();
 * assert.ok(context.createBuffer(1024) instanceof Buffer);
 * ```
 *
 * @module
 */
export {
  adoptContext,
  adoptDevice,
  Buffer,
  BuildError,
  CL,
  CommandBuffer,
  Context,
  ContextResource,
  Device,
  DevicePointer,
  Event,
  Image,
  Kernel,
  Mapping,
  Memory,
  NoDeviceError,
  opencl,
  OpenCLError,
  openContext,
  openContextOfType,
  pageAligned,
  Platform,
  platforms,
  Program,
  Queue,
  Resource,
  Sampler,
  SharedMemory,
  struct,
  SubDevice,
  UserEvent,
} from "./ffi/mod.ts";
export type {
  Access,
  Adopted,
  Argument,
  BufferOptions,
  BufferRange,
  BuildOptions,
  CommandOptions,
  CompileOptions,
  CopyOptions,
  DeviceIdentity,
  DeviceType,
  ImageBufferOptions,
  ImageCopyOptions,
  ImageFormat,
  ImageMapOptions,
  ImageOptions,
  ImageRegion,
  ImageTransferOptions,
  ImageType,
  LaunchOptions,
  MapAccess,
  MapOptions,
  Member,
  Members,
  MemberValue,
  MigrateOptions,
  Only,
  Profile,
  Properties,
  QueueOptions,
  Reached,
  Recorded,
  RectangleCopyOptions,
  RectangleOptions,
  RectanglePlace,
  SamplerOptions,
  ScalarName,
  SharedMemoryOptions,
  SpirvOptions,
  Struct,
  SubBufferOptions,
  Symbols,
  TransferOptions,
  UsmKind,
} from "./ffi/mod.ts";
