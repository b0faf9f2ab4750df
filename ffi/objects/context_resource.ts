import { instance } from "../values/bounds.ts";
import type { Context } from "./context.ts";
import { type ReleaseCall, Resource } from "./resource.ts";

/** A resource that belongs to a context. */
export abstract class ContextResource extends Resource {
  /** The context that made it. */
  readonly context: Context;

  /** @ignore */
  constructor(
    handle: Deno.PointerObject,
    call: ReleaseCall | null,
    context: Context,
    ...alsoNeeds: Resource[]
  ) {
    super(handle, call, [context, ...alsoNeeds]);
    this.context = context;
  }
}

/**
 * Returns `value` after checking that it is a `type` from `context`. A driver crashes on another
 * driver's handle.
 */
export function assertSameContext<T extends ContextResource>(
  context: Context,
  value: T,
  type: abstract new (...args: never[]) => T,
): T {
  if (instance(value, type).context.root === context.root) return value;
  throw new TypeError(`the ${type.name} belongs to another context`);
}
