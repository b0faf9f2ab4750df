/** The types and the variables of one generated kernel. */
import type { Random } from "../../runner/mod.ts";
import { pick, times } from "../kit/numbers/inputs.ts";
import { type ScalarType, TYPES } from "../kit/numbers/types.ts";
import type { Feature } from "./features.ts";
import { ARRAY_LENGTH, isUnsigned, type Type, typeFor, UINT, type Variable } from "./tree.ts";

const WIDTHS = [2, 3, 4, 4, 8, 16];
/** Signed and floating values begin small, so that most arithmetic on them stays exact. */
const SMALL = 61;
const LONG_ARRAY_LENGTHS = [16, 64, 256, 512];

/** A few types, `uint` first. A vector's own scalar is among them. */
export function chooseTypes(random: Random, features: ReadonlySet<Feature>): Type[] {
  const { char, uchar, short, ushort, int, uint, long, ulong, half, float, double } = TYPES;
  const optional: Partial<Record<Feature, ScalarType[]>> = {
    "narrow-integers": [char, uchar, short, ushort],
    long: [long, ulong],
    half: [half],
    float: [float],
    double: [double],
  };
  const further = Object.entries(optional).flatMap(([name, types]) =>
    features.has(name as Feature) ? pick(random, types) : []
  );
  const scalars = [uint, ...random.float() < 0.7 ? [int] : [], ...further];
  const vectors = features.has("vectors")
    ? times(random.integer(1, 2), () => typeFor(pick(random, scalars), pick(random, WIDTHS)))
    : [];
  return [...new Set([...scalars.map((scalar) => typeFor(scalar)), ...vectors])];
}

/** Some variables of each type, those that the features ask for, and `further` plain ones. */
export function chooseVariables(
  random: Random,
  features: ReadonlySet<Feature>,
  types: readonly Type[],
  further: number,
): Variable[] {
  const variables: Variable[] = [];
  function add(root: string, type: Type, more: Partial<Variable> = {}): Variable {
    const modulus = isUnsigned(type) ? pick(random, [undefined, undefined, 4, 100]) : SMALL;
    variables.push({
      root,
      members: [],
      type,
      storage: "private",
      number: variables.length,
      modulus,
      ...more,
    });
    return variables.at(-1)!;
  }
  const anyType = (): Type => pick(random, types);
  const narrowType = (): Type => pick(random, types.filter(({ lanes }) => lanes <= 4));
  const partly = (length: number): Partial<Variable> =>
    features.has("initialisers") && random.float() < 0.25
      ? { given: random.integer(0, length - 1) }
      : {};
  const plain = types.map((type) =>
    times(type === UINT ? 3 : 2, () => add(`v${variables.length}`, type))
  );
  if (features.has("arrays")) {
    add("array", pick(random, [UINT, narrowType()]), {
      length: ARRAY_LENGTH,
      ...partly(ARRAY_LENGTH),
    });
  }
  if (features.has("structs")) {
    for (const members of [["first"], ["inner", "x"], ["inner", "y"]]) {
      add("s", anyType(), { members, ...partly(1) });
    }
    if (features.has("arrays")) {
      for (const member of ["p", "q"]) {
        add("records", narrowType(), {
          members: [member],
          length: ARRAY_LENGTH,
          ...partly(ARRAY_LENGTH),
        });
      }
    }
  }
  if (features.has("unions")) {
    add("u", features.has("long") ? typeFor(TYPES.ulong) : UINT, {
      storage: "union",
      modulus: undefined,
    });
  }
  if (features.has("volatile")) add("changing", anyType(), { storage: "volatile" });
  if (features.has("const")) add("fixed", anyType(), { storage: "const" });
  if (features.has("constant-memory")) {
    add("table", typeFor(anyType().scalar), { storage: "constant", length: ARRAY_LENGTH });
  }
  if (features.has("pointers")) {
    const targets = pick(random, plain).slice(0, 2);
    add("p", targets[0].type, { storage: "pointer", targets });
    add("q", targets[0].type, { storage: "pointer", targets: targets.toReversed() });
  }
  if (features.has("global-stores")) {
    const { number } = add("cells", UINT, { storage: "global" });
    if (features.has("aliasing")) add("alias", UINT, { storage: "global", number });
  }
  if (features.has("large-kernels") && features.has("arrays")) {
    times(
      random.integer(1, 2),
      (n) =>
        add(`long_array${n}`, typeFor(anyType().scalar), {
          length: pick(random, LONG_ARRAY_LENGTHS),
        }),
    );
  }
  // Most are unsigned, since a long chain of other arithmetic soon overflows.
  const words = types.filter((type) => isUnsigned(type) && type.lanes <= 4);
  times(
    further,
    () => add(`v${variables.length}`, random.float() < 0.7 ? pick(random, words) : narrowType()),
  );
  return variables;
}
