/** A generated kernel with its launch and its right results, as plain data that any driver can be held to. */
import { CL, Image } from "../../ffi/mod.ts";
import { extendTimeout, type Fixture } from "../../runner/mod.ts";
import { POISON } from "../kit/checks/buffers.ts";
import { findWrongValues } from "../kit/checks/expect.ts";
import type { WrongValues } from "../kit/checks/wrong_values.ts";
import { skipFor } from "../kit/checks/expect.ts";
import { languageFlag } from "../kit/device/opencl_c.ts";
import { needsDeviceAtomics } from "../kit/device/requirements.ts";
import { times } from "../kit/numbers/inputs.ts";
import { paintHost } from "../kit/patterns/pattern.ts";
import type { Capabilities } from "./capabilities.ts";
import { outputNames } from "./declarations.ts";
import { cellsOf, evaluate } from "./evaluate.ts";
import { type Feature, lackedFeatures } from "./features.ts";
import { CANVAS_ROWS, CHANNELS, PICTURE, writtenChannel } from "./images.ts";
import { KERNEL, type ParameterName, printKernel } from "./print.ts";
import { buildTreeModule } from "./spirv/mod.ts";
import { productOf, type Tree, usedVariables } from "./tree.ts";
import { inputsBeyond, UNTOUCHED } from "./work_items.ts";

/** An argument that has this is no buffer, but a 2D image of four `uint` channels. */
interface ImageSize {
  width: number;
  height: number;
}

/** One argument. The corpus stores these, so their meaning must not change. */
export type SpecimenArgument =
  /** `uint`s that follow the pattern of a seed. */
  | { kind: "input"; seed: number; length: number; image?: ImageSize }
  /** A buffer whose bytes all begin as `fill`, and what it holds afterwards, in decimal. */
  | {
    kind: "output";
    name: string;
    type: "long" | "uint";
    fill: number;
    expected: string[];
    cellNames?: string[];
    image?: ImageSize;
  }
  /** The same buffer as the argument before. */
  | { kind: "alias" }
  | { kind: "uint"; value: number };

/** A kernel named `generated`. */
export interface Specimen {
  source: string;
  /** The words of the same kernel as SPIR-V, if that is what the driver is given. */
  module?: number[];
  flags: string;
  hasArgumentInfo: boolean;
  /** The features that a device must have for it. */
  needs: Feature[];
  global: number[];
  local: number[];
  args: SpecimenArgument[];
}

/** Cells after a buffer's last work-item, which must stay untouched. */
const GUARD_CELLS = 2;
const IMAGE_FORMAT = { order: CL.RGBA, dataType: CL.UNSIGNED_INT32 };
const UNTOUCHED_LONG = BigInt.asIntN(64, UNTOUCHED << 32n | UNTOUCHED);

/** A tree with the host's results, unless its behaviour is undefined. */
export function toSpecimen(
  tree: Tree,
  capabilities: Pick<Capabilities, "without" | "addressBits" | "languageFlag" | "subGroupPragma">,
): Specimen | undefined {
  const state = evaluate(tree);
  if (!state) return undefined;
  const { source, parameters, needs } = printKernel(tree, capabilities);
  const items = state.groups.flat().sort((a, b) => a.ids.gid! - b.ids.gid!);
  const variables = usedVariables(tree);
  const output = (
    name: string,
    type: "long" | "uint",
    values: bigint[],
    cellNames: string[],
  ): SpecimenArgument => {
    const guard = Array(GUARD_CELLS).fill(type === "long" ? UNTOUCHED_LONG : UNTOUCHED);
    return {
      kind: "output",
      name,
      type,
      fill: POISON,
      expected: [...values, ...guard].map(String),
      cellNames,
    };
  };
  function argumentFor(name: ParameterName): SpecimenArgument {
    if (name === "in") {
      return {
        kind: "input",
        seed: tree.inputSeed,
        length: items.length + inputsBeyond(variables),
      };
    }
    if (name === "picture") {
      const length = CHANNELS * PICTURE.width * PICTURE.height;
      return { kind: "input", seed: tree.inputSeed, length, image: PICTURE };
    }
    if (name === "canvas") {
      const pixels = times(CANVAS_ROWS, (row) => items.map(({ painted }) => painted[row])).flat();
      const expected = pixels.flatMap((value) =>
        times(
          CHANNELS,
          (channel) => String(value === undefined ? UNTOUCHED : writtenChannel(value, channel)),
        )
      );
      const image = { width: items.length, height: CANVAS_ROWS };
      return { kind: "output", name, type: "uint", fill: POISON, expected, image };
    }
    if (name === "counters") {
      return { kind: "output", name, type: "uint", fill: 0, expected: state!.counters.map(String) };
    }
    if (name === "alias" && parameters.includes("cells")) return { kind: "alias" };
    if (name === "cells" || name === "alias") {
      const variable = variables.find(({ storage }) => storage === "global")!;
      return output(name, "uint", items.map((item) => cellsOf(item, variable, tree)[0]), [name]);
    }
    if (name !== "out") return { kind: "uint", value: name === "zero" ? 0 : tree.bound };
    const values = items.flatMap((item) =>
      tree.outputs.flatMap((variable) => cellsOf(item, variable, tree)).map((value) =>
        item.exit ? UNTOUCHED_LONG : BigInt.asIntN(64, value)
      )
    );
    return output(name, "long", values, outputNames(tree.outputs));
  }
  const needsLanguage =
    needs.some((name) => name === "sub-groups" || name === "work-group-functions") &&
    !tree.flags.includes("-cl-std");
  // A reduction must not stray into an optimiser that is known to be wrong.
  const lacksFlag = capabilities.without.includes("optimisation") &&
    !tree.flags.includes("-cl-opt-disable");
  const spirv = tree.isSpirv && {
    module: [...buildTreeModule(tree, parameters, capabilities.addressBits)],
    // The other options are those of OpenCL C.
    flags: tree.flags.split(" ").filter((flag) => !/^-(D|cl-std)/.test(flag)).join(" "),
    needs: [...needs, "spirv" as const],
  };
  return {
    source,
    flags: [
      "-w",
      tree.flags,
      lacksFlag && "-cl-opt-disable",
      needsLanguage && capabilities.languageFlag,
    ].filter(Boolean).join(" "),
    hasArgumentInfo: tree.hasArgumentInfo,
    needs,
    global: tree.local.map((size, axis) => size * tree.groups[axis]),
    local: tree.local,
    args: parameters.map(argumentFor),
    ...spirv,
  };
}

