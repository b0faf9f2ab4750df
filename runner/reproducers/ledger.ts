/** The objects of a recording: their names in the program, and which step last changed each. */
import { placeholder, type Variable } from "./recording.ts";

/** An OpenCL object, or a range of host memory that pointers can lead into. */
export interface Tracked extends Variable {
  /** The step that made it. The device has none, since the program begins with it. */
  creator?: number;
  /** Objects that share their memory, such as a buffer and its sub-buffers, share this. */
  contents: { lastChange?: number };
  /** Of a kernel: the step that set each argument, and the object that it passed. */
  arguments?: Map<number, { step: number; object?: Tracked }>;
  /** Of a buffer: its bytes, until the driver has given its device address. */
  unaddressedSize?: bigint;
  /** Of memory: kernels may reach it through stored pointers, so the calls that use it cannot be told. */
  isReachable?: boolean;
  /** Why a C program cannot reproduce the use of this object. */
  obstacle?: string;
}

/** Finds objects by their handles and addresses. */
export class Ledger {
  readonly #handles = new Map<bigint, Tracked>();
  /** The latest first, since an address may be reused. */
  readonly #ranges: { start: bigint; size: bigint; object: Tracked }[] = [];
  #names = 0;

  /** A new variable's name. */
  name(stem: string): string {
    return placeholder(stem, this.#names++);
  }

  addHandle(handle: bigint, object: Tracked): void {
    this.#handles.set(handle, object);
  }

  addRange(start: bigint, size: number | bigint, object: Tracked): void {
    this.#ranges.unshift({ start, size: BigInt(size), object });
  }

  /** The object that has this handle. */
  byHandle(handle: bigint): Tracked | undefined {
    return this.#handles.get(handle);
  }

  /** The object that has this handle or contains this address, and a C expression for the address. */
  resolve(address: bigint): { object: Tracked; code: string } | undefined {
    const object = this.#handles.get(address);
    if (object) return { object, code: object.name };
    const range = this.#ranges.find(({ start, size }) =>
      address >= start && address < start + size
    );
    if (!range) return undefined;
    const { name } = range.object;
    return {
      object: range.object,
      code: address > range.start ? `(char *)${name} + ${address - range.start}` : name,
    };
  }
}
