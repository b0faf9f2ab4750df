/** The memory model: litmus tests for each order and scope. No work-item waits for another. */
import { type Buffer, BuildError } from "../../../ffi/mod.ts";
import {
  check,
  type Fixture,
  formatNumber,
  needsCompiler,
  prefersSmall,
  type Subcase,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expectValue, failValue } from "../../kit/checks/expect.ts";
import { groupSize, powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsC11, needsLocalMemory } from "../../kit/device/requirements.ts";
import { openclApi } from "../../kit/specification.ts";
import {
  decodeOutcome,
  LARGEST_GROUP,
  LOCAL_BYTES,
  OUTCOME_CODES,
  printLitmus,
  STRESS_WORDS,
} from "./kernel.ts";
import { interleavedOutcomes, type Outcome, type Shape, SHAPES } from "./shapes.ts";
import {
  isClaimed,
  keyOf,
  listVariants,
  spansGroups,
  type Variant,
  withoutOrdering,
} from "./variants.ts";

/** The instances of one launch, and the launches of one test. A GPU needs many, to have work-groups that overlap. */
const INSTANCES = { gpu: 2 ** 17, other: 2 ** 12 };
const LAUNCHES = { quick: 8, full: 512 };

/** What one test has seen. */
interface Observation {
  instances: number;
  weak: number;
  /** A weak outcome, in words. */
  example?: string;
}

/** The variants that a device runs: those that it claims, and those across its groups, which it may compile all the same. */
function variantsOn({ device }: Fixture, shape: Shape): Variant[] {
  return listVariants(shape).filter((variant) =>
    isClaimed(device, variant) ||
    variant.scope === "device" && isClaimed(device, { ...variant, scope: "work_group" })
  );
}

/** Variants share a program with their like in all cases, since compiling is the cost. */
function programFor(t: Fixture, variant: Variant): Variant[] {
  const kindOf = (each: Variant): string => `${each.hasFences} ${isClaimed(t.device, each)}`;
  const alike = Object.values(SHAPES).flatMap((shape) => variantsOn(t, shape)).filter((each) =>
    kindOf(each) === kindOf(variant)
  );
  const all = prefersSmall(t) ? [variant] : alike;
  return [
    ...new Map([...all, ...all.map(withoutOrdering)].map((each) => [identityOf(each), each]))
      .values(),
  ];
}

const identityOf = (variant: Variant): string => `${variant.shape.threads} ${keyOf(variant)}`;

function observe(
  t: Fixture,
  variant: Variant,
  program: readonly Variant[],
  source: string,
): Observation {
  const [litmus, tally] = ["litmus", "tally"].map((name) =>
    t.kernel(source, name, `-w ${languageFlag(t.device)}`)
  );
  const local = Math.min(groupSize(t, litmus, LARGEST_GROUP), groupSize(t, tally, LARGEST_GROUP));
  const global = Math.min(
    INSTANCES[t.device.type === "gpu" ? "gpu" : "other"],
    powerOfTwo(t.memory.budget / 32),
  );
  const zeros = (words: number): Buffer => {
    const buffer = t.context.createBuffer(4 * words);
    t.queue.fill(buffer, Uint32Array.of(0));
    return buffer;
  };
  const memory = [zeros(global), zeros(global), zeros(2 * global)];
  const stress = zeros(STRESS_WORDS);
  const counts = zeros(OUTCOME_CODES + 1);
  const arm = program.findIndex((each) => identityOf(each) === identityOf(variant));
  for (let launch = 0; launch < LAUNCHES[t.level]; launch++) {
    // Partners in nearby groups are more likely to run at the same time than any two are.
    const mask =
      (spansGroups(variant) ? Math.min(global, local << t.random.integer(1, 9)) : local) - 1;
    const permutation = [t.random.uint32() % 2 ** 20 | 1, t.random.uint32() % 2 ** 20, mask];
    t.queue.run(
      litmus,
      [...memory, stress, ...permutation, Number(variant.space === "local"), arm],
      { global, local },
    );
    t.queue.run(tally, [...memory, counts], { global, local });
  }
  const seen = [...t.queue.read(counts, new Uint32Array(OUTCOME_CODES + 1))];
  const instances = global * LAUNCHES[t.level];
  expectValue(
    t,
    "the number of instances that were counted",
    instances,
    seen.reduce((a, b) => a + b),
  );
  const allowed = new Set(interleavedOutcomes(variant.shape.threads).map(describeOutcome));
  const weak = seen.map((count, code) => ({
    count,
    text: code < OUTCOME_CODES
      ? describeOutcome(decodeOutcome(code))
      : "a value that nothing stores",
  }))
    .filter(({ count, text }) => count > 0 && !allowed.has(text));
  return {
    instances,
    weak: weak.reduce((sum, { count }) => sum + count, 0),
    example: weak[0]?.text,
  };
}

const describeOutcome = ({ r0, r1, x, y }: Outcome): string =>
  `r0 = ${r0}, r1 = ${r1}, x = ${x}, y = ${y}`;

function* litmusSubcases(owner: Fixture, shape: Shape): Generator<Subcase> {
  const counts: Record<string, { ordered: number; unordered: number; isClaimed: boolean }> = {};
  let instances = 0;
  for (const variant of variantsOn(owner, shape)) {
    const key = keyOf(variant);
    const isJudged = isClaimed(owner.device, variant);
    yield {
      key,
      run(t): void {
        const program = programFor(t, variant);
        const source = printLitmus(program);
        try {
          const [ordered, unordered] = [variant, withoutOrdering(variant)].map((each) =>
            observe(t, each, program, source)
          );
          counts[key] = { ordered: ordered.weak, unordered: unordered.weak, isClaimed: isJudged };
          instances = ordered.instances;
          if (!isJudged || ordered.weak === 0) return;
          const threads = shape.threads.map((accesses) => accesses.join("; ")).join(" ‖ ");
          const message = `${formatNumber(ordered.weak)} of ${
            formatNumber(instances)
          } instances of ${threads} end with a forbidden outcome, such as ${ordered.example}`;
          failValue(t, "the number of forbidden outcomes", 0, ordered.weak, message);
        } catch (error) {
          if (!isJudged && error instanceof BuildError) {
            t.skip("the device neither claims nor compiles this scope");
          }
          throw error;
        }
      },
    };
  }
  owner.record({ instances, weakOutcomes: counts });
  const judged = Object.values(counts).filter((each) => each.isClaimed);
  const sensitive = judged.filter(({ unordered }) => unordered > 0).length;
  owner.note(
    `${
      formatNumber(instances)
    } instances each; without its ordering, ${sensitive} of ${judged.length} tests would fail on this device`,
  );
  for (const [key, { ordered, unordered, isClaimed }] of Object.entries(counts)) {
    if (!isClaimed) {
      owner.note(
        `beyond its claims, ${key} shows ${formatNumber(ordered)} weak outcomes, and ${
          formatNumber(unordered)
        } without its ordering`,
      );
    }
  }
}

export const litmus: Suite = builtInSuite(
  "litmus",
  Object.entries(SHAPES).flatMap(([name, shape]) =>
    check(name, {
      description: shape.claim,
      specification: openclApi("memory-ordering-rules"),
      requires: (device) =>
        needsCompiler(device) || needsC11(device) || needsLocalMemory(device, LOCAL_BYTES) ||
        !listVariants(shape).some((variant) => isClaimed(device, variant)) &&
          `the device does not claim the order ${shape.needs}`,
      subcases: (t) => litmusSubcases(t, shape),
    }).map((each) => ({ ...each, affinity: "litmus" }))
  ),
);
