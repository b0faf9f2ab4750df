/** The arguments of a user's kernel, from its parameters and the texts of `--arg`. */
import { InputError } from "../../../base/input.ts";
import { createRandom } from "../../../runner/mod.ts";
import {
  type BufferArgument,
  type ImageArgument,
  type Launch,
  type LaunchArgument,
  volumeOf,
} from "../../judge/launch.ts";
import type { Parameter } from "../../judge/parameter.ts";
import { fillBuffer, type Filling, localSize, readBufferFile } from "./buffer.ts";
import { fillImage, readImageFile } from "./image.ts";
import { samplerOptions } from "./sampler.ts";
import { valueBytes } from "./value.ts";

export { filesOf, withWord } from "./words.ts";

/** What the arguments are made from, besides the parameters. */
export interface ArgumentRequest {
  /** The text of each `--arg`, by the parameter's name. */
  args: Readonly<Record<string, string>>;
  global: readonly number[];
  offset?: readonly number[];
  seed: number;
}

/** The arguments of a launch. */
export interface MadeArguments extends Pick<Launch, "args" | "memories"> {
  /** The names of the buffers and images whose size, or whose data, the user did not give. */
  guessed: { sizes: string[]; data: string[] };
}

/** Calls `action`, and puts the option that is at fault before the message of a refusal. */
function forOption<T>(option: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${option}: ${error.message}`) : error;
  }
}

/** Refuses a text for no parameter, and a parameter that lacks its text or can take none. */
function checkNames(
  kernel: string,
  parameters: readonly Parameter[],
  args: ArgumentRequest["args"],
): void {
  const signature = `${kernel}(${parameters.map(({ declaration }) => declaration).join(", ")})`;
  const refuse = (problem: string): InputError =>
    new InputError(`${problem}; the kernel is ${signature}`);
  const unsupported = parameters.find(({ kind }) => kind === "unsupported");
  if (unsupported) throw refuse(`pipes and queues such as ${unsupported.name} are not supported`);
  const unknown = Object.keys(args).find((name) => !parameters.some((each) => each.name === name));
  if (unknown !== undefined) throw refuse(`there is no parameter "${unknown}"`);
  const missing = parameters
    .filter(({ name, kind }) => ["value", "local"].includes(kind) && !Object.hasOwn(args, name))
    .map(({ name, kind }) => `--arg ${name}=${kind === "local" ? "ELEMENTS" : "VALUE"}`);
  if (missing.length > 0) throw refuse(`give ${missing.join(" ")}`);
}

/** An argument for each parameter. Throws an {@linkcode InputError} that names the parameter and the cause. */
export function makeArguments(
  kernel: string,
  parameters: readonly Parameter[],
  { args, global, offset, seed }: ArgumentRequest,
): MadeArguments {
  checkNames(kernel, parameters, args);
  const launchSize = global.map((side, n) => side + (offset?.[n] ?? 0));
  const made: MadeArguments = { args: [], memories: [], guessed: { sizes: [], data: [] } };

  /** Adds a parameter's memory to the launch, and returns its index. */
  function addMemory(name: string, { memory, isSizeGuessed, isDataGuessed }: Filling): number {
    if (isSizeGuessed) made.guessed.sizes.push(name);
    if (isDataGuessed) made.guessed.data.push(name);
    return made.memories.push(memory) - 1;
  }

  function argumentFor(parameter: Parameter): LaunchArgument {
    const { name } = parameter;
    const text = Object.hasOwn(args, name) ? args[name] : "";
    const dataSeed = createRandom(seed, "kernel").fork(name).uint32();
    switch (parameter.kind) {
      case "value":
        return { kind: "value", bytes: valueBytes(parameter, text) };
      case "local":
        return { kind: "local", size: localSize(parameter.layout, text) };
      case "buffer": {
        const filling = fillBuffer(parameter.layout, text, volumeOf(launchSize), dataSeed);
        if (!filling) return { kind: "null" };
        const size = filling.memory.bytes.length;
        return {
          kind: "buffer",
          memory: addMemory(name, filling),
          offset: 0,
          size,
          ...filling.type && { type: filling.type },
        };
      }
      case "image": {
        const filling = fillImage(parameter, text, launchSize, dataSeed);
        return { kind: "image", memory: addMemory(name, filling), ...filling.image };
      }
      default:
        return { kind: "sampler", options: samplerOptions(text) };
    }
  }

  made.args = parameters.map((each) => forOption(`--arg ${each.name}`, () => argumentFor(each)));
  return made;
}

/** The contents that `--reference NAME=FILE` says a buffer or an image must have after the launch. */
export function readReference(
  parameter: Parameter,
  argument: BufferArgument | ImageArgument,
  path: string,
): Uint8Array {
  const layout = "layout" in parameter ? parameter.layout : undefined;
  return forOption(
    `--reference ${parameter.name}`,
    () =>
      argument.kind === "image"
        ? readImageFile(argument, path.replace(/^@/, ""))
        : readBufferFile(layout, path, argument.size),
  );
}
