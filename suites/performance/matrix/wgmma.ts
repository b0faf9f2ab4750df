/**
 * The matrix kernel for Hopper, in PTX. `wgmma` needs the target `sm_90a`, which no build option of OpenCL C
 * selects, but NVIDIA's driver takes PTX text as a program's binary. `mma.ts` has the same kernel in OpenCL C.
 */
import { indices } from "../../kit/numbers/inputs.ts";
import { DEPTH_BYTES, HASH, ROWS, TEAM, TILES } from "./product.ts";
import type { ElementType } from "./types.ts";

/** The widest product of one instruction. */
export const WGMMA_COLUMNS = 256;

const ACCUMULATORS = indices(ROWS * WGMMA_COLUMNS / TEAM).map((n) => `%sum${n}`);
const PAIR_BYTES = (ROWS + WGMMA_COLUMNS) * DEPTH_BYTES;

/** A matrix descriptor without its address: no swizzling, 128 bytes to the next block in depth, 256 to the next lines. */
const LAYOUT = BigInt(128 / 16) << 16n | BigInt(256 / 16) << 32n;

/** Sets a 64-bit register to the descriptor of the tile at an offset. Descriptors count in units of 16 bytes. */
const describeTile = (register: string, offset: number): string =>
  `add.u64 ${register}, %descriptor, ${offset / 16};`;

function multiplyTiles({ ptx, accumulator, bytes }: ElementType, tile: number): string {
  const shape = `m${ROWS}n${WGMMA_COLUMNS}k${DEPTH_BYTES / bytes}`;
  // Floats can be negated, and those of 16 bits transposed.
  const scales = accumulator === "f32" ? ", 1, 1" : "";
  const transposes = bytes === 2 ? ", 0, 0" : "";
  return `wgmma.mma_async.sync.aligned.${shape}.${accumulator}.${ptx}.${ptx} {${ACCUMULATORS}},
      %left${tile}, %right${tile}, ${tile === 0 ? "%accumulates" : 1}${scales}${transposes};`;
}

const LOAD_TRAFFIC = `
    and.b32 %index, %next, %mask;
    mad.wide.u32 %address, %index, 16, %traffic;
    ld.global.v4.u32 {%word0, %word1, %word2, %word3}, [%address];`;

const CHECK_TRAFFIC = `
    ${indices(4).map((n) => `add.u32 %excess, %excess, %word${n};`).join("\n    ")}
    sub.u32 %excess, %excess, %index;
    add.u32 %next, %next, %size;`;

/** The PTX of the kernel `multiply`. */
export function printWgmmaKernel(type: ElementType, hasTraffic: boolean): string {
  return `.version 8.0
.target sm_90a, texmode_independent
.address_size 64

.entry multiply(.param .u64 .ptr .global .align 4 out, .param .u32 seed, .param .u32 chains,
                .param .u64 .ptr .global .align 16 operands, .param .u32 steps,
                .param .u64 .ptr .global .align 16 traffic, .param .u32 mask) {
  .shared .align 128 .b8 tiles[${TILES * PAIR_BYTES}];
  .reg .b32 %sum<${ACCUMULATORS.length}>, %word<4>;
  .reg .b32 %own, %size, %group, %id, %tiles, %offset, %chains, %steps, %step;
  .reg .b32 %hash, %excess, %next, %index, %mask;
  .reg .b64 %left<${TILES}>, %right<${TILES}>, %descriptor, %address, %operands, %traffic, %out;
  .reg .pred %accumulates, %again;

  ld.param.u64 %operands, [operands];
  ld.param.u64 %traffic, [traffic];
  ld.param.u32 %chains, [chains];
  ld.param.u32 %steps, [steps];
  ld.param.u32 %mask, [mask];
  mov.u32 %own, %tid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %group, %ctaid.x;
  mad.lo.u32 %id, %group, %size, %own;

  // The group copies the operands to local memory, and makes them visible to the tensor cores.
  mov.u32 %tiles, tiles;
  mov.u32 %index, %own;
COPY:
  mad.wide.u32 %address, %index, 16, %operands;
  mad.lo.u32 %offset, %index, 16, %tiles;
  ld.global.v4.u32 {%word0, %word1, %word2, %word3}, [%address];
  st.shared.v4.u32 [%offset], {%word0, %word1, %word2, %word3};
  add.u32 %index, %index, %size;
  setp.lt.u32 %again, %index, ${TILES * PAIR_BYTES / 16};
  @%again bra COPY;
  fence.proxy.async;
  bar.sync 0;

  bfe.u32 %offset, %tiles, 4, 14;
  cvt.u64.u32 %descriptor, %offset;
  or.b64 %descriptor, %descriptor, ${LAYOUT};
  ${
    indices(TILES).flatMap((tile) => [
      describeTile(`%left${tile}`, tile * PAIR_BYTES),
      describeTile(`%right${tile}`, tile * PAIR_BYTES + ROWS * DEPTH_BYTES),
    ]).join("\n  ")
  }

  // Each group streams through a stretch of its own.
  mul.lo.u32 %next, %group, %size;
  mul.lo.u32 %next, %next, %chains;
  mad.lo.u32 %next, %next, %steps, %own;
  mov.u32 %hash, 0;
  mov.u32 %excess, 0;
  ${ACCUMULATORS.map((sum) => `mov.b32 ${sum}, 0;`).join(" ")}
CHAIN:
  mov.u32 %step, 0;
STEP:${hasTraffic ? LOAD_TRAFFIC : ""}
    // The first instruction of a chain overwrites the accumulators.
    setp.ne.u32 %accumulates, %step, 0;
    wgmma.fence.sync.aligned;
    ${indices(TILES).map((tile) => multiplyTiles(type, tile)).join("\n    ")}
    wgmma.commit_group.sync.aligned;
    wgmma.wait_group.sync.aligned 1;${hasTraffic ? CHECK_TRAFFIC : ""}
    add.u32 %step, %step, 1;
    setp.lt.u32 %again, %step, %steps;
    @%again bra.uni STEP;
  wgmma.wait_group.sync.aligned 0;
  ${ACCUMULATORS.map((sum) => `mad.lo.u32 %hash, %hash, ${HASH.factor}, ${sum};`).join("\n  ")}
  shf.l.wrap.b32 %hash, %hash, %hash, ${HASH.rotation};
  sub.u32 %chains, %chains, 1;
  setp.ne.u32 %again, %chains, 0;
  @%again bra.uni CHAIN;

  // out[id] = MIX(seed + id) + hash + excess
  ld.param.u32 %word0, [seed];
  add.u32 %word0, %word0, %id;
  mul.lo.u32 %word0, %word0, 0x9e3779b1;
  shr.u32 %word1, %word0, 15;
  xor.b32 %word0, %word0, %word1;
  mad.lo.u32 %word0, %word0, 0x2c1b3c6d, %hash;
  add.u32 %word0, %word0, %excess;
  ld.param.u64 %out, [out];
  mad.wide.u32 %address, %id, 4, %out;
  st.global.u32 [%address], %word0;
  ret;
}
\0`;
}
