/** The side of a resource that users do not see: its native handle, its owners and its dependents. */
import { checkStatus, type OwnedHandle } from "../bindings/errors.ts";
import { opencl } from "../bindings/library.ts";
import type { Resource } from "./resource.ts";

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
 * One resource's place in the tree of ownership. A launch reads handles from here, since the getters of
 * `Resource` serve too many classes for V8 to make them fast.
 */
export class Lifetime {
  readonly resource: Resource;
  /** The lifetime of the native context, which scopes share. Resources with the same root work together. */
  readonly root: Lifetime;
  /** The native handle, or `null` after release. */
  handle: OwnedHandle | null;
  /** Runs during the release, after the dependents have gone and while the handle is still usable. */
  onRelease: (() => void) | undefined;
  readonly #call: ReleaseCall | null;
  readonly #owners: readonly Lifetime[];
  #dependents: Set<Resource> | undefined;
  #address: Uint8Array<ArrayBuffer> | undefined;

  constructor(
    resource: Resource,
    handle: OwnedHandle,
    call: ReleaseCall | null,
    owners: readonly Lifetime[],
  ) {
    this.resource = resource;
    this.root = owners[0]?.root ?? this;
    this.handle = handle;
    this.#call = call;
    this.#owners = owners;
    for (const owner of owners) (owner.#dependents ??= new Set()).add(resource);
  }

  /** The native handle. Throws after release. */
  get liveHandle(): OwnedHandle {
    if (this.handle !== null) return this.handle;
    throw new TypeError(`${this.resource.constructor.name} used after release`);
  }

  /** The bytes of the handle, as a kernel argument or a wait list takes them. */
  get address(): Uint8Array<ArrayBuffer> {
    return this.#address ??= addresses(this.liveHandle);
  }

  /** The live resources that were made from this one, oldest first. */
  get dependents(): Resource[] {
    return [...this.#dependents ?? []];
  }

  /** Releases the dependents and then the resource. Every step is tried, and the first error is thrown. */
  release(): void {
    if (this.handle === null) return;
    const errors: unknown[] = [];
    const attempt = (step: () => void): void => {
      try {
        step();
      } catch (error) {
        errors.push(error);
      }
    };
    for (const dependent of this.dependents.reverse()) attempt(() => dependent.release());
    if (this.onRelease) attempt(this.onRelease);
    attempt(() => this.giveBack());
    if (errors.length > 0) throw errors[0];
  }

  /** Gives the reference back to the driver, which is the last step of a release. */
  giveBack(): void {
    const handle = this.liveHandle;
    this.handle = null;
    this.#address = undefined;
    for (const owner of this.#owners) owner.#dependents?.delete(this.resource);
    if (this.#call) checkStatus(this.#call, opencl()[this.#call](handle));
  }
}
