/** What a module says besides its instructions: specialisation constants, decorations, execution modes and linkage. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectValue, skipFor, subcasesFrom } from "../../kit/checks/expect.ts";
import { type ScalarType, TYPES, type Value as HostValue } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import {
  type Id,
  literalWords,
  Module,
  type Opcode,
  type Operand,
  type Type,
  type Value,
} from "../../kit/spirv/module.ts";
import { DECORATIONS, LINKAGE, OPCODES, PARAMETER_ATTRIBUTES } from "../../kit/spirv/numbers.ts";
import {
  expectResults,
  KERNEL,
  moduleFor,
  type SmallKernel,
  smallKernelSubcases,
} from "./small_kernel.ts";

const { uchar, ushort, uint, float } = TYPES;

type Kernel = Omit<SmallKernel, "expected">;

/** Gives its specialisation constants, and a sum and a vector that are made from one of them. */
export const SPECIALISED: Kernel = {
  build(body, [one]) {
    const { module } = body;
    function constant(specId: number, opcode: Opcode, type: Type, ...operands: Operand[]): Value {
      const made = module.declare(opcode, type, ...operands);
      module.decorate(made, "SpecId", specId);
      return made;
    }
    const numeric = (specId: number, scalar: ScalarType, value: HostValue): Value =>
      constant(specId, "SpecConstant", module.numeric(scalar), ...literalWords(scalar, value));
    const word = numeric(1, uint, 7n);
    const pair = module.declare(
      "SpecConstantComposite",
      module.numeric(uint, 2),
      module.uint(0),
      word,
    );
    return [
      word,
      body.convert(numeric(2, uchar, 8n), uint),
      body.convert(numeric(3, float, 9), uint),
      body.truth(constant(4, "SpecConstantTrue", module.bool()), one.type),
      body.truth(constant(5, "SpecConstantFalse", module.bool()), one.type),
      module.declare("SpecConstantOp", one.type, OPCODES.IAdd, word, module.uint(100)),
      body.op("CompositeExtract", one.type, pair, 1),
    ];
  },
};

const specialised =
  (constants: Record<number, ArrayBufferView>, expected: number[]) => (t: Fixture): void =>
    expectResults(
      t,
      t.context.buildSpirv(moduleFor(t, SPECIALISED), { constants }).kernel(KERNEL),
      expected,
    );

export const specializationSubcases = (): Subcase[] =>
  subcasesFrom({
    defaults: specialised({}, [7, 8, 9, 1, 0, 107, 7]),
    numbers: specialised({ 1: Uint32Array.of(70), 2: Uint8Array.of(200), 3: Float32Array.of(90) }, [
      70,
      200,
      90,
      1,
      0,
      170,
      70,
    ]),
    booleans: specialised({ 4: Uint8Array.of(0), 5: Uint8Array.of(1) }, [7, 8, 9, 0, 1, 107, 7]),
  });

/** The offset of a struct's second member. */
function secondMemberAt(body: Arithmetic, struct: Type, buffer: Value): Value {
  const { module } = body;
  const member = body.member(
    body.castPointer(buffer, struct),
    module.numeric(uint),
    module.uint(1),
  );
  const [to, from] = [member, buffer].map((pointer) =>
    body.op("ConvertPtrToU", module.size, pointer)
  );
  return body.convert(body.apply("-", to, from), uint);
}

export const DECORATED: Readonly<Record<string, SmallKernel>> = {
  packed: {
    build(body, [one], buffer) {
      const [packed, padded] = [uchar, ushort].map((first) =>
        body.module.type("TypeStruct", body.module.numeric(first), one.type)
      );
      body.module.decorate(packed, "CPacked");
      return [packed, padded].map((struct) => secondMemberAt(body, struct, buffer));
    },
    expected: [1, 4],
  },
  alignment: {
    build(body) {
      const variables = [1, 2].map(() => body.variable(body.module.numeric(uchar)));
      for (const each of variables) body.module.decorate(each, "Alignment", 64);
      const addresses = variables.map((each) => body.op("ConvertPtrToU", body.module.size, each));
      return addresses.map((address) =>
        body.convert(body.apply("&", address, body.like(address, 63)), uint)
      );
    },
    expected: [0, 0],
  },
  // 400 does not fit a byte, so it is 255 with the decoration and 144 without.
  group: {
    build(body, [, , , many]) {
      const { module } = body;
      const [first, second, plain] = [1, 2, 3].map(() => body.convert(many, uchar));
      const group = module.newId();
      module.add("annotations", "Decorate", group, DECORATIONS.SaturatedConversion);
      module.add("annotations", "DecorationGroup", group);
      module.add("annotations", "GroupDecorate", group, first, second);
      return [first, second, plain].map((each) => body.convert(each, uint));
    },
    expected: [255, 255, 144],
  },
  parameters: {
    build(body, [one, two], buffer) {
      const { module } = body;
      const table = module.variable(
        "UniformConstant",
        module.array(one.type, 2),
        module.declare(
          "ConstantComposite",
          module.array(one.type, 2),
          module.uint(5),
          module.uint(6),
        ),
      );
      module.decorate(table, "Constant");
      for (const attribute of ["NoAlias", "NoCapture"] as const) {
        module.decorate(buffer, "FuncParamAttr", PARAMETER_ATTRIBUTES[attribute]);
      }
      return [body.apply("*", two, body.load(body.member(table, one.type, one)))];
    },
    expected: [12],
  },
};

