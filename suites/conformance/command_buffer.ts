/** `cl_khr_command_buffer`: arguments, many replays and their speed. `sequences` records each command. */
import { setTimeout as delay } from "node:timers/promises";
import { bindArguments, CL, type CommandBuffer, type Device, type Event } from "../../ffi/mod.ts";
import {
  check,
  type Fixture,
  measure,
  needsCompiler,
  type Subcase,
  type Suite,
} from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import { expectValue, expectValues, subcasesFrom } from "../kit/checks/expect.ts";
import { retryingRefusal } from "../kit/checks/momentary.ts";
import { needsCommandBuffers } from "../kit/device/requirements.ts";
import { DRIFT } from "../kit/measurements/figures.ts";
import { openclApi } from "../kit/specification.ts";

const REPLAYS = { quick: 3000, full: 100_000 };
/** The launches in a command buffer that is timed, and the replays in one sample. */
const LAUNCHES = 32;
const BATCHES = { least: 2, most: 256, seconds: 0.05 };

const requires = (device: Device): string | false =>
  needsCommandBuffers(device) || needsCompiler(device);

/** Long enough for a driver to have noticed that a replay has ended. */
const REST_MILLISECONDS = 100;

/** Makes a replay that is not the first. A driver refuses it while it takes the last one to be pending. */
const replayAgain = <T>(t: Fixture, replay: () => T): T =>
  retryingRefusal(t, CL.INVALID_OPERATION, replay);

/** Each launch keeps the arguments that its kernel had when it was recorded. */
function checkArguments(t: Fixture): void {
  const kernel = t.kernel(
    "kernel void store(global int *out, int at, int value) { out[at] = value; }",
    "store",
  );
  const out = t.context.createBuffer(new Int32Array(3));
  const commands = t.queue.createCommandBuffer();
  for (const at of [0, 1]) commands.run(kernel, [out, at, 10 + at], { global: 1 });
  bindArguments(kernel, [out, 2, 12]);
  t.queue.replay(commands);
  expectValues(t, "the stored values", [10, 11, 0], t.queue.read(out, new Int32Array(3)));
}

/** A command buffer of launches that each add 1 to a counter. */
function counting(
  t: Fixture,
  launches: number,
): { commands: CommandBuffer; enqueue(): void; count(): number } {
  const kernel = t.kernel("kernel void count(global uint *n) { *n += 1; }", "count");
  const counter = t.context.createBuffer(Uint32Array.of(0));
  const commands = t.queue.createCommandBuffer();
  const launchOn = (sink: Pick<CommandBuffer, "run">): void => {
    for (let n = 0; n < launches; n++) sink.run(kernel, [counter], { global: 1 });
  };
  launchOn(commands);
  return {
    commands,
    enqueue: () => launchOn(t.queue),
    count: () => t.queue.read(counter, new Uint32Array(1))[0],
  };
}

/** Replays a command buffer very often, each time as soon as `awaitEnd` shows that the last replay has ended. */
function checkReplays(t: Fixture, awaitEnd: (event: Event) => void): void {
  const { commands, count } = counting(t, 1);
  const replays = REPLAYS[t.level];
  const replay = (): Event => t.queue.replay(commands, { event: true });
  let last: Event | undefined;
  for (let n = 0; n < replays; n++) {
    // Nothing may come between the end of one replay and the next.
    const event = last ? replayAgain(t, replay) : replay();
    last?.release();
    t.step();
    awaitEnd(last = event);
  }
  expectValue(t, "the count of replays", replays, count());
}

/** Replays a command buffer a second time, well after the first has ended. */
async function checkRestedReplay(t: Fixture): Promise<void> {
  const { commands, count } = counting(t, 1);
  t.queue.replay(commands, { event: true }).wait();
  await delay(REST_MILLISECONDS);
  t.queue.replay(commands);
  expectValue(t, "the count of replays", 2, count());
}

const replaySubcases = (): Subcase[] =>
  subcasesFrom({
    polled: (t) =>
      checkReplays(t, (event) => {
        while (!event.complete);
      }),
    awaited: (t) => checkReplays(t, (event) => event.wait()),
    rested: checkRestedReplay,
  });

const gain = measure("launch", {
  description:
    "The time that a tiny kernel takes in a batch that is replayed, and in one that is enqueued.",
  requires,
  setup(t) {
    const { commands, enqueue, count } = counting(t, LAUNCHES);
    let launches = 0;
    const repeated = (submit: () => void) => (batches: number): void => {
      for (let n = 0; n < batches; n++, launches += LAUNCHES) {
        submit();
        t.queue.finish();
      }
    };
    const ways = {
      replayed: repeated(() => replayAgain(t, () => t.queue.replay(commands))),
      enqueued: repeated(enqueue),
    };
    const batches = t.calibrate(BATCHES, ways.enqueued);
    return {
      workloads: Object.entries(ways).map(([name, run]) => ({
        name,
        calls: batches * LAUNCHES,
        drift: DRIFT.latency,
        run: () => run(batches),
        verify: () => expectValue(t, "the count of launches", launches, count()),
      })),
    };
  },
});

export const commandbuffer: Suite = builtInSuite("commandbuffer", [
  check("arguments", {
    description: "A recorded launch keeps the arguments that its kernel had then.",
    specification: openclApi("clCommandNDRangeKernelKHR"),
    requires,
    run: checkArguments,
  }),
  check("replays", {
    description:
      "A command buffer can be replayed the moment that its last replay has ended, thousands of times.",
    specification: openclApi("clEnqueueCommandBufferKHR"),
    requires,
    subcases: replaySubcases,
  }),
  gain,
]);
