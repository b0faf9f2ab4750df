/** A tree as OpenCL C. Only what it uses is declared, so that a shrunk kernel is short. */
import { OPERATIONS } from "./operations.ts";
import {
  cellsIn,
  type Expression,
  type Statement,
  type Tree,
  type Type,
  type Variable,
  VARIABLES,
} from "./tree.ts";

/** The kernel's name. */
export const KERNEL = "generated";

/** Where a variable's cells begin among a work-item's `long`s, in the input and in the output. */
export const firstCell = (variable: Variable): number =>
  VARIABLES.slice(0, VARIABLES.indexOf(variable)).reduce((sum, each) => sum + cellsIn(each), 0);

/** The `long`s of one work-item. */
export const SLOTS: number = VARIABLES.reduce((sum, each) => sum + cellsIn(each), 0);

/** The result of a narrow type's arithmetic, or of a comparison, is an `int`, so each is cast back. */
function applied(name: string, type: Type, args: string[]): string {
  const code = OPERATIONS[name].code.replace(
    /\$(\d|T)/g,
    (_, which) => which === "T" ? type.name : args[which],
  );
  return `(${type.name})(${code})`;
}

const cellName = ({ name, type, isArray }: Variable, cell: number): string =>
  isArray ? `${name}[${cell}]` : type.lanes > 1 ? `${name}.s${cell}` : name;

class Printer {
  readonly functions = new Set<string>();
  readonly variables = new Set<Variable>();
  exchanges = false;

  expression(expression: Expression): string {
    const { type } = expression;
    switch (expression.kind) {
      case "constant":
        return `(${type.name})(${expression.value}${
          type.name === "ulong" ? "UL" : type.lanes > 1 ? "u" : ""
        })`;
      case "counter":
        return `n${expression.depth}`;
      case "place": {
        const { variable, lane, index } = expression;
        this.variables.add(variable);
        if (index) return `${variable.name}[${this.expression(index)} & 3]`;
        return lane === undefined ? variable.name : cellName(variable, lane);
      }
      case "convert":
        return `(${type.name})(${type.lanes > 1 ? "(uint)" : ""}${
          this.expression(expression.args[0])
        })`;
      case "swizzle":
        return `(${this.expression(expression.args[0])}).s${expression.order.join("")}`;
      case "operation":
        return applied(expression.name, type, expression.args.map((arg) => this.expression(arg)));
      case "call": {
        const { byPointer, args } = expression;
        const star = (n: number): string => byPointer && n === 0 ? "*" : "";
        const name = `${expression.name}_${type.name}${byPointer ? "_at" : ""}`;
        const parameters = args.map((_, n) => `${type.name} ${star(n)}x${n}`);
        const body = applied(expression.name, type, args.map((_, n) => `(${star(n)}x${n})`));
        this.functions.add(`${type.name} ${name}(${parameters.join(", ")}) { return ${body}; }`);
        return `${name}(${
          args.map((arg, n) => (star(n) && "&") + this.expression(arg)).join(", ")
        })`;
      }
    }
  }

  block(statements: readonly Statement[]): string[] {
    return statements.flatMap((statement) => this.#statement(statement)).map((line) => `  ${line}`);
  }

  #statement(statement: Statement): string[] {
    const barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    if (statement.kind === "barrier") return [barrier];
    const value = statement.value && this.expression(statement.value);
    switch (statement.kind) {
      case "assign":
        return [`${this.expression(statement.place)} = ${value};`];
      case "exchange": {
        this.exchanges = true;
        const other = `room[(id + ${statement.distance}) % get_local_size(0)]`;
        return [
          `room[id] = ${value};`,
          barrier,
          `${this.expression(statement.place)} = ${other};`,
          barrier,
        ];
      }
      case "if":
        return [
          `if (${value} & 1) {`,
          ...this.block(statement.blocks[0]),
          "} else {",
          ...this.block(statement.blocks[1]),
          "}",
        ];
      case "switch": {
        const cases = statement.blocks.flatMap((
          block,
          n,
        ) => [`case ${n}:`, ...this.block(block), statement.falls[n] ? "  ;" : "  break;"]);
        return [`switch (${value} & 3) {`, ...cases, "}"];
      }
      case "loop": {
        const n = `n${statement.depth}`;
        const head = `for (uint ${n} = 0, end = ${
          value ? `${value} & 3` : statement.turns
        }; ${n} < end; ${n}++) {`;
        return [head, ...this.block(statement.blocks[0]), "}"];
      }
    }
  }
}

/** The source of a kernel for one work-group of a given number of work-items. */
export function printKernel({ statements, outputs, isLocalVolatile }: Tree, items: number): string {
  const printer = new Printer();
  const body = printer.block(statements);
  const used = VARIABLES.filter((each) => printer.variables.has(each) || outputs.includes(each));
  const isMember = ({ name }: Variable): boolean => name.startsWith("s.");
  const members = VARIABLES.filter(isMember).map(({ name, type }) =>
    `${type.name} ${name.slice(2)};`
  );
  const eachCell = (variable: Variable, write: (cell: string, slot: string) => string): string =>
    Array.from(
      { length: cellsIn(variable) },
      (_, n) => write(cellName(variable, n), `[${firstCell(variable) + n} * ${items} + id]`),
    ).join(" ");
  const loads = used.map((each) =>
    (isMember(each) ? "" : `${each.type.name} ${each.name}${each.isArray ? "[4]" : ""}; `) +
    eachCell(each, (cell, slot) => `${cell} = in${slot};`)
  );
  const start = [
    "uint id = get_local_id(0);",
    ...printer.exchanges ? [`${isLocalVolatile ? "volatile " : ""}local uint room[${items}];`] : [],
    ...used.some(isMember) ? [`struct { ${members.join(" ")} } s;`] : [],
    ...loads,
  ];
  const stores = outputs.map((each) => eachCell(each, (cell, slot) => `out${slot} = ${cell};`));
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    ...printer.functions,
    `kernel void ${KERNEL}(global const long *in, global long *out) {`,
    ...indented(start),
    ...body,
    ...indented(stores),
    "}",
  ].join("\n");
}
