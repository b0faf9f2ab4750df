import assert from "node:assert/strict";
import { InputError } from "../../../base/input.ts";
import { CL } from "../../../ffi/mod.ts";
import { createRandom } from "../../../runner/mod.ts";
import { decodeAll, TYPES } from "../../../suites/kit/numbers/types.ts";
import { scratch } from "../../../testing/helpers/files.ts";
import { numericLayout } from "../../judge/layout.ts";
import { filesOf, makeArguments, readReference, withWord } from "./mod.ts";

const [INT, FLOAT, UCHAR] = ["int", "float", "uchar"].map((type) => numericLayout(type));
const FLOAT3 = numericLayout("float", 3);
const struct = (size, ...fields) => ({
  kind: "struct",
  size,
  fields: fields.map(([name, offset, layout]) => ({ name, offset, layout })),
});
const HIT = struct(8, ["kind", 0, UCHAR], ["weight", 4, FLOAT]);
const PARTICLE = struct(8, ["x", 0, FLOAT], ["v", 4, FLOAT]);

const parameter = (type) => ({ name: "p", declaration: "T p", ...type });
const buffer = (layout) => parameter({ kind: "buffer", layout, isConst: false });
const value = (layout) => parameter({ kind: "value", layout });
const local = (layout) => parameter({ kind: "local", layout });
const image = (type, channels) => parameter({ kind: "image", type, channels });
const SAMPLER = parameter({ kind: "sampler" });

function make(one, text, launch = {}) {
  const args = text === undefined ? {} : { p: text };
  const made = makeArguments("k", [one], { args, global: [8], seed: 1, ...launch });
  return { ...made.args[0], ...made.memories[0], guessed: made.guessed };
}

const numbers = (type, { bytes }) => decodeAll(TYPES[type], bytes).map(Number);
const upTo = (count) => Array.from({ length: count }, (_, n) => n);
const floats = (count) => Float32Array.from(upTo(count));
const bytesOf = (array) => new Uint8Array(array.buffer);

function assertRefuses(one, text, message, launch) {
  assert.throws(() => make(one, text, launch), (error) => {
    assert.ok(error instanceof InputError, error.stack);
    assert.match(error.message, /^--arg p: /);
    assert.match(error.message, message);
    return true;
  }, text);
}

function npy(type, shape, array, order = "False") {
  const description = type.startsWith("[") ? type : `'${type}'`;
  const header = `{'descr': ${description}, 'fortran_order': ${order}, 'shape': (${shape},), }\n`;
  const start = new TextEncoder().encode(`NUMPY\x01\0${String.fromCharCode(header.length)}\0`);
  return Uint8Array.of(0x93, ...start, ...new TextEncoder().encode(header), ...bytesOf(array));
}

