/** Callbacks for the end of a context, and of shared memory. */
import { type Context, flushPending, openContext, unchecked } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectAddress, expectValue, expectValues, subcasesFrom } from "../../kit/checks/expect.ts";
import { Watch } from "./watch.ts";

const { addressOf } = unchecked;

function watchDestructor(t: Fixture, object: Context): Watch {
  const watch = new Watch(t, "the destructor callback", "object");
  unchecked.call("clSetContextDestructorCallback", { context: object, ...watch.given });
  return watch;
}

/** Three callbacks come after the release, the last one first, and each is given the object. */
async function checkRelease(t: Fixture, object: Context): Promise<void> {
  const watches = [1, 2, 3].map(() => watchDestructor(t, object));
  const address = addressOf(object);
  await watches[0].expectNoCall("the release");
  object.release();
  const calls = await Promise.all(watches.map((watch) => watch.expectCall()));
  if (calls.includes(undefined)) return;
  for (const args of calls) {
    expectAddress(t, "a callback's first argument", "its object", address, args![0]);
  }
  const order = [1, 2, 3].sort((a, b) => watches[a - 1].order - watches[b - 1].order);
  expectValue(t, "the order of the callbacks", [3, 2, 1], order);
}

export const contextSubcases = (): Subcase[] =>
  subcasesFrom({
    async empty(t): Promise<void> {
      using context = openContext(t.device);
      await checkRelease(t, context);
    },
    async withBuffer(t): Promise<void> {
      using context = openContext(t.device);
      using buffer = context.createBuffer(64);
      const watch = watchDestructor(t, context);
      unchecked.releaseAtOnce(context);
      await watch.expectNoCall("its buffer is released");
      buffer.release();
      await watch.expectCall();
    },
  });

/** With `reusesList`, the host's list of pointers is zeroed as soon as the call has returned, as it may be. */
async function checkSharedFree(t: Fixture, reusesList: boolean): Promise<void> {
  const pointers = [64, 128].map((size) => addressOf(t.context.createSharedMemory(size)));
  const list = BigUint64Array.from(pointers);
  // This also keeps the list alive, in case the driver reads it late.
  t.defer(() => list.fill(0n));
  const watch = new Watch(t, "the callback that frees shared memory", "sharedFree");
  const gate = t.context.createUserEvent();
  const given = { num_svm_pointers: list.length, svm_pointers: list, ...watch.given };
  const freed = unchecked.enqueue(t.queue, "clEnqueueSVMFree", given, [gate]);
  if (reusesList) list.fill(0n);
  flushPending(t.queue);
  await watch.expectNoCall("the command's wait list has completed");
  gate.succeed();
  freed.wait();
  const args = await watch.expectCall();
  if (!args) return;
  const [queue, ...received] = args;
  expectValue(t, "the callback's queue", addressOf(t.queue), queue);
  expectValue(t, "the callback's number of pointers", pointers.length, received.length);
  expectValues(t, "the callback's pointers", pointers, received, (n) => `pointer ${n}`);
}

export const sharedFreeSubcases = (): Subcase[] =>
  subcasesFrom({
    keptList: (t) => checkSharedFree(t, false),
    reusedList: (t) => checkSharedFree(t, true),
  });
