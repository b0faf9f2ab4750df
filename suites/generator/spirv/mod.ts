/** A tree as a SPIR-V module. It has the parameters and the results of the same tree as OpenCL C. */
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import { Module, type Type, type Value } from "../../kit/spirv/module.ts";
import { GROUP_OPERATIONS, LOCAL_FENCE, SCOPES, VOLATILE } from "../../kit/spirv/numbers.ts";
import { outputNames } from "../declarations.ts";
import { KERNEL, type ParameterName } from "../print.ts";
import { ATOMICS, productOf, type Statement, type Tree } from "../tree.ts";
import { Flow, type Target } from "./flow.ts";
import { counterKey, Values } from "./values.ts";

const ATOMIC_OPCODES = {
  add: "AtomicIAdd",
  xor: "AtomicXor",
  or: "AtomicOr",
  max: "AtomicUMax",
} as const;

const GROUP_OPCODES = {
  reduce_add: ["GroupIAdd", "Reduce"],
  reduce_max: ["GroupUMax", "Reduce"],
  scan_inclusive_add: ["GroupIAdd", "InclusiveScan"],
  scan_exclusive_add: ["GroupIAdd", "ExclusiveScan"],
} as const;

/** Where each jump leads from some statement. A label is named by its id. */
type Exits = Readonly<Record<string, Target>>;

function addBarrier(body: Arithmetic): void {
  body.effect(
    "ControlBarrier",
    ...[SCOPES.Workgroup, SCOPES.Workgroup, LOCAL_FENCE].map((value) => body.module.uint(value)),
  );
}

class KernelBuilder {
  readonly #tree: Tree;
  readonly #body: Arithmetic;
  readonly #flow: Flow;
  readonly #values: Values;
  readonly #parameters: Readonly<Partial<Record<ParameterName, Value>>>;
  #room: Value | undefined;

  constructor(tree: Tree, names: readonly ParameterName[], addressBits: number) {
    const module = new Module(addressBits);
    const typeFor = (name: ParameterName): Type =>
      /^(a|b|zero)$/.test(name) ? module.numeric(TYPES.uint) : module.pointer(
        "CrossWorkgroup",
        module.numeric(name === "out" ? TYPES.long : TYPES.uint),
      );
    this.#tree = tree;
    this.#body = new Arithmetic(module, names.map(typeFor));
    this.#parameters = Object.fromEntries(names.map((name, n) => [name, this.#body.parameters[n]]));
    this.#flow = new Flow(this.#body);
    this.#values = new Values(this.#body, this.#flow, tree, this.#parameters);
  }

