// deno-fmt-ignore-file
/** The numbers that the specifications of SPIR-V and of OpenCL.std give to what clbench uses. */

/** Instructions, without their `Op`. */
export const OPCODES = {
  Undef: 1, Name: 5, String: 7, Line: 8,
  ExtInstImport: 11, ExtInst: 12, MemoryModel: 14, EntryPoint: 15,
  ExecutionMode: 16, Capability: 17, TypeVoid: 19, TypeBool: 20, TypeInt: 21, TypeFloat: 22,
  TypeVector: 23, TypeArray: 28, TypeStruct: 30, TypePointer: 32, TypeFunction: 33, TypeEvent: 34,
  ConstantTrue: 41, ConstantFalse: 42, Constant: 43, ConstantComposite: 44, ConstantNull: 46,
  SpecConstantTrue: 48, SpecConstantFalse: 49, SpecConstant: 50, SpecConstantComposite: 51,
  SpecConstantOp: 52, Function: 54, FunctionParameter: 55, FunctionEnd: 56, FunctionCall: 57,
  Variable: 59, Load: 61, Store: 62, CopyMemory: 63, CopyMemorySized: 64, AccessChain: 65,
  InBoundsAccessChain: 66, PtrAccessChain: 67, InBoundsPtrAccessChain: 70, Decorate: 71,
  DecorationGroup: 73, GroupDecorate: 74, VectorExtractDynamic: 77, VectorInsertDynamic: 78,
  VectorShuffle: 79, CompositeConstruct: 80, CompositeExtract: 81, CompositeInsert: 82,
  CopyObject: 83, ConvertFToU: 109, ConvertFToS: 110, ConvertSToF: 111, ConvertUToF: 112,
  UConvert: 113, SConvert: 114, FConvert: 115, ConvertPtrToU: 117, SatConvertSToU: 118,
  SatConvertUToS: 119, ConvertUToPtr: 120, Bitcast: 124, SNegate: 126, FNegate: 127, IAdd: 128,
  FAdd: 129, ISub: 130, FSub: 131, IMul: 132, FMul: 133, UDiv: 134, SDiv: 135, FDiv: 136,
  UMod: 137, SRem: 138, SMod: 139, FRem: 140, FMod: 141, VectorTimesScalar: 142, Dot: 148,
  IAddCarry: 149, ISubBorrow: 150, UMulExtended: 151, SMulExtended: 152, Any: 154,
  All: 155, IsNan: 156, IsInf: 157, IsFinite: 158, IsNormal: 159, SignBitSet: 160, Ordered: 162,
  Unordered: 163, LogicalEqual: 164, LogicalNotEqual: 165, LogicalOr: 166, LogicalAnd: 167,
  LogicalNot: 168, Select: 169, IEqual: 170, INotEqual: 171, UGreaterThan: 172, SGreaterThan: 173,
  UGreaterThanEqual: 174, SGreaterThanEqual: 175, ULessThan: 176, SLessThan: 177,
  ULessThanEqual: 178, SLessThanEqual: 179, FOrdEqual: 180, FUnordEqual: 181, FOrdNotEqual: 182,
  FUnordNotEqual: 183, FOrdLessThan: 184, FUnordLessThan: 185, FOrdGreaterThan: 186,
  FUnordGreaterThan: 187, FOrdLessThanEqual: 188, FUnordLessThanEqual: 189,
  FOrdGreaterThanEqual: 190, FUnordGreaterThanEqual: 191, ShiftRightLogical: 194,
  ShiftRightArithmetic: 195, ShiftLeftLogical: 196, BitwiseOr: 197, BitwiseXor: 198,
  BitwiseAnd: 199, Not: 200, BitCount: 205, ControlBarrier: 224, MemoryBarrier: 225,
  AtomicLoad: 227, AtomicStore: 228, AtomicExchange: 229,
  AtomicCompareExchange: 230, AtomicIIncrement: 232, AtomicIDecrement: 233, AtomicIAdd: 234,
  AtomicISub: 235, AtomicSMin: 236, AtomicUMin: 237, AtomicSMax: 238, AtomicUMax: 239,
  AtomicAnd: 240, AtomicOr: 241, AtomicXor: 242, Phi: 245,
  LoopMerge: 246, SelectionMerge: 247, Label: 248, Branch: 249,
  BranchConditional: 250, Switch: 251, Return: 253, ReturnValue: 254, Unreachable: 255,
  LifetimeStart: 256, LifetimeStop: 257, GroupAsyncCopy: 259, GroupWaitEvents: 260,
  GroupAll: 261, GroupAny: 262, GroupBroadcast: 263, GroupIAdd: 264, GroupFAdd: 265, GroupFMin: 266,
  GroupUMin: 267, GroupSMin: 268, GroupFMax: 269, GroupUMax: 270, GroupSMax: 271,
  NoLine: 317, ModuleProcessed: 330, ExecutionModeId: 331, DecorateId: 332,
  PtrEqual: 401, PtrNotEqual: 402, PtrDiff: 403,
} as const;

