/** From a sequence to a host program, and to what that program must observe. */
import type { Callback, Variable } from "../../../../ffi/mod.ts";
import { ProgramBuilder } from "../../../kit/host_programs/builder.ts";
import { sizeOf } from "../boxes.ts";
import { isInLockstep } from "../circumstances.ts";
import { COMMANDS } from "../commands.ts";
import { describeStep, nameOfMemory } from "../description.ts";
import { MEMORY_KINDS } from "../memory_kinds.ts";
import { circumstancesOf, type Place, placesOf, type Sequence, type Step } from "../sequence.ts";
import { Allocation } from "./allocation.ts";
import type { Effect, Setting, Side } from "./effect.ts";
import { createQueue, Lane, type Shared, type Traits } from "./lane.ts";
import { queueFor, StepWriter } from "./step.ts";

/** How long a sequence that lingers waits for a callback to be called again. */
const LINGER_MILLISECONDS = 300;
/** The turns of a kernel that keeps a queue busy. llvmpipe ends any loop after 65,535. */
const SPINS = { device: 60_000, simulator: 10 };

const GIVEN_TYPES = {
  context: "cl_context",
  device: "cl_device_id",
  other_device: "cl_device_id",
  program: "cl_program",
};

/** A step that is only recorded joins the command buffer of a recorded step before it. */
function batchesOf(steps: readonly Step[]): Step[][] {
  const batches: Step[][] = [];
  for (const step of steps) {
    const joins = step.circumstances.join() === "recorded" &&
      batches.at(-1)?.[0].circumstances.includes("recorded");
    if (joins) batches.at(-1)!.push(step);
    else batches.push([step]);
  }
  return batches;
}

/** Writes a sequence for one thread. */
class LaneWriter {
  readonly #lane: Lane;
  readonly #sequence: Sequence;
  readonly #memories = new Map<number, Allocation>();
  readonly #destructors: Callback[] = [];

  constructor(lane: Lane, sequence: Sequence) {
    this.#lane = lane;
    this.#sequence = sequence;
  }

