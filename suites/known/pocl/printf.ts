/** Known bugs of PoCL's printf. */
import { openclC } from "../../kit/specification.ts";
import type { Bug } from "../bug.ts";
import { prints, value } from "../symptoms.ts";
import { OLDER } from "./releases.ts";

/** A printed line with each number replaced by 0. */
const shapeOf = (line: unknown): string => String(line).replace(/[-+ .\da-fxin]+/g, "0");

export const PRINTF: Bug[] = [
  {
    id: "pocl-printf-space-flag",
    cases: "printf/integers/signs",
    symptom: prints("+5| 5| +5|-5"),
    control: "printf/integers/signed",
    cause: "printf obeys the space flag beside the plus flag",
    rule: "printf must ignore the space flag if the plus flag is given",
    link: openclC("printf-format-string"),
  },
  {
    id: "pocl-printf-string-width",
    cases: "printf/strings/precision",
    symptom: prints("ab| ||"),
    control: "printf/strings/width",
    cause: "printf mistakes the width of a string for its precision",
    rule: "printf's field width and precision are independent",
    link: openclC("printf-format-string"),
  },
  {
    id: "pocl-printf-double",
    cases: "printf/floats/double",
    symptom: prints("0.333333343267 inf"),
    control: "printf/floats/exponent",
    cause: "printf narrows a double to a float",
    rule: "printf must print a double at its full precision",
    link: openclC("printf-format-string"),
    seenOn: OLDER,
  },
  {
    // Vectors of 128 bytes with AVX-512, and those of 64 too with AVX2.
    id: "pocl-printf-wide-vectors",
    cases: "printf/vectors/{long,ulong,double}/width=16",
    sometimes: [
      "printf/vectors/{long,ulong,double}/width=8",
      "printf/vectors/{int,uint,float}/width=16",
    ],
    symptom: value({ gives: ({ expected, actual }) => shapeOf(actual) === shapeOf(expected) }),
    control: "printf/vectors/*/width=4",
    cause: "printf prints garbage for a vector that is wider than the CPU's registers (printf.c)",
    rule: "printf must print vectors of every type and width",
    link: openclC("printf-format-string"),
    seenOn: OLDER,
  },
];