/** The instructions of OpenCL.std. */
export const STANDARD_INSTRUCTIONS = {
  acos: 0, acosh: 1, acospi: 2, asin: 3, asinh: 4, asinpi: 5, atan: 6, atan2: 7, atanh: 8,
  atanpi: 9, atan2pi: 10, cbrt: 11, ceil: 12, copysign: 13, cos: 14, cosh: 15, cospi: 16,
  erfc: 17, erf: 18, exp: 19, exp2: 20, exp10: 21, expm1: 22, fabs: 23, fdim: 24, floor: 25,
  fma: 26, fmax: 27, fmin: 28, fmod: 29, fract: 30, frexp: 31, hypot: 32, ilogb: 33, ldexp: 34,
  lgamma: 35, lgamma_r: 36, log: 37, log2: 38, log10: 39, log1p: 40, logb: 41, mad: 42,
  maxmag: 43, minmag: 44, modf: 45, nextafter: 47, pow: 48, pown: 49, powr: 50, remainder: 51,
  remquo: 52, rint: 53, rootn: 54, round: 55, rsqrt: 56, sin: 57, sincos: 58, sinh: 59, sinpi: 60,
  sqrt: 61, tan: 62, tanh: 63, tanpi: 64, tgamma: 65, trunc: 66, half_cos: 67, half_divide: 68,
  half_exp: 69, half_exp2: 70, half_exp10: 71, half_log: 72, half_log2: 73, half_log10: 74,
  half_powr: 75, half_recip: 76, half_rsqrt: 77, half_sin: 78, half_sqrt: 79, half_tan: 80,
  native_cos: 81, native_divide: 82, native_exp: 83, native_exp2: 84, native_exp10: 85,
  native_log: 86, native_log2: 87, native_log10: 88, native_powr: 89, native_recip: 90,
  native_rsqrt: 91, native_sin: 92, native_sqrt: 93, native_tan: 94, fclamp: 95, degrees: 96,
  fmax_common: 97, fmin_common: 98, mix: 99, radians: 100, step: 101, smoothstep: 102, sign: 103,
  s_abs: 141, s_abs_diff: 142, s_add_sat: 143, u_add_sat: 144, s_hadd: 145, u_hadd: 146,
  s_rhadd: 147, u_rhadd: 148, s_clamp: 149, u_clamp: 150, clz: 151, ctz: 152, s_mad_hi: 153,
  u_mad_sat: 154, s_mad_sat: 155, s_max: 156, u_max: 157, s_min: 158, u_min: 159, s_mul_hi: 160,
  rotate: 161, s_sub_sat: 162, u_sub_sat: 163, u_upsample: 164, s_upsample: 165, popcount: 166,
  s_mad24: 167, u_mad24: 168, s_mul24: 169, u_mul24: 170, vloadn: 171, vstoren: 172,
  bitselect: 186, select: 187, u_abs: 201, u_abs_diff: 202, u_mul_hi: 203, u_mad_hi: 204,
} as const;

/** What a module declares that it uses. */
export const CAPABILITIES = {
  Addresses: 4, Linkage: 5, Kernel: 6, Vector16: 7, Float16: 9, Float64: 10, Int64: 11,
  Groups: 18, Int16: 22, Int8: 39,
} as const;

/** Storage classes: constant, built-in, local, global and private memory. */
export const STORAGE = {
  UniformConstant: 0, Input: 1, Workgroup: 4, CrossWorkgroup: 5, Function: 7,
} as const;

/** Decorations. */
export const DECORATIONS = {
  SpecId: 1, CPacked: 10, BuiltIn: 11, Constant: 22, SaturatedConversion: 28, FuncParamAttr: 38,
  FPRoundingMode: 39, LinkageAttributes: 41, Alignment: 44, MaxByteOffset: 45, AlignmentId: 46,
  NoSignedWrap: 4469, NoUnsignedWrap: 4470,
} as const;

/** Built-in variables. */
export const BUILT_INS = {
  NumWorkgroups: 24, WorkgroupSize: 25, WorkgroupId: 26, LocalInvocationId: 27,
  GlobalInvocationId: 28, GlobalSize: 31, SubgroupId: 40, SubgroupLocalInvocationId: 41,
} as const;

/** Execution modes. */
export const EXECUTION_MODES = {
  LocalSize: 17, LocalSizeHint: 18, ContractionOff: 31, LocalSizeId: 38,
} as const;

/** Whether a function is inlined. */
export const FUNCTION_CONTROL = {
  None: 0, Inline: 1, DontInline: 2,
} as const;

/** How a pointer parameter is passed, and what it promises. */
export const PARAMETER_ATTRIBUTES = {
  ByVal: 2, NoAlias: 4, NoCapture: 5,
} as const;

/** Rounding modes, by their suffixes in OpenCL C. */
export const ROUNDING_MODES = {
  rte: 0, rtz: 1, rtp: 2, rtn: 3,
} as const;

/** Types of linkage. */
export const LINKAGE = {
  Export: 0, Import: 1,
} as const;

/** Scopes of execution and of memory. */
export const SCOPES = {
  Device: 1, Workgroup: 2, Subgroup: 3,
} as const;

/** What a group instruction computes. */
export const GROUP_OPERATIONS = {
  Reduce: 0, InclusiveScan: 1, ExclusiveScan: 2,
} as const;

/** The memory operand of a volatile access. */
export const VOLATILE = 1;

/** The semantics of a barrier or fence on local memory: acquire and release, which every device has. */
export const LOCAL_FENCE = 0x108;
