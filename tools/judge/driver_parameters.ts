/** A kernel's parameters as its driver reports them, for where there is no clang. */
import {
  CL,
  IMAGE_TYPES,
  type ImageType,
  type Kernel,
  numeric,
  type ScalarName,
} from "../../ffi/mod.ts";
import { numericLayout } from "./layout.ts";
import type { Parameter, ParameterType } from "./parameter.ts";

const SPACES: Readonly<Record<number, string>> = {
  [CL.KERNEL_ARG_ADDRESS_GLOBAL]: "global ",
  [CL.KERNEL_ARG_ADDRESS_CONSTANT]: "constant ",
  [CL.KERNEL_ARG_ADDRESS_LOCAL]: "local ",
};

function typeOf(base: string, space: string): ParameterType {
  const [image] =
    Object.entries(IMAGE_TYPES).find(([, { inKernel }]) => base === `${inKernel}_t`) ??
      [];
  if (image) return { kind: "image", type: image as ImageType };
  if (base === "sampler_t") return { kind: "sampler" };
  const spelt = base.replace(/^unsigned /, "u");
  const lanes = numeric(spelt)?.lanes;
  const layout = lanes ? numericLayout(spelt.replace(/\d+$/, "") as ScalarName, lanes) : undefined;
  if (!space) return { kind: "value", layout };
  return space === "local "
    ? { kind: "local", layout }
    : { kind: "buffer", layout, isConst: false };
}

/** A driver tells nothing of what lies behind a typedef or in a struct. */
export function describeParameters(kernel: Kernel): Parameter[] {
  return Array.from({ length: kernel.kernelInfo("numArgs") }, (_, index) => {
    // PoCL renames what has the name of a built-in.
    const name = kernel.argumentInfo(index, "name").replace(/^_cl_/, "");
    const [, base, star] = kernel.argumentInfo(index, "type").match(/^(.*?)\s*(\*?)$/)!;
    const space = star ? SPACES[kernel.argumentInfo(index, "space")] : "";
    return { ...typeOf(base, space), name, declaration: `${space}${base} ${star}${name}` };
  });
}
