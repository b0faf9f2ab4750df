/** Building a user's kernel, and running it between guard cells. */
import { InputError, misspelt } from "../../base/input.ts";
import { type Argument, type Buffer, type Kernel, typedefsOf } from "../../ffi/mod.ts";
import { createRandom, type Fixture, KiB } from "../../runner/mod.ts";
import { POISON } from "../../suites/kit/checks/buffers.ts";
import { TYPES } from "../../suites/kit/numbers/types.ts";
import { type KernelInput, makeInputs } from "./arguments.ts";
import { type BufferLayout, type Build, type KernelRequest, withoutComments } from "./request.ts";

/** The guard on either side of a buffer. It is a multiple of every device's alignment. */
const GUARD = 4 * KiB;
/** For one, two and three dimensions, the largest side of a group that clbench chooses. */
const GROUP_SIDES = [64, 8, 4];
const USES_GROUPS =
  /\b(get_(local|group|num_groups|enqueued|sub_group)|barrier|(__)?local\b|work_group_|sub_group_)/;

interface Allocation {
  layout: BufferLayout;
  input: Uint8Array<ArrayBuffer>;
  buffer: Buffer;
  /** The parent buffer, which has a guard on either side of `buffer`. */
  whole?: Buffer;
}

/** A kernel whose result can depend on the work-group size gets the same size on every device. */
function chooseGroups(
  kernel: Kernel,
  { source, global, local }: KernelRequest,
): number[] | undefined {
  const required = kernel.info("compileWorkGroupSize").slice(0, global.length);
  if (local || required[0]) return local ?? required;
  if (!USES_GROUPS.test(withoutComments(source))) return undefined;
  return global.map((side) => {
    let divisor = GROUP_SIDES[global.length - 1];
    while (side % divisor) divisor--;
    return divisor;
  });
}

function chooseKernel(names: string[], name: string | undefined): string {
  if (names.length === 0) throw new InputError("the file has no kernel");
  if (name !== undefined && !names.includes(name)) {
    throw misspelt(`the file has no kernel "${name}"`, name, names);
  }
  if (name === undefined && names.length > 1) {
    throw new InputError(`name one of the file's kernels: ${names.join(", ")}`);
  }
  return name ?? names[0];
}

/** One build of a kernel, with its buffers. */
export class KernelLauncher {
  readonly kernel: Kernel;
  readonly #local: number[] | undefined;
  readonly #t: Fixture;
  readonly #global: number[];
  readonly #allocations: Allocation[] = [];
  readonly #args: Argument[];

  constructor(t: Fixture, request: KernelRequest, build: Build, hasGuards: boolean) {
    const { source, defines, flags } = request;
    t.step("build");
    const program = t.context.build(source, {
      defines,
      flags: `${flags}${build === "optimised" ? "" : " -cl-opt-disable"}`,
    });
    this.kernel = program.kernel(
      chooseKernel(program.info("kernelNames").split(";").filter(Boolean), request.name),
    );
    this.#local = chooseGroups(this.kernel, request);
    this.#t = t;
    this.#global = request.global;
    // Not the case's own stream, since every case and every device must get the same inputs.
    const inputs = makeInputs(
      this.kernel,
      typedefsOf(program),
      request,
      createRandom(t.seed, "kernel"),
    );
    this.#args = inputs.map((input) => this.#argumentFor(input, hasGuards));
  }

  #argumentFor(input: KernelInput, hasGuards: boolean): Argument {
    if (input.kind === "local") return { local: input.size };
    if (input.kind === "value") return input.value;
    const { name, type, lanes, bytes } = input;
    const { context, queue } = this.#t;
    const whole = hasGuards ? context.createBuffer(bytes.length + 2 * GUARD) : undefined;
    if (whole) queue.fill(whole, Uint8Array.of(POISON));
    const buffer = whole?.subBuffer({ offset: GUARD, size: bytes.length }) ??
      context.createBuffer(bytes.length);
    this.#allocations.push({
      layout: { name, type, lanes, offset: this.size, size: bytes.length },
      input: bytes,
      buffer,
      whole,
    });
    return buffer;
  }

  /** The layout of the buffers in the array that {@linkcode KernelLauncher.read} returns. */
  get buffers(): BufferLayout[] {
    return this.#allocations.map(({ layout }) => layout);
  }

  /** The total size of the buffers, in bytes. */
  get size(): number {
    return this.buffers.reduce((sum, { size }) => sum + size, 0);
  }

  /** Whether any buffer holds floats or doubles. */
  get hasFloats(): boolean {
    return this.buffers.some(({ type }) => type === "float" || type === "double");
  }

  /** Gives the buffers their inputs. With `isNudged`, each float is an ulp or two off. */
  reset(isNudged: boolean = false): void {
    for (const { layout: { type }, input, buffer } of this.#allocations) {
      const isFloat = type === "float" || type === "double";
      const lowBits = (byte: number, at: number): number =>
        at % TYPES[type].bytes === 0 ? byte ^ 1 + at % 3 : byte;
      this.#t.queue.write(buffer, isNudged && isFloat ? input.map(lowBits) : input);
    }
  }

  /** Enqueues the kernel. */
  launch(): void {
    this.#t.queue.run(this.kernel, this.#args, { global: this.#global, local: this.#local });
  }

  /** The joined contents of all buffers. */
  read(): Uint8Array<ArrayBuffer> {
    const all = new Uint8Array(this.size);
    for (const { layout: { offset, size }, buffer } of this.#allocations) {
      this.#t.queue.read(buffer, all.subarray(offset, offset + size));
    }
    return all;
  }

  /** Resets, launches and reads. */
  run(isNudged: boolean = false): Uint8Array<ArrayBuffer> {
    this.#t.step("run");
    this.reset(isNudged);
    this.launch();
    return this.read();
  }

  /** The name of a buffer whose guard cells have changed, if there is one. */
  findOverrun(): string | undefined {
    return this.#allocations.find(({ whole }) =>
      whole &&
      [0, whole.size - GUARD].some((offset) =>
        this.#t.queue.read(whole, new Uint8Array(GUARD), { offset }).some((byte) => byte !== POISON)
      )
    )?.layout.name;
  }
}
