/** The C prototypes of OpenCL's functions. */
import { DECLARATIONS } from "./declarations.ts";

/** A parameter. Its type is spelt like `const size_t*`, or is `callback`. */
export interface CParameter {
  type: string;
  name: string;
}

/** A function's result type and its parameters. */
export interface Prototype {
  result: string;
  parameters: readonly CParameter[];
}

const parsed = new Map<string, Prototype>();

/** The prototype of an OpenCL function. */
export function prototypeOf(call: string): Prototype {
  if (!parsed.has(call)) {
    const [result, ...parameters] = DECLARATIONS[call].split(", ").map((declaration) => {
      const space = declaration.lastIndexOf(" ");
      return { type: declaration.slice(0, space), name: declaration.slice(space + 1) };
    });
    parsed.set(call, { result: result.type, parameters });
  }
  return parsed.get(call)!;
}
