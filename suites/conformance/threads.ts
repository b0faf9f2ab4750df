/** Several host threads that use one context at once. Every call but those that set a kernel's arguments allows that. */
import { setTimeout as delay } from "node:timers/promises";
import {
  bindArguments,
  flushPending,
  type PreparedCall,
  type Queue,
  runOnThreads,
  unchecked,
} from "../../ffi/mod.ts";
import { check, type Fixture, needsCompiler, type Subcase, type Suite } from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import { expectValue, expectValues, subcasesFrom } from "../kit/checks/expect.ts";
import { times } from "../kit/numbers/inputs.ts";
import { openclApi } from "../kit/specification.ts";
import { expectStored, storing } from "./compiler/building.ts";

const { prepare } = unchecked;

const THREADS = 4;
const TURNS = { quick: 100, full: 5000 };
const LAUNCHES_IN_A_TURN = 3;

const COUNT = "kernel void count(global uint *own) { *own += 1; }";

/** Each thread launches a kernel of its own on a buffer of its own, and reads that back. */
async function checkEnqueue(t: Fixture, threads: number, queueFor: () => Queue): Promise<void> {
  const turns = TURNS[t.level];
  const program = t.context.build(COUNT);
  const counts = times(threads, () => new Uint32Array(1));
  const lists = counts.map((ptr): PreparedCall[] => {
    const command_queue = queueFor();
    const buffer = t.context.createBuffer(ptr);
    const kernel = program.kernel("count");
    bindArguments(kernel, [buffer]);
    const launch = prepare("clEnqueueNDRangeKernel", {
      command_queue,
      kernel,
      work_dim: 1,
      global_work_size: [1],
    });
    return [
      ...times(LAUNCHES_IN_A_TURN, () => launch),
      prepare("clFlush", { command_queue }),
      prepare("clEnqueueReadBuffer", { command_queue, buffer, blocking_read: 1, size: 4, ptr }),
    ];
  });
  await runOnThreads(lists, turns);
  expectValues(
    t,
    "the threads' counts of launches",
    counts.map(() => turns * LAUNCHES_IN_A_TURN),
    counts.map(([count]) => count),
  );
}

const enqueueSubcases = (): Subcase[] =>
  subcasesFrom({
    oneThread: (t) => checkEnqueue(t, 1, () => t.queue),
    ownQueues: (t) => checkEnqueue(t, THREADS, () => t.context.createQueue()),
    oneQueue: (t) => checkEnqueue(t, THREADS, () => t.queue),
  });

async function checkBuilds(t: Fixture, values: number[]): Promise<void> {
  const builds = await Promise.allSettled(
    values.map((value) => t.context.buildAsync(storing(String(value)))),
  );
  for (const [n, build] of builds.entries()) {
    if (build.status === "rejected") throw build.reason;
    expectStored(t, build.value, values[n]);
  }
}

// Not from the seed: a program in the compiler's cache would not be built at all.
const newValue = (): number => crypto.getRandomValues(new Uint32Array(1))[0] >>> 1;

const buildSubcases = (): Subcase[] =>
  subcasesFrom({
    oneThread: (t) => checkBuilds(t, [newValue()]),
    differentSources: (t) => checkBuilds(t, times(THREADS, newValue)),
    oneSource: (t) => checkBuilds(t, Array(THREADS).fill(newValue())),
  });

/** Each thread waits for one command, which a user event holds back, and then reads what that has written. */
async function checkWait(t: Fixture, threads: number): Promise<void> {
  const buffer = t.context.createBuffer(Uint32Array.of(0));
  const value = t.random.integer(1, 1000);
  const gate = t.context.createUserEvent();
  const filled = t.queue.fill(buffer, Uint32Array.of(value), { after: [gate], event: true });
  flushPending(t.queue);
  const seen = times(threads, () => new Uint32Array(1));
  const lists = seen.map((ptr) => [
    prepare("clWaitForEvents", { num_events: 1, event_list: [filled] }),
    prepare("clEnqueueReadBuffer", {
      command_queue: t.context.createQueue(),
      buffer,
      blocking_read: 1,
      size: 4,
      ptr,
    }),
  ]);
  await runOnThreads(lists, 1, () => delay(50).then(() => gate.succeed()));
  expectValues(t, "what the threads have read", seen.map(() => value), seen.map(([each]) => each));
}

/** The threads retain and release the same objects, whose counts of references must end as they began. */
async function checkReferences(t: Fixture, threads: number): Promise<void> {
  const memobj = t.context.createBuffer(64);
  const command_queue = t.context.createQueue();
  const event = t.context.createUserEvent();
  const program = t.context.build(COUNT);
  const kernel = program.kernel("count");
  const sampler = t.device.info("imageSupport") ? t.context.createSampler() : undefined;
  const counts = (): (number | undefined)[] => [
    memobj.memoryInfo("referenceCount"),
    command_queue.info("referenceCount"),
    event.info("referenceCount"),
    program.info("referenceCount"),
    kernel.kernelInfo("referenceCount"),
    sampler?.info("referenceCount"),
  ];
  const objects = {
    MemObject: { memobj },
    CommandQueue: { command_queue },
    Event: { event },
    Program: { program },
    Kernel: { kernel },
    Context: { context: t.context },
    Device: { device: t.device },
    ...sampler && { Sampler: { sampler } },
  };
  const calls = (["Retain", "Release"] as const).flatMap((verb) =>
    Object.entries(objects).map(([name, given]) =>
      prepare(`cl${verb}${name as keyof typeof objects}`, given)
    )
  );
  const before = counts();
  await runOnThreads(times(threads, () => calls), 20 * TURNS[t.level]);
  expectValue(t, "the counts of references", before, counts());
}

/** A check on one thread, which shows that its calls work at all, and then on several. */
const aloneAndTogether = (run: (t: Fixture, threads: number) => Promise<void>): Subcase[] =>
  subcasesFrom({ oneThread: (t) => run(t, 1), severalThreads: (t) => run(t, THREADS) });

const specification = openclApi("_multiple_host_threads");

export const threads: Suite = builtInSuite("threads", [
  check("build", {
    description: "Programs that several threads build at once are all right.",
    specification,
    requires: needsCompiler,
    subcases: buildSubcases,
  }),
  check("enqueue", {
    description:
      "No command is lost when several threads enqueue at once, on one queue or on several.",
    specification,
    requires: needsCompiler,
    subcases: enqueueSubcases,
  }),
  check("wait", {
    description:
      "Several threads that wait for one event all wake up, and only once it has completed.",
    specification,
    subcases: () => aloneAndTogether(checkWait),
  }),
  check("references", {
    description: "Counts of references stay right when several threads change them at once.",
    specification,
    requires: needsCompiler,
    subcases: () => aloneAndTogether(checkReferences),
  }),
]);
