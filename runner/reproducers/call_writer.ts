/** Writing the arguments of one call as C, and noting the objects that they use. */
import {
  bytesAt,
  type Call,
  type CallArgument,
  CL,
  type CParameter,
  type ScalarName,
} from "../../ffi/mod.ts";
import { arrayType, cArray, cElements, sizeOf } from "./c_data.ts";
import {
  cEnumerated,
  cInteger,
  cLiteral,
  cProperties,
  cScalar,
  cStruct,
  cTextLines,
} from "./c_syntax.ts";
import { addressIn, argumentOf, asWords, stringsIn } from "./call_arguments.ts";
import type { Ledger, Tracked } from "./ledger.ts";

/** An array of the program that a call writes to. */
export interface OutputArray {
  name: string;
  type: ScalarName;
  /** The C type of its elements, if they are handles. */
  handleType?: string;
  bytes: Uint8Array;
}

const HANDLE =
  /^cl_(platform_id|device_id|context|command_queue|mem|program|kernel|event|sampler|command_buffer_khr)$/;
/** An address below this is no pointer, but a number that a test passes for one. */
const LOWEST_ADDRESS = 65536n;
/** Room for a query's answer, which may be longer on another driver. */
const ANSWER_BYTES = 65536;
/** A kernel's argument or a pattern of up to this size is written in place. */
const INLINE_BYTES = 128;
/** Stored pointers are looked for in data of up to this size. */
const MOST_SEARCHED_BYTES = 4096;
/** The settings of `clSetKernelExecInfo` whose values are pointers. */
const POINTER_LISTS: readonly number[] = [
  CL.KERNEL_EXEC_INFO_SVM_PTRS,
  CL.KERNEL_EXEC_INFO_USM_PTRS_INTEL,
  CL.KERNEL_EXEC_INFO_DEVICE_PTRS_EXT,
];
/** The calls that take any address, and never use the memory there. */
const TAKES_ANY_ADDRESS = /^cl(GetMemAllocInfo|Mem(Blocking)?Free|SetKernelArgMemPointer)INTEL$/;

/** One call's arguments. */
export class CallWriter {
  /** The statements that declare the call's data. */
  readonly setUp: string[] = [];
  /** The objects that the call is given, by the name of their parameter. */
  readonly uses: [parameter: string, object: Tracked][] = [];
  readonly outputs: OutputArray[] = [];
  /** Host memory that a buffer will go on using. */
  storage: OutputArray | undefined;
  event: string | undefined;
  readonly files: string[] = [];
  obstacle: string | undefined;
  readonly #ledger: Ledger;
  readonly #call: Call;

  constructor(ledger: Ledger, call: Call) {
    this.#ledger = ledger;
    this.#call = call;
  }

  /** The argument of a parameter, if the call has one of that name. */
  argument(name: string): CallArgument | undefined {
    return argumentOf(this.#call, name);
  }

  /** All the arguments, in C. */
  write(): string {
    const { parameters, args } = this.#call;
    return parameters.map((parameter, n) => this.#write(parameter, args[n])).join(", ");
  }

  /** Whether the call is a query whose `param_value_size` is the size of its `param_value`. */
  get #asksForAnswer(): boolean {
    const answer = this.argument("param_value");
    return this.#call.name.startsWith("clGet") && answer instanceof Uint8Array &&
      answer.length === Number(this.argument("param_value_size"));
  }

  #write(parameter: CParameter, value: CallArgument): string {
    const { type, name } = parameter;
    if (name === "errcode_ret") return "&status";
    if (name === "param_value_size" && this.#asksForAnswer) return String(ANSWER_BYTES);
    if (name === "arg_value" && typeof value === "bigint") {
      return `(cl_ulong)(${this.#pointer(parameter, value)})`;
    }
    if (typeof value !== "object") return cScalar(type, value);
    if (value === null) return "NULL";
    if (name === "param_value" && POINTER_LISTS.includes(Number(this.argument("param_name")))) {
      return this.#input({ type: "const void**", name }, value as Uint8Array);
    }
    const bytes = value instanceof Uint8Array ? value : this.#hostMemory(parameter, value.address);
    if (!bytes) return this.#pointer(parameter, addressIn(value));
    return type.startsWith("const ") || /^(host_ptr|svm_pointers)$/.test(name)
      ? this.#input(parameter, bytes)
      : this.#output(parameter, bytes);
  }

  /** A copy to or from shared memory passes the host's array as a bare pointer, so its bytes are read from there. */
  #hostMemory({ name }: CParameter, address: bigint): Uint8Array | undefined {
    const isHost = /^(src|dst)_ptr$/.test(name) &&
      !this.#ledger.resolve(address);
    const size = Number(this.argument("size"));
    return isHost && size > 0 ? bytesAt(address, size) : undefined;
  }

  #pointer({ type, name }: CParameter, address: bigint): string {
    if (address === 0n) return "NULL";
    const cast = HANDLE.test(type) ? `(${type})` : "(void *)";
    if (address < LOWEST_ADDRESS) return `${cast}${address}`;
    if (type === "cl_platform_id") return "platform";
    if (name === "user_data") return "&status";
    const found = this.#ledger.resolve(address);
    if (!found && TAKES_ANY_ADDRESS.test(this.#call.name)) {
      // It is just past the end of an allocation, or else it stands for any address outside them all.
      const isPastTheEnd = this.#ledger.resolve(address - 1n);
      return isPastTheEnd
        ? `(char *)(${this.#pointer({ type, name }, address - 1n)}) + 1`
        : "&status";
    }
    if (!found) {
      this.obstacle ??= type === "callback"
        ? "it needs a callback"
        : `${this.#call.name} takes a ${name} from elsewhere`;
      return "NULL";
    }
    this.uses.push([name, found.object]);
    this.obstacle ??= found.object.obstacle;
    return HANDLE.test(type) && found.object.type !== type ? cast + found.code : found.code;
  }