  #block(statements: readonly Statement[], exits: Exits): void {
    for (const statement of statements) this.#statement(statement, exits);
  }

  /** Adds what `add` does, for the work-items for which a condition holds; and what `otherwise` does, for the rest. */
  #when(condition: Value, add: () => void, otherwise: () => void = () => {}): void {
    const flow = this.#flow;
    const [whenTrue, whenFalse, after] = times(3, () => flow.newTarget());
    flow.branch(condition, whenTrue, whenFalse);
    for (const [target, addBlock] of [[whenTrue, add], [whenFalse, otherwise]] as const) {
      flow.arrive(target);
      addBlock();
      flow.jump(after);
    }
    flow.arrive(after);
  }

  #switch({ value, blocks, falls }: Statement & { kind: "switch" }, exits: Exits): void {
    const flow = this.#flow;
    const after = flow.newTarget();
    const cases = blocks.map(() => flow.newTarget());
    const selector = this.#values.lowBits(value);
    this.#body.effect(
      "Switch",
      selector,
      flow.edgeTo(after),
      ...cases.flatMap((target, n) => [n, flow.edgeTo(target)]),
    );
    for (const [n, block] of blocks.entries()) {
      flow.arrive(cases[n]);
      this.#block(block, { ...exits, break: after });
      flow.jump(falls[n] && cases[n + 1] || after);
    }
    flow.arrive(after);
  }

  #loop(
    { id, form, turns, value, blocks: [block] }: Statement & { kind: "loop" },
    exits: Exits,
  ): void {
    const flow = this.#flow;
    const body = this.#body;
    const end = value ? this.#values.lowBits(value) : body.module.uint(turns);
    const counter = (): Value => flow.registers.get(counterKey(id))!;
    const [inside, next, after] = times(3, () => flow.newTarget());
    flow.registers.set(counterKey(id), body.module.uint(0));
    const goBack = flow.beginLoop();
    if (form === "do") flow.jump(inside);
    else flow.branch(body.compare("<", counter(), end), inside, after);
    flow.arrive(inside);
    this.#block(block, { ...exits, break: after, continue: next });
    flow.jump(next);
    flow.arrive(next);
    flow.registers.set(counterKey(id), body.apply("+", counter(), body.module.uint(1)));
    if (form === "do") {
      body.effect(
        "BranchConditional",
        body.compare("<", counter(), end),
        goBack(),
        flow.edgeTo(after),
      );
    } else body.effect("Branch", goBack());
    flow.arrive(after);
    flow.registers.delete(counterKey(id));
  }

  #atomic(operation: typeof ATOMICS[number], value: Value): void {
    const { module } = this.#body;
    const counter = this.#body.offset(
      this.#parameters.counters!,
      module.uint(ATOMICS.indexOf(operation)),
    );
    this.#body.op(
      ATOMIC_OPCODES[operation],
      value.type,
      counter,
      module.uint(productOf(this.#tree.groups) > 1 ? SCOPES.Device : SCOPES.Workgroup),
      module.uint(0),
      value,
    );
  }

  #exchange({ place, value, distance }: Statement & { kind: "exchange" }): void {
    const body = this.#body;
    const { module } = body;
    const size = productOf(this.#tree.local);
    const lid = this.#values.source("lid");
    const room = this.#room ??= module.variable("Workgroup", module.array(lid.type, size));
    const access = this.#tree.isLocalVolatile ? [VOLATILE] : [];
    body.store(body.member(room, lid.type, lid), this.#values.evaluate(value), ...access);
    addBarrier(body);
    const other = body.apply("%", body.apply("+", lid, module.uint(distance)), module.uint(size));
    this.#values.assign(place, body.load(body.member(room, lid.type, other), ...access));
    addBarrier(body);
  }

  #collective(
    scope: keyof typeof SCOPES,
    name: keyof typeof GROUP_OPCODES | "broadcast",
    value: Value,
  ): Value {
    const { module } = this.#body;
    module.require("Groups");
    const execution = module.uint(SCOPES[scope]);
    if (name !== "broadcast") {
      return this.#body.op(
        GROUP_OPCODES[name][0],
        value.type,
        execution,
        GROUP_OPERATIONS[GROUP_OPCODES[name][1]],
        value,
      );
    }
    return this.#body.op(
      "GroupBroadcast",
      value.type,
      execution,
      value,
      module.constant(module.numeric(module.size.scalar!, this.#tree.local.length), 0),
    );
  }

  #statement(statement: Statement, exits: Exits): void {
    const body = this.#body;
    const flow = this.#flow;
    const values = this.#values;
    switch (statement.kind) {
      case "assign":
        return values.assign(statement.place, values.evaluate(statement.value));
      case "point":
        return values.point(statement.pointer, values.condition(statement.value));
      case "if": {
        const [whenTrue, whenFalse] = statement.blocks.map((block) => () =>
          this.#block(block, exits)
        );
        return this.#when(values.condition(statement.value), whenTrue, whenFalse);
      }
      case "switch":
        return this.#switch(statement, exits);
      case "loop":
        return this.#loop(statement, exits);
      case "labelled": {
        const after = flow.newTarget();
        this.#block(statement.blocks[0], { ...exits, [statement.id]: after });
        flow.jump(after);
        return flow.arrive(after);
      }
      case "exit": {
        const onward = flow.newTarget();
        flow.branch(
          values.condition(statement.value),
          exits[statement.label ?? statement.jump],
          onward,
        );
        return flow.arrive(onward);
      }
      case "endless": {
        const [loop, onward] = [body.module.newId(), flow.newTarget()];
        body.effect(
          "BranchConditional",
          values.condition(statement.value),
          loop,
          flow.edgeTo(onward),
        );
        body.begin(loop);
        body.effect("Branch", loop);
        return flow.arrive(onward);
      }
      case "call":
      case "paint":
        throw new Error(`a ${statement.kind} statement is generated only in OpenCL C`);
      case "barrier": {
        if (!statement.inHelper) return addBarrier(body);
        const helper = new Arithmetic(body.module, []);
        addBarrier(helper);
        helper.effect("Return");
        return void body.op("FunctionCall", helper.self.type, helper.end());
      }
      case "exchange":
        return this.#exchange(statement);
      case "atomic":
        return this.#atomic(statement.operation, values.evaluate(statement.value));
      case "subGroupSum": {
        const sum = this.#collective("Subgroup", "reduce_add", values.evaluate(statement.value));
        return this.#when(
          body.compare("==", body.builtIn("SubgroupLocalInvocationId"), body.module.uint(0)),
          () => this.#atomic("add", sum),
        );
      }
      case "collective":
        return values.assign(
          statement.place,
          this.#collective("Workgroup", statement.name, values.evaluate(statement.value)),
        );
    }
  }

  #storeOutputs(): void {
    const body = this.#body;
    const { module } = body;
    const { outputs } = this.#tree;
    const first = body.apply(
      "*",
      this.#values.source("gid"),
      module.uint(outputNames(outputs).length),
    );
    const elements = outputs.flatMap((variable) =>
      times(variable.length ?? 1, (n) => this.#values.get(variable, module.uint(n)))
    );
    const cells = elements.map((value) => body.convert(value, TYPES.long)).flatMap((longs) =>
      longs.type.lanes === 1
        ? longs
        : times(longs.type.lanes, (lane) =>
          body.op("CompositeExtract", module.numeric(TYPES.long), longs, lane))
    );
    cells.forEach((cell, n) =>
      body.store(body.offset(this.#parameters.out!, body.apply("+", first, module.uint(n))), cell)
    );
  }

  build(): Uint32Array<ArrayBuffer> {
    const end = this.#flow.newTarget();
    this.#block(this.#tree.statements, { return: end });
    this.#storeOutputs();
    this.#flow.registers.clear();
    this.#flow.jump(end);
    this.#flow.arrive(end);
    this.#body.effect("Return");
    return this.#body.endAsKernel(KERNEL);
  }
}

/** The module of a tree whose kernel has these parameters. */
export function buildTreeModule(
  tree: Tree,
  parameters: readonly ParameterName[],
  addressBits: number,
): Uint32Array<ArrayBuffer> {
  return new KernelBuilder(tree, parameters, addressBits).build();
}