  write(): void {
    const lane = this.#lane;
    for (const batch of batchesOf(this.#sequence.steps)) this.#writeBatch(batch);
    lane.builder.add({ do: "comment", text: "Read everything back, and release it" });
    for (const memory of this.#memories.values()) memory.readBack();
    lane.drain();
    lane.releaseAll();
    for (const memory of this.#memories.values()) memory.free();
    // An event or a queue may keep memory alive, so its destructors are due only now.
    for (const callback of this.#destructors) {
      lane.builder.add({ do: "await", callback, milliseconds: lane.traits.patience });
    }
  }

  #settingOf(step: Step): Setting {
    const lane = this.#lane;
    const seed = step.seed + 4099 * lane.index;
    const thread = lane.index > 0 ? " on the second thread" : "";
    const sideAt = (place: Place | undefined, salt: number): Side | undefined => {
      if (!place) return undefined;
      const { memory: index } = place;
      if (!this.#memories.has(index)) {
        const kind = MEMORY_KINDS[this.#sequence.memories[index]];
        const name = nameOfMemory(index) + thread;
        this.#memories.set(index, new Allocation(lane, kind, name, seed + salt));
      }
      const memory = this.#memories.get(index)!;
      return { memory, place, box: memory.box(place, sizeOf(step)) };
    };
    const name = `command ${this.#sequence.steps.indexOf(step) + 1}${thread}`;
    const [source, target] = [sideAt(step.source, 100_003)!, sideAt(step.target, 200_003)!];
    return { lane, step, source, target, name, seed };
  }

  /** Reads a step's memories back, and releases them with whatever could keep them alive. */
  #release(step: Step): void {
    const indices = new Set(placesOf(step).map(({ memory }) => memory));
    const memories = Array.from(indices, (index) => this.#memories.get(index)!);
    for (const memory of memories) memory.readBack();
    this.#lane.releaseAll(["void*", "cl_kernel"]);
    for (const memory of memories) {
      this.#destructors.push(...memory.releaseInUse(step.circumstances.includes("destructors")));
    }
    for (const index of indices) this.#memories.delete(index);
  }

  /** Launches a slow kernel, so that the commands after it are still to come when their memory is released. */
  #keepBusy(): void {
    const lane = this.#lane;
    const context = lane.given("context");
    const kernel = lane.kernel("spin");
    const buffer = lane.builder.create("scratch", "clCreateBuffer", { context, size: 4 });
    lane.setObject(kernel, 0, lane.own(buffer));
    lane.setNumber(kernel, 1, lane.traits.isSimulator ? SPINS.simulator : SPINS.device);
    lane.enqueue("clEnqueueNDRangeKernel", {
      kernel,
      work_dim: 1,
      global_work_size: { list: [1] },
    });
  }

  /** Records commands and replays them once. Returns their second replay. */
  #record(effects: readonly Effect[], queue: Variable): Effect {
    const lane = this.#lane;
    const { builder } = lane;
    const command_buffer = lane.own(
      builder.create("commands", "clCreateCommandBufferKHR", {
        num_queues: 1,
        queues: { list: [queue] },
      }),
    );
    let last: Variable | undefined;
    for (const { call, afterCall } of effects) {
      const [name, args] = call!;
      const point = builder.scalar("cl_uint", "point");
      // Early versions do not say that an in-order queue orders recorded commands, so each waits for the last.
      builder.call(`${name.replace("Enqueue", "Command")}KHR`, {
        command_buffer,
        ...args,
        num_sync_points_in_wait_list: last ? 1 : 0,
        sync_point_wait_list: last && { addressOf: last },
        sync_point: { addressOf: point },
      });
      afterCall?.();
      last = point;
    }
    builder.call("clFinalizeCommandBufferKHR", { command_buffer });
    const replay = {
      call: ["clEnqueueCommandBufferKHR", { command_buffer }],
      apply: () => effects.forEach(({ apply }) => apply!()),
    } satisfies Effect;
    lane.enqueue(...replay.call, { queue });
    replay.apply();
    lane.drain();
    return replay;
  }

  #writeBatch(batch: readonly Step[]): void {
    const lane = this.#lane;
    const [step] = batch;
    const { command, circumstances } = step;
    const has = (name: string): boolean => circumstances.includes(name);
    for (const each of batch) lane.builder.add({ do: "comment", text: describeStep(each) });
    if (command.endsWith("/create") && this.#memories.has(step.source!.memory)) {
      this.#release({ ...step, circumstances: [] });
    }
    const settings = batch.map((each) => this.#settingOf(each));
    const effects = settings.map((setting) => COMMANDS[setting.step.command].prepare(setting));
    const release = has("released") || has("destructors") ? () => this.#release(step) : undefined;
    if (COMMANDS[command].isImmediate) return release?.();
    const effect = has("recorded")
      ? this.#record(effects, queueFor(lane, circumstances))
      : effects[0];
    if (release) this.#keepBusy();
    new StepWriter(settings[0], effect).write(release);
    if (command !== "svm/free") return;
    // A kernel may not be launched with freed memory among its arguments.
    lane.releaseAll(["cl_kernel"]);
    this.#memories.delete(step.source!.memory);
  }
}

/** The program of a sequence, with its expectations. */
export function lower(sequence: Sequence, traits: Traits): ProgramBuilder {
  const builder = new ProgramBuilder();
  const given = new Map<string, Variable>();
  const shared: Shared = {
    builder,
    traits,
    given: (name) =>
      given.get(name) ?? given.set(name, builder.scalar(GIVEN_TYPES[name], name)).get(name)!,
  };
  const circumstances = circumstancesOf(sequence);
  const writeLane = (index: number): void =>
    new LaneWriter(new Lane(shared, index), sequence).write();
  if (!isInLockstep(circumstances)) writeLane(0);
  else {
    if (circumstances.includes("sharedQueue")) shared.queue = createQueue(shared);
    builder.isInLockstep = true;
    builder.startThread("second_thread", () => writeLane(1));
    writeLane(0);
    builder.isInLockstep = false;
    builder.add({ do: "join" });
    if (shared.queue) builder.call("clReleaseCommandQueue", { command_queue: shared.queue });
  }
  if (sequence.lingers) builder.add({ do: "sleep", milliseconds: LINGER_MILLISECONDS });
  return builder;
}
