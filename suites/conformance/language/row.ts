/** How the table of constructs is written. */
import type { Device } from "../../../ffi/mod.ts";
import { openclC } from "../../kit/specification.ts";

/** The right value of each expression, as a 32-bit integer. The expressions are evaluated in order. */
export type Values = Readonly<Record<string, number>>;

/**
 * One construct: declarations at program scope, statements, and the values that expressions have after them.
 *
 * Rows share a program, so a name at program scope begins with `$`, which stands for the row's key.
 * The statements can use these variables, whose values the compiler does not know:
 *
 * - `int zero, one, two`;
 * - `global const int *in` and `constant int *fixed`, where each of 16 elements equals its index;
 * - `global int *cells` and `local int *room`, each with 16 unset elements of the work-item's own.
 */
export type RowText =
  | readonly [statements: string, values: Values]
  | readonly [declarations: string, statements: string, values: Values]
  | readonly [declarations: string, statements: string, values: Values, flags: string];

/** A row, with its key in place of `$`. */
export interface Row {
  key: string;
  declarations: string;
  statements: string;
  values: Values;
  /** Options that the compiler needs for it. */
  flags: string;
  /** Returns the reason to skip it on a device. */
  requires?(device: Device): string | false;
}

/** The rows for one section of a specification. */
export interface Section {
  specification: "C99" | "OpenCL C";
  /** With its number in C99. */
  title: string;
  link?: string;
  rows: readonly Row[];
}

/** The sections that make up one case. */
export interface Chapter {
  name: string;
  description: string;
  sections: readonly Section[];
  /** Its rows need the device's latest version of OpenCL C. */
  needsLatest?: boolean;
  /** The keys of rows that need pointers to be private by default, and so are not built with the latest version. */
  needPrivatePointers?: readonly string[];
  /** Its rows concern only the front end, so they are not built a second time without optimisation. */
  isFrontEnd?: boolean;
}

/** Rows by their keys. */
export type Rows = Readonly<Record<string, RowText>>;

/** The rows of a table. */
export function listRows(rows: Rows, requires?: Row["requires"]): Row[] {
  return Object.entries(rows).map(([key, text]) => {
    const named = (code: string): string => code.replaceAll("$", `${key}_`);
    const [declarations, statements, values, flags = ""] = text.length === 2 ? ["", ...text] : text;
    return {
      key,
      declarations: named(declarations),
      statements: named(statements),
      values: Object.fromEntries(Object.entries(values).map(([code, is]) => [named(code), is])),
      flags,
      requires,
    };
  });
}

/** A section of C99. Apart from address spaces and `uint` and its like, its rows are plain C. */
export function c99(title: string, rows: Rows): Section {
  return { specification: "C99", title, rows: listRows(rows) };
}

/** A section of the OpenCL C specification. */
export function opencl(
  title: string,
  anchor: string,
  rows: Rows,
  requires?: Row["requires"],
): Section {
  return {
    specification: "OpenCL C",
    title,
    link: openclC(anchor),
    rows: listRows(rows, requires),
  };
}

/** Makes a row for each item, under the key that `make` gives it. */
export function rowsFor<T>(items: readonly T[], make: (item: T) => [string, RowText]): Rows {
  return Object.fromEntries(items.map(make));
}

/** Keeps a call from being optimised away. A compiler may ignore it. */
export const NOINLINE = "__attribute__((noinline))";
