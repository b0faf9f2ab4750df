/** The kernels that read and write images. Each work-item takes one pixel. */
import {
  type Argument,
  type Buffer,
  IMAGE_TYPES,
  type ImageType,
  type Kernel,
} from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { Batches } from "../../kit/device/batches.ts";
import { pixelsIn } from "../../kit/device/images.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { enable, languageFlag } from "../../kit/device/opencl_c.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import type { Family } from "./channels.ts";
import type { Layout } from "./layout.ts";
import type { Box, Picture } from "./picture.ts";

/** The suffix of a read_image or write_image function. */
export type Suffix = Family | "h";

/** The type of a colour's parts in memory, and the array that holds them. A half is passed as a float. */
const COLORS = {
  f: ["float", Float32Array],
  h: ["float", Float32Array],
  i: ["int", Int32Array],
  ui: ["uint", Uint32Array],
} as const;

/** The functions that take a format. Those of half do not take floats, and are too coarse for sRGB. */
export function functionSuffixes(
  { device }: Fixture,
  { family, channels, isDepth, isSrgb }: Layout,
): Suffix[] {
  const takesHalf = family === "f" && channels[0].bits < 32 && !isDepth && !isSrgb;
  return takesHalf && !needsType(device, "half") ? [family, "h"] : [family];
}

/** Colours as a kernel or a fill takes them. */
export function colorArray(
  suffix: Suffix,
  parts: readonly number[],
): Float32Array | Int32Array | Uint32Array {
  return new COLORS[suffix][1](parts);
}

/** What a kernel's body is written with. */
export interface Calls {
  /** The parts of a vector of four that the image's coordinates have. */
  coordinates(vector: string): string;
  /** A read with these further arguments, as a vector of four. */
  read(args: string): string;
  /** A write of the work-item's colour at its place. */
  write: string;
}

/** What to launch. */
export interface PixelLaunch {
  picture: Picture;
  suffix: Suffix;
  /** Statements, which may use `id`, the `int4 place` in the box, `in` and `out`. */
  body(calls: Calls): string;
  /** Default: the whole image. */
  box?: Box;
  /** Default: one for each pixel of the box. */
  items?: number;
  colors?: readonly number[];
  /** Declarations that precede the kernel, and its further parameters with their arguments. */
  prelude?: string;
  more?: Readonly<Record<string, Argument>>;
}

function printImageCalls(type: ImageType, { isDepth }: Layout, suffix: Suffix): Calls {
  const lanes = [".x", ".xy", ""][IMAGE_TYPES[type].dimensions.length - 1];
  const widen = suffix === "h" ? "convert_float4" : isDepth ? "(float4)" : "";
  const color = suffix === "h" ? "convert_half4(in[id])" : isDepth ? "in[id].x" : "in[id]";
  return {
    coordinates: (vector) => `${vector}${lanes}`,
    read: (args) => `${widen}(read_image${suffix}(image, ${args}))`,
    write: `write_image${suffix}(image, place${lanes}, ${color});`,
  };
}

function printPixelKernel({ picture, body, more = {} }: PixelLaunch, suffix: Suffix): string {
  const { layout, image: { type, access } } = picture;
  const color = `${COLORS[suffix][0]}4`;
  const parameters = [
    `${access} ${IMAGE_TYPES[type].inKernel}${layout.isDepth ? "_depth" : ""}_t image`,
    `int4 origin, int4 region, int items, global const ${color} *in, global ${color} *out`,
    ...Object.keys(more),
  ];
  return `
  kernel void pixels_${suffix}(${parameters.join(", ")}) {
    int id = get_global_id(0);
    if (id >= items) return;
    int4 place = origin + (int4)(id % region.x, id / region.x % region.y, id / region.x / region.y, 0);
    ${body(printImageCalls(type, layout, suffix))}
  }`;
}

/** The functions that every device with images has. They share a program, since a build has a high fixed cost. */
const CORE_SUFFIXES: readonly Suffix[] = ["f", "i", "ui"];

function printPixelProgram(options: PixelLaunch, suffixes: readonly Suffix[]): string {
  const { picture: { layout, image: { type, access } }, prelude = "" } = options;
  const extensions = [
    ...layout.isDepth ? ["depth_images"] : [],
    ...type === "3D" && access !== "read_only" ? ["3d_image_writes"] : [],
  ];
  const kernels = suffixes.map((suffix) => printPixelKernel(options, suffix));
  return `${extensions.map((name) => `#pragma OPENCL EXTENSION cl_khr_${name} : enable`).join("\n")}
  ${suffixes.includes("h") ? enable("half") : ""}
  ${prelude}${kernels.join("\n")}`;
}

/** The compiled kernels of one case. */
export class PixelKernels {
  readonly #t: Fixture;
  /** By the flags and the source of each program. */
  readonly #programs = new Map<string, Batches<{ id: Suffix }, Kernel>>();

  /** `t` is the case's fixture. */
  constructor(t: Fixture) {
    this.#t = t;
  }

  /** The kernel of a launch. */
  get(options: PixelLaunch): Kernel {
    const t = this.#t;
    const { picture: { layout, image }, suffix } = options;
    const flags = `-w ${image.access === "read_write" ? languageFlag(t.device) : ""}`;
    const batch = suffix === "h" || layout.isDepth ? [suffix] : CORE_SUFFIXES;
    const key = flags + printPixelProgram(options, batch);
    const program = this.#programs.get(key) ?? new Batches(t, {
      own: batch.map((id) => ({ id })),
      compile(items): Kernel[] {
        const suffixes = items.map(({ id }) => id);
        const source = printPixelProgram(options, suffixes);
        return suffixes.map((each) => t.kernel(source, `pixels_${each}`, flags));
      },
    });
    this.#programs.set(key, program);
    return program.get({ id: suffix });
  }

  /** Throws the error of a program that did not build although each of its kernels does. */
  throwIfUnexplained(): void {
    for (const program of this.#programs.values()) program.throwIfUnexplained();
  }
}

/** Runs a kernel. Returns a function that reads its `out`, four parts for each work-item. */
export function launch(
  t: Fixture,
  kernels: PixelKernels,
  options: PixelLaunch,
): () => ArrayLike<number> {
  const { picture: { image, extent }, suffix, colors, more = {} } = options;
  const { origin, region } = options.box ?? { origin: [], region: extent };
  const items = options.items ?? pixelsIn(region);
  const kernel = kernels.get(options);
  const int4 = (values: number[], rest: number): number[] => times(4, (n) => values[n] ?? rest);
  const out = roomFor(t, TYPES.uint, 4 * items);
  const input: Buffer = colors ? t.context.createBuffer(colorArray(suffix, colors)) : out;
  const local = groupSize(t, kernel, 32);
  const args = [image, int4(origin, 0), int4(region, 1), items, input, out, ...Object.values(more)];
  t.queue.run(kernel, args, { global: Math.ceil(items / local) * local, local });
  return () => t.queue.read(out, new COLORS[suffix][1](4 * items));
}
