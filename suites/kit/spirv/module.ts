/** A small builder of SPIR-V modules for OpenCL. It declares what is used, and checks nothing. */
import {
  integerType,
  type ScalarType,
  toBits,
  TYPES,
  type Value as HostValue,
} from "../numbers/types.ts";
import {
  BUILT_INS,
  CAPABILITIES,
  DECORATIONS,
  EXECUTION_MODES,
  OPCODES,
  STORAGE,
} from "./numbers.ts";

export type Opcode = keyof typeof OPCODES;
export type Storage = keyof typeof STORAGE;

/** Whatever has an id. */
export interface Id {
  id: number;
}

/** A type. SPIR-V's integers have no sign, so `scalar` keeps it for the choice of instructions. */
export interface Type extends Id {
  /** Of a number or a vector of them. */
  scalar?: ScalarType;
  lanes: number;
  /** Of a pointer. */
  pointee?: Type;
  storage?: Storage;
}

export interface Value extends Id {
  type: Type;
}

/** An id, a literal word, or a literal string. */
export type Operand = Id | number | string;

/** An instruction. Its operands may be added to until the module is assembled, as a loop's phi needs. */
export interface Instruction {
  opcode: Opcode;
  operands: Operand[];
}

/** The parts of a module, in their order. */
const SECTIONS = [
  "capabilities",
  "imports",
  "memoryModel",
  "entryPoints",
  "executionModes",
  "debug",
  "annotations",
  "globals",
  "declarations",
  "functions",
] as const;

const MAGIC = 0x07230203;
const OPENCL_MEMORY_MODEL = 2;

const CAPABILITY_OF_TYPE: Readonly<Record<string, keyof typeof CAPABILITIES>> = {
  integer8: "Int8",
  integer16: "Int16",
  integer64: "Int64",
  float16: "Float16",
  float64: "Float64",
};

function encode(operand: Operand): number[] {
  if (typeof operand !== "string") return [typeof operand === "number" ? operand : operand.id];
  const text = new TextEncoder().encode(operand);
  const words = new Uint32Array(1 + (text.length >> 2));
  new Uint8Array(words.buffer).set(text);
  return [...words];
}

/** The words of a number as a literal. */
export function literalWords(scalar: ScalarType, value: HostValue): number[] {
  const bits = toBits(scalar, value);
  return [Number(BigInt.asUintN(32, bits)), ...scalar.bits > 32 ? [Number(bits >> 32n)] : []];
}

export class Module {
  /** Such as `1.2`. */
  readonly version: string;
  /** The type of `size_t`. */
  readonly size: Type;
  /** The variables outside functions, which an entry point lists. */
  readonly variables: Value[] = [];
  readonly #sections = new Map(SECTIONS.map((name) => [name, [] as Instruction[]]));
  readonly #declared = new Map<string, number>();
  #ids = 0;

  constructor(addressBits: number, version: string = "1.0") {
    this.version = version;
    this.require("Addresses");
    this.require("Kernel");
    this.add("memoryModel", "MemoryModel", addressBits / 32, OPENCL_MEMORY_MODEL);
    this.size = this.numeric(integerType(addressBits / 8, false));
  }

