/** For each case on how kernels run, the compiler changes one thing in a kernel, and the case must notice. */
import { expectCaught } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, rewriting } from "../../testing/helpers/drivers.ts";

const lostUpdate = (family, type, from, to) => [
  `atomics/${family}/${type}`,
  family === "c11" ? "fetch_add/global/default" : "atom_add/global",
  from,
  to,
];

/** The case, one of its subcases, what is changed, what it becomes, and a driver other than PoCL 3.1. */
const CHANGES = [
  ["workgroup/ids", "2D/odd", "= get_group_id(1)", "= get_group_id(0)"],
  ["workgroup/nonUniform", "1D", "= get_local_size(one)", "= get_enqueued_local_size(0)", "intel"],
  ["workgroup/barriers", "straight", "room[id] = x; barrier(fence);", "room[id] = x;"],
  ["workgroup/localMemory", "arguments", "second[id] = x >> 24;", "first[id] = x >> 24;"],
  ["workgroup/asyncCopies", "char", "stride, events[0]", "1, events[0]"],
  ["workgroup/collectives", "scan_inclusive_add/int", "inclusive_add", "exclusive_add", "intel"],
  ["subgroup/ids", "size=43", "own[(lane + 1) % size]", "own[lane]", "pocl7"],
  ["subgroup/collectives", "reduce_min/int", "reduce_min", "reduce_max", "pocl7"],
  ["subgroup/ballot", "gt_mask", "gt_mask", "ge_mask", "intel"],
  ["subgroup/shuffle", "xor/by=4/int", "shuffle_xor(x, 4)", "shuffle_xor(x, 0)", "intel"],
  ["subgroup/shuffle", "xor/by=uniform/int", "xor(x, group)", "xor(x, group & 3)", "intel"],
  ["subgroup/intelShuffle", "down/by=uniform/uint", "down(x, -x,", "down(x, x,", "intel"],
  ["subgroup/blocks", "read/buffer/uint/width=2", "from + 16 * first", "from + 8 * first", "intel"],
  [
    "subgroup/blocks",
    "write/image/uint/width=2",
    "to, (int2)(4 * first, 1)",
    "to, (int2)(4 * first, 2)",
    "intel",
  ],
  ["subgroup/shuffleRelative", "up/by=4/int", "shuffle_up(x, 4)", "shuffle_down(x, 4)", "intel"],
  ...["int", "uint", "long", "ulong"].flatMap((type) => [
    lostUpdate("legacy", type, "old = atom_add(p, x);", "old = *p; if (slot != 9) atom_add(p, x);"),
    lostUpdate("c11", type, "old = atomic_fetch_add(p, x);", "old = atomic_fetch_add(p, x) + x;"),
  ]),
  ["vectors/vload", "char/width=3", "vload3(offset,", "vload3(0 * offset,"],
  ["vectors/vstore", "char", "), offset, ", "), 0 * offset, "],
  ["vectors/vec_step", "int", "vec_step(int3)", "3"],
  ["vectors/size", "int", "sizeof(int3)", "12"],
  ["vectors/alignment", "int", "(size_t)&private_int4", "4 + (size_t)&private_int4"],
  ["svm/rebinding", "coarse", "*x += 1", "*x += 2"],
  ["printf/integers", "zeros", "%05d", "%5d"],
  ["printf/floats", "exponent", "%.2E", "%.2e"],
  ["printf/strings", "width", "%-6s", "%6s"],
  ["printf/vectors", "char/width=2", "%v2hhd", "%v2hhu"],
  ["printf/result", "", "*out = printf", "*out = 2 + printf"],
  ["printf/manyItems", "", "{ printf", "{ if (get_global_id(0) != 7) printf"],
  ["compiler/options", "define", "ONE + ", ""],
  ["compiler/log", "error", "the_marked_line", "another_line"],
  ["compiler/link", "objects", "x * FACTOR", "x"],
  ["compiler/binary", "", "*out = ", "*out = 1 + "],
  ["compiler/argumentInfo", "a", "*restrict a", "*a"],
  ["compiler/structArguments", "", "char first; float4 vector", "float4 vector; char first"],
  ["compiler/contraction", "float/add", "a * b + c", "fma(a, b, c)"],
  ["atomics/loadStore", "uint/global", "seen = atomic_load", "seen = 1 + atomic_load"],
  ["atomics/flag", "test_and_set/local", "if (seen) atomic_flag_clear", "if (0) atomic_flag_clear"],
  ["atomics/float", "float/exchange/global", "exchange_explicit(p, x,", "exchange_explicit(p, -x,"],
  ["atomics/generic", "fetch_add/local", "fetch_add_explicit", "fetch_or_explicit", "intel"],
  ["atomics/shared", undefined, "n < turns", "n + 1 < turns", "intel"],
  ["api/suggestedSize", "global=48x36", "get_local_size(1)", "7", "intel"],
  ["printf/sizes", "size", "%zx", "%hx", "intel"],
  ["subgroup/rotate", "rotate/by=3/int", "rotate(x, 3)", "rotate(x, 2)", "intel"],
  ["subgroup/narrowTypes", "reduce_max/char", "reduce_max", "reduce_min", "intel"],
  ["subgroup/vectors", "width=2/float", "lanes / 2).s1", "lanes / 2).s0", "intel"],
  ["subgroup/shapes", "reduce_add", "reduce_add", "reduce_max", "intel"],
  [
    "subgroup/requiredSize",
    "size",
    "intel_reqd_sub_group_size(",
    "intel_reqd_sub_group_size(4 + 0 * ",
    "intel",
  ],
  ["subgroup/nonUniformVote", "elect", "sub_group_elect()", "(lane == 0)", "intel"],
  [
    "subgroup/nonUniformArithmetic",
    "reduce_add/int",
    "non_uniform_reduce_add",
    "non_uniform_reduce_max",
    "intel",
  ],
  ["subgroup/clustered", "add/int", "reduce_add(x, 4)", "reduce_add(x, 2)", "intel"],
  ["compiler/sources", "kernelCallsKernel", "add(out, 10);", ""],
  ["compiler/hashes", "mixing", "s = s.yzwx", "s = s.yzxw"],
  ["workgroup/idioms", "reduction/halving", "gap = size / 2", "gap = size / 4"],
  ["compiler/directed", "laneOfVolatileVector", "changing.s1 =", "changing.s01 ="],
  ["workgroup/limits", "localArray", "room[last - id] = id +", "room[last - id] = 1 + id +"],
  ["compiler/directed", "negatedMaximum", "? -b : a", "? b : a"],
  ["compiler/directed", "choiceOfSwizzle", "? (uint4)(2) :", "? (*out).s0311 :"],
  ["compiler/directed", "sumOfHighHalves", "(int2)(-14)", "(int2)(14)"],
  ["compiler/directed", "differenceOfHighHalf", "sub_sat", "abs_diff"],
  ["compiler/directed", "branchOnSaturatingSum", "x + n) & 1", "x) & 1"],
  ["compiler/directed", "indexOfSaturatingSum", "& 3] = 9", "& 1] = 9"],
  ["compiler/directed", "saturatingSumOfBytes", "n < 2; n++) v", "n < 1; n++) v"],
  ["compiler/directed", "longLoop", "n < turns", "n < (ushort)turns"],
];

for (const [id, key, from, to, driver] of CHANGES) {
  Deno.test(
    `${id} notices "${to}" for "${from}"`,
    { ignore: !!driver && !ALL_DRIVERS },
    async () => {
      const line = key ? `${id} --subcase ${key}` : id;
      await expectCaught(line, { driver, faults: [rewriting(from, to)] });
    },
  );
}

Deno.test("compiler/spirv notices a launch that is dropped", { ignore: !ALL_DRIVERS }, async () => {
  await expectCaught("compiler/spirv", { driver: "intel", faults: [{ at: "kernel", do: "drop" }] });
});
