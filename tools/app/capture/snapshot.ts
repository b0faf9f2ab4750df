/** The arguments and the memory of a captured launch, from its line in the log and its file. */
import { CL, IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import type { Launch, LaunchArgument } from "../../judge/launch.ts";
import { bytesOf, type LoggedArgument, type LoggedLaunch } from "./log.ts";
import type { Captured } from "./programs.ts";

/** The words of a file's header, after its size. */
const FLAGS = { hasBegun: 1, hasBefore: 2, hasAfter: 3, hasEnded: 4 };
export const HEADER_BYTES = 40;

const ADDRESSING = {
  [CL.ADDRESS_NONE]: "none",
  [CL.ADDRESS_CLAMP]: "clamp",
  [CL.ADDRESS_CLAMP_TO_EDGE]: "clamp_to_edge",
  [CL.ADDRESS_REPEAT]: "repeat",
  [CL.ADDRESS_MIRRORED_REPEAT]: "mirrored_repeat",
} as const;

const OBSTACLES: Readonly<Record<string, string>> = {
  pipe: "is a pipe",
  foreign: "is USM, system memory, or otherwise set by a call that is not intercepted",
};

type InMemory = Extract<LoggedArgument, { storage: string }>;

/** Arguments whose memory overlaps, and the range of their storage that they cover together. */
interface Span {
  members: InMemory[];
  start: number;
  end: number;
}

const hasFlag = (header: Uint8Array, flag: keyof typeof FLAGS): boolean =>
  header[8 * FLAGS[flag]] === 1;

/** How far a launch has come, by the header of its file. Some drivers cancel the first read alone. */
export function progressOf(header: Uint8Array): "waiting" | "running" | "ended" {
  if (!hasFlag(header, "hasBegun") || !hasFlag(header, "hasBefore")) return "waiting";
  return hasFlag(header, "hasAfter") || hasFlag(header, "hasEnded") ? "ended" : "running";
}

const startOf = (argument: InMemory): number => argument.kind === "buffer" ? argument.offset : 0;

function spansOf(args: readonly LoggedArgument[]): Span[] {
  const inMemory = args.filter((each): each is InMemory => "storage" in each && each.size > 0);
  return [...Map.groupBy(inMemory, ({ storage }) => storage).values()].flatMap((sharing) => {
    const spans: Span[] = [];
    for (const argument of sharing.toSorted((a, b) => startOf(a) - startOf(b))) {
      const [start, last] = [startOf(argument), spans.at(-1)];
      if (!last || start >= last.end) spans.push({ members: [], start, end: start });
      spans.at(-1)!.members.push(argument);
      spans.at(-1)!.end = Math.max(spans.at(-1)!.end, start + argument.size);
    }
    return spans;
  });
}

function toArgument(argument: LoggedArgument, spans: readonly Span[]): LaunchArgument {
  const memory = spans.findIndex(({ members }) => members.includes(argument as InMemory));
  switch (argument.kind) {
    case "buffer":
      return {
        kind: "buffer",
        memory,
        offset: argument.offset - spans[memory].start,
        size: argument.size,
      };
    case "shared":
      return {
        kind: "buffer",
        memory,
        offset: argument.offset,
        size: argument.size - argument.offset,
      };
    case "image": {
      const { order, dataType, region } = argument;
      const [type, { dimensions }] = Object.entries(IMAGE_TYPES).find(([, { constant }]) =>
        constant === argument.type
      )!;
      return {
        kind: "image",
        memory,
        type: type as ImageType,
        format: { order, dataType },
        extent: region.slice(0, dimensions.length),
      };
    }
    case "sampler": {
      const addressing = ADDRESSING[argument.addressing as keyof typeof ADDRESSING];
      const filter = argument.filter === CL.FILTER_LINEAR ? "linear" : "nearest";
      return {
        kind: "sampler",
        options: { normalized: argument.normalized !== 0, addressing, filter },
      };
    }
    case "value":
      return { kind: "value", bytes: new Uint8Array(bytesOf(argument.bytes)) };
    case "local":
      return { kind: "local", size: argument.localSize };
    default:
      return { kind: "null" };
  }
}

/** Whether some bytes hold the address of shared memory, which would mean nothing in another process. */
function holdsPointer(bytes: Uint8Array, allocations: string): boolean {
  const ranges = allocations.split(" ").slice(0, -1).map((each) =>
    each.split("+").map((hex) => parseInt(hex, 16))
  );
  if (ranges.length === 0) return false;
  const lowest = ranges.reduce((least, [start]) => Math.min(least, start), Infinity);
  const highest = ranges.reduce((most, [start, size]) => Math.max(most, start + size), 0);
  const data = new DataView(bytes.buffer, bytes.byteOffset);
  for (let at = 0; at + 8 <= bytes.length; at += 8) {
    const address = data.getUint32(at + 4, true) * 2 ** 32 + data.getUint32(at, true);
    if (address < lowest || address > highest) continue;
    if (ranges.some(([start, size]) => address >= start && address <= start + size)) return true;
  }
  return false;
}

/** `after` is missing if the program ended before the kernel did, or a user event might have cancelled the launch. */
export function readSnapshot(
  { args: logged, allocations }: LoggedLaunch,
  file: Uint8Array,
): Captured<Pick<Launch, "args" | "memories"> & { after?: Uint8Array[] }> {
  const odd = logged.find(({ kind }) => OBSTACLES[kind]);
  if (odd) return { obstacle: `its argument ${odd.index} ${OBSTACLES[odd.kind]}` };
  if (progressOf(file) === "waiting") {
    return {
      obstacle:
        "it was cancelled, had not begun when the program ended, or its memory could not be read",
    };
  }
  const spans = spansOf(logged);
  if (
    spans.some(({ members }) =>
      members.some(({ kind, at }) => kind === "image" && members.some((other) => other.at !== at))
    )
  ) {
    return { obstacle: "an image shares its memory with another argument" };
  }
  const contentsAt = (half: number): Uint8Array[] =>
    spans.map(({ members, start, end }) => {
      const pieceOf = ({ at, size }: InMemory): Uint8Array =>
        file.subarray(half + at, half + at + size);
      if (members.length === 1) return pieceOf(members[0]);
      const bytes = new Uint8Array(end - start);
      for (const member of members) bytes.set(pieceOf(member), startOf(member) - start);
      return bytes;
    });
  const args = logged.map((each) => toArgument(each, spans));
  const memories = contentsAt(HEADER_BYTES).map((bytes, n) => ({
    bytes,
    ...spans[n].members[0].kind === "shared" && { isShared: true },
  }));
  if (
    [...memories, ...args].some((each) => "bytes" in each && holdsPointer(each.bytes, allocations))
  ) {
    return { obstacle: "its data holds pointers to shared memory" };
  }
  const after = hasFlag(file, "hasAfter")
    ? contentsAt((HEADER_BYTES + file.length) / 2)
    : undefined;
  return { args, memories, after };
}
