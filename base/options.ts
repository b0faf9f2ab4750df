/** Refusing the options that a call does not know. */
import { misspelt } from "./input.ts";

/**
 * Throws an `InputError` for the first unknown option whose value is not `undefined`.
 *
 * @param known Whether the call takes each option. The compiler holds this table to the type of
 * `options`: a missing name and an excess name are both errors.
 */
export function checkOptions<Options extends object>(
  options: Options | undefined,
  known: NoInfer<Record<keyof Options, boolean>>,
): void {
  for (const name in options) {
    if (known[name] === true || options[name] === undefined) continue;
    const names = Object.entries(known).filter(([, isTaken]) => isTaken).map(([each]) => each);
    throw misspelt(`unknown option ${JSON.stringify(name)}`, name, names);
  }
}

/** Like {@linkcode checkOptions}, for an object that has a case's code. An instance of a class may have any fields. */
export const checkDeclaration: typeof checkOptions = (declaration, known) => {
  if (declaration?.constructor === Object) checkOptions(declaration, known);
};
