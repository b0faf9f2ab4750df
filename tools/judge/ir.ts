/** Reading LLVM's IR in its text form, as clang and Oclgrind write it without optimisation. */

/** A function that a module defines. */
export interface IrFunction {
  /** The line that begins with `define`. */
  header: string;
  /** Its labels and instructions. */
  body: string[];
}

/** One `call` instruction. */
export interface IrCall {
  /** The register that takes its value, if it has one. */
  result?: string;
  /** The type of that value, with any attributes before it. */
  returns: string;
  /** As the module spells it, so mangled if it is overloaded. */
  callee: string;
  /** Each is a type, attributes and a value. */
  operands: string[];
}

const DEFINITION = /^(define [^@\n]*@"?([^("\n]+)"?\(.*)\n([^]*?)\n\}$/gm;

/** The functions that a module defines, by name. */
export function functionsOf(ir: string): Map<string, IrFunction> {
  return new Map(
    ir.matchAll(DEFINITION).map(([, header, name, body]) => [name, {
      header,
      body: body.split("\n"),
    }]),
  );
}

/** The module with other bodies for some of its functions. */
export function withBodies(ir: string, bodies: ReadonlyMap<string, string[]>): string {
  return ir.replace(
    DEFINITION,
    (whole, header: string, name: string) =>
      bodies.has(name) ? [header, ...bodies.get(name)!, "}"].join("\n") : whole,
  );
}

/** The items of a list, up to the bracket that closes it or the end of the text. */
export function splitList(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  let end = text.length;
  for (const { 0: mark, index } of text.matchAll(/"[^"]*"|[,()<>[\]{}]/g)) {
    if ("(<[{".includes(mark)) depth++;
    else if (")>]}".includes(mark) && depth-- === 0) {
      end = index;
      break;
    } else if (mark === "," && depth === 0) {
      items.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...items, text.slice(start, end)].map((item) => item.trim()).filter(Boolean);
}

/** The parameters in a function's header. */
export const parametersIn = (header: string): string[] =>
  splitList(header.replace(/^[^@]*@[^(]*\(/, ""));

/** The call that an instruction is, if it is a direct one. */
export function parseCall(instruction: string): IrCall | undefined {
  const [, result, returns, callee, rest] = instruction.match(
    /^\s*(?:(%\S+) = )?(?:tail )?call (?:spir_\w+ )?([^@]*) @"?([^("]+)"?\((.*)/,
  ) ?? [];
  return callee ? { result, returns, callee, operands: splitList(rest) } : undefined;
}

/** The functions that a kernel calls, directly or not, with the kernel itself. */
export function reachedFrom(
  kernel: string,
  functions: ReadonlyMap<string, IrFunction>,
): Map<string, IrFunction> {
  const reached = new Map([[kernel, functions.get(kernel)!]]);
  for (const { body } of reached.values()) {
    for (const [, name] of body.join("\n").matchAll(/@"?([^\s(",)]+)/g)) {
      if (functions.has(name)) reached.set(name, functions.get(name)!);
    }
  }
  return reached;
}

/** A function's name in the source, and the Itanium encoding of its parameters if it is overloaded. */
export function demangle(callee: string): { name: string; signature: string } {
  const [, length, rest] = callee.match(/^_Z(\d+)(.*)/) ?? [];
  return length
    ? { name: rest.slice(0, Number(length)), signature: rest.slice(Number(length)) }
    : { name: callee, signature: "" };
}

/** A module's metadata nodes, by references such as `!7`. */
export class Metadata {
  readonly #nodes: Map<string, string>;

  constructor(ir: string) {
    this.#nodes = new Map(ir.matchAll(/^(!\d+) = (.*)/gm).map(([, id, node]) => [id, node]));
  }

  /** One field of a node such as `!DILocation(line: 3)`, without its quotes. */
  field(reference: string | undefined, name: string): string | undefined {
    const [, quoted, plain] =
      this.#nodes.get(reference!)?.match(new RegExp(`[( ]${name}: (?:"([^"]*)"|([^,)]+))`)) ?? [];
    return quoted ?? plain;
  }

  /** The items of a node such as `!{i32 1, !"in"}`, without their types and quotes. */
  items(reference: string | undefined): string[] {
    const list = this.#nodes.get(reference!)?.replace(/^[^{]*\{/, "") ?? "";
    return splitList(list).map((item) => item.replace(/^i\d+ |^!"|"$/g, ""));
  }

  /** The line of the source that an instruction or a function's header came from. */
  lineOf(code: string): number | undefined {
    return Number(this.field(attachment(code, "dbg"), "line")) || undefined;
  }
}

/** The node that is attached to an instruction or a header under a name, such as `dbg`. */
export const attachment = (code: string, name: string): string | undefined =>
  code.match(new RegExp(`!${name} (!\\d+)`))?.[1];