  #input({ type, name }: CParameter, bytes: Uint8Array): string {
    const element = type.replace(/^const |\*$/g, "");
    const list = (items: string[]): string => `(${element}[]){${items.join(", ")}}`;
    if (element === "char") return cLiteral(new TextDecoder().decode(bytes).split("\0")[0]);
    if (element === "char*") return this.#strings(name, bytes);
    if (element === "size_t") {
      const dimensions = /_work_/.test(name)
        ? Math.max(1, Number(this.argument("work_dim")))
        : undefined;
      return list(asWords(bytes).slice(0, dimensions).map(cInteger));
    }
    if (HANDLE.test(element) || element === "void*") {
      return `(${type.replace(/\*$/, "")}[]){${
        asWords(bytes).map((word) => this.#pointer({ type: element, name }, word)).join(", ")
      }}`;
    }
    if (element === "cl_device_partition_property") return list(asWords(bytes).map(cEnumerated));
    if (/_properties(_khr|_intel)?$/.test(element)) {
      const value = (word: bigint, property: bigint): string =>
        property === BigInt(CL.CONTEXT_PLATFORM) && word >= LOWEST_ADDRESS
          ? `(${element})platform`
          : cEnumerated(word);
      return `(${element}[])${cProperties(bytes, value)}`;
    }
    if (name === "binaries") this.obstacle ??= "it needs a binary that only this driver takes";
    const struct = cStruct(
      type,
      bytes,
      (address) => this.#pointer({ type: "cl_mem", name: "buffer" }, address),
    );
    return struct ? `&(${element})${struct}` : this.#data(name, bytes);
  }

  #strings(parameter: string, pointers: Uint8Array): string {
    const strings = stringsIn(this.#call, pointers).map((text) => {
      if (text === null || parameter !== "strings") return text === null ? "NULL" : cLiteral(text);
      const name = this.#ledger.name("source");
      // If the call passes lengths, blank lines must not be dropped.
      const lines = this.argument("lengths") ? [cLiteral(text)] : cTextLines(text);
      this.setUp.push(
        `const char *${name} =`,
        ...lines.map((line, n) => `  ${line}${n + 1 < lines.length ? "" : ";"}`),
      );
      return name;
    });
    return `(const char *[]){${strings.join(", ")}}`;
  }

  #data(parameter: string, bytes: Uint8Array): string {
    const [word] = bytes.length === 8 ? asWords(bytes) : [];
    const object = parameter === "arg_value" && word && this.#ledger.byHandle(word);
    if (object) return `&${this.#pointer({ type: object.type, name: parameter }, word)}`;
    const isInPlace = parameter === "host_ptr" &&
      BigInt(this.argument("flags") as bigint) & BigInt(CL.MEM_USE_HOST_PTR);
    if (!/ptr$/.test(parameter) && bytes.length > 0 && bytes.length <= INLINE_BYTES) {
      const type = parameter === "buffer_create_info" ? "ulong" : arrayType(bytes);
      return `(cl_${type}[]){${cElements(type, bytes).join(", ")}}`;
    }
    const array = this.#declare(
      "data",
      bytes,
      bytes,
      !!isInPlace && addressIn(bytes) % 4096n === 0n,
    );
    if (isInPlace) this.storage = array;
    this.#storePointers(array);
    return array.name;
  }

  /** Addresses differ from run to run, so the program overwrites those in its data with its own. */
  #storePointers({ name, bytes }: OutputArray): void {
    if (bytes.length > MOST_SEARCHED_BYTES) return;
    for (const [n, word] of asWords(bytes).entries()) {
      if (!this.#ledger.resolve(word)?.object.isReachable) continue;
      const pointer = this.#pointer({ type: "void*", name: "stored_pointer" }, word);
      this.setUp.push(`((void **)${name})[${n}] = ${pointer};`);
    }
  }

  #declare(
    stem: string,
    bytes: Uint8Array,
    contents: Uint8Array,
    isPageAligned?: boolean,
  ): OutputArray {
    const name = this.#ledger.name(stem);
    const { type, lines, file, obstacle } = cArray(name, contents, isPageAligned);
    if (file) this.files.push(file);
    this.setUp.push(...lines);
    this.obstacle ??= obstacle;
    return { name, type, bytes };
  }

  #output({ type, name: parameter }: CParameter, bytes: Uint8Array): string {
    if (type === "cl_event*") return `&${this.event = this.#ledger.name("event")}`;
    const element = type.slice(0, -1);
    if (/ptr$/.test(parameter) && /Rect|Image/.test(this.#call.name)) {
      // These reads leave gaps, so the array's earlier contents matter.
      this.outputs.push(this.#declare("result", bytes, bytes));
      return this.outputs.at(-1)!.name;
    }
    const isAnswer = parameter === "param_value";
    const name = this.#ledger.name(isAnswer ? "answer" : element === "void" ? "result" : parameter);
    const scalar = element === "void" ? arrayType(bytes) : element === "size_t" ? "ulong" : "uint";
    const size = Math.max(bytes.length, isAnswer ? ANSWER_BYTES : 1);
    const declared = element === "void" ? `cl_${scalar}` : element;
    const length = element === "void"
      ? size / sizeOf(scalar)
      : Math.ceil(size / (HANDLE.test(element) ? 8 : sizeOf(scalar)));
    this.setUp.push(`static ${declared} ${name}[${length}];`);
    this.outputs.push({
      name,
      type: scalar,
      bytes,
      handleType: HANDLE.test(element) ? element : undefined,
    });
    return name;
  }
}
