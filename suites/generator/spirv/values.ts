/** The variables and expressions of a generated kernel as SPIR-V. Plain variables are registers; the rest are memory. */
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import type { Type, Value } from "../../kit/spirv/module.ts";
import { VOLATILE } from "../../kit/spirv/numbers.ts";
import type { ParameterName } from "../print.ts";
import {
  type Expression,
  isUnsigned,
  type Place,
  type Source,
  type Tree,
  type Type as TreeType,
  usedVariables,
  type Variable,
} from "../tree.ts";
import { INPUTS_APART, startingCells, WIDENING } from "../work_items.ts";
import type { Flow } from "./flow.ts";
import { SPIRV_OPERATIONS } from "./operations.ts";

const BUILT_INS = {
  local_id: "LocalInvocationId",
  global_id: "GlobalInvocationId",
  group_id: "WorkgroupId",
  local_size: "WorkgroupSize",
  num_groups: "NumWorkgroups",
} as const;

/** The key of a loop's counter among the registers. */
export const counterKey = (loop: number): string => `counter ${loop}`;

export class Values {
  readonly #body: Arithmetic;
  readonly #flow: Flow;
  readonly #tree: Tree;
  readonly #parameters: Readonly<Partial<Record<ParameterName, Value>>>;
  readonly #variables: readonly Variable[];
  /** The memory of each root name that is not a register. */
  readonly #memory = new Map<string, Value>();

  constructor(
    body: Arithmetic,
    flow: Flow,
    tree: Tree,
    parameters: Readonly<Partial<Record<ParameterName, Value>>>,
  ) {
    this.#body = body;
    this.#flow = flow;
    this.#tree = tree;
    this.#parameters = parameters;
    this.#variables = usedVariables(tree);
    for (const variable of this.#variables) this.#declare(variable);
  }

  #type({ scalar, lanes }: TreeType): Type {
    return this.#body.module.numeric(scalar, lanes);
  }

