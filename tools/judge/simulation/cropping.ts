/** A launch with only the start of each large memory, for groups that need no more. */
import type { Launch, LaunchArgument } from "../launch.ts";

/** The arguments and memories, with about `total` bytes in all. An image loses its last rows or slices. */
export function cropped(
  { args, memories }: Launch,
  total: number,
): Pick<Launch, "args" | "memories"> {
  const large = memories.filter(({ bytes }) => bytes.length > total / memories.length);
  const most = 2 ** Math.floor(Math.log2(total / large.length));
  const sizes = memories.map(({ bytes }) => Math.min(bytes.length, most));
  for (const argument of args) {
    if (argument.kind !== "image") continue;
    const slice = memories[argument.memory].bytes.length / argument.extent.at(-1)!;
    sizes[argument.memory] = slice * Math.ceil(sizes[argument.memory] / slice);
  }
  const crop = (argument: LaunchArgument): LaunchArgument => {
    if (argument.kind === "image") {
      const { memory, extent } = argument;
      const last = extent.at(-1)! * sizes[memory] / memories[memory].bytes.length;
      return { ...argument, extent: extent.with(-1, last) };
    }
    if (argument.kind !== "buffer") return argument;
    const size = Math.min(argument.size, sizes[argument.memory] - argument.offset);
    return size > 0 ? { ...argument, size } : { kind: "null" };
  };
  return {
    args: args.map(crop),
    memories: memories.map(({ bytes }, n) => ({ bytes: bytes.subarray(0, sizes[n]) })),
  };
}
