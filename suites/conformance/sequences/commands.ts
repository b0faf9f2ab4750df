/** The vocabulary: every command, for each family of memory that has it. */
import { CL, commandBufferVersion, type Device } from "../../../ffi/mod.ts";
import { needsCompiler } from "../../../runner/mod.ts";
import { needsVersion } from "../../kit/device/requirements.ts";
import type { Effect, Setting } from "./lowering/effect.ts";
import * as launches from "./lowering/launches.ts";
import * as maps from "./lowering/maps.ts";
import * as transfers from "./lowering/transfers.ts";
import type { Family, MemoryKind, Use } from "./memory_kinds.ts";

export interface Command {
  /** The family of the memory that it is about. */
  family: Family;
  /** The OpenCL function, for descriptions and for the link to its rules. */
  call: string;
  /** What it needs of the memory that it reads, and of the one that it writes. It has only the sides that are given. */
  source?: readonly Use[];
  target?: readonly Use[];
  /** This side is a buffer, and only helps the other one to show. */
  partner?: "source" | "target";
  /** Default: one row, or in an image any box. An `interleaved` box has its rows between those of its copy. */
  shape?: "rectangle" | "interleaved" | "pattern";
  /** A launch has a multiple of these sizes, and an offset. */
  group?: readonly number[];
  /** A launch has exactly this many work-items, since PoCL compiles a kernel anew for each size of group. */
  items?: number;
  canBlock?: boolean;
  /** Command buffers have it, from this patch of version 0.9 on. */
  recordableSince?: number;
  /** The host does it without enqueueing anything. */
  isImmediate?: boolean;
  /** It changes no memory, so only its circumstances can go wrong. */
  isEmpty?: boolean;
  /** Its memory is mapped or freed by the time that it is enqueued, so nothing may be written there just before. */
  ownsMemory?: boolean;
  accepts?(kind: MemoryKind): boolean;
  requires?(device: Device): string | false;
  prepare(setting: Setting): Effect;
}

type Entry = Omit<Command, "family" | "call">;
type Calls = Partial<Record<Family, string>>;

const READ = { source: ["hostRead"], canBlock: true } as const;
const WRITE = { target: ["hostWrite"], canBlock: true } as const;
const COPY = { source: [], target: [], recordableSince: 0 } as const;
const read: Entry["prepare"] = (setting) => transfers.transfer("Read", setting);
const write: Entry["prepare"] = (setting) => transfers.transfer("Write", setting);

const MEMCPY: Calls = { svm: "clEnqueueSVMMemcpy", usm: "clEnqueueMemcpyINTEL" };
const MAPS: Calls = {
  buffers: "clEnqueueMapBuffer",
  images: "clEnqueueMapImage",
  svm: "clEnqueueSVMMap",
};
const LAUNCH = "clEnqueueNDRangeKernel";
const LAUNCHING = { recordableSince: 0, requires: needsCompiler } as const;

const launch = (group?: readonly number[]): Entry => ({
  ...LAUNCHING,
  target: ["kernelRead", "kernelWrite"],
  ...group ? { group } : { group: [1], items: 16 },
  prepare: launches.add(group),
});

const move = (partner: "source" | "target"): Entry => ({
  ...LAUNCHING,
  source: ["kernelRead"],
  target: ["kernelWrite"],
  partner,
  accepts: ({ image }) => !image || image.type === "2D",
  prepare: launches.move,
});

const ordering = (call: string): Command => ({
  family: "buffers",
  call,
  source: [],
  isEmpty: true,
  accepts: ({ flags, isPart, hasDeviceAddress }) => !flags && !isPart && !hasDeviceAddress,
  prepare: () => ({ call: [call, {}] }),
});

