/** The C prototypes of OpenCL's functions. */
import { DECLARATIONS } from "./declarations.ts";

/** A parameter. Its type is spelt like `const size_t*`, or is `callback`. */
export interface CParameter {
  type: string;
  name: string;
}

/** A function's result type and its parameters. */
export function prototypeOf(call: string): { result: string; parameters: CParameter[] } {
  const [result, ...parameters] = DECLARATIONS[call].split(", ").map((declaration) => {
    const space = declaration.lastIndexOf(" ");
    return { type: declaration.slice(0, space), name: declaration.slice(space + 1) };
  });
  return { result: result.type, parameters };
}
