/** What a stored launch must satisfy beyond its schema. A corpus may come from anyone. */
import { IMAGE_TYPES, pixelSize } from "../../../ffi/mod.ts";
import { splitFlags } from "../../judge/front_end/clang.ts";
import { readsFile } from "../../judge/front_end/includes.ts";
import { type LaunchProgram, volumeOf } from "../../judge/launch.ts";
import type { Blobs } from "./blobs.ts";
import type { StoredLaunch } from "./stored_launch.ts";

/** Options that name no file. */
const HARMLESS_FLAG = /^-([DU]\w+(\([\w,. ]*\))?(=.*)?|cl-[\w=.+-]+|w|Werror|g|O[0-3s])$/;

/** A program's options, without those that might name a file. Each word stays as it was written. */
export function withHarmlessFlags(flags: string): string {
  const words = flags.replace(/(?<=^|\s)(-[DUI])\s+/g, "$1").match(/(?:"[^"]*"|\\.|\S)+/g) ?? [];
  // Some drivers split at every space, even within quotes.
  const isHarmless = (word: string): boolean =>
    HARMLESS_FLAG.test(splitFlags(word)[0]) && !/\s["']*[-@]/.test(word);
  return words.every(isHarmless) ? flags : words.filter(isHarmless).join(" ");
}

/** How a program could make a compiler read another file, if it could. */
export function findOutsideReference(program: LaunchProgram): string | undefined {
  const units = program.kind === "source" ? program.units : [];
  const options = program.kind === "source"
    ? [...units.map(({ flags }) => flags), program.linkFlags ?? ""]
    : [program.flags];
  const odd = options.find((flags) => withHarmlessFlags(flags) !== flags);
  if (odd) return `its options may name a file: ${odd.slice(0, 200)}`;
  return units.some(({ source }) => readsFile(source)) ? "its source includes a file" : undefined;
}

const areSizes = (sizes: readonly number[]): boolean => sizes.every(Number.isSafeInteger);

function isSound(argument: StoredLaunch["args"][number], sizes: readonly number[]): boolean {
  switch (argument.kind) {
    case "buffer":
      return areSizes([argument.offset, argument.size]) &&
        argument.offset + argument.size <= sizes[argument.memory];
    case "image": {
      const { type, extent = [], format, memory } = argument;
      const pixel = sizes[memory] / volumeOf(extent);
      return IMAGE_TYPES[type]?.dimensions.length === extent.length &&
        areSizes([...extent, pixel]) &&
        !!format && pixel === (pixelSize(format) ?? pixel);
    }
    case "value":
      return /^([\da-f]{2})+$/.test(argument.bytes ?? "");
    case "local":
      return areSizes([argument.size]);
    default:
      return argument.kind === "null" || !!argument.options;
  }
}

/** What does not fit together in a launch that has passed its schema. Throws if a blob is missing. */
export function findInconsistency(blobs: Blobs, stored: StoredLaunch): string | undefined {
  const { global, local = global, offset = global, program, args, memories } = stored;
  if (
    global.length < 1 || global.length > 3 ||
    [global, local, offset].some((each) => each.length !== global.length || !areSizes(each))
  ) {
    return "its sizes do not fit each other";
  }
  if (
    program.kind === "spirv"
      ? !program.module || program.flags === undefined
      : !program.units?.length
  ) return "it has no program";
  const sizes = memories.map(({ before }) => blobs.sizeOf(before));
  if (
    memories.some(({ after }, n) => sizes[n] === 0 || (after && blobs.sizeOf(after) !== sizes[n]))
  ) return "a memory has the wrong size";
  const index = args.findIndex((each) => !isSound(each, sizes));
  return index < 0 ? undefined : `its argument ${index} is incomplete, or does not fit its memory`;
}
