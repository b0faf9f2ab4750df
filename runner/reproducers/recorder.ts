/** Recording this process's OpenCL calls as C, with what each one depends on. */
import { dirname } from "node:path";
import {
  addListener,
  type Call,
  type CallResult,
  CL,
  type HostEvent,
  type Listener,
} from "../../ffi/mod.ts";
import { cArray, fileDataIn } from "./c_data.ts";
import { addressIn, argumentOf, asWords } from "./call_arguments.ts";
import { CallWriter, type OutputArray } from "./call_writer.ts";
import { keepHints, noteElementType } from "./hints.ts";
import { Ledger, type Tracked } from "./ledger.ts";
import type { RecordedStep, RecordingEntry } from "./recording.ts";

/** Something that the driver has given the host. */
export interface Output extends OutputArray {
  step: number;
  /** `data` was read or mapped. A `poll` is a query of an event's status, which `ffi/` also makes by itself. */
  kind: "data" | "answer" | "poll" | "printed";
  /** In the C program it is a `void *`. */
  isPointer?: boolean;
}

/** A call that has returned. */
export interface Returned {
  step: number;
  call: string;
  status: number;
  /** The first object that it was given. */
  subject?: Tracked;
}

const MOST_STEPS = 100_000;
const MOST_OUTPUTS = 64;

/** A variable is named after what its call creates. */
const STEMS: readonly [RegExp, string][] = [
  [/SubBuffer/, "sub_buffer"],
  [/Map/, "mapped"],
  [/SVM/, "shared"],
  [/MemAllocINTEL/, "usm"],
  [/Queue/, "queue"],
  [/CommandBuffer/, "commands"],
];

const stemFor = (call: string): string =>
  STEMS.find(([pattern]) => pattern.test(call))?.[1] ??
    call.match(/Buffer|Image|Pipe|Sampler|Program|Kernel|Event|Context/)![0].toLowerCase();

function roleOf(call: string): RecordedStep["role"] {
  if (call.startsWith("clGet")) return "query";
  if (/^cl(Release|Retain|SVMFree)/.test(call)) return "release";
  return /^cl(Finish|Flush|WaitForEvents|EnqueueMarker|EnqueueBarrier)/.test(call)
    ? "wait"
    : "work";
}

/** Whether a call that does work changes the object that it takes as a parameter. */
function changes(call: string, parameter: string): boolean {
  if (/^(command_queue|context|device|event_wait_list|src_)/.test(parameter)) return false;
  return !/^cl(Create|Clone|Link|EnqueueRead|EnqueueNDRange|SetKernelArg)/.test(call);
}

/** Writes each call to a file before it is made. */
export class Recorder implements Listener {
  readonly ledger: Ledger = new Ledger();
  /** The latest outputs, the oldest first. */
  outputs: Output[] = [];
  readonly returned: Returned[] = [];
  /** The number of steps so far. */
  steps = 0;
  readonly #file: Deno.FsFile;
  /** The last command of each queue that did work. */
  readonly #lastCommands = new Map<Tracked, number>();
  /** Mapped memory by its address, with whether the host may write to it. */
  readonly #mappings = new Map<bigint, { object: Tracked; step: number; isWritable: boolean }>();
  #hasDevice = false;
  /** The step that began to capture standard output. */
  #captureStart = 0;

  constructor(path: string) {
    this.#file = Deno.openSync(path, { append: true, create: true });
  }

  write(entry: RecordingEntry): void {
    this.#file.writeSync(new TextEncoder().encode(`${JSON.stringify(entry)}\n`));
  }

