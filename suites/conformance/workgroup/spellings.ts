/** The spellings of an idiom, generated from choices that do not change what it computes. */
import type { BuiltInSubcase, Fixture } from "../../../runner/mod.ts";
import { type DirectedKernel, runDirected } from "../../kit/checks/directed_kernel.ts";
import { type Choices, type Combination, pairwise } from "../../kit/checks/pairwise.ts";
import { pick } from "../../kit/numbers/inputs.ts";

type Spelling = Combination<Choices>;

/** How work-items share out the data: the choices that this leaves, and the kernel around an algorithm. */
interface Layout {
  choices: Choices;
  print(body: string, spelling: Spelling): string;
}

/** One computation. */
export interface Idiom extends Pick<DirectedKernel, "launch"> {
  layout: Layout;
  /** The body of each algorithm, which writes a barrier as `BARRIER;`. */
  algorithms: Readonly<Record<string, string>>;
}

const BARRIERS: Readonly<Record<string, string>> = {
  local: "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)",
  both: "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
  helper: "void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n  #define BARRIER meet()",
};

/** Each way to write a loop, from the parts of a `for`. */
const LOOPS: Readonly<Record<string, (parts: string[], body: string) => string>> = {
  for: ([start, test, step], body) => `for (${start}; ${test}; ${step}) {${body}}`,
  while: ([start, test, step], body) => `{ ${start}; while (${test}) {${body}  ${step}; } }`,
  break: ([start, test, step], body) => `for (${start};; ${step}) { if (!(${test})) break;${body}}`,
  do: ([start, test, step], body) =>
    `{ ${start}; if (${test}) do {${body}  ${step}; } while (${test}); }`,
};

/** A `for` whose block ends on a line of its own, at the same indentation. */
const FOR_BLOCK = /^( +)for \((.*?); (.*?); (.*)\) \{(\n[^]*?\n\1)\}/gm;

/** Rewrites each loop that has a block, nested ones too. */
const withLoops = (code: string, loop: string): string =>
  code.replace(
    FOR_BLOCK,
    (_, indent, start, test, step, body) =>
      indent + LOOPS[loop]([start, test, step], withLoops(body, loop)),
  );

/** Declares names as variables of a type or, for `call`, as macros that call the function at each use. */
const declare = (type: string, calls: Readonly<Record<string, string>>): string =>
  Object.entries(calls).map(([name, call]) =>
    type === "call" ? `\n    #define ${name} ${call}` : `\n    ${type} ${name} = ${call};`
  ).join("");

/** Each group works on a row of values, with `id`, `gid`, `size` and the local array `room`. */
export const IN_ROWS: Layout = {
  choices: {
    ids: ["call", "uint", "int"],
    size: ["call", "uint"],
    memory: ["array", "argument", "helper"],
    items: ["8", "64"],
  },
  print(body, { ids, size, memory }): string {
    const buffers = "global const uint *in, global uint *out";
    const array = "\n    local uint room[256];";
    const work = declare(ids, { id: "get_local_id(0)", gid: "get_global_id(0)" }) +
      declare(size, { size: "get_local_size(0)" }) + body;
    if (memory === "array") return `kernel void k(${buffers}) {${array}${work}\n  }`;
    const definition = `(${buffers}, local uint *room) {${work}\n  }`;
    return memory === "argument"
      ? `kernel void k${definition}`
      : `void work${definition}\n  kernel void k(${buffers}) {${array}\n    work(in, out, room);\n  }`;
  },
};

/** Each group works on a tile of a grid, with `x`, `y`, `tile`, `row`, `column` and two local arrays. */
export const IN_TILES: Layout = {
  choices: { ids: ["call", "int"], size: ["call", "int"], items: ["4", "16"] },
  print: (body, { ids, size }) =>
    `kernel void k(global const uint *in, global uint *out, int side) {
    local uint first[6][6], second[4][5];${
      declare(ids, {
        x: "(int)get_local_id(0)",
        y: "(int)get_local_id(1)",
        column: "(int)get_global_id(0)",
        row: "(int)get_global_id(1)",
      })
    }${declare(size, { tile: "(int)get_local_size(0)" })}${body}
  }`,
};

function spell({ layout, algorithms, launch }: Idiom, spelling: Spelling): DirectedKernel {
  const { algorithm, loop, barrier, memory, items } = spelling;
  const kernel = layout.print(withLoops(algorithms[algorithm], loop), spelling);
  return {
    source: `\n  ${BARRIERS[barrier]}\n  ${kernel}`,
    items: Number(items),
    launch(items, t) {
      const { args, ...rest } = launch(items, t);
      return { ...rest, args: memory === "argument" ? { ...args, room: { local: 1024 } } : args };
    },
  };
}

/**
 * The spellings of each idiom, in which every two options meet. Without `--wide`, the first idiom runs in all
 * of them, and each other in one that the seed draws.
 */
export function spellingSubcases(
  t: Fixture,
  idioms: Readonly<Record<string, Idiom>>,
): BuiltInSubcase[] {
  return Object.entries(idioms).flatMap(([name, idiom], index) => {
    const spellings: Spelling[] = pairwise({
      algorithm: Object.keys(idiom.algorithms),
      loop: Object.keys(LOOPS),
      barrier: Object.keys(BARRIERS),
      ...idiom.layout.choices,
    });
    const drawn = pick(t.random, spellings);
    return spellings.map((spelling) => {
      const { algorithm, ...others } = spelling;
      return {
        key: [name, algorithm, ...Object.entries(others).map((each) => each.join("="))].join("/"),
        isUndrawn: index > 0 && spelling !== drawn,
        run: (t: Fixture) => runDirected(t, spell(idiom, spelling)),
      };
    });
  });
}