/** Each command's name, its call in each family, and what it is. */
const TABLE: readonly [name: string, calls: Calls, entry: Entry][] = [
  ["read", { buffers: "clEnqueueReadBuffer", images: "clEnqueueReadImage", ...MEMCPY }, {
    ...READ,
    prepare: read,
  }],
  ["write", { buffers: "clEnqueueWriteBuffer", images: "clEnqueueWriteImage", ...MEMCPY }, {
    ...WRITE,
    prepare: write,
  }],
  ["fill", {
    buffers: "clEnqueueFillBuffer",
    images: "clEnqueueFillImage",
    svm: "clEnqueueSVMMemFill",
    usm: "clEnqueueMemFillINTEL",
  }, { target: [], shape: "pattern", recordableSince: 0, prepare: transfers.fill }],
  ["copy", { buffers: "clEnqueueCopyBuffer", images: "clEnqueueCopyImage", ...MEMCPY }, {
    ...COPY,
    prepare: transfers.copy(false),
  }],
  ["readRect", { buffers: "clEnqueueReadBufferRect" }, {
    ...READ,
    shape: "rectangle",
    prepare: read,
  }],
  ["writeRect", { buffers: "clEnqueueWriteBufferRect" }, {
    ...WRITE,
    shape: "rectangle",
    prepare: write,
  }],
  ["copyRect", { buffers: "clEnqueueCopyBufferRect" }, {
    ...COPY,
    shape: "rectangle",
    prepare: transfers.copy(true),
  }],
  ["interleaved", { buffers: "clEnqueueCopyBufferRect" }, {
    ...COPY,
    shape: "interleaved",
    prepare: transfers.copy(true),
  }],
  ["toBuffer", { images: "clEnqueueCopyImageToBuffer" }, {
    ...COPY,
    partner: "target",
    prepare: transfers.copy(false),
  }],
  ["fromBuffer", { images: "clEnqueueCopyBufferToImage" }, {
    ...COPY,
    partner: "source",
    prepare: transfers.copy(false),
  }],
  ["mapRead", MAPS, { ...READ, prepare: maps.map(CL.MAP_READ) }],
  ["mapWrite", MAPS, {
    target: ["hostRead", "hostWrite"],
    canBlock: true,
    prepare: maps.map(CL.MAP_READ | CL.MAP_WRITE),
  }],
  ["mapOverwrite", MAPS, { ...WRITE, prepare: maps.map(CL.MAP_WRITE_INVALIDATE_REGION) }],
  ["unmap", {
    buffers: "clEnqueueUnmapMemObject",
    images: "clEnqueueUnmapMemObject",
    svm: "clEnqueueSVMUnmap",
  }, { target: ["hostRead", "hostWrite"], ownsMemory: true, prepare: maps.unmap }],
  ["migrate", { buffers: "clEnqueueMigrateMemObjects", images: "clEnqueueMigrateMemObjects" }, {
    source: [],
    prepare: transfers.migrate,
  }],
  ["migrate", { svm: "clEnqueueSVMMigrateMem", usm: "clEnqueueMigrateMemINTEL" }, {
    source: [],
    accepts: ({ allocator }) => !allocator || allocator.includes("Shared"),
    requires: (device) => needsVersion(device, 2.1),
    prepare: transfers.migrate,
  }],
  ["kernel", { buffers: LAUNCH, svm: LAUNCH, usm: LAUNCH }, launch()],
  ["kernel1D", { buffers: LAUNCH }, launch([4])],
  ["kernel2D", { buffers: LAUNCH }, launch([2, 3])],
  ["kernel3D", { buffers: LAUNCH }, launch([3, 1, 2])],
  ["kernelRead", { buffers: LAUNCH, images: LAUNCH }, move("target")],
  ["kernelWrite", { buffers: LAUNCH, images: LAUNCH }, move("source")],
  ["create", {
    buffers: "clCreateBuffer",
    images: "clCreateImage",
    svm: "clSVMAlloc",
    usm: "clDeviceMemAllocINTEL",
  }, { source: [], isImmediate: true, prepare: () => ({}) }],
  ["unmapped", { svm: "clSVMAlloc", usm: "clHostMemAllocINTEL" }, {
    target: ["dereference"],
    isImmediate: true,
    prepare: maps.dereference,
  }],
  ["free", { svm: "clEnqueueSVMFree" }, { source: [], ownsMemory: true, prepare: transfers.free }],
];

/** Command buffers have no fills and copies of USM, and got those of SVM late. */
function inFamily(family: Family, call: string, entry: Entry): Command {
  const command = { ...entry, family, call };
  if (call === LAUNCH || entry.recordableSince === undefined) return command;
  return { ...command, recordableSince: { buffers: 0, images: 0, svm: 4, usm: undefined }[family] };
}

/** By their ids, such as `buffers/read`. */
export const COMMANDS: Readonly<Record<string, Command>> = {
  "queue/marker": ordering("clEnqueueMarkerWithWaitList"),
  "queue/barrier": ordering("clEnqueueBarrierWithWaitList"),
  ...Object.fromEntries(
    (["buffers", "images", "svm", "usm"] as const).flatMap((family) =>
      TABLE.flatMap(([name, calls, entry]) =>
        calls[family] ? [[`${family}/${name}`, inFamily(family, calls[family], entry)]] : []
      )
    ),
  ),
};

/** The reason why a device's command buffers cannot record a command. */
export function needsRecording(device: Device, { recordableSince = 0 }: Command): string | false {
  const [major, , patch] = commandBufferVersion(device)!;
  return major === 0 && patch < recordableSince && "its command buffers lack this command";
}

/** What an event says that its command is, by the call without `clEnqueue`. */
export function commandTypeOf(call: string): number {
  const name = call.slice("clEnqueue".length).replace("WithWaitList", "");
  const irregular: Record<string, number> = {
    NDRangeKernel: CL.COMMAND_NDRANGE_KERNEL,
    SVMMemFill: CL.COMMAND_SVM_MEMFILL,
    MemFillINTEL: CL.COMMAND_MEMFILL_INTEL,
    MigrateMemINTEL: CL.COMMAND_MIGRATEMEM_INTEL,
  };
  const words = name.replace(/(?<=[a-z]|^SVM)(?=[A-Z])/g, "_").toUpperCase();
  return irregular[name] ?? CL[`COMMAND_${words}` as keyof typeof CL];
}
