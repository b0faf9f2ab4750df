/** Names that belong to the program, and so must not collide with what a driver adds to the source. */
import { type Chapter, opencl, rowsFor } from "../row.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Functions of C's library, of other GPU languages and of common headers, which kernels define for themselves. */
const FUNCTIONS = words(`
  memcpy memset memcmp strlen strcmp rand random abort exit malloc free puts putchar index time
  sinf sqrtf fabsf powf floorf labs y0 y1 j0 gamma isdigit toupper ffs lerp saturate frac rcp swap
  sort reduce scan atomicAdd syncthreads make_float4 init MIN MAX ABS CLAMP SWAP ROTL`);

/** Types that kernels define when they share code with the host. */
const TYPES = words(`
  int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t ssize_t wchar_t u8 u32 u64 byte
  real cl_int cl_uint cl_float cl_float4 dim3 vec3 FILE image_t dev_image_t dev_sampler_t`);

/** Keywords of C++, macros of GNU C, and names that could be those of a driver's own macros or variables. */
const VARIABLES = words(`
  class new delete this template namespace operator virtual public friend try catch and or not xor
  using export mutable explicit typename linux unix i386 near far shared device threadIdx blockIdx
  blockDim gridDim warpSize errno_value local_id group_id work_dim printf_buffer I PI INTTYPE
  TRUE FALSE EPSILON CLANG_MAJOR LLVM_VERSION`);

/** Built-in functions, whose names an inner scope may take for something else. */
const BUILT_INS = words(
  "min max step length distance dot cross sign mix select all any exp round rotate normalize",
);

/** Macros that hosts pass with `-D`. A driver's header could have parameters or members of these names. */
const OPTIONS = words(`
  a b c d e f i j k m n p r s v w x y z A B C K M N T X Y TYPE NAME SIZE WIDTH HEIGHT DEBUG NDEBUG
  REAL VECTOR INLINE OVERLOADABLE width height depth size count offset stride data value val ptr
  image coord color sampler format order mode scope dim src dst mask event`);

export const NAMES: Chapter = {
  name: "names",
  description: "A program's functions, types and variables can have any name that is not reserved.",
  isFrontEnd: true,
  sections: [
    opencl("Keywords", "keywords", {
      ...rowsFor(
        FUNCTIONS,
        (
          name,
        ) => [`function_${name}`, [`static int ${name}(int x) { return 3 * x + 1; }`, "", {
          [`${name}(two)`]: 7,
        }]],
      ),
      ...rowsFor(
        TYPES,
        (
          name,
        ) => [`type_${name}`, [`typedef struct { char own[3]; } ${name};`, "", {
          [`sizeof(${name})`]: 3,
        }]],
      ),
      ...rowsFor(
        VARIABLES,
        (name) => [`variable_${name}`, [`constant int ${name} = 5;`, "", { [`${name} + one`]: 6 }]],
      ),
      ...rowsFor(
        BUILT_INS,
        (
          name,
        ) => [`shadowed_${name}`, [`struct { int ${name}; } s = {one}; int ${name} = two;`, {
          [`s.${name} + ${name}`]: 3,
        }]],
      ),
      builtInNameAsToken: [
        "#define $JOIN(a, b) a ## b\n#define $NAMED(a, b) $JOIN(a, b)",
        "int reduce_max = two;",
        { "$NAMED(reduce_, max)": 2 },
      ],
      macroNamedAsBuiltIn: [
        "#undef clamp\n#define clamp(x) ((x) + 40)",
        "int x = clamp(two);\n#undef clamp",
        { x: 42 },
      ],
    }),
  ],
};

export const DEFINES: Chapter = {
  name: "defines",
  description: "A macro that is defined with -D can have any name that is not reserved.",
  isFrontEnd: true,
  sections: [
    opencl(
      "Macros from the build options",
      "preprocessor-directives-and-macros",
      rowsFor(
        OPTIONS,
        (name) => [`macro_${name}`, ["", "", { [`${name} + one`]: 8 }, `-D${name}=7`]],
      ),
    ),
  ],
};
