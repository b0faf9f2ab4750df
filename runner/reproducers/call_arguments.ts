/** Reading the arguments of a call that a listener has been told of. */
import { addressOf, bytesAt, type Call, type CallArgument, stringAt } from "../../ffi/mod.ts";

/** The argument of a parameter, if the call has one of that name. */
export const argumentOf = ({ parameters, args }: Call, name: string): CallArgument | undefined =>
  args[parameters.findIndex((each) => each.name === name)];

/** The address that an array or a pointer argument passes. */
export function addressIn(value: CallArgument | undefined): bigint {
  if (value instanceof Uint8Array) return addressOf(value);
  return typeof value === "object" && value !== null ? value.address : 0n;
}

/** The 64-bit words of an array argument, however it is aligned. Any other argument has none. */
export function asWords(value: CallArgument | undefined): bigint[] {
  if (!(value instanceof Uint8Array)) return [];
  return [...new BigUint64Array(value.slice(0, value.length & ~7).buffer)];
}

/** The strings that an array of pointers leads to. One without a length in the call's `lengths` ends in a NUL. */
export function stringsIn(call: Call, pointers: CallArgument | undefined): (string | null)[] {
  const lengths = asWords(argumentOf(call, "lengths"));
  return asWords(pointers).map((address, n) => {
    if (address === 0n) return null;
    return lengths[n]
      ? new TextDecoder().decode(bytesAt(address, Number(lengths[n])))
      : stringAt(address);
  });
}
