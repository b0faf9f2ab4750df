import { checkStatus } from "../bindings/errors.ts";
import { opencl } from "../bindings/library.ts";

/**
 * The calls that give up a reference.
 * @internal
 */
export type ReleaseCall = `clRelease${
  | "Context"
  | "CommandQueue"
  | "MemObject"
  | "Program"
  | "Kernel"
  | "Event"
  | "Sampler"}`;

/** Pointers as C expects an array of them. */
export function addresses(...pointers: Deno.PointerValue[]): Uint8Array<ArrayBuffer> {
  return new Uint8Array(BigUint64Array.from(pointers, Deno.UnsafePointer.value).buffer);
}

/**
 * An OpenCL object, to be released by `using` or by hand. Its dependents are released first, so
 * releasing a context releases all that was made from it.
 */
export abstract class Resource implements Disposable {
  /**
   * The handle until release, and its bytes once they have been needed. A launch reads this directly:
   * the getters below serve too many classes for V8 to make them fast.
   * @ignore
   */
  readonly native: { handle: Deno.PointerObject | null; address: Uint8Array<ArrayBuffer> | null };
  readonly #call: ReleaseCall | null;
  readonly #owners: readonly Resource[];
  #dependents: Set<Resource> | undefined;

  /** @ignore */
  constructor(handle: Deno.PointerObject, call: ReleaseCall | null, owners: readonly Resource[]) {
    this.native = { handle, address: null };
    this.#call = call;
    this.#owners = owners;
    for (const owner of owners) (owner.#dependents ??= new Set()).add(this);
  }

  /** The native handle, for the raw symbols. Throws after release. */
  get handle(): Deno.PointerObject {
    const { handle } = this.native;
    if (handle === null) throw new TypeError(`${this.constructor.name} used after release`);
    return handle;
  }

  /** Whether it has been released. */
  get released(): boolean {
    return this.native.handle === null;
  }

  /**
   * The handle's own bytes, as a kernel argument or a wait list takes them.
   * @ignore
   */
  get address(): Uint8Array<ArrayBuffer> {
    return this.native.address ??= addresses(this.handle);
  }

  /**
   * What is made from this and still alive, oldest first.
   * @ignore
   */
  get dependents(): Resource[] {
    return [...this.#dependents ?? []];
  }

  /**
   * Runs before the handle goes, while it is still usable.
   * @ignore
   */
  protected close(): void {}

  /** Releases it. A second call does nothing. */
  release(): void {
    if (this.released) return;
    const errors: unknown[] = [];
    const attempt = (step: () => void): void => {
      try {
        step();
      } catch (error) {
        errors.push(error);
      }
    };
    for (const dependent of this.dependents.reverse()) attempt(() => dependent.release());
    attempt(() => this.close());
    attempt(() => this.giveBack());
    if (errors.length > 0) throw errors[0];
  }

  /**
   * The last step of a release.
   * @ignore
   */
  giveBack(): void {
    const { handle } = this;
    this.native.handle = this.native.address = null;
    for (const owner of this.#owners) owner.#dependents?.delete(this);
    if (this.#call) checkStatus(this.#call, opencl()[this.#call](handle));
  }

  /** The same as {@linkcode Resource.release}. */
  [Symbol.dispose](): void {
    this.release();
  }
}
