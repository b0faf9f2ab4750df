/** Converting between LLVM's bitcode and its text, with the LLVM that a driver is linked with. */
import { addressOf, bytesAt, stringAt } from "../values/addresses.ts";
import { cString } from "../values/host.ts";

const CALLS = {
  LLVMContextCreate: { parameters: [], result: "pointer" },
  LLVMContextDispose: { parameters: ["pointer"], result: "void" },
  LLVMCreateMemoryBufferWithMemoryRangeCopy: {
    parameters: ["buffer", "usize", "buffer"],
    result: "pointer",
  },
  LLVMParseIRInContext: { parameters: ["pointer", "pointer", "buffer", "buffer"], result: "i32" },
  LLVMPrintModuleToString: { parameters: ["pointer"], result: "pointer" },
  LLVMDisposeMessage: { parameters: ["pointer"], result: "void" },
  LLVMWriteBitcodeToMemoryBuffer: { parameters: ["pointer"], result: "pointer" },
  LLVMGetBufferStart: { parameters: ["pointer"], result: "pointer" },
  LLVMGetBufferSize: { parameters: ["pointer"], result: "usize" },
  LLVMDisposeMemoryBuffer: { parameters: ["pointer"], result: "void" },
} as const;

/** The LLVM of one driver. Only that version is sure to write bitcode that the driver reads. */
export class Llvm {
  readonly #calls: Deno.DynamicLibrary<typeof CALLS>["symbols"];

  /** `library` is the driver's. The dynamic linker also searches what that depends on. */
  constructor(library: string) {
    this.#calls = Deno.dlopen(library, CALLS).symbols;
  }

  /** Parses bitcode or text, and returns what `use` makes of the module. */
  #withModule<T>(input: Uint8Array, use: (module: Deno.PointerValue) => T): T {
    const calls = this.#calls;
    using cleanup = new DisposableStack();
    // The context owns the module, and the parser takes the buffer over.
    const context = cleanup.adopt(calls.LLVMContextCreate(), calls.LLVMContextDispose);
    const buffer = calls.LLVMCreateMemoryBufferWithMemoryRangeCopy(
      input as BufferSource,
      BigInt(input.length),
      cString(""),
    );
    const [module, message] = [new BigUint64Array(1), new BigUint64Array(1)];
    if (calls.LLVMParseIRInContext(context, buffer, module, message)) {
      throw new Error(`LLVM refuses the module: ${stringAt(message[0])}`);
    }
    return use(Deno.UnsafePointer.create(module[0]));
  }

  /** The text of a module. */
  disassemble(bitcode: Uint8Array): string {
    return this.#withModule(bitcode, (module) => {
      const printed = this.#calls.LLVMPrintModuleToString(module);
      const text = stringAt(addressOf(printed));
      this.#calls.LLVMDisposeMessage(printed);
      return text;
    });
  }

  /** The bitcode of a module. */
  assemble(text: string): Uint8Array {
    const calls = this.#calls;
    return this.#withModule(new TextEncoder().encode(text), (module) => {
      const buffer = calls.LLVMWriteBitcodeToMemoryBuffer(module);
      const size = Number(calls.LLVMGetBufferSize(buffer));
      const bitcode = bytesAt(addressOf(calls.LLVMGetBufferStart(buffer)), size).slice();
      calls.LLVMDisposeMemoryBuffer(buffer);
      return bitcode;
    });
  }
}
