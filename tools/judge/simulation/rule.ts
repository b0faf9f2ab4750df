/** What the rules that rewrite a kernel's instructions work with. */
import { demangle, type IrCall, parseCall, splitList } from "../ir.ts";
import { type Argument, type Helpers, type Operand, parseOperand } from "./helpers.ts";

/** What the rules must know beyond the code. */
export interface Circumstances {
  /** Which of the kernel's samplers have an addressing mode. */
  addressing: "all" | "some" | "none";
  /** The kernel has samplers, and none of them may be used with integer coordinates. */
  samplersNeedFloats: boolean;
  hasLinearSampler: boolean;
  hasNormalisedSampler: boolean;
  /** The compiler may reorder arithmetic. */
  isRelaxed: boolean;
  /** The device takes a constant such as `0.1` for a float, where Oclgrind takes it for a double. */
  hasFloatConstants: boolean;
}

/** One instruction, without its attachments. */
export interface Instruction {
  text: string;
  /** The register that takes its value. */
  result?: string;
  /** Such as `fmul`. */
  opcode: string;
  /** What follows the opcode. */
  rest: string;
  /** Present if it calls a function that the program does not define. */
  builtIn?: IrCall & { name: string; signature: string };
  /** The preprocessed line that it came from. */
  line: number;
}

/** Returns the instructions that replace one, or `undefined` to leave it. */
export type Rule = (
  instruction: Instruction,
  helpers: Helpers,
  circumstances: Circumstances,
) => string[] | undefined;

export function parseInstruction(
  code: string,
  line: number,
  isDefined: (callee: string) => boolean,
): Instruction {
  const text = code.trim().replace(/(, ![\w.]+ !\d+)+$/, "");
  const [, result, opcode, rest] = text.match(/^(?:(%\S+) = )?(\S*) ?(.*)/)!;
  const call = parseCall(text);
  const builtIn = call && !isDefined(call.callee)
    ? { ...call, ...demangle(call.callee) }
    : undefined;
  return { text, result, opcode, rest, builtIn, line };
}

/** The two operands of an instruction such as `sdiv i32 %a, %b`. */
export function binaryOperands(rest: string, isSigned?: boolean): [Operand, Operand] | [] {
  const [first, second] = splitList(rest);
  const left = parseOperand(first, isSigned);
  return left ? [left, { ...left, value: second }] : [];
}

/** Whether the first parameter of a built-in is not an unsigned integer. */
export const hasSignedOperands = (signature: string): boolean =>
  !/^(Dv\d+_)?[htjm]/.test(signature);

/** The operands of a built-in, if each is a number or a vector. */
export function numericOperands(
  { operands, signature }: NonNullable<Instruction["builtIn"]>,
): Operand[] | undefined {
  const parsed = operands.map((each) => parseOperand(each, hasSignedOperands(signature)));
  return parsed.includes(undefined) ? undefined : parsed as Operand[];
}

/** The value that a built-in returns, if that is a number or a vector. */
export function returnedValue(
  { returns, result }: IrCall,
  isSigned?: boolean,
): Operand | undefined {
  return parseOperand(
    `${returns.replace(/^((noundef|signext|zeroext) )+/, "")} ${result}`,
    isSigned,
  );
}

/** An instruction, and then a helper that gets its value as `r` and returns the value to go on with. */
export function withResultFiltered(
  { text, result }: Pick<Instruction, "text" | "result">,
  value: Operand,
  helpers: Helpers,
  operands: Readonly<Record<string, Argument>>,
  body: string,
): string[] {
  const original = helpers.register();
  const call = helpers.call(value, { r: { ...value, value: original }, ...operands }, body);
  return [original + text.slice(result!.length), `${result} = ${call}`];
}
