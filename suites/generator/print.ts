/** A tree as OpenCL C. Only what it uses is declared, so that a reduced kernel is short. */
import { enable } from "../kit/device/opencl_c.ts";
import { times } from "../kit/numbers/inputs.ts";
import type { Capabilities } from "./capabilities.ts";
import {
  declareVariables,
  printConstant,
  printPlace,
  printRootType,
  printStores,
} from "./declarations.ts";
import { printRead, printSampler, printWrite } from "./images.ts";
import { OPERATIONS } from "./operations.ts";
import {
  ATOMICS,
  type Expression,
  type Place,
  productOf,
  type Source,
  type Statement,
  type Tree,
  type Type,
  usedVariables,
  type Variable,
} from "./tree.ts";

/** The kernel's name. */
export const KERNEL = "generated";

/** The parameters that a kernel can have, in their order. */
export const PARAMETERS = [
  "in",
  "out",
  "cells",
  "alias",
  "counters",
  "picture",
  "canvas",
  "a",
  "b",
  "zero",
] as const;

/** One of {@linkcode PARAMETERS}. */
export type ParameterName = typeof PARAMETERS[number];

/** A kernel's source, and what it has turned out to need. */
export interface PrintedKernel {
  source: string;
  parameters: ParameterName[];
  /** The optional features that it uses. */
  needs: (keyof typeof MARKS)[];
}

/** What shows in a source that it uses each optional feature. */
const MARKS = {
  "half": "(convert_)?half\\d*",
  "double": "(convert_)?double\\d*",
  "images": "image2d_t",
  "sub-groups": "sub_group_\\w+",
  "work-group-functions": "work_group_\\w+",
} as const;

const IDS = ["lid", "gid"] as const;
const ENDLESS = "for (;;) {}";
const BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);";

const mentions = (word: string, lines: readonly string[]): boolean =>
  new RegExp(`(?<![\\w.])${word}\\b`).test(lines.join());
const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const unwrapped = (code: string, { kind }: Expression): string =>
  kind === "operation" && /^\(.*\)$/.test(code) && isOneGroup(code) ? code.slice(1, -1) : code;

/** Whether the parenthesis that some code begins with closes only at its end. */
function isOneGroup(code: string): boolean {
  let depth = 0;
  return [...code.slice(0, -1)].every((character) =>
    (depth += Number(character === "(") - Number(character === ")")) > 0
  );
}

