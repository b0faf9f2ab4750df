/** Instructions that no built-in stands for, and what each version of SPIR-V has added. */
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import type { Opcode, Value } from "../../kit/spirv/module.ts";
import { DECORATIONS, LOCAL_FENCE, PARAMETER_ATTRIBUTES, SCOPES } from "../../kit/spirv/numbers.ts";
import type { SmallKernel } from "./small_kernel.ts";

const { uint, int, float } = TYPES;

/** The bit of a loop's control that asks for unrolling. */
const UNROLL = 1;

/** An instruction whose result is a struct of a low and a high word, on 400 and -30. */
const inTwoWords = (opcode: Opcode, expected: number[]): SmallKernel => ({
  build(body, [, , thirty, many]) {
    const { type } = many;
    const both = body.op(
      opcode,
      body.module.type("TypeStruct", type, type),
      many,
      body.negate(thirty),
    );
    return [0, 1].map((member) => body.op("CompositeExtract", type, both, member));
  },
  expected,
});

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
  floatModulus: {
    build(body, inputs) {
      const [, , thirty, many] = inputs.map((each) => body.convert(each, float));
      return [many, body.negate(many)].flatMap((dividend) =>
        [thirty, body.negate(thirty)].map((divisor) =>
          body.convert(body.op("FMod", many.type, dividend, divisor), int)
        )
      );
    },
    expected: [10, -20, 20, -10],
  },
  "twoWords/IAddCarry": inTwoWords("IAddCarry", [370, 1]),
  "twoWords/ISubBorrow": inTwoWords("ISubBorrow", [430, 1]),
  "twoWords/UMulExtended": inTwoWords("UMulExtended", [-12_000, 399]),
  "twoWords/SMulExtended": inTwoWords("SMulExtended", [-12_000, -1]),
  structValues: {
    build(body, [one, two, thirty, many]) {
      const { module } = body;
      const pair = module.array(one.type, 2);
      const type = module.type("TypeStruct", one.type, pair);
      const callee = new Arithmetic(module, [type, one.type], type, "DontInline");
      const [whole, part] = callee.parameters;
      callee.effect("ReturnValue", callee.op("CompositeInsert", type, part, whole, 1, 0));
      const before = body.op(
        "CompositeConstruct",
        type,
        one,
        body.op("CompositeConstruct", pair, two, thirty),
      );
      const after = body.op("FunctionCall", type, callee.end(), before, many);
      return [before, after].flatMap((each) =>
        [[0], [1, 0], [1, 1]].map((path) => body.op("CompositeExtract", one.type, each, ...path))
      );
    },
    expected: [1, 2, 30, 1, 400, 30],
  },
  // The callee changes a copy of what its parameter points to.
  byValue: {
    build(body, [one, , thirty]) {
      const { module } = body;
      const mine = body.variable(module.type("TypeStruct", one.type, one.type));
      const callee = new Arithmetic(module, [mine.type], one.type, "DontInline");
      module.decorate(callee.parameters[0], "FuncParamAttr", PARAMETER_ATTRIBUTES.ByVal);
      const copy = callee.member(callee.parameters[0], one.type, module.uint(0));
      callee.store(copy, callee.apply("+", callee.load(copy), module.uint(100)));
      callee.effect("ReturnValue", callee.load(copy));
      const first = body.member(mine, one.type, module.uint(0));
      body.store(first, thirty);
      return [body.op("FunctionCall", one.type, callee.end(), mine), body.load(first)];
    },
    expected: [130, 30],
  },
  // What an optimising front end leaves around a loop, none of which changes its result.
  hints: {
    build(body, [one, two, thirty]) {
      const { module } = body;
      const [file, head, turn, check, impossible, end] = times(6, () => module.newId());
      module.add("debug", "String", file, "source.cpp");
      const sum = body.variable(one.type);
      body.effect("Line", file, 7, 1);
      body.effect("LifetimeStart", sum, 0);
      body.effect("NoLine");
      body.store(sum, one);
      body.effect("Branch", head);
      body.begin(head);
      const isSmall = body.compare("<", body.load(sum), thirty);
      body.effect("LoopMerge", check, turn, UNROLL);
      body.effect("BranchConditional", isSmall, turn, check);
      body.begin(turn);
      body.store(sum, body.apply("*", body.load(sum), two));
      body.effect("Branch", head);
      body.begin(check);
      const result = body.load(sum);
      body.effect("LifetimeStop", sum, 0);
      const isPositive = body.isNotZero(result);
      body.effect("SelectionMerge", end, 0);
      body.effect("BranchConditional", isPositive, end, impossible);
      body.begin(impossible);
      body.effect("Unreachable");
      body.begin(end);
      return [result];
    },
    expected: [32],
  },
  asyncCopy: {
    build(body, [one], buffer) {
      const { module } = body;
      const room = module.variable("Workgroup", module.array(one.type, 2));
      const cells = [0, 1].map((n) => body.member(room, one.type, module.uint(n)));
      const event = body.variable(module.type("TypeEvent"));
      const none = module.declare("ConstantNull", event.type.pointee!);
      const [scope, two] = [module.uint(SCOPES.Workgroup), module.constant(module.size, 2)];
      body.store(
        event,
        body.op("GroupAsyncCopy", none.type, scope, cells[0], buffer, two, two, none),
      );
      body.effect("GroupWaitEvents", scope, module.uint(1), event);
      return cells.map((cell) => body.load(cell));
    },
    expected: [1, 30],
  },
  atomicLoadStore: {
    build(body, [one, , thirty], buffer) {
      const { module } = body;
      const cell = body.offset(buffer, module.uint(7));
      const [scope, relaxed] = [SCOPES.Workgroup, 0].map((value) => module.uint(value));
      body.effect("AtomicStore", cell, scope, relaxed, thirty);
      body.effect("MemoryBarrier", scope, module.uint(LOCAL_FENCE));
      return [body.op("AtomicLoad", one.type, cell, scope, relaxed)];
    },
    expected: [30],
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
