/** The OpenCL C functions that instrumented code calls. They are compiled as a unit of their own. */
import { vector } from "../../../suites/kit/device/opencl_c.ts";

/** A value in IR, with its type in both languages. */
export interface Operand {
  /** Such as `<4 x i32>`. */
  type: string;
  value: string;
  /** Such as `uint`. */
  scalar: string;
  lanes: number;
  /** Such as `uint4`. */
  inC: string;
}

/** What is passed to a helper. */
export type Argument = Pick<Operand, "type" | "value" | "inC">;

/** The kernel that hands the helpers their settings, before the launch. */
export const CONFIGURE = "clbench_configure";

/** The fields of the settings, each a `ulong`. Then come four for each group that runs: its ids, and a zero. */
export const SETTINGS = {
  /** The whole launch's number of groups and its offset, in four dimensions. The last is the one that does not exist. */
  groups: 4,
  offset: 4,
  /** The work-items of a group run from the last to the first. */
  isReversed: 1,
  /** Unless it is 0, the byte that private and local memory begins with. */
  garbage: 1,
  /** Unless it is 0, only the variables up to this number get garbage. */
  lastFilled: 1,
  /** Variables that may have padding get none. */
  sparesPadding: 1,
  /** Each unspecified result is replaced by another value. */
  spoilsUnspecified: 1,
  /** It decides how inexact results are moved. */
  variant: 1,
} as const;

/** The buffer number, in Oclgrind's addresses, of the reads by which helpers report. No buffer has it. */
export const REPORT_BUFFER = 0x7ffe;

const INTEGER_NAMES: Readonly<Record<string, string>> = {
  i8: "char",
  i16: "short",
  i32: "int",
  i64: "long",
};

/** An operand from its text in IR, such as `i32 noundef %x`. `undefined` unless it is a number or a vector. */
export function parseOperand(text: string, isSigned: boolean = true): Operand | undefined {
  const [, type, lanes = "1", inVector, alone, value] = text.match(
    /^(<(\d+) x (\w+)>|(\w+))(?: (?:noundef|signext|zeroext))* (?!addrspace)(.*)/,
  ) ?? [];
  const element = inVector ?? alone;
  const integer = INTEGER_NAMES[element];
  const scalar = integer ? `${isSigned ? "" : "u"}${integer}` : element;
  if (!integer && scalar !== "float" && scalar !== "double") return undefined;
  return { type, value, scalar, lanes: Number(lanes), inC: vector(scalar, Number(lanes)) };
}

export const isFloat = (operand: Operand | undefined): operand is Operand =>
  operand?.scalar === "float" || operand?.scalar === "double";

/** An operand of the type `int`. */
export const integer = (value: number): Operand => parseOperand(`i32 ${value}`)!;

/** Collects the helpers of one module. */
export class Helpers {
  /** By their parameters and bodies. */
  readonly #known = new Map<string, { name: string; source: string; declaration: string }>();
  #reports = 0;
  #registers = 0;

  /** A new name for a register. */
  register(): string {
    return `%clbench.${this.#registers++}`;
  }

  /** The two operands of `REPORT`: a number of its own, and what the report says. */
  report(code: number, line: number): Record<"site" | "message", Operand> {
    return { site: integer(this.#reports++), message: integer(line << 8 | code) };
  }

  /** The IR that calls a helper with this body. `operands` has its arguments by the names of its parameters. */
  call(
    returns: Pick<Operand, "type" | "inC"> | undefined,
    operands: Readonly<Record<string, Argument>>,
    body: string,
  ): string {
    const { type = "void", inC = "void" } = returns ?? {};
    const entries = Object.entries(operands);
    const parameters = entries.map(([name, each]) => `${each.inC} ${name}`).join(", ");
    const key = `${inC}(${parameters}) ${body}`;
    if (!this.#known.has(key)) {
      const name = `clbench_helper${this.#known.size}`;
      this.#known.set(key, {
        name,
        source: `${inC} ${name}(${parameters}) { ${body} }`,
        declaration: `declare spir_func ${type} @${name}(${entries.map(([, { type }]) => type)})`,
      });
    }
    const list = entries.map(([, each]) => `${each.type} ${each.value}`).join(", ");
    return `call spir_func ${type} @${this.#known.get(key)!.name}(${list})`;
  }

  /** The IR that declares the helpers. */
  get declarations(): string {
    return [...this.#known.values()].map(({ declaration }) => declaration).join("\n");
  }

  /** Their source, in OpenCL C 2.0. */
  get source(): string {
    const fields = Object.entries(SETTINGS).map(([name, length]) =>
      length > 1 ? `${name}[${length}]` : name
    );
    return `
      typedef struct { ulong ${fields.join(", ")}, ids[1 << 28]; } Settings;
      global const Settings *global clbench_settings;
      kernel void ${CONFIGURE}(global const Settings *given) { clbench_settings = given; }
      #define SETTINGS (*clbench_settings)

      // Oclgrind logs an invalid read with its address. Each site does so once, since logging is slow.
      global int clbench_reported[${this.#reports + 1}];
      #define REPORT() if (!atomic_or(&clbench_reported[site], 1)) \\
        *(global volatile char *)(${REPORT_BUFFER}ul << 48 | message)

      #define IS_FILLED (SETTINGS.garbage && (!SETTINGS.lastFilled || number <= SETTINGS.lastFilled) && \\
        !(mayHavePadding && SETTINGS.sparesPadding))

      #define GROUP_ID(d) SETTINGS.ids[4 * get_group_id(0) + min(d, 3u)]
      #define LOCAL_SIZE(d) (d < 3 ? get_local_size(d) : 1)
      #define LOCAL_ID(d) (SETTINGS.isReversed ? LOCAL_SIZE(d) - 1 - get_local_id(d) : get_local_id(d))
      #define GLOBAL_SIZE(d) (SETTINGS.groups[min(d, 3u)] * LOCAL_SIZE(d))
      #define POSITION(d) (GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))

      ${[...this.#known.values()].map(({ source }) => source).join("\n")}`;
  }
}
