/** The kinds of memory that commands work on. */
import { CL, type Device, type ImageType, type UsmKind } from "../../../ffi/mod.ts";
import { needsImageType, needsSharedMemory, needsUsm } from "../../kit/device/requirements.ts";
import type { Triple } from "./sequence.ts";

/** Kinds of one family take the same calls. */
export type Family = "buffers" | "images" | "svm" | "usm";

/** What a command needs of its memory. `dereference` is the host's access without a command. */
export type Use = "hostRead" | "hostWrite" | "kernelRead" | "kernelWrite" | "dereference";

export interface MemoryKind {
  family: Family;
  /** For messages, such as `a pinned buffer`. */
  phrase: string;
  /** Its `cl_mem_flags`. Memory that does not get a host array from them is filled by a write. */
  flags: number;
  forbids?: readonly Use[];
  /** It is a sub-buffer, or a pointer into the middle of an allocation. */
  isPart?: boolean;
  /** Its host array begins at an odd address, rather than on a page. */
  isUnaligned?: boolean;
  /** Kernels are given its address on the device. */
  hasDeviceAddress?: boolean;
  image?: { type: ImageType; extent: Triple };
  /** The call that allocates USM. */
  allocator?: string;
  requires?(device: Device): string | false;
}

/** The bytes of each memory that is not an image. It is odd, so that no driver can round it. */
export const LINEAR_SIZE = 2051;
/** Every image has four channels of one byte. */
export const PIXEL_SIZE = 4;

const COPY = CL.MEM_COPY_HOST_PTR;

const buffer = (phrase: string, flags: number, more?: Partial<MemoryKind>): MemoryKind => ({
  family: "buffers",
  phrase,
  flags,
  ...more,
});

const BUFFERS: Record<string, MemoryKind> = {
  plain: buffer("a buffer", 0),
  copy_host_ptr: buffer("a buffer copied from a host array", COPY),
  alloc_host_ptr: buffer("a pinned buffer", CL.MEM_ALLOC_HOST_PTR),
  alloc_and_copy: buffer("a pinned buffer copied from a host array", CL.MEM_ALLOC_HOST_PTR | COPY),
  use_host_ptr: buffer("a buffer stored in a host array", CL.MEM_USE_HOST_PTR),
  use_odd_host_ptr: buffer("a buffer stored at an odd host address", CL.MEM_USE_HOST_PTR, {
    isUnaligned: true,
  }),
  read_only: buffer("a buffer that kernels may only read", CL.MEM_READ_ONLY | COPY, {
    forbids: ["kernelWrite"],
  }),
  write_only: buffer("a buffer that kernels may only write", CL.MEM_WRITE_ONLY | COPY, {
    forbids: ["kernelRead"],
  }),
  host_read_only: buffer("a buffer that the host may only read", CL.MEM_HOST_READ_ONLY | COPY, {
    forbids: ["hostWrite"],
  }),
  host_write_only: buffer("a buffer that the host may only write", CL.MEM_HOST_WRITE_ONLY | COPY, {
    forbids: ["hostRead"],
  }),
  host_no_access: buffer("a buffer that the host may not access", CL.MEM_HOST_NO_ACCESS | COPY, {
    forbids: ["hostRead", "hostWrite"],
  }),
  device_address: buffer("a buffer with a device address", 0, {
    hasDeviceAddress: true,
    requires: (device) => !device.hasDeviceAddresses && "the device has no device addresses",
  }),
};

const image = (type: ImageType, extent: Triple, flags: number, how: string = ""): MemoryKind => ({
  family: "images",
  phrase: `a ${type} image${how}`,
  flags,
  image: { type, extent },
  requires: (device) => needsImageType(device, type),
});

const IMAGES: Record<string, MemoryKind> = {
  "2D": image("2D", [13, 9, 1], 0),
  "2D_use_host_ptr": image("2D", [13, 9, 1], CL.MEM_USE_HOST_PTR, " stored in a host array"),
  "2D_alloc_host_ptr": image("2D", [13, 9, 1], CL.MEM_ALLOC_HOST_PTR | COPY, " in pinned memory"),
  "1D": image("1D", [61, 1, 1], COPY),
  "1Dbuffer": image("1Dbuffer", [61, 1, 1], COPY),
  "1Darray": image("1Darray", [13, 5, 1], 0),
  "2Darray": image("2Darray", [7, 5, 3], COPY),
  "3D": image("3D", [7, 5, 4], COPY),
};

const SVM: Record<string, MemoryKind> = {
  coarse: {
    family: "svm",
    phrase: "coarse-grained SVM",
    flags: CL.MEM_READ_WRITE,
    forbids: ["dereference"],
    requires: (device) => needsSharedMemory(device),
  },
  fine: {
    family: "svm",
    phrase: "fine-grained SVM",
    flags: CL.MEM_READ_WRITE | CL.MEM_SVM_FINE_GRAIN_BUFFER,
    requires: (device) => needsSharedMemory(device, "fine"),
  },
};

const usm = (kind: UsmKind, allocator: string): MemoryKind => ({
  family: "usm",
  phrase: `a ${kind} allocation of USM`,
  flags: 0,
  forbids: kind === "device" ? ["dereference"] : [],
  allocator,
  requires: (device) => needsUsm(device, kind),
});

const USM: Record<string, MemoryKind> = {
  device: usm("device", "clDeviceMemAllocINTEL"),
  host: usm("host", "clHostMemAllocINTEL"),
  shared: usm("shared", "clSharedMemAllocINTEL"),
};

/** Each kind, and then a part of each. */
const withParts = (
  kinds: Record<string, MemoryKind>,
  noun: string,
): Record<string, MemoryKind> => ({
  ...kinds,
  ...Object.fromEntries(
    Object.entries(kinds).map(([name, kind]) => [
      `sub_${name}`,
      { ...kind, phrase: `${noun} ${kind.phrase}`, isPart: true },
    ]),
  ),
});

/** By their names. The first of each family is its plainest. */
export const MEMORY_KINDS: Readonly<Record<string, MemoryKind>> = {
  ...withParts(BUFFERS, "a sub-buffer of"),
  ...IMAGES,
  ...withParts(SVM, "a pointer into"),
  ...withParts(USM, "a pointer into"),
};

export const kindsOf = (family: Family): string[] =>
  Object.keys(MEMORY_KINDS).filter((name) => MEMORY_KINDS[name].family === family);
