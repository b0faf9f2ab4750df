/** The table of constructs. Each chapter is a case, and its rows are built as one program. */
import type { Chapter } from "../row.ts";
import { CONVERSIONS } from "./conversions.ts";
import { FUNCTIONS } from "./functions.ts";
import { INITIALISERS } from "./initialisers.ts";
import { MACROS } from "./macros.ts";
import { DEFINES, NAMES } from "./names.ts";
import { OPERATORS } from "./operators.ts";
import { POINTERS } from "./pointers.ts";
import { PREPROCESSOR } from "./preprocessor.ts";
import { ADDITIONS, GENERIC } from "./recent.ts";
import { STATEMENTS } from "./statements.ts";
import { TYPES } from "./types.ts";
import { VECTORS } from "./vectors.ts";

export const CHAPTERS: readonly Chapter[] = [
  CONVERSIONS,
  OPERATORS,
  POINTERS,
  FUNCTIONS,
  INITIALISERS,
  TYPES,
  STATEMENTS,
  VECTORS,
  PREPROCESSOR,
  MACROS,
  NAMES,
  DEFINES,
  GENERIC,
  ADDITIONS,
];