  #add(step: RecordedStep): number {
    if (this.steps === MOST_STEPS) {
      this.write({ obstacle: `it takes more than ${MOST_STEPS} calls` });
    }
    if (this.steps < MOST_STEPS) this.write({ step });
    return this.steps++;
  }

  #addOutput(output: Output): void {
    // Each kind has a limit of its own, so that many queries cannot push out a read.
    const alike = this.outputs.filter(({ kind }) => kind === output.kind);
    this.outputs = [
      ...this.outputs.filter((each) => alike.length < MOST_OUTPUTS || each !== alike[0]),
      output,
    ];
  }

  /** The first context's device is the one under test. */
  #nameDevice(call: Call): void {
    this.#hasDevice = true;
    this.ledger.addHandle(asWords(argumentOf(call, "devices"))[0], {
      type: "cl_device_id",
      name: "device",
      contents: {},
    });
  }

  onCall(made: Call): (result: CallResult) => void {
    const { name: call, resultType: type, storesStatus, isExtension } = made;
    if (call === "clGetExtensionFunctionAddressForPlatform") return () => {};
    if (call === "clCreateContext" && !this.#hasDevice) this.#nameDevice(made);
    const writer = new CallWriter(this.ledger, made);
    const code = `${isExtension ? `EXTENSION(${call})` : call}(${writer.write()})`;
    const role = roleOf(call);
    const [, queue] = writer.uses.find(([parameter]) => parameter === "command_queue") ?? [];
    const result = /^(cl_int|void)$/.test(type)
      ? undefined
      : { type, name: this.ledger.name(stemFor(call)) };
    const index = this.#add({
      call,
      role,
      setUp: writer.setUp,
      code,
      result,
      event: writer.event,
      status: storesStatus ? "stored" : type === "cl_int" ? "returned" : undefined,
      needs: this.#linkToEarlier(call, writer, queue),
      queue: call.startsWith("clEnqueue") ? queue?.name : undefined,
      files: writer.files,
      isConcurrent: /UserEvent/.test(call) ||
        writer.uses.some(([, { isReachable }]) => isReachable) ||
        code.includes("OUT_OF_ORDER") && call.includes("Queue"),
      obstacle: /^clCommand(?!NDRange)/.test(call)
        ? `the parameters of ${call} differ between versions of its extension`
        : writer.obstacle,
    });
    return ({ status, address }) => {
      this.returned.push({ step: index, call, status, subject: writer.uses[0]?.[1] });
      if (status !== CL.SUCCESS) this.write({ refused: index });
      else this.#afterSuccess(call, index, writer);
      if (result && address) {
        this.#afterMaking(call, { ...result, creator: index, contents: {} }, address, writer);
      }
    };
  }

  onHostEvent(event: HostEvent): void {
    if (event.kind === "array") noteElementType(event.array, event.type);
    if (event.kind === "mapped") this.#onMapped(event.bytes);
    if (event.kind === "unmapping") this.#onUnmapping(event.bytes);
    if (event.kind === "usmExposed") {
      this.write({ obstacle: "the host uses unified shared memory without any call" });
    }
    if (event.kind === "captureStart") this.#onCaptureStart();
    if (event.kind === "captureEnd") this.#onCaptureEnd(event.text);
    if (event.kind === "callback") this.write({ obstacle: "it needs a callback" });
  }

  /** The steps that the call being recorded depends on. Notes what it changes, for the calls after it. */
  #linkToEarlier(call: string, writer: CallWriter, queue: Tracked | undefined): number[] {
    const role = roleOf(call);
    const [, kernel] = writer.uses.find(([parameter]) => /kernel$/.test(parameter)) ?? [];
    if (call.startsWith("clSetKernelArg") && kernel) {
      const object = writer.uses[1]?.[1];
      (kernel.arguments ??= new Map()).set(Number(writer.argument("arg_index")), {
        step: this.steps,
        object,
      });
      return [kernel.creator, object?.creator].filter((step) => step !== undefined);
    }
    const bound = role === "work" ? [...kernel?.arguments?.values() ?? []] : [];
    const passed = bound.flatMap(({ object }) => object ?? []);
    const needs = [
      ...[...writer.uses.map(([, object]) => object), ...passed].flatMap((
        { creator, contents },
      ) => [creator, contents.lastChange]),
      ...bound.map(({ step }) => step),
      role === "wait" && queue ? this.#lastCommands.get(queue) : undefined,
    ];
    if (role === "work") {
      const changed = writer.uses.filter(([parameter]) => changes(call, parameter)).map((
        [, object],
      ) => object);
      for (const { contents } of [...changed, ...passed]) contents.lastChange = this.steps;
      if (queue) this.#lastCommands.set(queue, this.steps);
    }
    return [...new Set(needs)].filter((step) => step !== undefined);
  }

  #afterSuccess(call: string, step: number, writer: CallWriter): void {
    if (writer.event) {
      const [handle] = asWords(writer.argument("event"));
      this.ledger.addHandle(handle, {
        type: "cl_event",
        name: writer.event,
        creator: step,
        contents: {},
      });
    }
    if (call === "clEnqueueSVMMap") {
      const address = addressIn(writer.argument("svm_ptr"));
      const { object, code } = this.ledger.resolve(address) ?? {};
      if (object) {
        this.#addMapping(address, { ...object, name: `(${code})` }, step, writer.argument("flags"));
      }
    }
    if (writer.argument("param_name") === CL.MEM_DEVICE_ADDRESS_EXT) {
      this.#addDeviceAddress(step, writer);
    }
    for (const output of writer.outputs) {
      if (output.handleType && call.startsWith("clCreate")) {
        asWords(output.bytes).forEach((handle, n) =>
          this.ledger.addHandle(handle, {
            type: output.handleType!,
            name: `${output.name}[${n}]`,
            creator: step,
            contents: {},
          })
        );
      }
      const isPoll = writer.argument("param_name") === CL.EVENT_COMMAND_EXECUTION_STATUS;
      // A query's array may be reused, so it is copied. A read's is not, since the read may still be running.
      if (call.startsWith("clGet")) {
        this.#addOutput({
          ...output,
          bytes: output.bytes.slice(),
          step,
          kind: isPoll ? "poll" : "answer",
        });
      } else if (!call.includes("Map")) this.#addOutput({ ...output, step, kind: "data" });
    }
  }

  /** A buffer's first answer names its addresses from then on. */
  #addDeviceAddress(step: number, writer: CallWriter): void {
    const [[, buffer]] = writer.uses;
    const answer = writer.outputs.find(({ bytes }) => bytes === writer.argument("param_value"));
    if (!answer || !buffer.unaddressedSize) return;
    const [address] = asWords(answer.bytes);
    this.ledger.addRange(address, buffer.unaddressedSize, {
      type: "void*",
      name: `*(void **)${answer.name}`,
      creator: step,
      contents: buffer.contents,
      isReachable: true,
    });
    buffer.unaddressedSize = undefined;
  }

  #addMapping(address: bigint, object: Tracked, step: number, flags: unknown): void {
    this.#mappings.set(address, { object, step, isWritable: Number(flags) !== CL.MAP_READ });
  }

  #afterMaking(call: string, made: Tracked, address: bigint, writer: CallWriter): void {
    const parent = writer.uses.find(([, { type }]) => type === "cl_mem")?.[1];
    const object = { ...made, contents: parent?.contents ?? made.contents };
    if (call === "clCloneKernel") object.arguments = new Map(writer.uses[0][1].arguments);
    if (writer.storage) {
      const { name, bytes } = writer.storage;
      this.ledger.addRange(addressIn(bytes), bytes.length, {
        ...object,
        type: "void*",
        name,
      });
    }
    if (call === "clCreateBufferWithProperties") {
      object.unaddressedSize = writer.argument("size") as bigint;
    }
    if (call.endsWith("MemAllocINTEL")) {
      return this.ledger.addRange(address, writer.argument("size") as bigint, {
        ...object,
        isReachable: true,
      });
    }
    if (call === "clSVMAlloc") {
      const isFine = Number(writer.argument("flags")) & CL.MEM_SVM_FINE_GRAIN_BUFFER;
      const obstacle = isFine
        ? "the host uses fine-grained shared memory without any call"
        : undefined;
      return this.ledger.addRange(address, writer.argument("size") as bigint, {
        ...object,
        obstacle,
      });
    }
    this.ledger.addHandle(address, object);
    if (call.includes("Map")) {
      this.#addMapping(address, object, made.creator!, writer.argument("map_flags"));
    }
  }

  /** Notes the host's view of mapped memory. */
  #onMapped(bytes: Uint8Array): void {
    const { object, step } = this.#mappings.get(addressIn(bytes)) ?? {};
    if (object) {
      this.#addOutput({
        name: object.name,
        type: "uchar",
        bytes,
        step: step!,
        kind: "data",
        isPointer: true,
      });
    }
  }

  /** Records what the host has stored in mapped memory, before its view of that ends. */
  #onUnmapping(bytes: Uint8Array): void {
    const mapping = this.#mappings.get(addressIn(bytes));
    for (const output of this.outputs) {
      if (output.bytes.buffer === bytes.buffer) output.bytes = output.bytes.slice();
    }
    if (!mapping?.isWritable) return;
    const { object, step } = mapping;
    const name = this.ledger.name("data");
    const { lines, file, obstacle } = cArray(name, bytes);
    const needs = [step, object.contents.lastChange ?? step];
    const code = `memcpy(${object.name}, ${name}, ${bytes.length})`;
    object.contents.lastChange = this.#add({
      call: "",
      role: "work",
      setUp: lines,
      files: file ? [file] : [],
      code,
      needs,
      obstacle,
    });
  }

  #onCaptureStart(): void {
    const code = "start_capture()";
    this.#captureStart = this.#add({ call: "", role: "work", setUp: [], code, needs: [] });
  }

  /** Records the end of the capture, which waits for the queues that have worked since its start. */
  #onCaptureEnd(text: string): void {
    const queues = [...this.#lastCommands].filter(([, step]) => step > this.#captureStart);
    const name = this.ledger.name("printed");
    const step = this.#add({
      call: "",
      role: "work",
      setUp: queues.map(([{ name }]) => `CHECK(clFinish(${name}));`),
      code: "end_capture()",
      result: { type: "const char*", name },
      needs: [this.#captureStart, ...queues.map(([, step]) => step)],
    });
    const bytes = new TextEncoder().encode(text);
    this.#addOutput({ name, type: "char", bytes, step, kind: "printed" });
  }
}

/** This process's recorder, if its calls are being recorded. */
export let recorder: Recorder | undefined;

/** Records this process's calls in a file. Call it before the library is loaded. */
export function recordCallsTo(path: string): void {
  fileDataIn(dirname(path));
  recorder = new Recorder(path);
  keepHints();
  addListener(recorder);
}
