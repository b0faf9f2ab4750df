import assert from "node:assert/strict";
import { openContext, struct } from "../../mod.ts";
import { fc } from "../../testing/helpers/deps.ts";

const scalar = fc.constantFrom("char", "uchar", "short", "int", "uint", "long", "float", "double");
const { members } = fc.letrec((tie) => ({
  member: fc.oneof(
    { maxDepth: 2, depthIdentifier: "struct" },
    fc.tuple(scalar, fc.constantFrom("", 2, 3, 4, 8, 16)).map((parts) => parts.join("")),
    fc.tuple(tie("member"), fc.integer({ min: 1, max: 3 })),
    tie("members").map(struct),
  ),
  members: fc.array(tie("member"), { minLength: 1, maxLength: 4 })
    .map((list) => Object.fromEntries(list.map((member, n) => [`m${n}`, member]))),
}));

function declare(member, name) {
  if (typeof member === "string") return `${member} ${name}`;
  if (Array.isArray(member)) return declare(member[0], `${name}[${member[1]}]`);
  const fields = Object.entries(member.members).map(([field, type]) => `${declare(type, field)};`);
  return `struct { ${fields.join(" ")} } ${name}`;
}

Deno.test("sizes and offsets are those of a real compiler", () => {
  const layouts = fc.sample(members, 60).map(struct);
  const questions = layouts.flatMap(({ size, offsets }, n) => [
    [`sizeof(S${n})`, size],
    ...Object.entries(offsets).map(([name, offset]) => [
      `(global char *)&((global S${n} *)out)->${name} - (global char *)out`,
      offset,
    ]),
  ]);
  using context = openContext();
  const queue = context.createQueue();
  const out = context.createBuffer(4 * questions.length);
  const program = context.build(`
    ${layouts.map((layout, n) => `typedef ${declare(layout, `S${n}`)};`).join("\n")}
    kernel void measure(global uint *out) {
      ${questions.map(([expression], n) => `out[${n}] = ${expression};`).join("\n")}
    }`);
  queue.run(program.kernel("measure"), [out], { global: 1 });
  const answers = queue.read(out, new Uint32Array(questions.length));
  assert.deepEqual([...answers], questions.map(([, expected]) => expected));
});

Deno.test("a struct goes into a kernel by value and comes back in a buffer", () => {
  const Inner = struct({ tag: "char", at: "float3" });
  const Outer = struct({ id: "ulong", parts: [Inner, 2], flag: "uchar" });
  const value = {
    id: 2n ** 63n,
    parts: [{ tag: -1, at: [1, 2, 3] }, { tag: 2, at: [4, 5, 6] }],
    flag: 9,
  };
  using context = openContext();
  const queue = context.createQueue();
  const out = context.createBuffer(2 * Outer.size);
  const program = context.build(`
    typedef ${declare(Outer, "Outer")};
    kernel void bump(Outer given, global Outer *out) { given.parts[1].at.z++; out[1] = given; }`);
  queue.run(program.kernel("bump"), [Outer.pack(value), out], { global: 1 });
  value.parts[1].at[2]++;
  assert.deepEqual(Outer.unpack(queue.read(out, new Uint8Array(out.size)), 1), value);

  assert.throws(
    () => Outer.pack({ ...value, parts: [value.parts[0], { tag: 1 }] }),
    /value\.parts\[1\]\.at/,
  );
  assert.throws(() => Outer.unpack(new Uint8Array(Outer.size), 1), RangeError);
  assert.throws(() => struct({ x: "float5" }), /float5 is not/);
});