Deno.test("a missing or unknown parameter is refused with the kernel's signature", () => {
  const parameters = [value(INT), { ...local(INT), name: "constructor", declaration: "U c" }];
  const withArgs = (args) => () => makeArguments("k", parameters, { args, global: [1], seed: 1 });
  assert.throws(withArgs({}), /give --arg p=VALUE --arg constructor=ELEMENTS; .* k\(T p, U c\)/);
  assert.throws(withArgs({ w: "1" }), /no parameter "w"; the kernel is k\(/);
  assert.throws(() => make(parameter({ kind: "unsupported" })), /such as p are not supported/);
});

Deno.test("a value takes a number for each scalar, or a struct its bytes", () => {
  using folder = scratch();
  assert.deepEqual(numbers("int", make(value(INT), " -0x10 ")), [-16]);
  assert.deepEqual(numbers("float", make(value(FLOAT), "0x1f")), [31]);
  assert.deepEqual(numbers("float", make(value(FLOAT3), "(1.5f; -inf nan)")), [
    1.5,
    -Infinity,
    NaN,
    0,
  ]);
  assert.deepEqual(numbers("float", make(value(FLOAT3), "2")), [2, 2, 2, 0]);
  const largest = make(value(numericLayout("ulong")), "18446744073709551615ul");
  assert.deepEqual([...largest.bytes], Array(8).fill(255));
  const hit = Uint8Array.of(7, 0, 0, 0, 0, 0, 0, 64);
  assert.deepEqual(make(value(HIT), "{7, {2}}").bytes, hit);
  for (const layout of [HIT, undefined]) {
    assert.deepEqual(make(value(layout), folder.file("hit", hit)).bytes, hit);
  }
  assertRefuses(value(INT), "1.5", /T p needs a number that int can hold/);
  assertRefuses(value(FLOAT), "1e60", /that float can hold/);
  assertRefuses(value(FLOAT3), "1,2", /needs 1 or 3 numbers/);
  assertRefuses(value(HIT), "1", /each of its 2 scalars/);
  assertRefuses(value(HIT), "256,1", /uchar can hold for \.kind/);
  assertRefuses(value(HIT), folder.file("short", hit.slice(1)), /7 bytes, but T p has 8/);
  assertRefuses(value(undefined), "1,2", /install clang/);
});

Deno.test("a length counts elements or bytes, and by default the work-items", () => {
  const sizes = [
    [FLOAT3, undefined, 128],
    [FLOAT, "3", 12],
    [FLOAT, " 4 KiB , FLOAT,", 4096],
    [HIT, "12B", 12],
    [UCHAR, "half4", 64],
    [undefined, "Zeros,int,5", 20],
    [undefined, "5 bytes", 5],
  ];
  for (const [layout, text, size] of sizes) assert.equal(make(buffer(layout), text).size, size);
  assert.equal(make(buffer(INT), undefined, { global: [4, 2], offset: [1, 3] }).size, 100);
  assert.deepEqual([make(local(HIT), "4").size, make(local(undefined), "1kib").size], [32, 1024]);
  assert.equal(make(buffer(INT), "NULL").kind, "null");
  assertRefuses(buffer(FLOAT), "0", /from 1 byte to 2 GiB/);
  assertRefuses(buffer(FLOAT), "3GiB", /from 1 byte to 2 GiB/);
  assertRefuses(buffer(FLOAT), undefined, /to 2 GiB/, { global: [1e9, 1e9, 1e9] });
  assertRefuses(buffer(FLOAT), "6B", /no whole number of elements/);
  assertRefuses(buffer(FLOAT), "int", /points to float, not to int/);
  assertRefuses(buffer(FLOAT), "1,2", /either "1" or "2"/);
  assertRefuses(buffer(FLOAT), "zeros,0..1", /either "zeros" or "0..1"/);
  assertRefuses(buffer(FLOAT), "zeroes", /did you mean "zeros"/);
  assertRefuses(buffer(undefined), "4", /size of its elements is unknown/);
  assertRefuses(local(FLOAT), "zeros", /give a number of elements/);
});

Deno.test("what the user did not give is listed as guessed", () => {
  const guessed = (one, text) => Object.values(make(one, text).guessed).map(String);
  for (const one of [buffer(INT), image("1D")]) {
    assert.deepEqual(guessed(one), ["p", "p"]);
    assert.deepEqual(guessed(one, "4"), ["", "p"]);
    assert.deepEqual(guessed(one, withWord(undefined, "1..99")), ["p", ""]);
    assert.deepEqual(guessed(one, withWord("4", "permutation")), ["", ""]);
  }
});

Deno.test("a count skips padding, and a permutation has each index once", () => {
  assert.deepEqual(numbers("float", make(buffer(FLOAT3), "count,2")), [0, 1, 2, 0, 3, 4, 5, 0]);
  assert.deepEqual(numbers("char", make(buffer(UCHAR), "char,count,130")).slice(127), [127, 0, 1]);
  const random = createRandom(1, "permutation");
  for (const count of [1, 2, 3, 256, 257, ...upTo(30).map(() => random.integer(20, 3000))]) {
    const order = (seed) => numbers("int", make(buffer(INT), `permutation,${count}`, { seed }));
    assert.deepEqual(order(count).toSorted((a, b) => a - b), upTo(count));
    if (count > 3) assert.notDeepEqual(order(1), order(2));
  }
  const cutShort = numbers("float", make(buffer(PARTICLE), "permutation,20B"));
  assert.deepEqual(cutShort.sort(), upTo(5));
});

Deno.test("seeded values fill their range, in each type and each field", () => {
  const random = createRandom(1, "range");
  for (const type of Object.keys(TYPES)) {
    const low = random.integer(type.startsWith("u") ? 0 : -100, 100);
    const values = numbers(type, make(buffer(numericLayout(type)), `999,${low}..${low + 9}`));
    const [least, most] = [Math.min(...values) - low, Math.max(...values) - low];
    assert.ok(least >= 0 && least < 0.2 && most > 8.8 && most <= 9, `${type}: ${least}, ${most}`);
  }
  const hits = make(buffer(HIT), "500");
  const kinds = numbers("uint", hits).filter((_, n) => n % 2 === 0);
  const weights = numbers("float", hits).filter((_, n) => n % 2 === 1);
  assert.deepEqual([Math.max(...kinds), Math.ceil(Math.max(...weights))], [99, 1]);
  assert.equal(hits.range, undefined);
  assert.equal(make(buffer(PARTICLE), "-.5..1e1").range.low, -0.5);
  assert.equal(make(buffer(HIT), "1,-0.5..0.5").bytes[0], 0);
  assertRefuses(buffer(UCHAR), "0..256", /uchar cannot hold the range/);
  assertRefuses(buffer(INT), "0.5..2", /int cannot hold the range/);
  assertRefuses(buffer(INT), "2..1", /is no range/);
});

Deno.test("an .npy file must agree with the elements", () => {
  using folder = scratch();
  const file = (...array) => folder.file("a.npy", npy(...array));
  const read = (layout, path, launch) => numbers("float", make(buffer(layout), path, launch));
  const padded = [0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0];
  assert.deepEqual(read(FLOAT3, file("<f4", [4, 3], floats(12))), padded);
  assert.deepEqual(read(FLOAT3, file("<f4", [3, 4], floats(12))), upTo(12));
  const flat = file("<f4", [12], floats(12));
  assert.deepEqual(read(FLOAT3, flat, { global: [4] }), padded);
  assertRefuses(buffer(FLOAT3), flat, /with and without padding/);
  for (const layout of [FLOAT, PARTICLE, UCHAR, undefined]) {
    assert.deepEqual(read(layout, flat), upTo(12));
  }
  const records = "[('k', '|u1'), ('', '|V3'), ('w', '<f4', (1,))]";
  assert.equal(make(buffer(HIT), file(records, [2], floats(4))).size, 16);
  const refusals = [
    [numericLayout("float", 4), ["<f4", [4, 3], floats(12)], /\(4, 3\), but float4 takes 4/],
    [PARTICLE, ["<f4", [4, 3], floats(12)], /the struct takes 2/],
    [PARTICLE, ["<f8", [2], floats(4)], /holds f8, but the struct has NumPy's f4/],
    [HIT, ["[('k', '|u1'), ('w', '<f4')]", [8], floats(10)], /5 bytes, but the struct has 8/],
    [FLOAT, ["<i4", [2], floats(2)], /it holds i4, but float is NumPy's f4/],
    [FLOAT, [">f4", [2], floats(2)], /big-endian/],
    [FLOAT, ["|O", [1], floats(2)], /no type of number/],
    [FLOAT, ["<f4", [2, 2], floats(4), "True"], /Fortran order/],
    [FLOAT, ["<f4", [3], floats(2)], /cut short/],
    [FLOAT, ["<f4", ["x"], floats(2)], /header is damaged/],
  ];
  for (const [layout, array, message] of refusals) {
    assertRefuses(buffer(layout), file(...array), message);
  }
});

Deno.test("a damaged .npy file is read or refused, and nothing else is thrown", () => {
  using folder = scratch();
  const random = createRandom(1, "damage");
  const whole = npy("[('x', '<f4'), ('v', '<f4', (1,))]", [2], floats(4));
  for (let turn = 0; turn < 300; turn++) {
    const bytes = whole.with(random.integer(0, whole.length - 1), random.integer(0, 127));
    try {
      assert.equal(make(buffer(PARTICLE), folder.file("a.npy", bytes)).size, 16);
    } catch (error) {
      assert.ok(error instanceof InputError, error.stack);
    }
  }
});

Deno.test("a table of numbers is read however it was saved", () => {
  using folder = scratch();
  const tables = [
    "1.5,2,-3\n4,5,6",
    "\ufeffRun 7\r\n\r\nx;y;z\r\n1,5;2;-3\r\n;;\r\n4;5;6;\r\n",
    '# 2 rows\n"1.5"\t"2"\t"-3"\n4\t5\t6\n\n',
    "  1.5e0   2 -3\r4 5 6\r",
    "1.5\n2\n-3\n4\n5\n6\n",
    "1.5, 2, -3, 4,\n5, 6",
  ];
  for (const table of tables) {
    const read = numbers("float", make(buffer(FLOAT3), folder.file("a.CSV", table)));
    assert.deepEqual(read, [1.5, 2, -3, 0, 4, 5, 6, 0], table);
  }
  assert.deepEqual(numbers("int", make(buffer(INT), folder.file("a.txt", "1.0e+01 7"))), [10, 7]);
  const refusals = [
    [FLOAT, "1,x,3\n4,5,6", /line 1: "x" is no number that float can hold/],
    [FLOAT, "1,2,3\n4,,6", /line 2: "" is no number/],
    [FLOAT, "1,2,3\n4,5\n7,8,9", /line 2 has 2 values, but the first row has 3/],
    [FLOAT, "NA 2\n3 4", /line 1: "NA" is no number/],
    [FLOAT, "1,234;5", /decimals or thousands/],
    [FLOAT, "0,5\n1,25\n", /one number or two/],
    [FLOAT, "x,y\n", /no numbers/],
    [HIT, "1,2\n300,4", /line 2: "300" is no number that uchar can hold/],
    [undefined, "1", /type of its numbers is unknown/],
  ];
  for (const [layout, table, message] of refusals) {
    assertRefuses(buffer(layout), folder.file("a.csv", table), message);
  }
});

Deno.test("only raw values are taken for raw values", () => {
  using folder = scratch();
  const png = Uint8Array.of(0x89, 80, 78, 71, 13, 10, 26, 10);
  const refusals = [
    [folder.file("a.npz", "PK\x03\x04"), /numpy\.save/],
    [folder.file("zipped", "PK\x03\x04"), /unpack it/],
    [folder.file("picture", png), /save its pixels/],
    [folder.file("a.json", "[1, 2.5]"), /it is text/],
    [folder.file("a.dat", "1.5\n2.5\n"), /it is text/],
    [folder.file("a.npy", "1234"), /not an \.npy file/],
    [folder.file("empty", ""), /it is empty/],
    [folder.file("absent.bin"), /no such file/],
    [folder.path, /it is a folder/],
    ["/dev/zero", /a device or a pipe/],
  ];
  for (const [path, message] of refusals) assertRefuses(buffer(FLOAT), path, message);
  Deno.truncateSync(folder.file("huge", "x"), 2 ** 30 + 1);
  assertRefuses(buffer(FLOAT), folder.file("huge"), /limit of 1 GiB/);
  assert.deepEqual(make(buffer(FLOAT), folder.file("picture.bin", png)).bytes, png);
  assert.equal(make(buffer(UCHAR), folder.file("book.txt", "Chapter 1\n")).size, 10);
  const random = createRandom(1, "raw");
  for (let turn = 0; turn < 200; turn++) {
    const bytes = bytesOf(Float32Array.from({ length: random.integer(1, 64) }, random.float));
    assert.deepEqual(make(buffer(FLOAT), folder.file("data", bytes)).bytes, bytes);
  }
});

Deno.test("a file's name may have commas and capitals, and stand beside other words", () => {
  using folder = scratch();
  const path = folder.file("A,zeros", bytesOf(floats(2)));
  for (const text of [path, `@${path}`, withWord(path, "2")]) {
    assert.deepEqual(numbers("float", make(buffer(FLOAT), text)), [0, 1]);
    assert.deepEqual(filesOf(text), [path]);
  }
  assertRefuses(buffer(FLOAT), withWord(path, "3"), /8 bytes, but the length is 12/);
});

Deno.test("an image has the launch's size and seeded RGBA values, unless words say otherwise", () => {
  const images = [
    [image("2D"), undefined, [8, 1], CL.RGBA, CL.FLOAT, 0, 1],
    [image("2Darray", "int"), undefined, [8, 1, 1], CL.RGBA, CL.SIGNED_INT32, 0, 99],
    [image("3D", "uint"), "R,4X3x2", [4, 3, 2], CL.R, CL.UNSIGNED_INT32, 0, 99],
    [image("1Darray"), "bgra,5x2", [5, 2], CL.BGRA, CL.UNORM_INT8, 0, 255],
    [image("1Dbuffer"), "snorm_int16,rg", [8], CL.RG, CL.SNORM_INT16, -32768, 32767],
    [image("1D"), "half_float,-1..1,640", [640], CL.RGBA, CL.HALF_FLOAT, -1, 1],
  ];
  for (const [one, text, ...expected] of images) {
    const { extent, format, range } = make(one, text);
    assert.deepEqual([extent, format.order, format.dataType, range.low, range.high], expected);
  }
  assert.equal(make(image("2D"), "640x480,rg,unorm_int16").bytes.length, 640 * 480 * 4);
  assertRefuses(image("2D"), "640", /its size is WIDTHxHEIGHT/);
  assertRefuses(image("2D"), "99999x99999", /to 2 GiB/);
  assertRefuses(image("2D"), "unorm_short_565", /no known word/);
  assertRefuses(image("2D", "uint"), "float", /uses it for uint values/);
});

Deno.test("an .npy file gives an image its size and format", () => {
  using folder = scratch();
  const file = (...array) => folder.file("a.npy", npy(...array));
  const shapeOf = ({ extent, format }) => [extent, format.order, format.dataType];
  const pixels = file("|u1", [2, 3, 4], new Uint8Array(24));
  assert.deepEqual(shapeOf(make(image("2D"), pixels)), [[3, 2], CL.RGBA, CL.UNORM_INT8]);
  assert.deepEqual(shapeOf(make(image("3D", "uint"), pixels)), [[4, 3, 2], CL.R, CL.UNSIGNED_INT8]);
  assert.equal(make(image("2D"), `${pixels},bgra`).format.order, CL.BGRA);
  assertRefuses(image("2D"), `${pixels},2x3`, /\(2, 3, 4\) is not that of 2x3,rgba,unorm_int8/);
  assertRefuses(image("2D"), `${pixels},float`, /it holds u1/);
  assertRefuses(image("2D"), file("<f4", [2, 2, 3], floats(12)), /1, 2 or 4 channels/);
  assertRefuses(image("2D"), file("<f8", [2, 2], floats(8)), /holds f8/);
  assertRefuses(image("2D"), folder.file("a.bin", "1234"), /4 bytes, but an image of 8x1,rgba/);
});

Deno.test("a sampler takes words in any order, unless the specification forbids them", () => {
  assert.deepEqual(make(SAMPLER).options, {
    normalized: false,
    filter: "nearest",
    addressing: "clamp_to_edge",
  });
  assert.deepEqual(make(SAMPLER, "Repeat,linear,normalised").options, {
    normalized: true,
    filter: "linear",
    addressing: "repeat",
  });
  assertRefuses(SAMPLER, "mirrored_repeat", /needs normalized coordinates/);
  assertRefuses(SAMPLER, "nearest,linear", /either/);
});

Deno.test("a reference follows the rules of files, and has just its argument's size", () => {
  using folder = scratch();
  const table = folder.file("a.csv", "0,1,2\n3,4,5\n");
  const read = (one, text, path) => readReference(one, make(one, text), path);
  assert.equal(read(buffer(FLOAT3), "2", table).length, 32);
  assert.deepEqual(read(buffer(UCHAR), "24", `float,${table}`), bytesOf(floats(6)));
  assert.deepEqual(read(image("2D"), "3x2,r", table), bytesOf(floats(6)));
  assert.throws(() => read(buffer(FLOAT), "5", table), /--reference p: .* the buffer has 20/);
});