  #isRegister(variable: Variable): boolean {
    const { storage, members, length } = variable;
    return /private|const$/.test(storage) && members.length === 0 && !length &&
      !this.#variables.some(({ targets }) => targets?.includes(variable));
  }

  /** The members of the struct that a variable is in. */
  #siblings({ root }: Variable): Variable[] {
    return this.#variables.filter((each) => each.root === root);
  }

  #declare(variable: Variable): void {
    const body = this.#body;
    const { module } = body;
    const { root, storage, members, length, targets, type } = variable;
    if (storage === "global") return;
    if (targets) return void this.#flow.registers.set(variable, this.#address(targets[0]));
    const element = members.length > 0
      ? module.type("TypeStruct", ...this.#siblings(variable).map((each) => this.#type(each.type)))
      : this.#type(type);
    const whole = length ? module.array(element, length) : element;
    if (storage === "constant") {
      const cells = startingCells(variable, this.#tree.inputSeed, 0).map((value) =>
        module.constant(element, value)
      );
      return void this.#memory.set(
        root,
        module.variable(
          "UniformConstant",
          whole,
          module.declare("ConstantComposite", whole, ...cells),
        ),
      );
    }
    if (!this.#isRegister(variable) && !this.#memory.has(root)) {
      this.#memory.set(root, body.variable(whole));
    }
    times(length ?? 1, (n) => this.#set(variable, module.uint(n), this.#start(variable, n)));
  }

  /** The value that one element of a variable begins with. It is what `startingValue` computes. */
  #start({ type, modulus, number, given = Infinity }: Variable, element: number): Value {
    const body = this.#body;
    const { module } = body;
    if (element >= given) return module.constant(this.#type(type), 0);
    const at = body.apply(
      "+",
      this.source("gid"),
      module.uint(INPUTS_APART * number + element * type.lanes),
    );
    const pointer = body.offset(this.#parameters.in!, at);
    const words = type.lanes > 1
      ? body.standard(
        "vloadn",
        module.numeric(TYPES.uint, type.lanes),
        module.constant(module.size, 0),
        pointer,
        type.lanes,
      )
      : body.load(pointer);
    if (!modulus) {
      const own = body.convert(words, type.scalar);
      return type.scalar.bits > 32 ? body.apply("*", own, body.like(own, WIDENING)) : own;
    }
    const small = body.apply("%", words, body.like(words, modulus));
    return body.convert(
      isUnsigned(type)
        ? small
        : body.convert(body.apply("-", small, body.like(small, modulus >> 1)), TYPES.int),
      type.scalar,
    );
  }

  /** The address of a variable that is in memory. `index` counts only for an array. */
  #address(variable: Variable, index?: Value): Value {
    const body = this.#body;
    const { root, storage, members, length, type } = variable;
    if (storage === "pointer") return this.#flow.registers.get(variable)!;
    if (storage === "global") {
      return body.offset(this.#parameters[root as ParameterName]!, this.source("gid"));
    }
    const path = [
      ...length ? [index!] : [],
      ...members.length > 0 ? [body.module.uint(this.#siblings(variable).indexOf(variable))] : [],
    ];
    return path.length > 0
      ? body.member(this.#memory.get(root)!, this.#type(type), ...path)
      : this.#memory.get(root)!;
  }

  #access({ storage }: Variable): number[] {
    return storage === "volatile" ? [VOLATILE] : [];
  }

  /** The value of a variable, or of one element of it. */
  get(variable: Variable, index?: Value): Value {
    return this.#isRegister(variable)
      ? this.#flow.registers.get(variable)!
      : this.#body.load(this.#address(variable, index), ...this.#access(variable));
  }

  #set(variable: Variable, index: Value | undefined, value: Value): void {
    if (this.#isRegister(variable)) {
      this.#flow.registers.set(variable, { ...value, type: this.#type(variable.type) });
    } else this.#body.store(this.#address(variable, index), value, ...this.#access(variable));
  }

  /** A value modulo a power of two. */
  lowBits(expression: Expression, modulus: number = 4): Value {
    return this.#body.apply("&", this.evaluate(expression), this.#body.module.uint(modulus - 1));
  }

  #unionPart({ variable, type, lane }: Place): Value {
    return this.#body.offset(
      this.#body.castPointer(this.#address(variable), this.#type(type)),
      this.#body.module.uint(lane!),
    );
  }

  #read(place: Place): Value {
    const { variable, lane, type, args: [index] } = place;
    if (lane !== undefined && variable.storage === "union") {
      return this.#body.load(this.#unionPart(place));
    }
    const whole = this.get(variable, index && this.lowBits(index, variable.length));
    return lane === undefined
      ? whole
      : this.#body.op("CompositeExtract", this.#type(type), whole, lane);
  }

  assign(place: Place, value: Value): void {
    const { variable, lane, args: [expression] } = place;
    if (lane !== undefined && variable.storage === "union") {
      return this.#body.store(this.#unionPart(place), value);
    }
    const index = expression && this.lowBits(expression, variable.length);
    const whole = lane === undefined ? value : this.#body.op(
      "CompositeInsert",
      this.#type(variable.type),
      value,
      this.get(variable, index),
      lane,
    );
    this.#set(variable, index, whole);
  }

  /** Points a pointer at its second target if a condition holds, and else at its first. */
  point(pointer: Variable, condition: Value): void {
    const [first, second] = pointer.targets!.map((each) => this.#address(each));
    this.#flow.registers.set(pointer, this.#body.select(condition, second, first));
  }

  source(name: Source): Value {
    const body = this.#body;
    const asked = (builtIn: Parameters<Arithmetic["builtIn"]>[0], axis: number): Value =>
      body.convert(body.builtIn(builtIn, axis), TYPES.uint);
    const [, kind, axis] = name.match(/^get_(\w+)\((\d)\)$/) ?? [];
    if (kind) return asked(BUILT_INS[kind as keyof typeof BUILT_INS], Number(axis));
    if (name !== "lid" && name !== "gid") return this.#parameters[name as ParameterName]!;
    const [id, size] = name === "lid"
      ? ["LocalInvocationId", "WorkgroupSize"] as const
      : ["GlobalInvocationId", "GlobalSize"] as const;
    const from = (axis: number): Value =>
      axis + 1 === this.#tree.local.length
        ? asked(id, axis)
        : body.apply("+", asked(id, axis), body.apply("*", asked(size, axis), from(axis + 1)));
    return from(0);
  }

  #call({ name, helper }: Expression & { kind: "operation" }, args: Value[]): Value {
    const { module } = this.#body;
    const [{ type }] = args;
    const control = /noinline/.test(helper!.attribute)
      ? "DontInline"
      : helper!.attribute
      ? "Inline"
      : "None";
    const callee = new Arithmetic(module, args.map((each) => each.type), type, control);
    callee.effect(
      "ReturnValue",
      SPIRV_OPERATIONS[name](callee, ...callee.parameters as [Value, Value, Value]),
    );
    return this.#body.op("FunctionCall", type, callee.end(), ...args);
  }

  evaluate(expression: Expression): Value {
    const body = this.#body;
    if (expression.kind === "place") return this.#read(expression);
    const type = this.#type(expression.type);
    const args = expression.args.map((arg) => this.evaluate(arg));
    switch (expression.kind) {
      case "constant":
        return body.module.constant(type, expression.value);
      case "source":
        return this.source(expression.name);
      case "counter":
        return this.#flow.registers.get(counterKey(expression.loop))!;
      case "convert":
        return body.convert(args[0], expression.type.scalar);
      case "literal":
        return args.length === 1
          ? body.splat(args[0], type.lanes)
          : body.op("CompositeConstruct", type, ...args);
      case "swizzle":
        return type.lanes > 1
          ? body.op("VectorShuffle", type, args[0], args[0], ...expression.order)
          : body.op("CompositeExtract", type, args[0], expression.order[0]);
      case "lookup": {
        const [index, ...elements] = args;
        const array = body.variable(body.module.array(type, elements.length));
        body.store(array, body.op("CompositeConstruct", array.type.pointee!, ...elements));
        return body.load(body.member(array, type, body.apply("&", index, body.module.uint(3))));
      }
      case "pixel":
        throw new Error("images are generated only in OpenCL C");
      case "operation":
        return expression.helper
          ? this.#call(expression, args)
          : SPIRV_OPERATIONS[expression.name](body, ...args as [Value, Value, Value]);
    }
  }

  /** Whether the lowest bit of a value is set. */
  condition(expression: Expression): Value {
    return this.#body.isNotZero(
      this.#body.apply("&", this.evaluate(expression), this.#body.module.uint(1)),
    );
  }
}
