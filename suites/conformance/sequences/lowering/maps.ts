/** The commands that let the host use a device's memory. */
import { CL, type Operand, type Variable } from "../../../../ffi/mod.ts";
import { rowsOf } from "../boxes.ts";
import { type EnqueueCall, list } from "./allocation.ts";
import { blocking, type Effect, read, type Setting, type Side, volumeOf, write } from "./effect.ts";

/** The address of each row of a region that the host can see. */
type RowAddress = (y: number, z: number) => Operand;

/** The host reads and writes the rows of a region, as far as the flags of a map allow. */
function access(
  { lane: { builder }, name, seed }: Setting,
  side: Side,
  flags: number,
  addressOf: RowAddress,
): Required<Pick<Effect, "apply" | "afterEnd">> {
  const [size] = side.box.size;
  const volume = volumeOf(side.box);
  const seen = flags & CL.MAP_READ ? builder.array("seen", volume) : undefined;
  const data = flags === CL.MAP_READ ? undefined : builder.array("data", volume, seed);
  // Unless the map invalidates the region, the first byte of each row must stay without being written.
  const kept = flags & CL.MAP_WRITE && size > 1 ? 1 : 0;
  return {
    apply(): void {
      const before = read(side);
      if (seen) builder.expectBytes(`what the host sees in ${name}`, seen, before);
      if (!data) return;
      write(side, builder.contentsOf(data).map((byte, n) => n % size < kept ? before[n] : byte));
    },
    afterEnd(): void {
      rowsOf(side.box).forEach(({ y, z }, n) => {
        const row = addressOf(y, z) as Extract<Operand, { plus: number }>;
        if (seen) builder.add({ do: "copy", to: { base: seen, plus: n * size }, from: row, size });
        if (!data) return;
        const to = { ...row, plus: row.plus + kept };
        const from = { base: data, plus: n * size + kept };
        builder.add({ do: "copy", to, from, size: size - kept });
      });
    },
  };
}

/** The calls that map and unmap a region, and where its rows then are. */
function mapping(
  { lane: { builder }, step: { region } }: Setting,
  { memory, place }: Side,
  flags: number,
): { map: EnqueueCall; unmap: EnqueueCall; result?: Variable; addressOf: RowAddress } {
  const [size] = region;
  const { family, image } = memory.kind;
  if (family === "svm") {
    const svm_ptr = memory.pointer(place);
    return {
      map: ["clEnqueueSVMMap", { flags, svm_ptr, size }],
      unmap: ["clEnqueueSVMUnmap", { svm_ptr }],
      addressOf: () => svm_ptr,
    };
  }
  const object = memory.object(place);
  const result = builder.scalar("void*", "mapped");
  const unmap: EnqueueCall = ["clEnqueueUnmapMemObject", { memobj: object, mapped_ptr: result }];
  if (!image) {
    const range = { buffer: object, map_flags: flags, offset: place.origin[0], size };
    const addressOf = (): Operand => ({ base: result, plus: 0 });
    return { map: ["clEnqueueMapBuffer", range], unmap, result, addressOf };
  }
  const [row, slice] = ["row_pitch", "slice_pitch"].map((stem) => builder.scalar("size_t", stem));
  return {
    map: ["clEnqueueMapImage", {
      image: object,
      map_flags: flags,
      origin: list(place.origin),
      region: list(region),
      image_row_pitch: { addressOf: row },
      image_slice_pitch: { addressOf: slice },
    }],
    unmap,
    result,
    // The layers of a 1D array are a slice apart.
    addressOf: (y, z) => ({
      base: result,
      plus: 0,
      pitches: [[y, image.type === "1Darray" ? slice : row], [z, slice]],
    }),
  };
}

export const map = (flags: number) => (setting: Setting): Effect => {
  const side = flags === CL.MAP_READ ? setting.source : setting.target;
  const { map, unmap, result, addressOf } = mapping(setting, side, flags);
  return {
    call: map,
    result,
    ...access(setting, side, flags, addressOf),
    conclude: () => setting.lane.enqueue(...unmap),
  };
};

/** The unmap after a blocking map that has no event. */
export function unmap(setting: Setting): Effect {
  const flags = CL.MAP_READ | CL.MAP_WRITE;
  const { map, unmap, result, addressOf } = mapping(setting, setting.target, flags);
  const { apply, afterEnd } = access(setting, setting.target, flags, addressOf);
  setting.lane.enqueue(...blocking(map), { result });
  apply();
  afterEnd("");
  return { call: unmap };
}

/** The host uses memory through its address, once no command does. */
export function dereference(setting: Setting): Effect {
  const { lane, target } = setting;
  const pointer = target.memory.pointer(target.place);
  const { apply, afterEnd } = access(setting, target, CL.MAP_READ | CL.MAP_WRITE, () => pointer);
  lane.drain();
  apply();
  afterEnd("");
  return {};
}
