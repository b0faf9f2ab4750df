/** Seeing through `typedef`s: a driver reports only the name that a parameter was declared with. */

/**
 * The type behind each name that the source defines by a plain `typedef`. A name that it defines
 * twice, as in the arms of an `#if`, is left out.
 */
export function parseTypedefs(source: string): Map<string, string> {
  const code = source.replace(/\/\/.*|\/\*[^]*?\*\//g, " ");
  const found = code.matchAll(/\btypedef\s+([\w\s]+?)\s+(\w+)\s*;|\}\s*(\w+)\s*;/g);
  const definitions = Map.groupBy(found, ([, , plain, struct]) => plain ?? struct);
  const types = new Map<string, string>();
  for (const [name, [[, words], ...others]] of definitions) {
    if (words === undefined || others.length > 0) continue;
    const type = words.split(/\s+/).filter((word) => word !== "const").join(" ");
    types.set(name, types.get(type) ?? type);
  }
  return types;
}
