/** Instructions that no built-in stands for, and what each version of SPIR-V has added. */
import { TYPES } from "../../kit/numbers/types.ts";
import type { Opcode, Value } from "../../kit/spirv/module.ts";
import { DECORATIONS, SCOPES } from "../../kit/spirv/numbers.ts";
import type { SmallKernel } from "./small_kernel.ts";

const { uint, int, float } = TYPES;

export const INSTRUCTIONS: Readonly<Record<string, SmallKernel>> = {
  vectors: {
    build(body, [one, two, thirty, many]) {
      const { module } = body;
      const type = module.numeric(uint, 4);
      const built = body.op(
        "CompositeInsert",
        type,
        many,
        body.op("CompositeConstruct", type, one, two, thirty, one),
        3,
      );
      const changed = body.op(
        "VectorInsertDynamic",
        type,
        body.op("CopyObject", type, built),
        thirty,
        one,
      );
      const mixed = body.op(
        "VectorShuffle",
        type,
        changed,
        module.declare("ConstantNull", type),
        3,
        1,
        5,
        0,
      );
      const partial = body.op("CompositeInsert", type, two, module.declare("Undef", type), 2);
      return [
        ...[0, 1, 2, 3].map((lane) => body.op("CompositeExtract", one.type, mixed, lane)),
        body.op("VectorExtractDynamic", one.type, partial, two),
      ];
    },
    expected: [400, 30, 0, 1, 2],
  },
  // A kernel is known by the name of its entry point, whatever a debugger calls its function.
  debugName: {
    build(body, [one]) {
      body.module.add("debug", "Name", body.self, "another_name");
      return [one];
    },
    expected: [1],
  },
  floatVectors: {
    build(body, inputs) {
      const floats = inputs.map((each) => body.convert(each, float));
      const vector = body.op("CompositeConstruct", body.module.numeric(float, 4), ...floats);
      const doubled = body.op("VectorTimesScalar", vector.type, vector, floats[1]);
      const rest = body.op("FRem", floats[0].type, body.negate(floats[3]), floats[2]);
      return [
        body.convert(body.op("Dot", floats[0].type, vector, doubled), uint),
        body.convert(rest, int),
      ];
    },
    expected: [2 * (1 + 4 + 900 + 160_000), -10],
  },
  // A remainder has the sign of the dividend, and a modulus that of the divisor.
  modulus: {
    build: (body, [, , thirty, many]) =>
      (["SRem", "SMod"] as const).flatMap((opcode) => [
        body.op(opcode, many.type, body.negate(many), thirty),
        body.op(opcode, many.type, many, body.negate(thirty)),
      ]),
    expected: [-10, 10, 20, -20],
  },
  booleans: {
    build(body, [one, two]) {
      const { module } = body;
      const isLess = body.compare("<", one, two);
      return (["LogicalEqual", "LogicalNotEqual"] as const).flatMap((opcode) =>
        (["ConstantTrue", "ConstantFalse"] as const).map((constant) =>
          body.truth(body.test(opcode, isLess, module.declare(constant, module.bool())), one.type)
        )
      );
    },
    expected: [1, 0, 0, 1],
  },
  memory: {
    build(body, [one, two, , many], buffer) {
      const { module } = body;
      const [first, second] = [1, 2].map(() => body.variable(module.array(one.type, 4)));
      body.effect("CopyMemorySized", first, buffer, module.constant(module.size, 16));
      body.effect("CopyMemory", second, first);
      const element = body.op("AccessChain", module.pointer("Function", one.type), second, one);
      const address = body.op("ConvertPtrToU", module.size, buffer);
      const further = body.op(
        "ConvertUToPtr",
        buffer.type,
        body.apply("+", address, body.like(address, 12)),
      );
      body.store(body.member(first, one.type, two), many);
      return [element, body.op("PtrAccessChain", element.type, element, one), further].map((
        pointer,
      ) => body.load(pointer));
    },
    expected: [2, 30, 400],
  },
  atomics: {
    build(body, [one, two, thirty, many], buffer) {
      const { module } = body;
      const cell = body.offset(buffer, module.uint(7));
      const [scope, relaxed] = [SCOPES.Workgroup, 0].map((value) => module.uint(value));
      const atomic = (opcode: Opcode, ...operands: Value[]): Value =>
        body.op(opcode, one.type, cell, scope, relaxed, ...operands);
      atomic("AtomicExchange", many);
      atomic("AtomicISub", thirty);
      atomic("AtomicIIncrement");
      const first = atomic("AtomicAnd", module.uint(0xff));
      atomic("AtomicUMin", thirty);
      const second = atomic("AtomicSMin", body.negate(two));
      atomic("AtomicIDecrement");
      const third = atomic("AtomicSMax", one);
      return [
        first,
        second,
        third,
        atomic("AtomicCompareExchange", relaxed, many, one),
        atomic("AtomicIAdd", one),
      ];
    },
    expected: [371, 30, -3, 1, 400],
  },
};

export const VERSIONS: Readonly<Record<string, SmallKernel>> = {
  "1.0": { build: (body, [one, two]) => [body.apply("+", one, two)], expected: [3] },
  "1.1": {
    version: "1.1",
    build(body, [one, two], buffer) {
      body.module.add("debug", "ModuleProcessed", "a note of a tool");
      body.module.decorate(buffer, "MaxByteOffset", 32);
      return [body.apply("-", two, one)];
    },
    expected: [1],
  },
  "1.2": {
    version: "1.2",
    build(body, [, two, thirty], buffer) {
      body.module.add(
        "annotations",
        "DecorateId",
        buffer,
        DECORATIONS.AlignmentId,
        body.module.uint(4),
      );
      return [body.apply("*", two, thirty)];
    },
    expected: [60],
  },
  "1.3": {
    version: "1.3",
    build: (body, [, , thirty, many]) => [body.apply("/", many, thirty)],
    expected: [13],
  },
  "1.4/pointers": {
    version: "1.4",
    build(body, [one, two], buffer) {
      const further = body.offset(buffer, two);
      const isSame = (["PtrEqual", "PtrNotEqual"] as const).map((opcode) =>
        body.truth(body.test(opcode, further, buffer), one.type)
      );
      return [...isSame, body.op("PtrDiff", one.type, further, buffer)];
    },
    expected: [0, 1, 2],
  },
  "1.4/wrapping": {
    version: "1.4",
    build(body, [, two, thirty]) {
      const sum = body.apply("+", two, thirty);
      for (const decoration of ["NoSignedWrap", "NoUnsignedWrap"] as const) {
        body.module.decorate(sum, decoration);
      }
      return [sum];
    },
    expected: [32],
  },
  // Its condition may be one truth for a whole vector.
  "1.4/select": {
    version: "1.4",
    build(body, [one, two, thirty]) {
      const chosen = body.select(
        body.compare("<", one, two),
        body.splat(thirty, 2),
        body.splat(two, 2),
      );
      return [body.op("CompositeExtract", one.type, chosen, 1)];
    },
    expected: [30],
  },
};
