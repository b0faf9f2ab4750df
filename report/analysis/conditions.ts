/** What failed subcases share that passed ones lack. It is read from the segments of their ids. */
import { formatFew } from "../../base/format.ts";

/** The ids of some failed subcases, and of the passed ones of the same families of cases. */
export interface Contrast {
  failed: readonly string[];
  passed: readonly string[];
}

/** A subcase's value in each dimension, such as `type`, `width=` or its first label. */
type Traits = Map<string, string>;

/** Every failure has one of these values in a dimension. */
interface Condition {
  dimension: string;
  values: string[];
}

/** A built-in's case through SPIR-V has this before the id that it has in OpenCL C. */
const THROUGH_SPIRV = /^spirv\/(?=(math|integer|relational|common|convert)\/)/;
const INTEGER_BITS = new Map([["char", 8], ["short", 16], ["int", 32], ["long", 64]]);
const TYPE = /^(u?(char|short|int|long)|half|float|double)$/;
/** These axes only number seeded samples. */
const SAMPLE = /^(part|kernel|sequence|graph)=\d+$/;
const MOST_VALUES = 3;

const segmentsOf = (id: string): string[] => id.replace(THROUGH_SPIRV, "").split("/");

/** The family of a case, such as `math/cosh` for `math/cosh/float` and `spirv/math/cosh`. */
export const familyOf = (id: string): string => segmentsOf(id).slice(0, 2).join("/");

function typeTraits(type: string): [string, string][] {
  const bits = INTEGER_BITS.get(type.replace(/^u/, ""));
  if (!bits) return [["type", type]];
  const sign = type.startsWith("u") ? "unsigned" : "signed";
  return [["type", type], ["bits", `${bits}-bit integers`], ["sign", `${sign} integers`]];
}

function traitsOf(id: string): Traits {
  let labels = 0;
  const traits = segmentsOf(id).slice(2).flatMap((segment): [string, string][] => {
    if (SAMPLE.test(segment)) return [];
    if (TYPE.test(segment)) return typeTraits(segment);
    const [axis, value] = segment.split("=");
    if (axis === "width" && value) {
      return [["width", value], ["shape", value === "1" ? "scalars" : "vectors"]];
    }
    return [[value ? `label ${axis}=` : `label ${labels++}`, segment]];
  });
  return new Map([...traits, ["language", THROUGH_SPIRV.test(id) ? "SPIR-V" : "OpenCL C"]]);
}

const meets = (traits: Traits, { dimension, values }: Condition): boolean =>
  values.includes(traits.get(dimension)!);

const isSingle = ({ values }: Condition): boolean => values.length === 1;

/** Whether a condition rules out some pass. A list of values must rule out another value, not just the lack of one. */
function isTelling(condition: Condition, passing: readonly Traits[]): boolean {
  return passing.some((each) =>
    !meets(each, condition) && (isSingle(condition) || each.has(condition.dimension))
  );
}

function conditionsOf(failing: readonly Traits[]): Condition[] {
  return [...failing[0].keys()]
    .filter((dimension) => failing.every((each) => each.has(dimension)))
    .map((dimension) => ({
      dimension,
      values: [...new Set(failing.map((each) => each.get(dimension)!))],
    }))
    .filter(({ values }) => values.length <= MOST_VALUES);
}

/** A trait that all the failures of a contrast have. */
export interface SharedTrait {
  /** Such as `width 16`. */
  name: string;
  /** Some pass lacks it. */
  isTelling: boolean;
  /** About half of all subcases have it, as they do `shape vectors`. */
  isBroad: boolean;
}

/** The traits that all the failures have. */
export function sharedTraits({ failed, passed }: Contrast): SharedTrait[] {
  const passing = passed.map(traitsOf);
  return conditionsOf(failed.map(traitsOf)).filter(isSingle).map((condition) => ({
    name: `${condition.dimension} ${condition.values[0]}`,
    isTelling: isTelling(condition, passing),
    isBroad: ["shape", "sign", "language"].includes(condition.dimension),
  }));
}

const listed = (values: readonly string[]): string => formatFew(values, values.length);

/** Such as `float16`, `vectors of long and ulong` or `widths 8 and 16`. */
function describeOperands(
  shared: readonly Condition[],
  passing: readonly Traits[],
  isOneFamily: boolean,
): string {
  const find = (wanted: string): Condition | undefined =>
    shared.find(({ dimension }) => dimension === wanted);
  const telling = (dimension: string, among: readonly Traits[] = passing): string[] => {
    const condition = find(dimension);
    return condition && isTelling(condition, among) ? condition.values : [];
  };
  const [shape] = telling("shape").length === 1 ? telling("shape") : [];
  const [typeClass] = [telling("bits"), telling("sign")].filter(({ length }) => length === 1);
  const types = telling("type").length > 0 ? telling("type") : typeClass ?? [];
  // A quick run draws one vector width for each case, so one case says nothing of the other widths.
  const vectors = passing.filter((each) => each.get("shape") === "vectors");
  const isOneWidth = find("width")?.values.length === 1;
  const widths = telling("width", isOneWidth && !isOneFamily ? passing : vectors)
    .toSorted((a, b) => Number(a) - Number(b));
  if (widths.length === 0 || widths.includes("1")) {
    return [shape, listed(types)].filter(Boolean).join(" of ");
  }
  const vectorTypes = isOneWidth && find("type")?.values.map((type) => type + widths[0]);
  if (vectorTypes) return listed(vectorTypes);
  const atWidths = `${isOneWidth ? "width" : "widths"} ${listed(widths)}`;
  return types.length > 0 ? `${listed(types)} at ${atWidths}` : atWidths;
}

/** Such as `"RGBA/UNORM_INT8"`, or `"clamp" and "repeat"` if nothing passes with either. */
function describeLabels(shared: readonly Condition[], passing: readonly Traits[]): string {
  const labels = shared.filter((condition) =>
    condition.dimension.startsWith("label") && isTelling(condition, passing)
  );
  const sole = labels.filter(isSingle).map(({ values }) => values[0]);
  const several = labels.find((condition) => !passing.some((each) => meets(each, condition)));
  const shown = sole.length > 0 ? [sole.join("/")] : several?.values ?? [];
  return listed(shown.map((label) => `"${label}"`));
}

/** Such as `only float16, from SPIR-V`. It is empty if nothing tells the failures from the passes. */
export function describeCondition({ failed, passed }: Contrast): string {
  const failing = failed.map(traitsOf);
  const shared = conditionsOf(failing);
  const languages = new Set(failing.map((each) => each.get("language")));
  // SPIR-V takes only a sample of the types, so its failures are held against its own passes.
  const passing = passed.map(traitsOf).filter((each) => languages.has(each.get("language")));
  const isOnlySpirv = !languages.has("OpenCL C") && passing.length < passed.length;
  const parts = [
    describeOperands(shared, passing, new Set(failed.map(familyOf)).size === 1),
    // The id of a lone failure is shown, and has its labels.
    failed.length > 1 && describeLabels(shared, passing),
    isOnlySpirv && "from SPIR-V",
  ].filter(Boolean);
  return parts.length > 0 ? `only ${parts.join(", ")}` : "";
}
