/** The block reads and writes of `cl_intel_subgroups`, and of the extensions that add other element types. */
import { type Buffer, CL, Image } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor, shared, valuesIn } from "../../kit/checks/buffers.ts";
import { expectValues, skipFor } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { languageFlag, vector } from "../../kit/device/opencl_c.ts";
import { needsExtension, needsImages } from "../../kit/device/requirements.ts";
import { randomValue, times } from "../../kit/numbers/inputs.ts";
import { encodeAll, type ScalarType, TYPES, type Value } from "../../kit/numbers/types.ts";

/** Each element type, its functions' suffix, and the extension that has them. */
const ELEMENTS = [
  [TYPES.uint, "", "cl_intel_subgroups"],
  [TYPES.ushort, "_us", "cl_intel_subgroups_short"],
  [TYPES.uchar, "_uc", "cl_intel_subgroups_char"],
  [TYPES.ulong, "_ul", "cl_intel_subgroups_long"],
] as const;

const WIDTHS = [1, 2, 4, 8];
/** The elements that a buffer has for each work-item. So every block is aligned to 16 bytes, and has a gap after it. */
const SPACING = 16;
const ITEMS = 128;
const IMAGE = {
  type: "2D",
  format: { order: CL.R, dataType: CL.UNSIGNED_INT32 },
  width: ITEMS,
  height: SPACING,
} as const;

/** Where a sub-group's blocks lie in a buffer or in an image, of `SPACING * ITEMS` elements. */
interface Layout {
  /** The parameters `from` and `to`, and the arguments that address a block in each. */
  parameters(type: string): string;
  address(memory: string): string;
  /** The index of one component of a lane's value. `first` counts the work-items of earlier sub-groups. */
  index(first: number, lane: number, component: number, lanes: number): number;
  create(t: Fixture, data: Uint8Array<ArrayBuffer>): Buffer | Image;
}

const LAYOUTS: Readonly<Record<"buffer" | "image", Layout>> = {
  buffer: {
    parameters: (type) => `global const ${type} *from, global ${type} *to`,
    address: (memory) => `${memory} + ${SPACING} * first`,
    index: (first, lane, component, lanes) => SPACING * first + component * lanes + lane,
    create: (t, data) => t.context.createBuffer(data),
  },
  image: {
    parameters: () => "read_only image2d_t from, write_only image2d_t to",
    address: (memory) => `${memory}, (int2)(4 * first, 1)`,
    index: (first, lane, component) => ITEMS * (1 + component) + first + lane,
    create: (t, data) => t.context.createImage({ ...IMAGE, data }),
  },
};

type Comparison = Record<"read" | "write", [expected: Value[], actual: Value[]]>;

/** Each work-item reads its part of a block and stores it plainly, and writes values that it has loaded plainly. */
function launch(
  t: Fixture,
  layout: Layout,
  type: ScalarType,
  suffix: string,
  width: number,
): Comparison {
  const own = vector(type.name, width);
  const ending = suffix + (width > 1 ? width : "");
  const source = `
  kernel void blocks(${layout.parameters(type.name)}, global ${own} *values, global uint4 *places) {
    uint item = get_global_id(0), most = get_max_sub_group_size();
    uint first = get_group_id(0) * get_local_size(0) + get_sub_group_id() * most;
    places[item] = (uint4)(first, get_sub_group_local_id(), most, get_sub_group_size());
    if (get_sub_group_size() < most) return;
    intel_sub_group_block_write${ending}(${layout.address("to")}, values[item]);
    values[item] = intel_sub_group_block_read${ending}(${layout.address("from")});
  }`;
  const kernel = t.kernel(source, "blocks", languageFlag(t.device));
  const [readable, before, written] = [SPACING, SPACING, width].map((each) =>
    times(each * ITEMS, () => randomValue(type, t.random))
  );
  const [from, to] = [readable, before].map((each) => layout.create(t, encodeAll(type, each)));
  const values = t.context.createBuffer(encodeAll(type, written));
  const places = roomFor(t, TYPES.uint, 4 * ITEMS);
  t.queue.run(kernel, [from, to, values, places], {
    global: ITEMS,
    local: groupSize(t, kernel, ITEMS / 2),
  });
  const words = valuesIn(t, TYPES.uint, places).map(Number);
  const indices = times(ITEMS, (item) => {
    const [first, lane, most, size] = words.slice(4 * item);
    skipFor(t, size < most && "blocks are undefined in a partial sub-group");
    return times(width, (component) => layout.index(first, lane, component, most));
  }).flat();
  const after = [...before];
  indices.forEach((index, n) => after[index] = written[n]);
  return {
    read: [indices.map((index) => readable[index]), valuesIn(t, type, values)],
    write: [after, contentsOf(t, type, to)],
  };
}

function contentsOf(t: Fixture, type: ScalarType, memory: Buffer | Image): Value[] {
  if (!(memory instanceof Image)) return valuesIn(t, type, memory);
  return Array.from(t.queue.readImage(memory, new Uint32Array(SPACING * ITEMS)), BigInt);
}

/** A subcase for each direction, kind of memory, element type and width. Images are tried with `uint`s. */
export function* blockSubcases(t: Fixture): Generator<Subcase> {
  for (const [type, suffix, extension] of ELEMENTS) {
    if (needsExtension(t.device, extension)) continue;
    const hasImages = type === TYPES.uint && !needsImages(t.device);
    for (const memory of hasImages ? ["buffer", "image"] as const : ["buffer"] as const) {
      for (const width of WIDTHS) {
        const comparison = shared((t) => launch(t, LAYOUTS[memory], type, suffix, width));
        for (const direction of ["read", "write"] as const) {
          yield {
            key: `${direction}/${memory}/${type.name}/width=${width}`,
            run: (t) => expectValues(t, `the block ${direction}`, ...comparison(t)[direction]),
          };
        }
      }
    }
  }
}
