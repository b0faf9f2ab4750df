/** A launch as it is stored: JSON in which digests stand for its program and its memory. Users keep it, so it has a version. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { RecordedRun } from "../../judge/examination.ts";
import type { Launch, LaunchArgument, LaunchProgram } from "../../judge/launch.ts";
import type { Blobs } from "./blobs.ts";

/** The version of the format that this release writes. It reads every earlier one. */
export const LAUNCH_FORMAT = 1;

/** `launch.schema.json` describes it. Each `source`, `module`, `before` and `after` is the digest of a blob. */
export interface StoredLaunch extends Pick<Launch, "kernel" | "global" | "local" | "offset"> {
  launchFormat: number;
  /** The name of the platform on which it was captured. */
  platform: string;
  program:
    | { kind: "source"; units: { source: string; flags: string }[]; linkFlags?: string }
    | { kind: "spirv"; module: string; flags: string; constants?: Record<string, string> };
  /** A value's bytes, like a constant's, are in hexadecimal. */
  args: (Exclude<LaunchArgument, { kind: "value" }> | { kind: "value"; bytes: string })[];
  /** `after` is what the program got. It is missing if that could not be read. */
  memories: { before: string; after?: string; isShared?: boolean }[];
}

const toHex = (bytes: Uint8Array): string => Buffer.from(bytes).toString("hex");
const fromHex = (hex: string): Uint8Array => new Uint8Array(Buffer.from(hex, "hex"));

function mapValues<A, B>(
  record: Record<string, A> | undefined,
  map: (value: A) => B,
): Record<string, B> | undefined {
  return record &&
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

/** Puts a launch's contents into `blobs`. */
export function storeLaunch(
  blobs: Blobs,
  { program, args, memories, ...sizes }: Launch,
  { platform, after }: { platform: string; after?: readonly Uint8Array[] },
): StoredLaunch {
  return {
    launchFormat: LAUNCH_FORMAT,
    platform,
    ...sizes,
    program: program.kind === "spirv"
      ? {
        ...program,
        module: blobs.put(program.module),
        constants: mapValues(program.constants, toHex),
      }
      : {
        ...program,
        units: program.units.map(({ source, flags }) => ({
          source: blobs.put(Buffer.from(source)),
          flags,
        })),
      },
    args: args.map((each) => each.kind === "value" ? { ...each, bytes: toHex(each.bytes) } : each),
    memories: memories.map(({ bytes, isShared }, n) => ({
      before: blobs.put(bytes),
      after: after && blobs.put(after[n]),
      isShared,
    })),
  };
}

export function loadProgram(blobs: Blobs, { program }: StoredLaunch): LaunchProgram {
  if (program.kind === "spirv") {
    return {
      ...program,
      module: blobs.get(program.module),
      constants: mapValues(program.constants, fromHex),
    };
  }
  const decoder = new TextDecoder();
  return {
    ...program,
    units: program.units.map(({ source, flags }) => ({
      source: decoder.decode(blobs.get(source)),
      flags,
    })),
  };
}

/** The launch, and what it gave the program if that is known. */
export function loadLaunch(
  blobs: Blobs,
  stored: StoredLaunch,
): { launch: Launch; recorded?: RecordedRun } {
  const { kernel, global, local, offset, platform } = stored;
  const program = loadProgram(blobs, stored);
  const args = stored.args.map((each) =>
    each.kind === "value" ? { ...each, bytes: fromHex(each.bytes) } : each
  );
  const memories = stored.memories.map(({ before, isShared }) => ({
    bytes: blobs.get(before),
    isShared,
  }));
  const launch = { program, kernel, global, local, offset, args, memories };
  if (stored.memories.some(({ after }) => !after)) return { launch };
  const contents = stored.memories.map(({ before, after }) =>
    after === before ? null : blobs.get(after!)
  );
  return { launch, recorded: { platform, contents } };
}

/** The digests of all the blobs that a launch has. */
export function blobsOf({ program, memories }: StoredLaunch): string[] {
  return [
    ...program.kind === "spirv" ? [program.module] : program.units.map(({ source }) => source),
    ...memories.flatMap(({ before, after }) => after ? [before, after] : [before]),
  ];
}

/** Such as `blur/640x480-3fa2c1`. It is the same for launches that differ only in their arguments and their offset. */
export function familyOf({ kernel, program, global, local }: StoredLaunch): string {
  const digest = createHash("sha256").update(JSON.stringify([program, local])).digest("hex");
  return `${segmentFor(kernel)}/${global.join("x")}-${digest.slice(0, 6)}`;
}

/** A kernel's name as one segment of an id, and as part of a file's name. */
export const segmentFor = (kernel: string): string =>
  kernel.replace(/\W/g, "_").slice(0, 150) || "_";
