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
 * Returns `value` if it is a `type` of `context`. A driver that is given another driver's handle
 * reads it as its own, and crashes.
 */
export function within<T extends ContextResource>(
  context: Context,
  value: T,
  type: abstract new (...args: never[]) => T,
): T {
  if (instance(value, type).context.root === context.root) return value;
  throw new TypeError(`the ${type.name} belongs to another context`);
}
