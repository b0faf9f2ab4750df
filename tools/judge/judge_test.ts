/** The judge's pure logic. */
import assert from "node:assert/strict";
import { createRandom } from "../../runner/mod.ts";
import { Comparison, offsetOf, placeOf } from "./comparison.ts";
import { splitFlags } from "./front_end/clang.ts";
import { withOnlyFunctionsAt } from "./front_end/reached_code.ts";
import { SourceMap } from "./front_end/source_map.ts";
import { splitList } from "./ir.ts";
import { volumeOf } from "./launch.ts";
import { leavesOf, numericLayout } from "./layout.ts";
import { Leeway } from "./leeway.ts";
import { cornerGroups, sampleGroups } from "./simulation/sample.ts";

function comparisonOf(layout, length) {
  const size = layout.size * length;
  const launch = {
    args: [{ kind: "buffer", memory: 0, offset: 0, size }],
    memories: [{ bytes: new Uint8Array(size) }],
  };
  return new Comparison(launch, [{ kind: "buffer", name: "p", layout }]);
}
const bytesOf = (array) => [new Uint8Array(array.buffer)];

Deno.test("a changed byte is one difference at its own place, unless it is padding", () => {
  const layout = {
    kind: "struct",
    size: 48,
    fields: [
      { name: "tag", offset: 0, layout: numericLayout("uchar") },
      {
        name: "at",
        offset: 16,
        layout: { kind: "array", size: 32, length: 2, element: numericLayout("int", 3) },
      },
    ],
  };
  const comparison = comparisonOf(layout, 200);
  const random = createRandom(1, "padding");
  for (let turn = 0; turn < 500; turn++) {
    const at = random.integer(0, 200 * 48 - 1);
    const leaf = leavesOf(layout).find(({ offset, type }) =>
      at % 48 >= offset && at % 48 < offset + numericLayout(type).size
    );
    const found = [...comparison.differences([null], [new Uint8Array(200 * 48).with(at, 1)])];
    assert.deepEqual(found.map(placeOf), leaf ? [`p[${Math.floor(at / 48)}]${leaf.path}`] : []);
    if (leaf) assert.equal(offsetOf(found[0]), at - at % 48 + leaf.offset);
  }
});

Deno.test("floats may differ by the tolerance, in the sign of zero and in the bits of a NaN", () => {
  const comparison = comparisonOf(numericLayout("float"), 7);
  const expected = Float32Array.of(1, 1, 0, NaN, Infinity, 1e-39, 1);
  const actual = Float32Array.of(1.00005, 1.0002, -0, -NaN, 3e38, 0, NaN);
  assert.deepEqual([...comparison.differences(bytesOf(expected), bytesOf(actual)).map(placeOf)], [
    "p[1]",
    "p[4]",
    "p[6]",
  ]);
});

Deno.test("the leeway excuses what has moved, doubts a few surprises, and proves many", () => {
  const changed = (indices, value) =>
    bytesOf(Int32Array.from({ length: 100 }, (_, n) => indices.includes(n) ? value : 0));
  const leeway = new Leeway(comparisonOf(numericLayout("int"), 100), changed([], 0), {});
  const assess = (...args) => {
    const { wrongCount, doubtful } = leeway.assess(changed(...args));
    return wrongCount > 0 ? "wrong" : doubtful ? "doubtful" : "excused";
  };
  assert.equal(assess([9], 1), "wrong");
  for (let n = 0; n < 6; n++) leeway.add(changed([0, 1 + n], 1));
  assert.deepEqual([assess([0, 3], -2), assess([0], 30), assess([9], 1)], [
    "excused",
    "doubtful",
    "doubtful",
  ]);
  assert.equal(assess(Array.from({ length: 20 }, (_, n) => 50 + n), 1), "wrong");
});

Deno.test("a sample has distinct groups of the launch, every corner, and every edge where it has room", () => {
  const random = createRandom(1, "sample");
  for (let turn = 0; turn < 200; turn++) {
    const counts = Array.from({ length: random.integer(1, 3) }, () => random.integer(1, 20));
    const length = random.integer(8, 400);
    const groups = sampleGroups(counts, length, random);
    const keys = new Set(groups.map(String));
    assert.equal(keys.size, Math.min(length, volumeOf(counts)));
    assert.ok(groups.every((ids) => ids.every((id, axis) => id >= 0 && id < counts[axis])));
    assert.ok(cornerGroups(counts).every((ids) => keys.has(String(ids))));
    if (counts.length === 2 && counts[1] > 1 && length > 120) {
      for (let x = 0; x < counts[0]; x++) assert.ok(keys.has(`${x},${counts[1] - 1}`));
    }
  }
});

Deno.test("only the functions that are not reached are cut", () => {
  const lines = [
    "typedef struct __attribute__((packed)) { int a; } T;",
    "constant int table[] = { '}', 2 }; constant T one = (T){ 1 };",
    "__attribute__((noinline))",
    'int unused(void) { printf("}"); }',
    "#pragma OPENCL FP_CONTRACT OFF",
    "static int",
    "used(void) { if (1) { return 1; } }",
    "kernel void other(void) {}",
  ];
  assert.equal(
    withOnlyFunctionsAt(lines.join("\n"), [7]),
    `${[0, 1, 4, 5, 6].map((n) => lines[n]).join("\n")}\n`,
  );
});

Deno.test("a preprocessed line leads back to its file and its text", () => {
  const map = new SourceMap();
  map.add(
    '#line 7 "a/util.h"\nint x = ONE;\n#line 1 "<stdin>"\n\nint y;',
    '# 1 "<built-in>"\nint z;\n# 7 "a/util.h"\nint x = 1;\n# 1 "<stdin>"\n\nint y;',
  );
  assert.deepEqual([map.placeOf(1), map.placeOf(2)], [
    { file: "util.h", line: 7, text: "int x = ONE;" },
    { file: undefined, line: 2, text: "int y;" },
  ]);
});

Deno.test("options and lists are split at the top level only", () => {
  assert.deepEqual(splitFlags('-D A=1 -I "my folder" -DB="x y"  -w'), [
    "-DA=1",
    "-Imy folder",
    "-DB=x y",
    "-w",
  ]);
  assert.deepEqual(splitList('<2 x i32> <i32 0, i32 1>, i8* f(a, b), !"x,)") #3, !dbg !4'), [
    "<2 x i32> <i32 0, i32 1>",
    "i8* f(a, b)",
    '!"x,)"',
  ]);
});
