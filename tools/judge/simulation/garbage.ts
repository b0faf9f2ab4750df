/** Filling private and local memory with garbage, to see whether a kernel's results depend on values that it never set. */
import { type IrFunction, type Metadata, parametersIn } from "../ir.ts";
import type { LaunchArgument } from "../launch.ts";
import { type Argument, type Helpers, integer, parseOperand } from "./helpers.ts";
import { type Rule, withResultFiltered } from "./rule.ts";

/** Something that begins with no value. */
export interface Variable {
  /** As the source has it, or as the compiler calls a temporary. */
  name: string;
  /** The preprocessed lines at which it is used. */
  lines: number[];
}

/** A variable's storage in IR: `count` values of a type. */
interface Storage {
  space: "private" | "local";
  type: string;
  pointer: string;
  count?: number;
}

/** An instruction that makes a vector of three into one of four, to store it. It captures the type of a lane. */
const WIDENED_TO_FOUR = /shufflevector <3 x (\w+)> .*<i32 0, i32 1, i32 2, i32 (?:undef|poison)>/;

const IS_FIRST_WORK_ITEM = "!(get_local_id(0) | get_local_id(1) | get_local_id(2))";

/** Numbers the variables of a module, so that a run can fill just the first few. */
export class Garbage {
  readonly variables: Variable[] = [];
  readonly #ir: string;
  readonly #metadata: Metadata;
  readonly #helpers: Helpers;

  constructor(ir: string, metadata: Metadata, helpers: Helpers) {
    this.#ir = ir;
    this.#metadata = metadata;
    this.#helpers = helpers;
  }

  /** Registers the variable that `body` calls `register`, and returns the operands of `IS_FILLED`. */
  #register(
    name: string,
    register: string,
    body: readonly string[],
    mayHavePadding: boolean,
  ): Record<string, Argument> {
    const uses = body.filter((code) =>
      code.includes(register) && code.split(/[\s,()]+/).includes(register)
    );
    const lines = new Set(uses.flatMap((code) => this.#metadata.lineOf(code) ?? []));
    this.variables.push({ name, lines: [...lines] });
    return {
      number: integer(this.variables.length),
      mayHavePadding: integer(Number(mayHavePadding)),
    };
  }

  /** Oclgrind starts a group's first work-item first, so that one fills local memory. */
  #fill(
    { space, type, pointer, count = 1 }: Storage,
    variable: Record<string, Argument>,
  ): string[] {
    const helpers = this.#helpers;
    const star = space === "local" ? " addrspace(3)*" : "*";
    const [start, after, end] = [helpers.register(), helpers.register(), helpers.register()];
    const bytes = (value: string): Argument => ({
      type: `i8${star}`,
      value,
      inC: `${space} char *`,
    });
    const body = `if (IS_FILLED && ${space === "local" ? IS_FIRST_WORK_ITEM : 1})
      __builtin_memset(start, SETTINGS.garbage, end - start);`;
    return [
      `${start} = bitcast ${type}${star} ${pointer} to i8${star}`,
      `${after} = getelementptr ${type}, ${type}${star} ${pointer}, i64 ${count}`,
      `${end} = bitcast ${type}${star} ${after} to i8${star}`,
      helpers.call(undefined, { start: bytes(start), end: bytes(end), ...variable }, body),
    ];
  }

  /** The rule that fills the private variables of a function, and the last lane of each vector of three that it stores. */
  ruleFor({ body }: IrFunction): Rule {
    return (instruction, helpers) => {
      const { text, result = "", opcode, rest } = instruction;
      // The copy of a parameter is set at once.
      if (opcode === "alloca" && !result.endsWith(".addr")) {
        const type = rest.replace(/, align \d+$/, "");
        const variable = this.#register(result.slice(1), result, body, mayHavePadding(type));
        return [text, ...this.#fill({ space: "private", type, pointer: result }, variable)];
      }
      const [, scalar] = text.match(WIDENED_TO_FOUR) ?? [];
      const value = scalar && parseOperand(`<4 x ${scalar}> ${result}`);
      if (!value) return undefined;
      const lane = this.#register("the fourth lane of a vector of three", result, body, true);
      const spoiling = `r.s3 = IS_FILLED ? ~SETTINGS.garbage * 0x0101010101010101 : 0; return r;`;
      return withResultFiltered(instruction, value, helpers, lane, spoiling);
    };
  }

  /** The instructions with which a kernel begins, to fill its local variables and arguments. */
  prologueOf({ header, body }: IrFunction, args: readonly LaunchArgument[]): string[] {
    const words = new Set(body.join(" ").split(/[\s,()]+/));
    const declared = this.#ir.matchAll(/^(@\S+) = .*addrspace\(3\) global (.+) (?:undef|poison),/gm)
      .filter(([, pointer]) => words.has(pointer))
      .flatMap(([, pointer, type]) => {
        const variable = this.#register(pointer.split(".")[1], pointer, body, mayHavePadding(type));
        return this.#fill({ space: "local", type, pointer }, variable);
      });
    const passed = parametersIn(header).flatMap((parameter, n) => {
      const argument = args[n];
      if (argument?.kind !== "local") return [];
      const [, type, register] = parameter.match(/^(.*addrspace\(3\)\*?).* (%\S+)$/)!;
      const variable = this.#register(
        register.slice(1),
        `${register}.addr`,
        body,
        mayHavePadding(type),
      );
      const pointer = this.#helpers.register();
      return [
        `${pointer} = bitcast ${type} ${register} to i8 addrspace(3)*`,
        ...this.#fill({ space: "local", type: "i8", pointer, count: argument.size }, variable),
      ];
    });
    return [...declared, ...passed];
  }
}

/** Whether a type in IR has a struct, a union or a vector of three in it. */
const mayHavePadding = (type: string): boolean => /%|<3 x/.test(type);
