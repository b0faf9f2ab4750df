import type { OwnedHandle } from "../bindings/errors.ts";
import { Lifetime, type ReleaseCall } from "./lifetime.ts";

/** A resource's private {@linkcode Lifetime}, for the other modules of this layer. */
export let lifetimeOf: (resource: Resource) => Lifetime;

/**
 * An OpenCL object, to be released by `using` or by hand. Its dependents are released first, so
 * releasing a context releases all that was made from it.
 */
export abstract class Resource implements Disposable {
  readonly #lifetime: Lifetime;

  static {
    lifetimeOf = (resource) => resource.#lifetime;
  }

  /** Resources come from {@linkcode openContext} and the methods of a {@linkcode Context}. */
  constructor(handle: OwnedHandle, call: ReleaseCall | null, owners: readonly Resource[]) {
    this.#lifetime = new Lifetime(this, handle, call, owners.map(lifetimeOf));
  }

  /** The native handle, for the raw symbols. Throws after release. */
  get handle(): Deno.PointerObject {
    return this.#lifetime.liveHandle;
  }

  /** Whether it has been released. */
  get released(): boolean {
    return this.#lifetime.handle === null;
  }

  /** Releases it. A second call does nothing. */
  release(): void {
    this.#lifetime.release();
  }

  /** The same as {@linkcode Resource.release}. */
  [Symbol.dispose](): void {
    this.release();
  }
}
