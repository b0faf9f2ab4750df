/** MPFR, the judge of clbench's own reference functions. It works to 2,400 bits, which hold any sum. */
import type { Real } from "../../suites/kit/numbers/real.ts";

const ROUND_TO_NEAREST = 0;
const KINDS = { number: "buffer", long: "i64", double: "f64" } as const;

type Kind = keyof typeof KINDS;

/** Calls `mpfr_NAME(...args, MPFR_RNDN)`. A bigint is a `long`, and a number a `double`. */
function call(name: string, result: "i32" | "f64", ...args: (Uint8Array | bigint | number)[]) {
  const kinds = args.map((arg): Kind =>
    arg instanceof Uint8Array ? "number" : typeof arg === "bigint" ? "long" : "double"
  );
  const parameters = [...kinds.map((kind) => KINDS[kind]), "i32"];
  const symbol = `mpfr_${name}`;
  functions[name] ??= Deno.dlopen("libmpfr.so.6", { [symbol]: { parameters, result } })
    .symbols[symbol];
  return functions[name](...args, ROUND_TO_NEAREST);
}

const functions = {};

function variable(bits: bigint): Uint8Array {
  const number = new Uint8Array(32);
  call("init2", "i32", number, bits);
  return number;
}

const operands = [53n, 53n, 53n].map(variable);
const truth = variable(160n);
const difference = variable(2400n);

/** MPFR's function `name`, of doubles or, where they are bigints, of longs. */
export function mpfr(name: string, args: readonly (number | bigint)[]): {
  /** The nearest double. */
  value: number;
  /** Whether the result is a zero, an infinity or a NaN. */
  isSpecial: boolean;
  /** The distance of a real number from the result, as a share of the result. */
  errorOf(candidate: Real): number;
} {
  const loaded = args.map((arg, n) => {
    if (typeof arg === "bigint") return arg;
    call("set_d", "i32", operands[n], arg);
    return operands[n];
  });
  call(name, "i32", truth, ...loaded);
  return {
    value: call("get_d", "f64", truth),
    isSpecial: !call("regular_p", "i32", truth),
    errorOf({ high, low, exponent }) {
      call("set_d", "i32", difference, high);
      call("add_d", "i32", difference, difference, low);
      call("mul_2si", "i32", difference, difference, BigInt(exponent));
      call("sub", "i32", difference, difference, truth);
      call("div", "i32", difference, difference, truth);
      return Math.abs(call("get_d", "f64", difference));
    },
  };
}

/** `mpfr_remquo` and `mpfr_lgamma`, which store an integer beside their result. */
export function withInteger(name: "remquo" | "lgamma", args: readonly number[]) {
  const integer = new Uint8Array(8);
  args.forEach((arg, n) => call("set_d", "i32", operands[n], arg));
  call(name, "i32", truth, integer, ...operands.slice(0, args.length));
  const view = new DataView(integer.buffer);
  return {
    value: call("get_d", "f64", truth),
    integer: name === "remquo" ? view.getBigInt64(0, true) : BigInt(view.getInt32(0, true)),
  };
}
