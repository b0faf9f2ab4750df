import { TYPES } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import { Module } from "../../kit/spirv/module.ts";

/** The module of `kernel void add(global int *x) { *x += term; }`. */
export function addingModule(addressBits: number, term: number): Uint32Array {
  const module = new Module(addressBits);
  const body = new Arithmetic(module, [
    module.pointer("CrossWorkgroup", module.numeric(TYPES.int)),
  ]);
  const [x] = body.parameters;
  const old = body.load(x);
  body.store(x, body.apply("+", old, body.like(old, term)));
  body.effect("Return");
  return body.endAsKernel("add");
}
