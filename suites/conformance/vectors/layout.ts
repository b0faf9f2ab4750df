/** The size and the alignment of each type: OpenCL C, "Alignment of Types". */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectValue, skipFor } from "../../kit/checks/expect.ts";
import { enable, vector } from "../../kit/device/opencl_c.ts";
import { needsLocalMemory, needsType } from "../../kit/device/requirements.ts";
import { WIDTHS } from "../../kit/expression/mod.ts";
import { BIT_PATTERNS, paddedWidth } from "../../kit/numbers/types.ts";

/** A type in OpenCL C. A vector of three has the room of four. */
interface VectorType {
  name: string;
  steps: number;
  bytes: number;
}

/** What is asked of a type, in OpenCL C, and the right answer. `TYPE` stands for its name. */
type Question = readonly [code: string, answer: (shape: VectorType) => number];

const remainder = (address: string): Question => [
  `(address = (size_t)&${address}, address % sizeof(TYPE))`,
  () => 0,
];

export const QUESTIONS = {
  vec_step: [
    ["vec_step(TYPE)", ({ steps }) => steps],
    ["vec_step(private_TYPE)", ({ steps }) => steps],
  ],
  size: [
    ["sizeof(TYPE)", ({ bytes }) => bytes],
    ["sizeof(struct holds_TYPE)", ({ bytes }) => 3 * bytes],
    ["sizeof(struct packs_TYPE)", ({ bytes }) => bytes + 1],
    ["(size_t)((global TYPE *)out + 1) - (size_t)out", ({ bytes }) => bytes],
  ],
  alignment: [
    ...["private", "local", "constant"].map((space) => remainder(`${space}_TYPE`)),
    remainder("out[0]"),
    remainder("struct_TYPE.member"),
    ["(size_t)&struct_TYPE.member - (size_t)&struct_TYPE", ({ bytes }) => bytes],
  ],
} satisfies Record<string, Question[]>;

/** Each variable follows a `char`, which would leave it misaligned but for padding. */
function printLayoutKernel(types: string[], shapes: VectorType[], questions: Question[]): string {
  const forEach = (text: string): string =>
    shapes.map(({ name }) => text.replaceAll("TYPE", name)).join("\n");
  const answers = questions.map(([code]) => `    *next++ = ${code};`).join("\n");
  return `${types.map(enable).join("\n")}
${
    forEach(`  struct holds_TYPE { char before; TYPE member; char after; };
  struct __attribute__((packed)) packs_TYPE { char before; TYPE member; };
  constant char constant_before_TYPE = 1;
  constant TYPE constant_TYPE = (TYPE)(1);`)
  }

  kernel void answer(global uint *out) {
    // The compiler takes an alignment for granted, unless the address passes through here.
    volatile size_t address;
    global uint *next = out;
${
    forEach(`    volatile local char local_before_TYPE;
    local TYPE local_TYPE;
    volatile char private_before_TYPE = local_before_TYPE = constant_before_TYPE;
    TYPE private_TYPE;
    struct holds_TYPE struct_TYPE;`)
  }
${forEach(answers)}
  }`;
}

export function* layoutSubcases(t: Fixture, questions: Question[]): Generator<Subcase> {
  const types = BIT_PATTERNS.filter(({ name }) => !needsType(t.device, name));
  const shapes = types.flatMap((type) =>
    WIDTHS.map((width) => {
      const steps = paddedWidth(width);
      const key = `${type.name}/width=${width}`;
      return { key, name: vector(type.name, width), steps, bytes: steps * type.bytes };
    })
  );
  // With its char and the padding, a local variable takes twice its size.
  skipFor(t, needsLocalMemory(t.device, shapes.reduce((sum, { bytes }) => sum + 2 * bytes, 0)));
  const answers = new Uint32Array(shapes.length * questions.length).fill(0xffffffff);
  const output = t.context.createBuffer(answers);
  const source = printLayoutKernel(types.map(({ name }) => name), shapes, questions);
  t.queue.run(t.kernel(source, "answer", "-w"), [output], { global: 1 });
  t.queue.read(output, answers);
  for (const [index, shape] of shapes.entries()) {
    yield {
      key: shape.key,
      run: (t) =>
        questions.forEach(([code, answer], n) => {
          const actual = answers[index * questions.length + n];
          expectValue(t, code.replaceAll("TYPE", shape.name), answer(shape), actual);
        }),
    };
  }
}
