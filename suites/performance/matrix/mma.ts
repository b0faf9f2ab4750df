/** The matrix kernel for NVIDIA's other GPUs with tensor cores: OpenCL C, with `mma.sync` as inline PTX. */
import { MIX } from "../../kit/patterns/pattern.ts";
import { DEPTH_BYTES, HASH, ROWS, TEAM, TILES } from "./product.ts";
import type { ElementType } from "./types.ts";

/** As many as leave room for all operands in registers. */
export const MMA_COLUMNS = 64;

/** A warp multiplies 16 rows by blocks of 8 columns. */
const BLOCKS = MMA_COLUMNS / 8;

/** One instruction, and which of a block's registers it takes. */
interface Instruction {
  shape: string;
  sums: number[];
  left: number[];
  right: number[];
}

/** The instructions that multiply one block. Before compute capability 8.0 they are smaller. */
function instructionsFor({ bytes }: ElementType, capability: number): Instruction[] {
  const all = [0, 1, 2, 3];
  if (capability >= 8) {
    return [{ shape: `m16n8k${DEPTH_BYTES / bytes}`, sums: all, left: all, right: [0, 1] }];
  }
  return bytes === 2
    ? [0, 1].map((k) => ({ shape: "m16n8k8", sums: all, left: [2 * k, 2 * k + 1], right: [k] }))
    : all.map((n) => ({
      shape: "m8n8k16",
      sums: n & 1 ? [2, 3] : [0, 1],
      left: [n],
      right: [n >> 1],
    }));
}

function printInstruction({ ptx, accumulator }: ElementType, instruction: Instruction): string {
  const { shape, sums, left, right } = instruction;
  let operands = 0;
  const [d, a, b] = [sums, left, right].map((list) => `{${list.map(() => `%${operands++}`)}}`);
  const name = `mma.sync.aligned.${shape}.row.col.${accumulator}.${ptx}.${ptx}.${accumulator}`;
  const outputs = sums.map((n) => `"+${accumulator === "f32" ? "f" : "r"}"(sums[${n}])`);
  const inputs = [...left.map((n) => `"r"(left[${n}])`), ...right.map((n) => `"r"(right[${n}])`)];
  return `asm volatile("${name} ${d}, ${a}, ${b}, ${d};" : ${outputs} : ${inputs});`;
}

/** The source of the kernel `multiply`. */
export function printMmaKernel(type: ElementType, hasTraffic: boolean, capability: number): string {
  const instructions = instructionsFor(type, capability).map((each) =>
    printInstruction(type, each)
  );
  return `${MIX}
  #define MULTIPLY_BLOCK(sums, left, right) ${instructions.join(" ")}
  #define UNROLLED(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)
  // This lane's word of one half of eight lines of a tile.
  #define WORD(tile, line, part) operands[((tile) * ${
    ROWS + MMA_COLUMNS
  } + (line)) * 8 + (part) * 32 + lane]

  kernel void multiply(global uint *out, uint seed, uint chains, global const uint *operands, uint steps,
                       global const uint4 *traffic, uint mask) {
    uint id = get_global_id(0), lane = id % 32, warp = id % ${TEAM} / 32, size = get_local_size(0);
    uint left[${TILES}][4], right[${TILES}][${BLOCKS}][2];
    UNROLLED(tile, ${TILES}) {
      UNROLLED(n, 4) left[tile][n] = WORD(tile, 16 * warp + 8 * (n % 2), n / 2);
      UNROLLED(block, ${BLOCKS}) UNROLLED(n, 2) right[tile][block][n] = WORD(tile, ${ROWS} + 8 * block, n);
    }
    // Each group streams through a stretch of its own.
    uint next = get_group_id(0) * size * chains * steps + get_local_id(0), hash = 0, excess = 0;
    for (uint chain = 0; chain < chains; chain++) {
      ${type.accumulator === "f32" ? "float" : "int"} sums[${BLOCKS}][4] = {0};
      for (uint step = 0; step < steps; step++, next += size) {
        ${hasTraffic ? "uint4 words = traffic[next & mask];" : ""}
        UNROLLED(tile, ${TILES}) UNROLLED(block, ${BLOCKS}) {
          MULTIPLY_BLOCK(sums[block], left[tile], right[tile][block])
        }
        ${hasTraffic ? "excess += words.x + words.y + words.z + words.w - (next & mask);" : ""}
      }
      UNROLLED(block, ${BLOCKS}) UNROLLED(n, 4) hash = hash * ${HASH.factor}u + as_uint(sums[block][n]);
      hash = rotate(hash, ${HASH.rotation}u);
    }
    out[id] = MIX(seed + id) + hash + excess;
  }`;
}
