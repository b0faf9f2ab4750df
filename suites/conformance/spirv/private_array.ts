/** A module that some driver has been seen to miscompile: each work-item of a group has a private array of its own. */
import type { Subcase } from "../../../runner/mod.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import { Module } from "../../kit/spirv/module.ts";
import { expectResults, KERNEL } from "./small_kernel.ts";

/** `uint array[4] = {*cell + 5}; *cell = array[*cell & 3];`, with a dead store after the load if `isOverwritten`. */
export function buildPrivateArray(
  addressBits: number,
  isOverwritten: boolean,
): Uint32Array<ArrayBuffer> {
  const module = new Module(addressBits);
  const word = module.numeric(TYPES.uint);
  const body = new Arithmetic(module, [module.pointer("CrossWorkgroup", word)]);
  const cell = body.offset(body.parameters[0], body.builtIn("GlobalInvocationId"));
  const input = body.load(cell);
  const array = body.variable(module.array(word, 4));
  const elements = times(4, (n) => body.member(array, word, module.uint(n)));
  body.store(elements[0], body.apply("+", input, module.uint(5)));
  for (const element of elements.slice(1)) body.store(element, module.uint(0));
  const found = body.load(body.member(array, word, body.apply("&", input, module.uint(3))));
  if (isOverwritten) body.store(elements[1], module.uint(1));
  body.store(cell, found);
  body.effect("Return");
  return body.endAsKernel(KERNEL);
}

export const privateArraySubcases = (): Subcase[] =>
  [false, true].map((isOverwritten) => ({
    key: `privateArray/${isOverwritten ? "overwritten" : "kept"}`,
    run(t): void {
      const kernel = t.kernel(
        buildPrivateArray(t.device.info("addressBits"), isOverwritten),
        KERNEL,
      );
      expectResults(t, kernel, [0, 0, 0, 405, 5, 5, 5, 5], [8]);
    },
  }));
