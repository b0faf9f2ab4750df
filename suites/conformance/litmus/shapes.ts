/** The classic litmus tests. Each has two threads and two locations, which begin as 0. */

/** What an instance has left: its two loaded values, and its locations at the end. */
export interface Outcome {
  r0: number;
  r1: number;
  x: number;
  y: number;
}

/** An access: a store of a value, or a load into `r0` or `r1`. */
export type Access = `${"x" | "y"} = ${1 | 2}` | `${"r0" | "r1"} = ${"x" | "y"}`;

export interface Shape {
  /** What cannot happen, for the case's description. */
  claim: string;
  threads: readonly [Access[], Access[]];
  /** The least order that forbids every weak outcome: each that no interleaving of the threads gives. */
  needs: "relaxed" | "acq_rel" | "seq_cst";
}

export const SHAPES: Readonly<Record<string, Shape>> = {
  messagePassing: {
    claim: "A work-item that sees a flag also sees the data that was written before it.",
    threads: [["x = 1", "y = 1"], ["r0 = y", "r1 = x"]],
    needs: "acq_rel",
  },
  loadBuffering: {
    claim: "Two loads do not both see the stores that come after them.",
    threads: [["r0 = x", "y = 1"], ["r1 = y", "x = 1"]],
    needs: "acq_rel",
  },
  storeBuffering: {
    claim: "Of two work-items that each store and then load, at least one sees the other's store.",
    threads: [["x = 1", "r0 = y"], ["y = 1", "r1 = x"]],
    needs: "seq_cst",
  },
  twoPlusTwoWrites: {
    claim:
      "Of two work-items that each store to two locations, the first stores do not both come last.",
    threads: [["x = 1", "y = 2"], ["y = 1", "x = 2"]],
    needs: "seq_cst",
  },
  "coherence/readRead": {
    claim: "A second load does not see an older value than the first.",
    threads: [["x = 1"], ["r0 = x", "r1 = x"]],
    needs: "relaxed",
  },
  "coherence/writeWrite": {
    claim: "A work-item's two stores to one location are seen in their order.",
    threads: [["x = 1", "x = 2"], ["r0 = x", "r1 = x"]],
    needs: "relaxed",
  },
  "coherence/writeRead": {
    claim: "A load does not see a value that is older than the work-item's own store.",
    threads: [["x = 1", "r0 = x"], ["x = 2"]],
    needs: "relaxed",
  },
  "coherence/readWrite": {
    claim: "A store comes after the one that the work-item has loaded before it.",
    threads: [["r0 = x", "x = 1"], ["x = 2"]],
    needs: "relaxed",
  },
};

/** Every outcome that running the two threads' accesses in some order gives. */
export function interleavedOutcomes(
  [first, second]: Shape["threads"],
  state: Outcome = { r0: 0, r1: 0, x: 0, y: 0 },
): Outcome[] {
  const after = (access: Access): Outcome => {
    const [target, value] = access.split(" = ");
    return { ...state, [target]: state[value as keyof Outcome] ?? Number(value) };
  };
  if (first.length + second.length === 0) return [state];
  return [
    ...first.length > 0 ? interleavedOutcomes([first.slice(1), second], after(first[0])) : [],
    ...second.length > 0 ? interleavedOutcomes([first, second.slice(1)], after(second[0])) : [],
  ];
}
