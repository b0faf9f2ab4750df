/** What `sequences` does not check of shared virtual memory: addresses, and memory that is also something else. */
import {
  adoptSystemMemory,
  type Buffer,
  CL,
  type Device,
  type SharedMemory,
} from "../../ffi/mod.ts";
import { check, type Fixture, needsCompiler, type Subcase, type Suite } from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import { expectValue, expectValues, skipFor } from "../kit/checks/expect.ts";
import { LISTS } from "../kit/checks/linked_lists.ts";
import { needsSharedMemory } from "../kit/device/requirements.ts";
import { indices, times } from "../kit/numbers/inputs.ts";
import { openclApi } from "../kit/specification.ts";

type Grain = "coarse" | "fine";

const supportedGrains = ({ device }: Fixture): Grain[] =>
  (["coarse", "fine"] as const).filter((grain) => !needsSharedMemory(device, grain));

const inEachGrain = (run: (t: Fixture, fine: boolean) => void) => (t: Fixture): Subcase[] =>
  supportedGrains(t).map((grain) => ({ key: grain, run: (t) => run(t, grain === "fine") }));

/** Lets the host use shared memory: as it is if it is fine-grained, and else through a mapping. */
function onHost<T>(t: Fixture, memory: SharedMemory, use: (words: BigUint64Array) => T): T {
  t.queue.drain();
  using mapping = memory.fine ? undefined : t.queue.map(memory);
  return use(new BigUint64Array((mapping ?? memory).bytes.buffer));
}

/** Lists whose heads are an argument, and whose nodes are reached only through pointers. */
function checkPointers(t: Fixture, fine: boolean): void {
  skipFor(t, t.device.info("addressBits") !== 64 && "the device's pointers are not of 64 bits");
  const lists = 16;
  const length = 8;
  const heads = t.context.createSharedMemory(16 * lists, { fine });
  const nodes = t.context.createSharedMemory(16 * lists * length, { fine });
  const address = (node: number): bigint =>
    node >= 0 && node < lists * length ? nodes.pointer + BigInt(16 * node) : 0n;
  const values = times(lists * length, () => BigInt(t.random.uint32()));
  onHost(t, heads, (words) => words.set(times(lists, (list) => [address(list), 0n]).flat()));
  onHost(t, nodes, (words) => words.set(values.flatMap((value, n) => [address(n + lists), value])));

  const sums = t.context.createBuffer(8 * lists);
  const kernel = t.context.build(LISTS).kernel("reverse");
  kernel.reaches([nodes]);
  t.queue.run(kernel, [heads, sums], { global: lists });
  const expected = times(
    lists,
    (list) => values.filter((_, n) => n % lists === list).reduce((a, b) => a + b),
  );
  expectValues(t, "the lists' sums", expected, t.queue.read(sums, new BigUint64Array(lists)));
  const reversed = values.flatMap((value, n) => [address(n - lists), value]);
  onHost(t, nodes, (words) => expectValues(t, "the nodes' words", reversed, words));
  const lasts = times(lists, (list) => [address(lists * (length - 1) + list), 0n]).flat();
  onHost(t, heads, (words) => expectValues(t, "the heads' words", lasts, words));
}

/** An argument that was shared memory becomes a buffer, after that memory has been freed. */
function checkRebinding(t: Fixture, fine: boolean): void {
  const kernel = t.kernel("kernel void add_one(global int *x) { *x += 1; }", "add_one");
  const shared = t.context.createSharedMemory(4, { fine });
  t.queue.fill(shared, Int32Array.of(0));
  t.queue.run(kernel, [shared], { global: 1 });
  shared.release();
  const buffer = t.context.createBuffer(Int32Array.of(41));
  t.queue.run(kernel, [buffer], { global: 1 });
  expectValue(t, "the buffer's value", 42, t.queue.read(buffer, new Int32Array(1))[0]);
}

function checkAlignment(t: Fixture, fine: boolean): void {
  for (const alignment of [0, 8, 32, 128]) {
    const { pointer } = t.context.createSharedMemory(3, { fine, alignment });
    const wanted = alignment || (t.device.embedded ? 64 : 128);
    expectValue(t, `an address modulo ${wanted}`, 0, pointer % BigInt(wanted));
  }
}

const ADD_ONE = "kernel void add_one(global int *x) { x[get_global_id(0)] += 1; }";
const WORDS = 64;

/** Shared memory that holds 0, 1, 2 and so on. */
function numbered(t: Fixture, fine: boolean): SharedMemory {
  const memory = t.context.createSharedMemory(4 * WORDS, { fine });
  t.queue.write(memory, Int32Array.from(indices(WORDS)));
  return memory;
}

/** Each launch has a new kernel, so that a driver which keeps freed arguments fails `rebinding` alone. */
function addOne(t: Fixture, memory: SharedMemory | Buffer): void {
  t.queue.run(t.context.build(ADD_ONE).kernel("add_one"), [memory], { global: WORDS });
}

const expectAdded = (t: Fixture, added: number, actual: Int32Array): void =>
  expectValues(t, "the words", times(WORDS, (n) => n + added), actual);

function checkBuffer(t: Fixture, fine: boolean): void {
  const memory = numbered(t, fine);
  const buffer = memory.asBuffer();
  expectValue(t, "CL_MEM_USES_SVM_POINTER", true, buffer.memoryInfo("usesSvmPointer"));
  addOne(t, buffer);
  expectAdded(t, 1, t.queue.read(memory, new Int32Array(WORDS)));
  addOne(t, memory);
  expectAdded(t, 2, t.queue.read(buffer, new Int32Array(WORDS)));
}

function checkSystemAllocation(t: Fixture): void {
  const words = Int32Array.from(indices(WORDS));
  addOne(t, adoptSystemMemory(t.context, words));
  t.queue.drain();
  expectAdded(t, 1, words);
}

const needsSystemMemory = (device: Device): string | false =>
  needsSharedMemory(device) ||
  !(device.info("svmCapabilities") & CL.DEVICE_SVM_FINE_GRAIN_SYSTEM) &&
    "the device cannot use the system's allocations";

const requires = (device: Device): string | false => needsSharedMemory(device);

export const svm: Suite = builtInSuite("svm", [
  check("pointers", {
    description:
      "Pointers that are stored in shared virtual memory mean the same to host and device.",
    specification: openclApi("clSetKernelExecInfo"),
    requires: (device) => requires(device) || needsCompiler(device),
    subcases: inEachGrain(checkPointers),
  }),
  check("rebinding", {
    description: "A buffer can take the place of shared memory as a kernel's argument.",
    specification: openclApi("clSetKernelArg"),
    requires,
    subcases: inEachGrain(checkRebinding),
  }),
  check("buffer", {
    description: "A buffer over shared memory has the same contents as that memory.",
    specification: openclApi("clCreateBuffer"),
    requires: (device) => requires(device) || needsCompiler(device),
    subcases: inEachGrain(checkBuffer),
  }),
  check("system", {
    description: "A kernel can use memory that the host has allocated in the ordinary way.",
    specification: openclApi("shared-virtual-memory"),
    requires: (device) => needsSystemMemory(device) || needsCompiler(device),
    run: checkSystemAllocation,
  }),
  check("alignment", {
    description: "clSVMAlloc gives the alignment that is asked for.",
    specification: openclApi("clSVMAlloc"),
    requires,
    subcases: inEachGrain(checkAlignment),
  }),
]);
