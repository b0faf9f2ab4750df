/** The kernel of `kernel.ts` as a SPIR-V module, with the same parameters and the same layout of memory. */
import { TYPES } from "../numbers/types.ts";
import { Arithmetic } from "../spirv/arithmetic.ts";
import { Module, type Type, type Value } from "../spirv/module.ts";
import { GUARD, tupleBytes } from "./columns.ts";
import { KERNEL } from "./kernel.ts";
import type { Operand, Variant } from "./variants.ts";

/** One work-item's element of a column. */
interface Element {
  load(): Value;
  store(value: Value): void;
}

function buildVariant(body: Arithmetic, variant: Variant, item: Value): void {
  const { module, parameters: [input, output, globalSlots, localSlots, count, items] } = body;
  const { overload: { inputs, outputs, row }, space, tuplesPerItem } = variant;
  const size = (value: number): Value => module.constant(module.size, value);
  const typeFor = ({ type, lanes, shape }: Operand): Type =>
    module.numeric(type, shape === "scalar" ? 1 : lanes * tuplesPerItem);

  function element(
    buffer: Value,
    operands: readonly Operand[],
    index: number,
    gap: number,
  ): Element {
    const operand = operands[index];
    const before = body.apply(
      "*",
      body.convert(count, module.size.scalar!),
      size(tupleBytes(operands.slice(0, index))),
    );
    const column = body.offset(buffer, body.apply("+", before, size(gap * (index + 1))));
    const type = typeFor(operand);
    if (type.lanes === 3) {
      const scalars = body.castPointer(column, module.numeric(operand.type));
      return {
        load: () => body.standard("vloadn", type, item, scalars, 3),
        store: (value) =>
          void body.standard("vstoren", module.type("TypeVoid"), value, item, scalars),
      };
    }
    const at = operand.shape === "scalar" ? body.apply("*", item, size(tuplesPerItem)) : item;
    const pointer = body.offset(body.castPointer(column, type), at);
    return { load: () => body.load(pointer), store: (value) => body.store(pointer, value) };
  }

  // SPIR-V has no operation on a scalar and a vector together.
  const operands = inputs.map((operand, index) => {
    const value = element(input, inputs, index, 0).load();
    return operand.shape === "scalar" ? body.splat(value, tuplesPerItem) : value;
  });
  const [result, second] = outputs.map((_, index) => element(output, outputs, index, GUARD));
  if (!space) return result.store(row.spirv!(body, typeFor(outputs[0]), ...operands));
  const type = typeFor(outputs[1]);
  const slot = {
    private: () => body.variable(type),
    local: () => body.offset(body.castPointer(localSlots, type), body.builtIn("LocalInvocationId")),
    global: () =>
      body.offset(
        body.offset(body.castPointer(globalSlots, type), body.convert(items, module.size.scalar!)),
        item,
      ),
  }[space]();
  body.store(slot, second.load());
  result.store(row.spirv!(body, typeFor(outputs[0]), ...operands, slot));
  second.store(body.load(slot));
}

/** The module of a kernel in which variant number `arm` is run. */
export function buildModule(
  variants: readonly Variant[],
  addressBits: number,
): Uint32Array<ArrayBuffer> {
  const module = new Module(addressBits);
  const bytes = module.pointer("CrossWorkgroup", module.numeric(TYPES.uchar));
  const uint = module.numeric(TYPES.uint);
  const body = new Arithmetic(module, [
    bytes,
    bytes,
    bytes,
    module.pointer("Workgroup", module.numeric(TYPES.int, 16)),
    uint,
    uint,
    uint,
  ]);
  const [items, arm] = body.parameters.slice(-2);
  const [test, choice, next, end] = [1, 2, 3, 4].map(() => module.newId());
  const arms = variants.map(() => module.newId());

  const first = body.builtIn("GlobalInvocationId");
  const entry = body.block;
  body.effect("Branch", test);
  body.begin(test);
  const item = body.phi(module.size);
  item.addEdge(first, entry);
  body.effect(
    "BranchConditional",
    body.compare("<", item, body.convert(items, module.size.scalar!)),
    choice,
    end,
  );
  body.begin(choice);
  body.effect("Switch", arm, next, ...arms.flatMap((label, number) => [number, label]));
  for (const [number, variant] of variants.entries()) {
    body.begin(arms[number]);
    buildVariant(body, variant, item);
    body.effect("Branch", next);
  }
  body.begin(next);
  item.addEdge(body.apply("+", item, body.builtIn("GlobalSize")), next);
  body.effect("Branch", test);
  body.begin(end);
  body.effect("Return");
  return body.endAsKernel(KERNEL);
}
