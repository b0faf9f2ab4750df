/** A small module of SPIR-V 1.0, written out here so that no compiler need be installed. */

const MAGIC = 0x07230203;
const VERSION_1_0 = 0x10000;

const OPCODES = {
  MemoryModel: 14,
  EntryPoint: 15,
  Capability: 17,
  TypeVoid: 19,
  TypeInt: 21,
  TypePointer: 32,
  TypeFunction: 33,
  Constant: 43,
  Function: 54,
  FunctionParameter: 55,
  FunctionEnd: 56,
  Load: 61,
  Store: 62,
  IAdd: 128,
  Label: 248,
  Return: 253,
};

const CAPABILITY = { addresses: 4, kernel: 6 };
const KERNEL_MODEL = 6;
const OPENCL_MEMORY = 2;
const CROSS_WORKGROUP = 5;

/** The module of `kernel void add(global int *x) { *x += term; }`. */
export function addingModule(addressBits: number, term: number): Uint32Array {
  const [nothing, int, pointer, signature, constant, kernel, x, label, old, sum, bound] = Array
    .from({ length: 11 }, (_, n) => n + 1);
  const name = new Uint32Array(new TextEncoder().encode("add\0").buffer);
  const instructions: [keyof typeof OPCODES, ...number[]][] = [
    ["Capability", CAPABILITY.addresses],
    ["Capability", CAPABILITY.kernel],
    ["MemoryModel", addressBits / 32, OPENCL_MEMORY],
    ["EntryPoint", KERNEL_MODEL, kernel, ...name],
    ["TypeVoid", nothing],
    ["TypeInt", int, 32, 0],
    ["TypePointer", pointer, CROSS_WORKGROUP, int],
    ["TypeFunction", signature, nothing, pointer],
    ["Constant", int, constant, term],
    ["Function", nothing, kernel, 0, signature],
    ["FunctionParameter", pointer, x],
    ["Label", label],
    ["Load", int, old, x],
    ["IAdd", int, sum, old, constant],
    ["Store", x, sum],
    ["Return"],
    ["FunctionEnd"],
  ];
  const words = instructions.flatMap((
    [opcode, ...operands],
  ) => [(operands.length + 1) << 16 | OPCODES[opcode], ...operands]);
  return Uint32Array.of(MAGIC, VERSION_1_0, 0, bound, 0, ...words);
}
