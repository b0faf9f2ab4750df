/**
 * The kernels under test. Compiling costs far more than running, so one kernel holds every form of a
 * function, and an argument picks the arm.
 */
import { enable, vector } from "../../kit/device/opencl_c.ts";
import { indices } from "../../kit/numbers/inputs.ts";
import { type Format, type Rounding, SIGN } from "./reference.ts";
import { type Form, functionName } from "./variants.ts";

/** Wide vectors draw warnings on a CPU, which would bury what a crashing driver has to say. */
export const QUIET = "-w";

/** Bytes before and after the outputs that must stay poisoned. Any vector is aligned after it. */
export const GUARD = 128;

/**
 * The sentinel that outputs are filled with. It is not an allowed result for inputs of `sign`, nor
 * half of one as a float.
 */
export function poisonFor(sign: number): number {
  return 0x5a5b | (sign ^ SIGN);
}

/** Local memory for one work-item: a vector, with the room of one on either side. */
export const LOCAL_BYTES_PER_ITEM = 3 * 32;

/** Declares `cells`, a work-item's place in local or private memory, and how to address it. */
function scratch({ space, stride }: Form): { declare: string; address: string } {
  const [base, slot] = space === "local" ? ["shared", "3 * get_local_id(0) + one"] : ["own", "one"];
  return {
    declare: `${space} ushort *base = (${space} ushort *)${base} + shift;
      ${space} ushort *cells = base + (${slot}) * ${stride};`,
    address: `${slot}, (${space} half *)base`,
  };
}

/** Declares `value`, loaded from the halves at `in`. */
function load(form: Form): string {
  const { width, stride, space } = form;
  const assign = `${vector("float", width)} value = ${functionName("vload", form)}`;
  if (space === "global") return `${assign}(i, (global const half *)in + shift);`;
  if (space === "constant") return `${assign}(i, (constant half *)fixed + shift);`;
  const { declare, address } = scratch(form);
  return `${declare}
      for (uint n = 0; n < ${stride}; n++) cells[n] = ((global const ushort *)in)[shift + i * ${stride} + n];
      ${assign}(${address});`;
}

/**
 * Stores `value` so that it ends up in `out`, which is shifted for global memory only. A stray write
 * beside a local or private vector is passed on as a write to the first guard cell.
 */
function store(form: Form, value: string, rounding?: Rounding): string {
  const { stride, space } = form;
  const call = functionName("vstore", form, rounding);
  const outputs = `out + ${GUARD / 2}`;
  if (space === "global" || space === "constant") {
    return `${call}(${value}, i, (global half *)(${outputs}) + shift);`;
  }
  const { declare, address } = scratch(form);
  const type = vector("ushort", stride);
  const cells = stride === 1 ? "cells[0]" : `vload${stride}(0, cells)`;
  const copy = stride === 3
    ? `vstore3(${cells}, i, ${outputs});`
    : `((global ${type} *)(${outputs}))[i] = ${cells};`;
  return `{
      ${declare}
      for (int n = -1; n <= ${stride}; n++) cells[n] = poison;
      ${call}(${value}, ${address});
      if (cells[-1] != poison || cells[${stride}] != poison) out[0] = ~poison;
      ${copy}
      }`;
}

/** `one` is 1, but the compiler cannot know, so it cannot fold the functions' addressing away. */
function kernel(name: string, forms: readonly Form[], arm: (form: Form) => string): string {
  const usesConstant = forms.some(({ space }) => space === "constant");
  const arms = forms.map((form) => `case ${form.arm}: {\n      ${arm(form)}\n    } break;`);
  return `
  kernel void ${name}(global const uint *in, global ushort *out, local ushort16 *shared, uint items,
                      uint arm, uint shift, uint one, uint poison, uint counting, uint first
                      ${usesConstant ? ", constant ushort *fixed" : ""}) {
    ushort16 own[3];
    for (size_t i = get_global_id(0); i < items; i += get_global_size(0)) switch (arm) {
    ${arms.join("\n    ")}
    }
  }`;
}

/** Sets `value` to the inputs of `exhaustive` that the work-item stands for, counted from `first`. */
function countedValue({ name }: Format, width: number): string {
  const uints = vector("uint", width);
  const lanes = indices(width);
  const bits = name === "float"
    ? "n"
    : "upsample(n & ~0xffu | fill & 0xffu, fill << 8 | n & 0xffu)";
  return `${uints} n = first + (uint)i * ${width} + (${uints})(${lanes.join(", ")});
        ${uints} fill = 0u - (n >> 7 & 1u);
        value = as_${vector(name, width)}(${bits});`;
}

/**
 * A kernel `from_float` and perhaps `from_double`, each storing the values at `in` as halves. One that
 * `counts` can also make its inputs itself, which spares a sweep most of its memory traffic.
 */
export function storeSource(
  forms: Form[],
  formats: Format[],
  rounding: Rounding | undefined,
  counts: boolean,
): string {
  return formats.map((format) =>
    enable(format.name) + kernel(`from_${format.name}`, forms, (form) => {
      const type = vector(format.name, form.width);
      const loaded = form.width === 3
        ? `vload3(i, (global const ${format.name} *)in)`
        : `((global const ${type} *)in)[i]`;
      if (!counts) return store(form, loaded, rounding);
      return `${type} value;
      if (counting) {
        ${countedValue(format, form.width)}
      } else {
        value = ${loaded};
      }
      ${store(form, "value", rounding)}`;
    })
  ).join("\n");
}

/** A kernel `from_float` and perhaps `from_double`, each loading halves and storing them again. */
export function roundTripSource(forms: Form[], formats: Format[]): string {
  return formats.map(({ name }) =>
    enable(name) + kernel(`from_${name}`, forms, (form) => {
      const value = name === "float" ? "value" : `convert_${vector(name, form.width)}(value)`;
      return `${load(form)}\n      ${store(form, value)}`;
    })
  ).join("\n");
}

/** A kernel `to_float` that loads halves. */
export function loadSource(forms: Form[]): string {
  const outputs = `(global float *)(out + ${GUARD / 2})`;
  return kernel("to_float", forms, (form) => {
    const { width } = form;
    const keep = width === 1 ? `(${outputs})[i] = value;` : `vstore${width}(value, i, ${outputs});`;
    return `${load(form)}\n      ${keep}`;
  });
}
