/**
 * The first stage in reducing a large kernel. A failure that depends on the allocation of registers comes and goes
 * with any change, so a cut that has lost it says little about the next one. Therefore large cuts are tried at many
 * places, and get smaller only gradually.
 */
import { type Tree, usedVariables } from "./tree.ts";

/** A list of this length is left to the passes that try every part of it. */
const SHORT_LIST = 16;
/** What the length of the next cut is multiplied by, after one that has kept the failure and one that has lost it. */
const GROWTH = { kept: 2, lost: 0.92 };
/** Steps of this share of a list spread the cuts evenly over it. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

type List = "statements" | "outputs";

/** A cut of statements also drops the outputs that only those use, which would make each later try slow to build. */
function withoutPart(tree: Tree, list: List, start: number, count: number): Tree {
  if (list === "outputs") return { ...tree, outputs: tree.outputs.toSpliced(start, count) };
  const statements = tree.statements.toSpliced(start, count);
  const used = new Set(usedVariables({ statements, outputs: [] }));
  return { ...tree, statements, outputs: tree.outputs.filter((each) => used.has(each)) };
}

/** Cuts runs of statements and of outputs from a tree, while `fails` accepts enough of the cuts. */
export async function cutDown(
  tree: Tree,
  fails: (tree: Tree) => Promise<boolean>,
  isOver: () => boolean,
): Promise<void> {
  const lengths = { statements: Infinity, outputs: Infinity };
  const isOpen = (list: List): boolean => tree[list].length > SHORT_LIST && lengths[list] >= 2;
  for (let turn = 0; isOpen("statements") || isOpen("outputs"); turn++) {
    for (const list of ["statements", "outputs"] as const) {
      if (isOver()) return;
      if (!isOpen(list)) continue;
      const length = Math.min(lengths[list], tree[list].length / 2);
      const count = Math.floor(length);
      // Some cuts reach over an end of the list, so that its first and last items are dropped as often as others.
      const start = Math.floor(turn * GOLDEN_RATIO % 1 * (tree[list].length + count)) - count;
      const first = Math.max(0, Math.min(start, tree[list].length - count));
      const smaller = withoutPart(tree, list, first, count);
      const isKept = await fails(smaller);
      if (isKept) tree = smaller;
      lengths[list] = length * (isKept ? GROWTH.kept : GROWTH.lost);
    }
  }
}
