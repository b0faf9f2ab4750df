/**
 * Calls whose arguments are converted once, so that making them takes nothing from `malloc`. Whatever that
 * heap then gains is the driver's. As in `unchecked.ts`, nothing is validated.
 */
import { CL } from "./bindings/constants.ts";
import { checkStatus } from "./bindings/errors.ts";
import type { Platform } from "./devices/device.ts";
import {
  argumentsFor,
  type CallName,
  functionOf,
  parametersOf,
  SIGNATURES,
  type Unchecked,
} from "./unchecked.ts";

/**
 * A C variable that holds a handle or a pointer, for one call to set and later ones to use. A parameter
 * that takes a list or an output gets its address, and any other its value.
 */
export class Slot {
  readonly word: BigUint64Array<ArrayBuffer> = new BigUint64Array(new ArrayBuffer(8));
}

/** A call that is ready to be made any number of times. */
export interface BoundCall {
  name: CallName;
  /** Makes the call, and throws if it is refused. */
  perform(): void;
  /** The arrays among its arguments, which their addresses alone would not keep alive. */
  keeps: unknown;
}

/**
 * Binds arguments by their names in `cl.h`; those left out are zero. `result` receives what the call makes.
 * An extension's function needs its `platform`.
 */
export function bindCall(
  name: CallName,
  given: Readonly<Record<string, Unchecked | Slot>>,
  result?: Slot,
  platform?: Platform,
): BoundCall {
  const status = new Int32Array(new ArrayBuffer(4));
  const names = parametersOf(name);
  const values = Object.entries(given).map((
    [key, value],
  ) => [key, value instanceof Slot ? value.word : value]);
  if (names.includes("errcode_ret")) values.push(["errcode_ret", status]);
  const args = argumentsFor(name, Object.fromEntries(values));
  const byValue = names.flatMap((key, index) => {
    const value = given[key];
    const takesValue = SIGNATURES[name].parameters[index] === "pointer";
    return value instanceof Slot && takesValue ? [{ index, word: value.word }] : [];
  });
  const call = functionOf(name, platform);
  return {
    name,
    perform(): void {
      for (const { index, word } of byValue) args[index] = Deno.UnsafePointer.create(word[0]);
      const answer = call(...args);
      checkStatus(name, typeof answer === "number" ? answer : status[0]);
      if (!result) return;
      // `clSVMAlloc` has no status.
      if (answer === null) checkStatus(name, CL.MEM_OBJECT_ALLOCATION_FAILURE);
      result.word[0] = Deno.UnsafePointer.value(answer as Deno.PointerValue);
    },
    keeps: given,
  };
}
