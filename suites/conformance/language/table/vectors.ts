/** Vector literals, components and operators. */
import { type Chapter, opencl } from "../row.ts";

const V4 = "int4 v = (int4)(1, 2, 3, 4) * one;";
const V16 = "int16 v = vload16(0, in);";

export const VECTORS: Chapter = {
  name: "vectors",
  description: "Vector literals, swizzles and operators give the right lanes.",
  sections: [
    opencl("Vector literals", "vector-literals", {
      literalOfParts: ["int2 p = (int2)(one, two); int8 v = (int8)(7, p, (int3)(p.yx, 9), p);", {
        "v.s0": 7,
        "v.s2": 2,
        "v.s4": 1,
        "v.s5": 9,
        "v.s7": 2,
      }],
      literalOfThree: [
        "float3 p = (float3)(one, two, 3); float4 a = (float4)(p, 4), b = (float4)(4, p);",
        { "a.z": 3, "a.w": 4, "b.y": 1, "b.w": 3 },
      ],
      literalEvaluatedOnce: ["int n = one; int4 v = (int4)(n++);", { n: 2, "v.w": 1 }],
      literalOfSwizzles: [`${V4} v = (int4)(v.w, v.xx, v.y); int8 w = (int8)(v.zw, v, v.s10);`, {
        "v.x": 4,
        "v.z": 1,
        "w.s1": 2,
        "w.s7": 4,
      }],
      literalInExpression: ["", {
        "((int2)(one, two) + (int2)(10)).y": 12,
        "(-(int2)(one, two)).y": -2,
        "sizeof((char3)(1))": 4,
      }],
    }),
    opencl("Vector components", "vector-components", {
      swizzles: [V4, {
        "v.wzyx.y": 3,
        "v.xxyy.z": 2,
        "v.zw.yx.x": 4,
        "v.s3210.s0": 4,
        "v.xyz.z": 3,
        "sizeof v.xyz": 16,
      }],
      wideningSwizzle: ["int2 p = (int2)(one, two); int8 v = p.s01101001;", {
        "v.s2": 2,
        "v.s3": 1,
        "v.s7": 2,
      }],
      hexadecimalLanes: [V16, {
        "v.sa": 10,
        "v.sF": 15,
        "v.SB": 11,
        "v.sfedc.z": 13,
        "v.s9A.y": 10,
      }],
      halves: [V16, {
        "v.hi.lo.s1": 9,
        "v.odd.even.w": 13,
        "v.even.hi.hi.lo": 12,
        "v.lo.odd.odd.odd": 7,
      }],
      halvesOfThree: ["int3 v = (int3)(one, two, 3);", {
        "v.lo.y": 2,
        "v.hi.x": 3,
        "v.even.y": 3,
        "v.odd.x": 2,
      }],
      assignedSwizzle: [`${V4} v.wx = (int2)(7, 8); v.yz += (int2)(10, 20);`, {
        "v.x": 8,
        "v.y": 12,
        "v.z": 23,
        "v.w": 7,
      }],
      overlappingSwizzle: [`${V4} v.xyz = v.yzx; v.zw = v.wz;`, {
        "v.x": 2,
        "v.y": 3,
        "v.z": 4,
        "v.w": 1,
      }],
      assignedHalves: [
        `${V4} int8 w; w.even = v; w.odd = -v; w.hi.lo = (int2)(9); w.lo.odd.y = 7;`,
        { "w.s1": -1, "w.s3": 7, "w.s5": 9, "w.s6": 4 },
      ],
      assignedHalfOfThree: ["int3 v = (int3)(one); v.hi = (int2)(5, 6); v.lo = (int2)(3, 4);", {
        "v.x": 3,
        "v.y": 4,
        "v.z": 5,
      }],
      scalarToSwizzle: [`${V4} v.yw = 9; v.x++; --v.z;`, {
        "v.x": 2,
        "v.y": 9,
        "v.z": 2,
        "v.w": 9,
      }],
      transposition: [`${V16} int16 t; t.even = v.lo; t.odd = v.hi; v.even = t.lo; v.odd = t.hi;`, {
        "v.s1": 4,
        "v.s6": 9,
        "v.se": 11,
      }],
      lanesInGlobal: [
        "global int4 *p = (global int4 *)cells; p[one] = (int4)(1, 2, 3, 4); p[one].zx = (int2)(7, 8); (p + one)->w += 5;",
        { "p[1].x": 8, "p[1].y": 2, "p[1].z": 7, "p[1].w": 9 },
      ],
      lanesInArray: [
        "uchar4 a[3] = {(uchar4)(1), (uchar4)(2), (uchar4)(3)}; a[one].yw = a[two].xx; a[zero].z = 9;",
        { "a[1].x": 2, "a[1].w": 3, "a[0].z": 9, "a[0].w": 1 },
      ],
      lanesInStruct: [
        "struct { char c; float3 v[2]; } s = {1, {(float3)(2), (float3)(3)}}; s.v[one].zy = (float2)(4, 5);",
        { "s.v[1].x": 3, "s.v[1].y": 5, "s.v[1].z": 4 },
      ],
      lanesOfResult: ["int4 $f(int x) { return (int4)(x, x + 1, x + 2, x + 3); }", "", {
        "$f(one).z": 3,
        "($f(one) * $f(two)).hi.y": 20,
      }],
      volatileLanes: ["volatile int3 v = (int3)(one, two, 3); if (one) v.y = 7; v.xz = v.zx;", {
        "v.x": 3,
        "v.y": 7,
        "v.z": 1,
      }],
    }),
    opencl("Arithmetic, unary and increment operators", "operators-arithmetic", {
      lanesAreNotPromoted: ["uchar4 a = (uchar4)(200 * one), b = (uchar4)(100);", {
        "(a + b).x": 44,
        "((a + b) / (uchar)2).y": 22,
        "(-a).z": 56,
        "(~a).w": 55,
      }],
      vectorDivision: ["int4 a = (int4)(-7, 7, -7, 7) * one, b = (int4)(2, -2, -2, 2);", {
        "(a / b).y": -3,
        "(a / b).z": 3,
        "(a % b).x": -1,
        "(a % 4).z": -3,
        "(14 / a).w": 2,
      }],
      divisionOfThreeLanes: [
        "int3 a = (int3)(10, 20, 30), b = (int3)(one, two, 7); uchar3 c = (uchar3)(9) % convert_uchar3(b);",
        { "(a / b).z": 4, "c.z": 2 },
      ],
      vectorIncrements: [`${V4} int4 before = v++; --v.lo; uchar2 c = (uchar2)(255 * one); ++c;`, {
        "before.w": 4,
        "v.x": 1,
        "v.w": 5,
        "c.y": 0,
      }],
      vectorAssignments: [
        `${V4} v *= 3; v -= v.wzyx; v <<= one; v |= 1; float2 f = (float2)(1, 2); f *= two;`,
        { "v.y": -5, "v.w": 19, "f.y": 4 },
      ],
    }),
    opencl("Comparisons and logical operators", "operators-logical", {
      vectorComparisons: [V4, {
        "(v > 2).z": -1,
        "(v > 2).y": 0,
        "(2 == v).y": -1,
        "((v < 3) & 5).x": 5,
        "(convert_uint4(-v) > 9u).x": -1,
      }],
      typesOfComparisons: [
        "uchar2 c = (uchar2)(one); float3 f = one; ushort4 s = (ushort4)(one);",
        {
          "sizeof(c == c)": 2,
          "(c == c).x": -1,
          "(f >= f).z": -1,
          "sizeof(s < s)": 8,
          "(s <= s).w": -1,
        },
      ],
      longLaneComparison: ["ulong2 u = (ulong2)(one, two);", {
        "sizeof(u == u)": 16,
        "(u == 1).x >> 32": -1,
        "(u == 1).y": 0,
      }],
      vectorLogic: ["int4 a = (int4)(0, 0, 2, 4) * one, b = (int4)(0, 1, 0, 8);", {
        "(a && b).w": -1,
        "(a && b).z": 0,
        "(a || b).y": -1,
        "(a || b).x": 0,
        "(!a).x": -1,
        "(!a).z": 0,
      }],
      floatLaneLogic: ["float2 f = (float2)(0.5f, -0.0f) * one;", {
        "(!f).x": 0,
        "(!f).y": -1,
        "(f && f).x": -1,
        "(f || f).y": 0,
      }],
      vectorLogicEvaluatesBoth: [
        "int2 a = zero, b = zero, c = a && (b += 1), d = !a || (b += 1);",
        { "b.x": 2, "c.x": 0, "d.x": -1 },
      ],
    }),
    opencl("Ternary selection operator", "operators-ternary-selection", {
      chosenByTopBit: ["int4 c = (int4)(1, -1, 0, INT_MIN) * one, r = c ? (int4)(5) : (int4)(6);", {
        "r.x": 6,
        "r.y": 5,
        "r.z": 6,
        "r.w": 5,
      }],
      chosenByUnsigned: [
        "uchar2 c = (uchar2)(128 * one, 127), r = c ? (uchar2)(5) : (uchar2)(6);",
        { "r.x": 5, "r.y": 6 },
      ],
      chosenWithScalar: [
        `${V4} float4 f = v > 2 ? convert_float4(v) : 0.0f; int4 w = v == 1 ? 9 : v;`,
        { "f.y": 0, "f.w": 4, "w.x": 9, "w.y": 2 },
      ],
      chosenByScalar: [`${V4} int4 w = one ? v : -v, x = zero ? v : 7;`, { "w.z": 3, "x.z": 7 }],
    }),
    opencl("Shifts of vectors", "operators-shift", {
      shiftModuloLane: [
        "uchar2 c = (uchar2)(one); short2 s = (short2)(-256 * one); uint2 u = one;",
        {
          "(c << (uchar2)(9 * one)).x": 2,
          "(c << 10).y": 4,
          "(s >> (short2)(20)).x": -16,
          "(u << (uint2)(33, 2 + one)).x": 2,
        },
      ],
      shiftByScalar: [V4, { "(v << two).w": 16, "(-v >> one).z": -2, "(v << (32 + one)).x": 2 }],
    }),
  ],
};
