/** `vloadn` and `vstoren`, in each address space and at each alignment that an element can have. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectValues } from "../../kit/checks/expect.ts";
import { enable } from "../../kit/device/opencl_c.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { VECTOR_WIDTHS, widthsTaken } from "../../kit/expression/mod.ts";
import { randomValue, times } from "../../kit/numbers/inputs.ts";
import { BIT_PATTERNS, type IntegerType } from "../../kit/numbers/types.ts";

/** Each work-item moves its pointer by 0 to 15 elements, and passes an offset of 0 to 2. */
const SHIFTS = 16;
const ITEMS = 3 * SHIFTS;
/** The elements that a work-item reads from, and writes to. */
const SLOT = 64;
const UNTOUCHED = 0x25;

type Verb = "vload" | "vstore";

interface Form {
  type: IntegerType;
  width: number;
  space: string;
}

function printBody(verb: Verb, { type: { name }, width, space }: Form): string {
  const own = space === "global" ? "result" : `(${space} ${name} *)${space}_slot`;
  const copy = (to: string, from: string): string =>
    /global|constant/.test(space)
      ? ""
      : `for (int n = 0; n < count; n++) (${to})[n] = (${from})[n];`;
  const declare = `global ${name} *source = (global ${name} *)in;
      global ${name} *result = (global ${name} *)out + i * ${SLOT};`;
  if (verb === "vstore") {
    const lanes = times(width, (n) => `source[${n}]`).join(", ");
    return `${declare}
      ${copy(own, "result")}
      vstore${width}((${name}${width})(${lanes}), offset, ${own} + shift);
      ${copy("result", own)}`;
  }
  return `${declare}
      ${copy(own, "source")}
      ${name}${width} v = vload${width}(offset, ${space === "global" ? "source" : own} + shift);
      ${times(width, (n) => `result[${n}] = v.s${n.toString(16)};`).join(" ")}`;
}

function printLoadStoreKernel(verb: Verb, forms: readonly Form[]): string {
  const pragmas = new Set(forms.map(({ type }) => enable(type.name)));
  const arms = forms.map((form, arm) =>
    `case ${arm}: {\n      ${printBody(verb, form)}\n    } break;`
  );
  return `${[...pragmas].join("\n")}
  kernel void move(global uchar *in, constant uchar *constant_slot, global uchar *out,
                   int count, int arm) {
    int16 private_slot[${SLOT / 8}];
    local int16 local_slot[${SLOT / 8}];
    size_t i = get_global_id(0), shift = i % ${SHIFTS}, offset = i / ${SHIFTS};
    switch (arm) {
    ${arms.join("\n    ")}
    }
  }`;
}

function checkForm(t: Fixture, verb: Verb, form: Form, batch: readonly Form[]): void {
  const { type: { bytes }, type, width } = form;
  const source = new Uint8Array(SLOT * bytes);
  for (let n = 0; n < SLOT; n++) {
    type.write(new DataView(source.buffer), n * bytes, randomValue(type, t.random));
  }
  const expected = new Uint8Array(ITEMS * SLOT * bytes).fill(UNTOUCHED);
  const input = t.context.createBuffer(source);
  const output = t.context.createBuffer(expected);
  const kernel = t.kernel(printLoadStoreKernel(verb, batch), "move", "-w");
  t.queue.run(kernel, [input, input, output, SLOT, batch.indexOf(form)], {
    global: ITEMS,
    local: 1,
  });

  for (let item = 0; item < ITEMS; item++) {
    const start = item % SHIFTS + Math.floor(item / SHIFTS) * width;
    const from = verb === "vload" ? start : 0;
    const to = item * SLOT + start - from;
    expected.set(source.subarray(from * bytes, (from + width) * bytes), to * bytes);
  }
  const actual = t.queue.read(output, new Uint8Array(expected.length));
  expectValues(t, `${verb}${width}`, expected, actual, (index) => {
    const item = Math.floor(index / (SLOT * bytes));
    const call = `p + ${item % SHIFTS}, offset ${Math.floor(item / SHIFTS)}`;
    return `byte ${index % (SLOT * bytes)} for ${call}`;
  });
}

export function* memorySubcases(t: Fixture, verb: Verb): Generator<Subcase> {
  const spaces = ["global", "local", "private", ...verb === "vload" ? ["constant"] : []];
  const forms = BIT_PATTERNS.filter(({ name }) => !needsType(t.device, name)).flatMap((type) =>
    widthsTaken(verb, VECTOR_WIDTHS, t).flatMap((width) =>
      spaces.map((space) => ({ type, width, space }))
    )
  );
  for (const form of forms) {
    const batch = forms.filter(({ width }) => width === form.width);
    yield {
      key: `${form.type.name}/width=${form.width}/${form.space}`,
      run: (t) => checkForm(t, verb, form, batch),
    };
  }
}
