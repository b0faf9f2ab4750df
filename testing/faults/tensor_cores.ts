/** Tensor cores in plain OpenCL C, for a CPU driver that claims to be an NVIDIA GPU. */
import { CL } from "../../ffi/mod.ts";
import { claiming, claimingCapability, type Fault, rewriting } from "../helpers/drivers.ts";

/** For each type, its size and the value of the element at the address `at`. */
const ELEMENTS: Readonly<Record<string, [bytes: number, value: (at: string) => string]>> = {
  half: [2, (at) => `vload_half(0, (global const half *)${at})`],
  bfloat16: [2, (at) => `as_float((uint)*(global const ushort *)${at} << 16)`],
  tf32: [4, (at) => `*(global const float *)${at}`],
  fp8: [1, (at) => `as_float((*${at} & 128u) << 24 | ((*${at} & 127u) + (120 << 3)) << 20)`],
  int8: [1, (at) => `*(global const char *)${at}`],
};

/** Faults that replace `mma.sync` for a type. Where the condition `isWrong` holds, one sum is 1 too large. */
export function emulatedTensorCores(type: string, isWrong: string = "0"): Fault[] {
  const [bytes, value] = ELEMENTS[type];
  const address = (line: string): string =>
    `((global const uchar *)operands + tile * 4096 + ${line} / 8 * 256 + ${line} % 8 * 16 + byte / 16 * 128 + byte % 16)`;
  // To be quick, the first step of a chain adds the products of all its steps.
  const block = `
    sums[0] += ${isWrong};
    for (uint n = 0; n < 4 && step == 0; n++) {
      uint row = 16 * warp + lane / 4 + n / 2 * 8, column = 64 + 8 * block + lane % 4 * 2 + n % 2;
      for (uint byte = 0; byte < 32; byte += ${bytes}) {
        sums[n] += (int)steps * ${value(address("row"))} * ${value(address("column"))};
      }
    }`;
  // A rule is one line. The comment at its end takes the rest of the real definition.
  const definition = `#define MULTIPLY_BLOCK(sums, left, right) ${block.replaceAll("\n", "")} //`;
  return [
    ...claimingCapability(8, 9),
    claiming(CL.DRIVER_VERSION, "580"),
    rewriting("#define MULTIPLY_BLOCK", definition),
  ];
}
