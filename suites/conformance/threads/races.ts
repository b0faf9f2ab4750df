/**
 * Two threads repeat the same calls with different arguments, as fast as they can. A race that is over in a
 * microsecond needs thousands of tries, which `sequences` cannot afford for each of its combinations.
 */
import { CL, type Device, type Variable } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { needsImages } from "../../kit/device/requirements.ts";
import { type Arguments, ProgramBuilder } from "../../kit/host_programs/builder.ts";
import { checkHostProgram } from "../../kit/host_programs/reproducer.ts";

const SOURCE = `kernel void first(global uint *out) {}
kernel void second(global uint *out, uint a, uint b) { *out = a + 256 * b; }`;

/** One thread's part of the program. */
interface Racer {
  builder: ProgramBuilder;
  /** 0 or 1. */
  index: number;
  context: Variable;
  program: Variable;
  command_queue: Variable;
  /** Two buffers of the thread's own. */
  buffers: Variable[];
  /** Its own kernel `second`. */
  kernel: Variable;
}

/** A variable, and the number that it must hold after each turn. The two threads' numbers differ. */
type Answer = [variable: Variable, right: number];

interface Race {
  /** What the answer is. */
  what: string;
  turns: number;
  requires?(device: Device): string | false;
  /** Adds the calls of one turn. */
  turn(racer: Racer): Answer;
}

/** A turn that waits for the device takes some ten times as long as one that does not. */
const TURNS = { host: 4000, device: 400 };
const FULL_FACTOR = 25;
const BUFFER_SIZE = 256;

/** Asks a new object a question, and releases it. */
function askOnce(
  { builder }: Racer,
  [type, parameter]: [type: string, parameter: string],
  object: Variable,
  param_name: number,
  answerType: string = "cl_ulong",
): Variable {
  const answer = builder.scalar(answerType, "answer");
  builder.query(`clGet${type}Info`, { [parameter]: object, param_name }, answer);
  builder.call(`clRelease${type}`, { [parameter]: object });
  return answer;
}

const sizeOfNew = (racer: Racer, call: string, given: Arguments): Variable =>
  askOnce(racer, ["MemObject", "memobj"], racer.builder.create("memory", call, given), CL.MEM_SIZE);

function readWord({ builder, command_queue }: Racer, buffer: Variable): Variable {
  const word = builder.scalar("cl_uint", "word");
  const read = { buffer, blocking_read: 1, size: 4, ptr: { addressOf: word } };
  builder.call("clEnqueueReadBuffer", { command_queue, ...read });
  return word;
}

