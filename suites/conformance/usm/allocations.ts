/** What `clGetMemAllocInfoINTEL` says of allocations, how they are aligned, and when they are freed. */
import {
  type Argument,
  CL,
  type Device,
  type SharedMemory,
  unchecked,
  type UsmKind,
} from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture, Subcase } from "../../../runner/mod.ts";
import {
  expectAligned,
  expectValue,
  failValue,
  skipFor,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { needsOutOfOrder } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { freshKernel } from "./kernels.ts";

/** No driver's granularity divides it. */
const SIZE = 1001;

const TYPES = {
  host: CL.MEM_TYPE_HOST_INTEL,
  device: CL.MEM_TYPE_DEVICE_INTEL,
  shared: CL.MEM_TYPE_SHARED_INTEL,
};

/** The subcases of a table for each kind that the device has. */
const inEachKind = (
  device: Device,
  table: (usm: UsmKind) => Record<string, Subcase["run"]>,
): Subcase[] =>
  device.usm.flatMap((usm) =>
    subcasesFrom(table(usm)).map(({ key, run }) => ({ key: `${usm}/${key}`, run }))
  );

const baseOf = (t: Fixture, address: bigint): bigint =>
  unchecked.addressIn(t.context.allocationInfo(address, "basePtr"));

function expectInfo(
  t: Fixture,
  address: bigint,
  name: "type" | "size" | "flags",
  expected: number,
): void {
  expectValue(
    t,
    `CL_MEM_ALLOC_${name.toUpperCase()}_INTEL`,
    expected,
    t.context.allocationInfo(address, name),
  );
}

function expectDevice(t: Fixture, address: bigint, device: Device | null): void {
  const actual = unchecked.addressIn(t.context.allocationInfo(address, "device"));
  expectValue(t, "CL_MEM_ALLOC_DEVICE_INTEL", unchecked.addressOf(device), actual);
}

function expectUnknown(t: Fixture, address: bigint): void {
  expectInfo(t, address, "type", CL.MEM_TYPE_UNKNOWN_INTEL);
  expectValue(t, "CL_MEM_ALLOC_BASE_PTR_INTEL", 0n, baseOf(t, address));
  expectInfo(t, address, "size", 0);
  expectInfo(t, address, "flags", 0);
  expectDevice(t, address, null);
}

/** The allocation has neighbours of other sizes, for a driver's search to mistake it for. */
function checkInside(t: Fixture, usm: UsmKind, offset: number): void {
  const [, { pointer }] = [64, SIZE, 256].map((size) =>
    t.context.createSharedMemory(size, { usm })
  );
  const address = pointer + BigInt(offset);
  expectInfo(t, address, "type", TYPES[usm]);
  expectValue(t, "CL_MEM_ALLOC_BASE_PTR_INTEL", pointer, baseOf(t, address));
  expectInfo(t, address, "size", SIZE);
  expectInfo(t, address, "flags", 0);
}

/** The values of `CL_MEM_ALLOC_FLAGS_INTEL` that are valid for a kind, by name. */
const validFlags = (usm: UsmKind): Record<string, number> => ({
  none: 0,
  writeCombined: CL.MEM_ALLOC_WRITE_COMBINED_INTEL,
  ...usm === "shared" && {
    onDevice: CL.MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL,
    onHost: CL.MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL,
  },
});

function checkFlags(t: Fixture, usm: UsmKind, flags: number): void {
  const properties = [[CL.MEM_ALLOC_FLAGS_INTEL, flags]] as const;
  expectInfo(t, t.context.createSharedMemory(SIZE, { usm, properties }).pointer, "flags", flags);
}

/** Queries inside allocations, and at addresses that belong to none. */
export function querySubcases({ device }: Fixture): Subcase[] {
  const ofAllocations = inEachKind(device, (usm) => {
    const allocate = (t: Fixture): SharedMemory => t.context.createSharedMemory(SIZE, { usm });
    return {
      base: (t) => checkInside(t, usm, 0),
      interior: (t) => checkInside(t, usm, 333),
      lastByte: (t) => checkInside(t, usm, SIZE - 1),
      // The address is odd, so no other allocation begins there.
      pastTheEnd: (t) => expectUnknown(t, allocate(t).pointer + BigInt(SIZE)),
      freed(t): void {
        const memory = allocate(t);
        const { pointer } = memory;
        memory.release();
        expectUnknown(t, pointer);
      },
      device: (t) => expectDevice(t, allocate(t).pointer, usm === "host" ? null : t.device),
      ...Object.fromEntries(
        Object.entries(validFlags(usm)).map((
          [name, flags],
        ) => [`flags/${name}`, (t: Fixture) => checkFlags(t, usm, flags)]),
      ),
    };
  });
  return [
    ...ofAllocations,
    ...subcasesFrom({
      "foreign/array": (t) => expectUnknown(t, unchecked.addressOf(new Uint8Array(SIZE))),
      "foreign/null": (t) => expectUnknown(t, 0n),
    }),
  ];
}

/** Several small allocations are made, since one may be aligned by chance. */
function checkAlignment(t: Fixture, usm: UsmKind, alignment: number): void {
  const wanted = alignment || (t.device.embedded ? 64 : 128);
  for (const { pointer } of times(4, () => t.context.createSharedMemory(3, { usm, alignment }))) {
    expectAligned(t, "the allocation's address", pointer, wanted);
  }
}

/** The default alignment, which is that of the largest type, and each one that can be asked for. */
export const alignmentSubcases = ({ device }: Fixture): Subcase[] =>
  inEachKind(device, (usm) => ({
    default: (t) => checkAlignment(t, usm, 0),
    given(t): void {
      for (let bytes = 1; bytes <= (t.device.embedded ? 64 : 128); bytes *= 2) {
        checkAlignment(t, usm, bytes);
      }
    },
  }));

/** A kernel that ends too soon can only hide a fault. On a GPU, each turn may cross the link. */
const TURNS = { least: 256, most: 2 ** 26, seconds: 0.08 };

/**
 * Frees an allocation that a running kernel reads: as its `argument`, or through a stored pointer by the kind's
 * `flag`. With `outOfOrder` it is an argument, and a quick command follows that need not wait for the kernel.
 */
function checkBlockingFree(
  t: Fixture,
  usm: UsmKind,
  use: "argument" | "flag" | "outOfOrder",
): void {
  const outOfOrder = use === "outOfOrder";
  skipFor(t, outOfOrder && needsOutOfOrder(t.device));
  const queue = t.context.createQueue({ outOfOrder });
  const kernel = freshKernel(t, "spin");
  const node = t.context.createSharedMemory(16, { usm });
  queue.write(node, BigUint64Array.of(0n, 1n));
  const head = use === "flag" ? t.context.createSharedMemory(16, { usm }) : node;
  if (use === "flag") {
    queue.write(head, BigUint64Array.of(node.pointer, 0n));
    kernel.reaches([usm]);
  }
  const [out, other] = times(2, () => t.context.createBuffer(8));
  // The kernel takes no pointer from the memory that is freed, so that an early free does not crash it.
  const args = (turns: number): Argument[] => [head, out, turns, Number(head !== node)];
  const turns = t.calibrate(TURNS, (count) => queue.run(kernel, args(count), { global: 1 }));
  const launch = queue.run(kernel, args(turns), { global: 1, event: true });
  if (outOfOrder) queue.fill(other, Uint8Array.of(0));
  queue.flush();
  unchecked.call(
    "clMemBlockingFreeINTEL",
    { context: t.context, ptr: unchecked.disown(node) },
    t.device.platform,
  );
  const status = launch.info("status");
  if (status === CL.COMPLETE) return;
  const message = "clMemBlockingFreeINTEL returned before the end of a kernel that uses the memory";
  failValue(t, "the kernel's status", CL.COMPLETE, status, message);
}

/** A blocking free under a running kernel, for each kind and each way of using it. */
export const blockingFreeSubcases = ({ device }: Fixture): BuiltInSubcase[] =>
  inEachKind(device, (usm) => ({
    argument: (t) => checkBlockingFree(t, usm, "argument"),
    flag: (t) => checkBlockingFree(t, usm, "flag"),
    outOfOrder: (t) => checkBlockingFree(t, usm, "outOfOrder"),
  }));