/** What time limits are multiplied by for a kernel, so that a long build is not taken for a hang: 1 for each 250 lines. */
export const timeFactor = (source: string): number => Math.ceil(source.split("\n").length / 250);

/** The wrong values of one buffer. */
export interface WrongOutput {
  wrong: WrongValues;
  total: number;
}

function startingBytes(
  argument: SpecimenArgument & { kind: "input" | "output" },
): Uint8Array<ArrayBuffer> {
  if (argument.kind === "output") {
    return new Uint8Array(argument.expected.length * (argument.type === "long" ? 8 : 4)).fill(
      argument.fill,
    );
  }
  const bytes = new Uint8Array(4 * argument.length);
  paintHost(bytes, argument.seed);
  return bytes;
}

/** Builds and runs a specimen, and returns its first buffer that has wrong values. Skips if the device cannot run it. */
export function runSpecimen(
  t: Fixture,
  { source, module, flags, hasArgumentInfo, needs, global, local, args }: Specimen,
): WrongOutput | undefined {
  const lacked = lackedFeatures(t.device);
  for (const feature of needs) if (lacked.has(feature)) t.skip(lacked.get(feature)!);
  const hasAtomics = args.some((each) => each.kind === "output" && each.name === "counters");
  if (hasAtomics && productOf(global) > productOf(local)) skipFor(t, needsDeviceAtomics(t.device));
  using context = t.context.scope();
  if (timeFactor(source) > 1) extendTimeout(t, timeFactor(source));
  t.step("build");
  // The specimen may come from a device of another version.
  const ownFlags = flags.replace(/-cl-std=\S+/, languageFlag(t.device));
  const program = module
    ? context.buildSpirv(Uint32Array.from(module), { flags })
    : context.build(source, { flags: ownFlags, argumentInfo: hasArgumentInfo });
  const kernel = program.kernel(KERNEL);
  if (productOf(local) > kernel.info("workGroupSize")) {
    t.skip(`its groups cannot have ${productOf(local)} work-items`);
  }
  const buffers = args.map((each) => {
    if (each.kind !== "input" && each.kind !== "output") return undefined;
    const data = startingBytes(each);
    return each.image
      ? context.createImage({
        type: "2D",
        format: IMAGE_FORMAT,
        width: each.image.width,
        height: each.image.height,
        data,
      })
      : context.createBuffer(data);
  });
  const values = args.map((each, n) =>
    each.kind === "uint" ? Uint32Array.of(each.value) : buffers[n] ?? buffers[n - 1]!
  );
  t.step("run");
  t.queue.run(kernel, values, { global, local });
  t.queue.drain();
  for (const [n, argument] of args.entries()) {
    if (argument.kind !== "output") continue;
    const { name, type, expected, cellNames } = argument;
    const memory = buffers[n]!;
    const room = new (type === "long" ? BigInt64Array : Uint32Array)(expected.length);
    const actual = memory instanceof Image
      ? t.queue.readImage(memory, room)
      : t.queue.read(memory, room);
    const place = (index: number): string =>
      cellNames
        ? `${cellNames[index % cellNames.length]} in work-item ${
          Math.floor(index / cellNames.length)
        }`
        : `${name}[${index}]`;
    const wrong = findWrongValues<number | bigint>(
      t,
      expected.map((value) => type === "long" ? BigInt(value) : Number(value)),
      actual,
      place,
    );
    if (wrong.count > 0) return { wrong, total: expected.length };
  }
}

/** A specimen's launch and source, for a message. */
export function describeSpecimen({ source, module, flags, global, local, args }: Specimen): string {
  const scalars = args.flatMap((each) => each.kind === "uint" ? each.value : []);
  const given = scalars.length > 0 ? `, scalar arguments ${scalars.join(", ")}` : "";
  return `${global.join(" × ")} work-items in groups of ${local.join(" × ")}${given}${
    module ? ", as SPIR-V" : ""
  }${flags && `, built with ${flags}`}:\n${source}`;
}