const RACES: Readonly<Record<string, Race>> = {
  buffer: {
    what: "the sizes of new buffers",
    turns: TURNS.host,
    turn(racer): Answer {
      const size = 64 + racer.index;
      return [sizeOfNew(racer, "clCreateBuffer", { context: racer.context, size }), size];
    },
  },
  subBuffer: {
    what: "the sizes of new sub-buffers",
    turns: TURNS.host,
    turn(racer): Answer {
      const size = 64 + racer.index;
      const part = {
        buffer: racer.buffers[0],
        buffer_create_type: CL.BUFFER_CREATE_TYPE_REGION,
        buffer_create_info: { list: [0, size] },
      };
      return [sizeOfNew(racer, "clCreateSubBuffer", part), size];
    },
  },
  sampler: {
    what: "the filters of new samplers",
    turns: TURNS.host,
    requires: needsImages,
    turn(racer): Answer {
      const filter_mode = [CL.FILTER_NEAREST, CL.FILTER_LINEAR][racer.index];
      const given = { context: racer.context, addressing_mode: CL.ADDRESS_CLAMP, filter_mode };
      const sampler = racer.builder.create("sampler", "clCreateSampler", given);
      const query = CL.SAMPLER_FILTER_MODE;
      return [askOnce(racer, ["Sampler", "sampler"], sampler, query, "cl_uint"), filter_mode];
    },
  },
  kernel: {
    what: "the numbers of arguments of new kernels",
    turns: TURNS.host,
    turn(racer): Answer {
      const [kernel_name, count] = racer.index ? ["second", 3] : ["first", 1];
      const given = { program: racer.program, kernel_name };
      const kernel = racer.builder.create("new_kernel", "clCreateKernel", given);
      return [askOnce(racer, ["Kernel", "kernel"], kernel, CL.KERNEL_NUM_ARGS, "cl_uint"), count];
    },
  },
  launch: {
    what: "the results of launches",
    turns: TURNS.device,
    turn(racer): Answer {
      const { builder, index, kernel, command_queue, buffers: [buffer] } = racer;
      const values = [1 + index, 3 + index];
      const setNumbers = (numbers: readonly number[]): void => {
        for (const n of index ? [1, 0] : [0, 1]) {
          const arg_value = { list: [numbers[n]], bits: 32 as const };
          builder.call("clSetKernelArg", { kernel, arg_index: 1 + n, arg_size: 4, arg_value });
        }
      };
      builder.call("clSetKernelArg", { kernel, arg_size: 8, arg_value: { addressOf: buffer } });
      setNumbers(values);
      const sizes = { work_dim: 1, global_work_size: { list: [1] } };
      builder.call("clEnqueueNDRangeKernel", { command_queue, kernel, ...sizes });
      // So that it shows in the next turn if an argument is lost.
      setNumbers([0, 0]);
      return [readWord(racer, buffer), values[0] + 256 * values[1]];
    },
  },
  transfer: {
    what: "the words that are written, copied and read",
    turns: TURNS.device,
    turn(racer): Answer {
      const { builder, index, command_queue, buffers: [buffer, dst_buffer] } = racer;
      const word = builder.scalar("cl_uint", "written");
      builder.add({ do: "set", variable: word, value: 1 + index });
      const range = { command_queue, size: 4 };
      const pattern = { list: [0] };
      builder.call("clEnqueueFillBuffer", { ...range, buffer, pattern, pattern_size: 4 });
      builder.call("clEnqueueWriteBuffer", { ...range, buffer, ptr: { addressOf: word } });
      builder.call("clEnqueueCopyBuffer", { ...range, src_buffer: buffer, dst_buffer });
      return [readWord(racer, dst_buffer), 1 + index];
    },
  },
};

function checkRace(t: Fixture, { what, requires, turn, ...race }: Race, threads: number): void {
  skipFor(t, requires?.(t.device));
  const turns = race.turns * (t.level === "full" ? FULL_FACTOR : 1);
  const builder = new ProgramBuilder();
  const context = builder.scalar("cl_context", "context");
  const device = builder.scalar("cl_device_id", "device");
  const program = builder.scalar("cl_program", "program");
  const racers = Array.from({ length: threads }, (_, index): Racer => ({
    ...{ builder, index, context, program },
    command_queue: builder.create("queue", "clCreateCommandQueue", { context, device }),
    buffers: [0, 1].map(() =>
      builder.create("buffer", "clCreateBuffer", { context, size: BUFFER_SIZE })
    ),
    kernel: builder.create("kernel", "clCreateKernel", { program, kernel_name: "second" }),
  }));
  function loop(racer: Racer): void {
    const sum = builder.scalar("cl_ulong", "sum");
    builder.add({ do: "set", variable: sum, value: 0 });
    // The threads start together.
    builder.call("clFlush", { command_queue: racer.command_queue }, { isInLockstep: threads > 1 });
    const statements = builder.gather(() => {
      const [value, right] = turn(racer);
      builder.add({ do: "add", variable: sum, value });
      const subject = `the sum of ${what} in ${turns} turns of thread ${racer.index + 1}`;
      builder.expect("sum", subject, sum, "==", turns * right);
    });
    builder.add({ do: "repeat", turns, statements });
  }
  if (threads > 1) builder.startThread("second_thread", () => loop(racers[1]));
  loop(racers[0]);
  if (threads > 1) builder.add({ do: "join" });
  for (const { kernel, buffers, command_queue } of racers) {
    builder.call("clReleaseKernel", { kernel });
    for (const memobj of buffers) builder.call("clReleaseMemObject", { memobj });
    builder.call("clReleaseCommandQueue", { command_queue });
  }
  checkHostProgram(t, builder, SOURCE, `a loop that adds up ${what}`);
}

/** Each race, and first its calls on one thread, which tells a race from a call that is always wrong. */
export const raceSubcases = (): Subcase[] =>
  Object.entries(RACES).flatMap(([name, race]): Subcase[] => [
    { key: `oneThread/${name}`, run: (t) => checkRace(t, { ...race, turns: 4 }, 1) },
    { key: `twoThreads/${name}`, run: (t) => checkRace(t, race, 2) },
  ]);