  newId(): Id {
    return { id: ++this.#ids };
  }

  add(section: typeof SECTIONS[number], opcode: Opcode, ...operands: Operand[]): void {
    this.#sections.get(section)!.push({ opcode, operands });
  }

  /** Adds a function's instructions. */
  addFunction(instructions: readonly Instruction[], isDeclaration: boolean = false): void {
    this.#sections.get(isDeclaration ? "declarations" : "functions")!.push(...instructions);
  }

  /** Runs `declare` the first time that a key is seen, and returns the id that it was given. */
  once(key: string, declare: (id: Id) => void): Id {
    if (!this.#declared.has(key)) {
      const id = this.newId();
      this.#declared.set(key, id.id);
      declare(id);
    }
    return { id: this.#declared.get(key)! };
  }

  require(capability: keyof typeof CAPABILITIES): void {
    this.once(capability, () => this.add("capabilities", "Capability", CAPABILITIES[capability]));
  }

  decorate(target: Id, decoration: keyof typeof DECORATIONS, ...operands: Operand[]): void {
    this.add("annotations", "Decorate", target, DECORATIONS[decoration], ...operands);
  }

  setMode(kernel: Id, mode: keyof typeof EXECUTION_MODES, ...operands: Operand[]): void {
    this.add(
      "executionModes",
      mode.endsWith("Id") ? "ExecutionModeId" : "ExecutionMode",
      kernel,
      EXECUTION_MODES[mode],
      ...operands,
    );
  }

  /** The instruction set OpenCL.std. */
  get standardLibrary(): Id {
    return this.once("OpenCL.std", (id) => this.add("imports", "ExtInstImport", id, "OpenCL.std"));
  }

  /** A type, by the instruction that declares it. */
  type(opcode: Opcode & `Type${string}`, ...operands: Operand[]): Type {
    const key = `${opcode} ${operands.flatMap(encode)}`;
    return { ...this.once(key, (id) => this.add("globals", opcode, id, ...operands)), lanes: 1 };
  }

  #vector(element: Type, lanes: number): Type {
    if (lanes > 4) this.require("Vector16");
    return lanes === 1 ? element : { ...this.type("TypeVector", element, lanes), lanes };
  }

  numeric(scalar: ScalarType, lanes: number = 1): Type {
    const capability = CAPABILITY_OF_TYPE[scalar.kind + scalar.bits];
    if (capability) this.require(capability);
    const element = scalar.kind === "float"
      ? this.type("TypeFloat", scalar.bits)
      : this.type("TypeInt", scalar.bits, 0);
    return { ...this.#vector(element, lanes), scalar };
  }

  bool(lanes: number = 1): Type {
    return this.#vector(this.type("TypeBool"), lanes);
  }

  pointer(storage: Storage, pointee: Type): Type {
    return { ...this.type("TypePointer", STORAGE[storage], pointee), pointee, storage };
  }

  array(element: Type, length: number): Type {
    return this.type("TypeArray", element, this.uint(length));
  }

  /** A constant, by the instruction that declares it. */
  declare(opcode: Opcode, type: Type, ...operands: Operand[]): Value {
    const key = `${opcode} ${[type, ...operands].flatMap(encode)}`;
    return { ...this.once(key, (id) => this.add("globals", opcode, type, id, ...operands)), type };
  }

  /** A number in every lane of a type. */
  constant(type: Type, value: HostValue): Value {
    const scalar = type.scalar!;
    const own = scalar.kind === "float" ? Number(value) : scalar.wrap(BigInt(value));
    const lane = this.declare("Constant", this.numeric(scalar), ...literalWords(scalar, own));
    return type.lanes === 1
      ? lane
      : this.declare("ConstantComposite", type, ...Array(type.lanes).fill(lane));
  }

  uint(value: number): Value {
    return this.constant(this.numeric(TYPES.uint), value);
  }

  /** A variable outside functions. */
  variable(storage: Storage, pointee: Type, ...initializer: Value[]): Value {
    const made = { ...this.newId(), type: this.pointer(storage, pointee) };
    this.add("globals", "Variable", made.type, made, STORAGE[storage], ...initializer);
    this.variables.push(made);
    return made;
  }

  /** The variable of a built-in. Those of sub-groups are `uint`s, and the others vectors of three sizes. */
  builtIn(name: keyof typeof BUILT_INS): Value {
    const type = name.startsWith("Subgroup")
      ? this.numeric(TYPES.uint)
      : this.numeric(this.size.scalar!, 3);
    const pointer = this.pointer("Input", type);
    const id = this.once(name, (id) => {
      this.add("globals", "Variable", pointer, id, STORAGE.Input);
      this.decorate(id, "BuiltIn", BUILT_INS[name]);
      this.variables.push({ ...id, type: pointer });
    });
    return { ...id, type: pointer };
  }

  assemble(): Uint32Array<ArrayBuffer> {
    const [major, minor] = this.version.split(".").map(Number);
    const words = [...this.#sections.values()].flat().flatMap(({ opcode, operands }) => {
      const own = operands.flatMap(encode);
      return [(own.length + 1) << 16 | OPCODES[opcode], ...own];
    });
    return Uint32Array.from([MAGIC, major << 16 | minor << 8, 0, this.#ids + 1, 0, ...words]);
  }
}
