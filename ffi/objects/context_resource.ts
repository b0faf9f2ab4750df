import type { OwnedHandle } from "../bindings/errors.ts";
import { Device } from "../devices/device.ts";
import { instance } from "../values/bounds.ts";
import type { Context } from "./context.ts";
import type { ReleaseCall } from "./lifetime.ts";
import { lifetimeOf, Resource } from "./resource.ts";

/** A resource that belongs to a context. */
export abstract class ContextResource extends Resource {
  /** The context or the scope that made the resource. */
  readonly context: Context;

  /** Made by the methods of a {@linkcode Context}. */
  constructor(
    handle: OwnedHandle,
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
  if (lifetimeOf(instance(value, type)).root === lifetimeOf(context).root) return value;
  throw new TypeError(`the ${type.name} belongs to another context`);
}

/** The place of a device among those of a context. Throws if it is not one of them. */
export function deviceIndex({ devices }: Context, device: Device): number {
  const { handle } = instance(device, Device);
  const index = devices.findIndex((each) => Deno.UnsafePointer.equals(each.handle, handle));
  if (index < 0) throw new TypeError("the context was not opened on that device");
  return index;
}

/** The context that `context` is a scope of, or else `context` itself. */
export const rootOf = (context: Context): Context => lifetimeOf(context).root.resource as Context;

/** The live resources of a context and of its scopes. */
export function madeThrough(context: Context): ContextResource[] {
  return lifetimeOf(context).dependents.flatMap((made) =>
    made instanceof ContextResource ? made : madeThrough(made as Context)
  );
}
