/**
 * C-Vise's passes, in the order in which they pay with a slow test. Its own list spends most tries
 * on C++ and on single tokens. No pass here renames anything.
 */

interface Pass {
  pass: string;
  arg?: string;
}

const passes = (pass: string, ...args: string[]): Pass[] => args.map((arg) => ({ pass, arg }));

/** Drops all that is no longer used, mostly in one try. A chain of calls loses a link each time. */
const UNUSED = passes("clangbinarysearch", "remove-unused-function", "remove-unused-var");

/** Deletes runs of statements, down to this depth of blocks. */
const statements = (depth: number): Pass[] => [...passes("lines", `${depth}`), ...UNUSED];

/** The contents of a pass group file. C-Vise repeats `main` for as long as it gains anything. */
export type PassGroup = Record<"first" | "main" | "last", Pass[]>;

/** Deletes runs of lines as they stand, so the text need not be C. */
export const LINE_PASSES: PassGroup = { first: passes("lines", "None"), main: [], last: [] };

/** Drops unused functions and variables until there are none. */
export const UNUSED_PASSES: PassGroup = { first: [], main: UNUSED, last: [] };

/** All the rest. */
export const THOROUGH_PASSES: PassGroup = {
  first: [],
  main: [
    ...statements(0),
    ...passes("balanced", "curly"),
    ...statements(1),
    ...statements(2),
    ...statements(10),
    ...passes("clang", "callexpr-to-value", "replace-callexpr", "simplify-callexpr"),
    ...UNUSED,
    ...passes("clang", "simplify-if", "remove-unused-field"),
    ...passes("clangbinarysearch", "remove-unused-enum-member"),
    ...passes("ternary", "b", "c"),
    ...passes("balanced", "parens-to-zero", "curly3", "curly-only", "parens-only"),
    ...passes("clex", "rm-toks-2", "rm-toks-3", "rm-toks-4"),
  ],
  last: [],
};