/** The result of a narrow scalar's arithmetic, or of a comparison, is an `int`, so each is cast back. */
function applied(name: string, type: Type, args: string[]): string {
  const { code, isInt } = OPERATIONS[name];
  const text = code.replace(/\$(\d|T)/g, (_, which) => which === "T" ? type.name : args[which]);
  if (/^[\w$]+\(/.test(code)) return text;
  return isInt || (type.lanes === 1 && type.scalar.bits < 32)
    ? `(${type.name})(${text})`
    : `(${text})`;
}

class Printer {
  /** The functions, enums and samplers before the kernel, each after those that it uses. */
  readonly definitions = new Set<string>();
  readonly #tree: Tree;
  /** The names that are pointers to variables in the function that is being printed. */
  #indirect: readonly string[] = [];

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  /** A work-item's place within its group or its launch, over all dimensions. */
  linearId(name: "lid" | "gid"): string {
    const scope = name === "lid" ? "local" : "global";
    return times(this.#tree.local.length, (axis) => axis).reduceRight(
      (inner, axis) =>
        `get_${scope}_id(${axis})${inner && ` + get_${scope}_size(${axis}) * (${inner})`}`,
      "",
    );
  }

  /** An id as an index. */
  id(name: "lid" | "gid"): string {
    const { idType, local } = this.#tree;
    return idType ? name : local.length > 1 ? `(${this.linearId(name)})` : this.linearId(name);
  }

  #source(name: Source): string {
    if (name === "lid" || name === "gid") {
      return `${this.#tree.idType === "uint" ? "" : "(uint)"}${this.id(name)}`;
    }
    return name.startsWith("get_") ? `(uint)${name}` : name;
  }

  #helperCall({ type, name, helper }: Expression & { kind: "operation" }, args: string[]): string {
    const { attribute, byPointer } = helper!;
    const star = (n: number): string => byPointer && n === 0 ? "*" : "";
    const callee = [name, type.name, byPointer && "at", attribute.match(/noinline|always/)?.[0]]
      .filter(Boolean).join("_");
    const parameters = args.map((_, n) => `${type.name} ${star(n)}x${n}`);
    const body = applied(name, type, args.map((_, n) => star(n) ? `(*x${n})` : `x${n}`));
    this.definitions.add(
      `${attribute}${type.name} helper_${callee}(${parameters.join(", ")}) { return ${body}; }`,
    );
    return `helper_${callee}(${args.map((arg, n) => (star(n) && "&") + arg).join(", ")})`;
  }

  /** A variable's name, or what points to that variable. */
  #root(root: string): string {
    return this.#indirect.includes(root) ? `(*${root})` : root;
  }

  #place(place: Place, code: string): string {
    const { variable, args: [index] } = place;
    const mask = (variable.length ?? 1) - 1;
    return printPlace(
      { ...place, variable: { ...variable, root: this.#root(variable.root) } },
      index?.kind === "constant" ? String(index.value & BigInt(mask)) : `${code} & ${mask}`,
      this.id("gid"),
    );
  }

  /** An enumerator that gets its value by following another. */
  #enumerator(value: bigint): string {
    const name = value < 0n ? `MINUS_${-value}` : `PLUS_${value}`;
    this.definitions.add(`enum { BEFORE_${name} = ${value - 1n}, ${name} };`);
    return name;
  }

  #expression(expression: Expression): string {
    const { type } = expression;
    const args = expression.args.map((arg) => this.#expression(arg));
    switch (expression.kind) {
      case "constant":
        return expression.isEnumerator
          ? this.#enumerator(expression.value)
          : printConstant(type, expression.value);
      case "source":
        return this.#source(expression.name);
      case "counter":
        return `n${expression.loop}`;
      case "place":
        return this.#place(expression, args[0]);
      case "convert":
        return type.lanes > 1 ? `convert_${type.name}(${args[0]})` : `(${type.name})${args[0]}`;
      case "literal":
        return `((${type.name})(${args.join(", ")}))`;
      case "lookup":
        return `((${type.name}[]){${args.slice(1).join(", ")}})[${args[0]} & 3]`;
      case "pixel":
        this.definitions.add(printSampler(expression.addressing));
        return printRead(expression.addressing, args, expression.channel);
      case "swizzle":
        return `(${args[0]}).s${expression.order.map((lane) => lane.toString(16)).join("")}`;
      case "operation":
        return expression.helper
          ? this.#helperCall(expression, args)
          : applied(expression.name, type, args);
    }
  }

  #value(expression: Expression): string {
    return unwrapped(this.#expression(expression), expression);
  }

  /** A comparison stands by itself, and any other value gives its lowest bit. */
  #condition(expression: Expression): string {
    const [inner] = expression.kind === "convert" ? expression.args : [expression];
    const isComparison = inner.kind === "operation" && !inner.helper &&
      /^(less|atLeast|equal|both)$/.test(inner.name);
    return isComparison
      ? this.#expression(inner).replace(/^\(\w+\)\((.*)\)$/, "$1")
      : `${this.#expression(expression)} & 1`;
  }

  /** The lines of some statements, indented. */
  block(statements: readonly Statement[]): string[] {
    return indented(statements.flatMap((statement) => this.#statement(statement)));
  }

  #loop({ id, form, turns, value, blocks: [body] }: Statement & { kind: "loop" }): string[] {
    const [n, end] = [`n${id}`, value ? `end${id}` : turns];
    const bound = value ? `, ${end} = ${this.#expression(value)} & 3` : "";
    if (form === "for") {
      return [`for (uint ${n} = 0${bound}; ${n} < ${end}; ${n}++) {`, ...this.block(body), "}"];
    }
    // The declaration is in braces, since neither a label nor a `case` may come before one.
    return form === "while"
      ? [`{ uint ${n} = -1${bound}; while (++${n} < ${end}) {`, ...this.block(body), "} }"]
      : [`{ uint ${n} = 0${bound}; do {`, ...this.block(body), `} while (++${n} < ${end}); }`];
  }

  /** Defines the function of a call, and returns the call. Its parameters are all that its block mentions. */
  #call(
    { id, specifier, copied, returned, blocks: [statements] }: Statement & { kind: "call" },
  ): string {
    const variables = usedVariables({ statements, outputs: [] });
    const passed = [...new Map(variables.map((each) => [each.root, each])).values()];
    const result = variables.find(({ number }) => number === returned);
    const isByValue = ({ root, number }: Variable): boolean =>
      root === result?.root || copied.includes(number);
    const pointers = passed.filter((each) => !each.length && !isByValue(each));
    const callers = this.#indirect;
    this.#indirect = pointers.map(({ root }) => root);
    const body = [...this.block(statements), ...result ? [`  return ${result.root};`] : []];
    this.#indirect = callers;

    const ids = IDS.filter((name) => mentions(name, body));
    const others = PARAMETERS.filter((name) => mentions(name, body));
    const parameters = [
      ...passed.map((each) =>
        `${printRootType(each)} ${pointers.includes(each) ? "*" : ""}${each.root}${
          each.length ? `[${each.length}]` : ""
        }`
      ),
      ...ids.map((name) => `${this.#tree.idType} ${name}`),
      ...others.map((name) => printParameter(name, false)),
    ];
    const head = `${specifier}${result ? printRootType(result) : "void"} call${id}(${
      parameters.join(", ") || "void"
    }) {`;
    this.definitions.add([head, ...body, "}"].join("\n"));
    const args = passed.map((each) => (pointers.includes(each) ? "&" : "") + this.#root(each.root));
    return `${result ? `${this.#root(result.root)} = ` : ""}call${id}(${
      [...args, ...ids, ...others].join(", ")
    });`;
  }

  #statement(statement: Statement): string[] {
    const place = statement.place && this.#expression(statement.place);
    switch (statement.kind) {
      case "assign":
        return [`${place} = ${this.#value(statement.value)};`];
      case "point": {
        const { root, targets: [first, second] = [] } = statement.pointer;
        return [
          `${root} = ${this.#condition(statement.value)} ? &${second.root} : &${first.root};`,
        ];
      }
      case "if": {
        const [whenTrue, whenFalse] = statement.blocks.map((block) => this.block(block));
        return [
          `if (${this.#condition(statement.value)}) {`,
          ...whenTrue,
          ...whenFalse.length > 0 ? ["} else {", ...whenFalse] : [],
          "}",
        ];
      }
      case "switch": {
        const cases = statement.blocks.flatMap((
          block,
          n,
        ) => [`case ${n}:`, ...this.block(block), statement.falls[n] ? "  ;" : "  break;"]);
        return [`switch (${this.#expression(statement.value)} & 3) {`, ...cases, "}"];
      }
      case "loop":
        return this.#loop(statement);
      case "labelled":
        return [
          ...statement.blocks[0].flatMap((each) => this.#statement(each)),
          `after${statement.id}:;`,
        ];
      case "exit":
        return [
          `if (${this.#condition(statement.value)}) ${statement.jump}${
            statement.jump === "goto" ? ` after${statement.label}` : ""
          };`,
        ];
      case "endless": {
        const condition = this.#condition(statement.value);
        if (!statement.inHelper) return [`if (${condition}) ${ENDLESS}`];
        this.definitions.add(`void hang_if(bool holds) { if (holds) ${ENDLESS} }`);
        return [`hang_if(${condition});`];
      }
      case "call":
        return [this.#call(statement)];
      case "paint":
        return [printWrite(this.id("gid"), statement.row, this.#value(statement.value))];
      case "barrier":
        if (statement.inHelper) this.definitions.add(`void synchronize(void) { ${BARRIER} }`);
        return [statement.inHelper ? "synchronize();" : BARRIER];
      case "exchange": {
        const other = `room[(${this.id("lid")} + ${statement.distance}) % ${
          productOf(this.#tree.local)
        }]`;
        return [
          `room[${this.id("lid")}] = ${this.#value(statement.value)};`,
          BARRIER,
          `${place} = ${other};`,
          BARRIER,
        ];
      }
      case "atomic":
        return [
          `atomic_${statement.operation}(counters + ${ATOMICS.indexOf(statement.operation)}, ${
            this.#value(statement.value)
          });`,
        ];
      case "subGroupSum":
        return [
          `{ uint sum = sub_group_reduce_add(${
            this.#value(statement.value)
          }); if (get_sub_group_local_id() == 0) atomic_add(counters, sum); }`,
        ];
      case "collective": {
        const origin = statement.name === "broadcast" ? ", 0".repeat(this.#tree.local.length) : "";
        return [
          `${place} = work_group_${statement.name}(${this.#value(statement.value)}${origin});`,
        ];
      }
    }
  }
}

function printParameter(name: ParameterName, isRestrict: boolean): string {
  if (name === "picture") return "read_only image2d_t picture";
  if (name === "canvas") return "write_only image2d_t canvas";
  if (name === "a" || name === "b" || name === "zero") return `uint ${name}`;
  return `global ${{ in: "const uint", out: "long" }[name as string] ?? "uint"} *${
    isRestrict ? "restrict " : ""
  }${name}`;
}

/** The source of a tree. */
export function printKernel(
  tree: Tree,
  { subGroupPragma }: Pick<Capabilities, "subGroupPragma">,
): PrintedKernel {
  const printer = new Printer(tree);
  const statements = printer.block(tree.statements);
  const { outside, inside } = declareVariables(
    usedVariables(tree),
    tree,
    printer.id("gid"),
  );
  const rest = [
    ...indented(inside),
    ...statements,
    ...indented(printStores(tree.outputs, printer.id("gid"))),
  ];
  const ids = IDS.filter((name) => mentions(name, rest)).map((name) =>
    `${name} = ${printer.linearId(name)}`
  );
  const start = [
    ...ids.length > 0 ? [`${tree.idType} ${ids.join(", ")};`] : [],
    ...mentions("room", rest)
      ? [`${tree.isLocalVolatile ? "volatile " : ""}local uint room[${productOf(tree.local)}];`]
      : [],
  ];
  const parameters = PARAMETERS.filter((name) => mentions(name, rest));
  const lines = [
    ...outside,
    ...printer.definitions,
    // One driver does not build a kernel without parameters.
    `kernel void ${KERNEL}(${
      (parameters.length > 0 ? parameters : ["zero"] as const).map((name) =>
        printParameter(name, tree.isRestrict)
      ).join(", ")
    }) {`,
    ...indented(start),
    ...rest,
    "}",
  ];
  const needs = (Object.keys(MARKS) as PrintedKernel["needs"]).filter((name) =>
    mentions(MARKS[name], lines)
  );
  const pragmas = [
    needs.includes("half") && enable("half"),
    needs.includes("double") && enable("double"),
    needs.includes("sub-groups") && subGroupPragma,
  ];
  return {
    source: [...pragmas.filter(Boolean), ...lines].join("\n"),
    parameters: parameters.length > 0 ? parameters : ["zero"],
    needs,
  };
}
