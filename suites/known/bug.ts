/** How a known bug is declared, and what several drivers get wrong alike. */
import type { Outcome } from "../../runner/mod.ts";

/** A bug, and how to recognise it. */
export interface Bug {
  /** The case's id and, after a slash, the subcase's key. */
  where: RegExp;
  /** Default: `fail`. */
  outcome?: Outcome;
  /** What the message or a crash's output shows, so that another fault cannot hide behind it. */
  symptom: RegExp;
  /** What the driver does. */
  cause: string;
  /** What the specification asks, as a clause that can follow "although". */
  rule: string;
}

/** A bug, and the driver versions on which it was seen. */
export interface KnownBug extends Bug {
  platform: string;
  driver: RegExp;
}

/** Some bugs of some versions of a driver. */
export function seenOn(platform: string, driver: RegExp, bugs: readonly Bug[]): KnownBug[] {
  return bugs.map((bug) => ({ ...bug, platform, driver }));
}

/** The symptom of results that are all right but for that. */
export const SIGN_OF_ZERO = /in the sign of zero only/;

export const ZERO_OF_HALF_TURNS: Bug = {
  where: /^math\/(sin|cos|tan)pi\/(float|double)\//,
  symptom: SIGN_OF_ZERO,
  cause: "sinpi, cospi and tanpi give their zeros the sign of a neighbouring result",
  rule: "OpenCL C prescribes the sign of each",
};

export const ZERO_OF_FRACT: Bug = {
  where: /^math\/fract\//,
  symptom: SIGN_OF_ZERO,
  cause: "fract gives +0 for -0 and for -∞",
  rule: "OpenCL C prescribes -0",
};

export const SATURATED_NAN: Bug = {
  where: /^convert\/\w+\/(float|double)\/sat\//,
  symptom: /a = NaN gives/,
  cause: "a saturated conversion of a NaN gives a limit of the type, or its top bit",
  rule: "OpenCL C prescribes 0",
};

export const SIGN_AT_POLES: Bug = {
  where: /^math\/lgamma_r\//,
  symptom: /a = -?0x(0p|\S+ \(-[\d.e+]+\), second).* gives 0x(00000001|ffffffff)/,
  cause: "lgamma_r stores a sign of ±1 at the poles",
  rule: "OpenCL C prescribes 0 for zero and for negative integers",
};

export const LAYERS_A_ROW_APART: Bug = {
  where: /^pixels\/transfer\/1Darray\/.*\/padded_slices$/,
  symptom: /values wrong/,
  cause: "the layers of a 1D array are taken to be a row apart in host memory",
  rule: "the slice pitch is the size of each",
};

export const NAN_IN_AN_IMAGE: Bug = {
  where: /^pixels\/(write|fill)\/\w+\/\w+\/[US]NORM_INT\d+\/(.*\/)?nan$/,
  symptom: /given NaN, is \d+, not 0/,
  cause: "a NaN is stored as a limit of a normalised channel",
  rule: "the conversion is a saturated one, which gives 0",
};

export const UNSATURATED_FILL: Bug = {
  where: /^pixels\/fill\/\w+\/\w+\/\w+_INT(8|16)\/extreme$/,
  symptom: /given/,
  cause: "a fill's colour wraps around when it is out of range",
  rule: "each conversion saturates",
};

/** Subcases of `api/errors`: their labels by the call. */
type WrongCalls = Readonly<Record<string, readonly string[]>>;

function whereCalled(calls: WrongCalls): RegExp {
  const keys = Object.entries(calls).map(([call, labels]) => `${call}/(${labels.join("|")})`);
  return RegExp(`^api/errors/\\w+/(${keys.join("|")})$`);
}

/** The invalid calls that a driver accepts or gives another error for, and those that crash it. */
export function uncheckedArguments(misjudged: WrongCalls, crashing: WrongCalls): Bug[] {
  const rule = "the API specification names the error";
  return [
    {
      where: whereCalled(misjudged),
      symptom: / returned CL_/,
      cause: "it accepts this call, or names another error",
      rule,
    },
    {
      where: whereCalled(crashing),
      outcome: "crash",
      symptom: /SIG(SEGV|ABRT|FPE)/,
      cause: "it uses this argument unchecked",
      rule,
    },
  ];
}