export const decorationSubcases = (): Subcase[] => smallKernelSubcases(DECORATED);

const REQUIRED = [2, 2, 1];

/** A kernel with one execution mode, of which every work-item gives the size of its group. */
const withMode = (set: (module: Module, kernel: Id) => void, version?: string): Kernel => ({
  version,
  build(body) {
    set(body.module, body.self);
    return [0, 1, 2].map((axis) => body.convert(body.builtIn("WorkgroupSize", axis), uint));
  },
});

export const WITH_MODES = {
  LocalSize: withMode((module, kernel) => module.setMode(kernel, "LocalSize", ...REQUIRED)),
  LocalSizeId: withMode(
    (module, kernel) =>
      module.setMode(kernel, "LocalSizeId", ...REQUIRED.map((size) => module.uint(size))),
    "1.2",
  ),
  LocalSizeHint: withMode((module, kernel) => module.setMode(kernel, "LocalSizeHint", 4, 1, 1)),
};

/** (1 + 2^-12)² is 1 + 2^-11 + 2^-24, of which a float loses the last term unless the operation is fused. */
export const UNCONTRACTED: SmallKernel = {
  build(body, [one]) {
    body.module.setMode(body.self, "ContractionOff");
    const unit = body.convert(one, float);
    const factor = body.apply("+", unit, body.like(unit, 2 ** -12));
    return [
      body.reinterpret(
        body.apply("-", body.apply("*", factor, factor), body.like(unit, 1 + 2 ** -11)),
        uint,
      ),
    ];
  },
  expected: [0],
};

export const executionModeSubcases = (): Subcase[] => [
  ...Object.entries(WITH_MODES).map(([key, each]): Subcase => ({
    key,
    run(t): void {
      skipFor(t, t.device.info("maxWorkGroupSize") < 4 && "its groups cannot have 4 work-items");
      const kernel = t.kernel(moduleFor(t, each), KERNEL);
      expectValue(
        t,
        "CL_KERNEL_COMPILE_WORK_GROUP_SIZE",
        key.endsWith("Hint") ? [0, 0, 0] : REQUIRED,
        kernel.info("compileWorkGroupSize"),
      );
      expectResults(t, kernel, REQUIRED, REQUIRED);
    },
  })),
  ...smallKernelSubcases({ ContractionOff: UNCONTRACTED }),
];

function linked(module: Module, target: Id, name: string, how: keyof typeof LINKAGE): void {
  module.require("Linkage");
  module.decorate(target, "LinkageAttributes", name, LINKAGE[how]);
}

/** Calls `tripled`, which another module defines. */
export const IMPORTING: Kernel = {
  build(body, [, , thirty]) {
    const tripled = new Arithmetic(body.module, [thirty.type], thirty.type).endAsDeclaration();
    linked(body.module, tripled, "tripled", "Import");
    return [body.op("FunctionCall", thirty.type, tripled, thirty)];
  },
};

export function buildExporting(addressBits: number): Uint32Array<ArrayBuffer> {
  const module = new Module(addressBits);
  const body = new Arithmetic(module, [module.numeric(uint)], module.numeric(uint));
  body.effect("ReturnValue", body.apply("*", body.parameters[0], module.uint(3)));
  linked(module, body.end(), "tripled", "Export");
  return module.assemble();
}

const linking = (viaLibrary: boolean) => (t: Fixture): void => {
  const { context } = t;
  const callee = context.compile(buildExporting(t.device.info("addressBits")));
  const parts = [
    context.compile(moduleFor(t, IMPORTING)),
    viaLibrary ? context.link([callee], { flags: "-create-library" }) : callee,
  ];
  expectResults(t, context.link(parts).kernel(KERNEL), [90]);
};

export const linkageSubcases = (): Subcase[] =>
  subcasesFrom({ objects: linking(false), library: linking(true) });
