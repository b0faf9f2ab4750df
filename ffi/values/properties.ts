/** The property lists that the `clCreate…WithProperties` functions take. */

/** Pairs of a property's name, such as `CL.QUEUE_PROPERTIES`, and its value. */
export type Properties = readonly (readonly [name: number, value: number | bigint])[];

/** A list as OpenCL takes it: 64-bit words, with a 0 after the last pair. */
export function propertyList(properties: Properties): BigUint64Array<ArrayBuffer> {
  const names = properties.map(([name]) => name);
  if (names.includes(0) || new Set(names).size < names.length) {
    throw new TypeError("a property's name may not be 0, or be given twice");
  }
  return BigUint64Array.from([...properties.flat(), 0], BigInt);
}
