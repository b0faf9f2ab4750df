/** The group instructions, on a work-group and on its sub-groups. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor, shared } from "../../kit/checks/buffers.ts";
import { expectValues, skipFor } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { needsFeature } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { type ScalarType, TYPES } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import { Module, type Opcode, type Value } from "../../kit/spirv/module.ts";
import { GROUP_OPERATIONS, SCOPES } from "../../kit/spirv/numbers.ts";
import { KERNEL } from "./small_kernel.ts";

const { int, uint, float } = TYPES;

/** One for each work-item. Their signs are mixed, so that signed and unsigned extremes differ. */
const INPUTS = [3, -7, 12, 5, -2, 9, -20, 1];

/** Each scope, and the feature of OpenCL C that gives a device its instructions. */
const FEATURES = { Workgroup: "work_group_collective_functions", Subgroup: "subgroups" } as const;
type Scope = keyof typeof FEATURES;

/** One instruction, whose operand and result are `int`s. */
interface Collective {
  key: string;
  emit(body: Arithmetic, scope: Value, input: Value): Value;
  /** The result for the member at `place` of a group, or `undefined` if an `int` cannot hold it. */
  expected(inputs: number[], place: number): number | undefined;
}

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const unsigned = (values: number[]): number[] => values.map((value) => value >>> 0);

/** Each instruction's type, and its result for some values. For none, that is its identity. */
const ARITHMETIC: readonly [Opcode, ScalarType, (values: number[]) => number][] = [
  ["GroupIAdd", int, sum],
  ["GroupSMin", int, (values) => Math.min(2 ** 31 - 1, ...values)],
  ["GroupSMax", int, (values) => Math.max(-(2 ** 31), ...values)],
  ["GroupUMin", int, (values) => Math.min(2 ** 32 - 1, ...unsigned(values)) | 0],
  ["GroupUMax", int, (values) => Math.max(0, ...unsigned(values)) | 0],
  ["GroupFAdd", float, sum],
  ["GroupFMin", float, (values) => Math.min(...values)],
  ["GroupFMax", float, (values) => Math.max(...values)],
];

/** The members of a group that count for the one at `place`. */
const OPERANDS: Record<keyof typeof GROUP_OPERATIONS, (all: number[], place: number) => number[]> =
  {
    Reduce: (all) => all,
    InclusiveScan: (all, place) => all.slice(0, place + 1),
    ExclusiveScan: (all, place) => all.slice(0, place),
  };

/** A vote on whether the inputs exceed `least`. */
const vote = (opcode: "GroupAll" | "GroupAny", outcome: string, least: number): Collective => ({
  key: `${opcode}/${outcome}`,
  emit(body, scope, input) {
    const holds = body.compare(">", input, body.like(input, least));
    return body.truth(body.op(opcode, holds.type, scope, holds), input.type);
  },
  expected: (inputs) =>
    Number(inputs[opcode === "GroupAll" ? "every" : "some"]((input) => input > least)),
});

const COLLECTIVES: readonly Collective[] = [
  ...ARITHMETIC.flatMap(([opcode, type, combine]) =>
    (["Reduce", "InclusiveScan", "ExclusiveScan"] as const).map((operation): Collective => ({
      key: `${opcode}/${operation}`,
      emit(body, scope, input) {
        const operand = body.convert(input, type);
        const result = body.op(opcode, operand.type, scope, GROUP_OPERATIONS[operation], operand);
        return body.convert(result, int);
      },
      expected(inputs, place) {
        const result = combine(OPERANDS[operation](inputs, place));
        return Number.isFinite(result) ? result : undefined;
      },
    }))
  ),
  vote("GroupAll", "some", 0),
  vote("GroupAll", "all", -99),
  vote("GroupAny", "some", 0),
  vote("GroupAny", "none", 99),
];

/** A kernel that stores rows of results: the id of each work-item's group, its place there, and each collective. */
export function buildGroupKernel(scope: Scope, addressBits: number): Uint32Array<ArrayBuffer> {
  const module = new Module(addressBits);
  module.require("Groups");
  const pointer = module.pointer("CrossWorkgroup", module.numeric(int));
  const body = new Arithmetic(module, [pointer, pointer]);
  const [inputs, out] = body.parameters;
  const id = body.convert(body.builtIn("LocalInvocationId", 0), uint);
  const input = body.load(body.offset(inputs, id));
  const position = scope === "Subgroup"
    ? [body.builtIn("SubgroupId"), body.builtIn("SubgroupLocalInvocationId")]
    : [module.uint(0), id];
  const results = COLLECTIVES.map(({ emit }) => emit(body, module.uint(SCOPES[scope]), input));
  [...position, ...results].forEach((value, row) =>
    body.store(body.offset(out, body.apply("+", id, module.uint(row * INPUTS.length))), value)
  );
  body.effect("Return");
  return body.endAsKernel(KERNEL);
}

/** Runs one work-group, and returns the rows that it has stored. */
function launch(t: Fixture, scope: Scope): number[][] {
  const kernel = t.kernel(buildGroupKernel(scope, t.device.info("addressBits")), KERNEL);
  const items = groupSize(t, kernel, INPUTS.length);
  const rows = 2 + COLLECTIVES.length;
  const out = roomFor(t, int, rows * INPUTS.length);
  const inputs = t.context.createBuffer(Int32Array.from(INPUTS));
  t.queue.run(kernel, [inputs, out], { global: items, local: items });
  const cells = t.queue.read(out, new Int32Array(rows * INPUTS.length));
  return times(rows, (row) => times(items, (item) => cells[row * INPUTS.length + item]));
}

/** A subcase for each scope, instruction and operation. */
export function* groupSubcases(): Generator<Subcase> {
  for (const scope of ["Workgroup", "Subgroup"] as const) {
    const rowsOf = shared((t) => launch(t, scope));
    for (const [n, { key, expected }] of COLLECTIVES.entries()) {
      yield {
        key: `${scope}/${key}`,
        run(t): void {
          skipFor(t, needsFeature(t.device, FEATURES[scope]));
          const [groups, places, ...results] = rowsOf(t);
          const right = groups.map((own, item) => {
            const members = [...groups.keys()].filter((other) => groups[other] === own)
              .sort((a, b) => places[a] - places[b]);
            return expected(members.map((member) => INPUTS[member]), places[item]);
          });
          expectValues(t, `the results of Op${key}`, right, results[n]);
        },
      };
    }
  }
}
