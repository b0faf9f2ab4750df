/** The body of a SPIR-V function. */
import type { Id, Instruction, Module, Opcode, Operand, Type, Value } from "./module.ts";
import { type BUILT_INS, FUNCTION_CONTROL, STANDARD_INSTRUCTIONS, STORAGE } from "./numbers.ts";

export type StandardInstruction = keyof typeof STANDARD_INSTRUCTIONS;

const KERNEL_MODEL = 6;

export class FunctionBuilder {
  readonly module: Module;
  /** The function itself. Its type is that of its result. */
  readonly self: Value;
  readonly parameters: Value[];
  /** The block that instructions are added to. */
  block: Id;
  /** The function's start, and its variables, which must come first. */
  readonly #head: Instruction[];
  readonly #body: Instruction[] = [];

  constructor(
    module: Module,
    parameters: Type[],
    result: Type = module.type("TypeVoid"),
    control: keyof typeof FUNCTION_CONTROL = "None",
  ) {
    this.module = module;
    this.self = { ...module.newId(), type: result };
    this.parameters = parameters.map((type) => ({ ...module.newId(), type }));
    this.block = module.newId();
    this.#head = [
      {
        opcode: "Function",
        operands: [
          result,
          this.self,
          FUNCTION_CONTROL[control],
          module.type("TypeFunction", result, ...parameters),
        ],
      },
      ...this.parameters.map((each): Instruction => ({
        opcode: "FunctionParameter",
        operands: [each.type, each],
      })),
      { opcode: "Label", operands: [this.block] },
    ];
  }

  /** An instruction without a result. Returns its operands, which can still be added to. */
  effect(opcode: Opcode, ...operands: Operand[]): Operand[] {
    this.#body.push({ opcode, operands });
    return operands;
  }

  /** An instruction with a result. */
  op(opcode: Opcode, type: Type, ...operands: Operand[]): Value {
    const result = { ...this.module.newId(), type };
    this.effect(opcode, type, result, ...operands);
    return result;
  }

  /** An instruction of OpenCL.std. */
  standard(name: StandardInstruction, type: Type, ...operands: Operand[]): Value {
    return this.op(
      "ExtInst",
      type,
      this.module.standardLibrary,
      STANDARD_INSTRUCTIONS[name],
      ...operands,
    );
  }

  /** A phi, and what adds an incoming value to it. */
  phi(type: Type): Value & { addEdge(value: Value, from: Id): void } {
    const result = { ...this.module.newId(), type };
    const operands = this.effect("Phi", type, result);
    return { ...result, addEdge: (value, from) => void operands.push(value, from) };
  }

  /** Begins a block. The one before must have been ended. */
  begin(label: Id): void {
    this.effect("Label", this.block = label);
  }

  /** A private variable. */
  variable(pointee: Type): Value {
    const made = { ...this.module.newId(), type: this.module.pointer("Function", pointee) };
    this.#head.push({ opcode: "Variable", operands: [made.type, made, STORAGE.Function] });
    return made;
  }

  load(pointer: Value, ...access: number[]): Value {
    return this.op("Load", pointer.type.pointee!, pointer, ...access);
  }

  store(pointer: Value, value: Value, ...access: number[]): void {
    this.effect("Store", pointer, value, ...access);
  }

  /** A pointer that is some elements further on. */
  offset(pointer: Value, elements: Value): Value {
    return this.op("InBoundsPtrAccessChain", pointer.type, pointer, elements);
  }

  /** A pointer to a member or an element, of the type `pointee`. */
  member(pointer: Value, pointee: Type, ...indices: Value[]): Value {
    return this.op(
      "InBoundsAccessChain",
      this.module.pointer(pointer.type.storage!, pointee),
      pointer,
      ...indices,
    );
  }

  /** The same address as a pointer to another type. */
  castPointer(pointer: Value, pointee: Type): Value {
    const type = this.module.pointer(pointer.type.storage!, pointee);
    return type.id === pointer.type.id ? { ...pointer, type } : this.op("Bitcast", type, pointer);
  }

  /** One dimension of a built-in, as a `size_t`. */
  builtIn(name: keyof typeof BUILT_INS, axis: number = 0): Value {
    const whole = this.load(this.module.builtIn(name));
    return whole.type.lanes === 1
      ? whole
      : this.op("CompositeExtract", this.module.size, whole, axis);
  }

  /** Adds the function to its module. Its last block must have been ended. */
  end(): Value {
    this.module.addFunction([...this.#head, ...this.#body, {
      opcode: "FunctionEnd",
      operands: [],
    }]);
    return this.self;
  }

  /** Adds it as a function that another module defines. */
  endAsDeclaration(): Value {
    this.module.addFunction(
      [...this.#head.slice(0, -1), { opcode: "FunctionEnd", operands: [] }],
      true,
    );
    return this.self;
  }

  /** Adds it as a kernel, and returns the module's words. */
  endAsKernel(name: string): Uint32Array<ArrayBuffer> {
    const { module } = this;
    // Before version 1.4, an entry point lists only its inputs.
    const used = module.variables.filter(({ type }) =>
      module.version >= "1.4" || type.storage === "Input"
    );
    module.add("entryPoints", "EntryPoint", KERNEL_MODEL, this.end(), name, ...used);
    return module.assemble();
  }
}
