/** The full level's sweep: the device screens very many results, and the host judges the suspects. */
import { type Buffer, BuildError } from "../../../ffi/mod.ts";
import { type Fixture, formatNumber } from "../../../runner/mod.ts";
import { powerOfTwo } from "../device/launch_sizes.ts";
import { limit } from "../device/limits.ts";
import { needsType } from "../device/requirements.ts";
import { LEAST_SLICE } from "../device/slices.ts";
import { times } from "../numbers/inputs.ts";
import { runEach } from "../patterns/tally.ts";
import { Assessment } from "./assessment.ts";
import type { VariantBatches } from "./batches.ts";
import type { Screen } from "./built_in_row.ts";
import { Columns, GUARD, paddedCount, type Tuple, TUPLE_MULTIPLE, tupleBytes } from "./columns.ts";
import type { Judge } from "./judge.ts";
import { evaluate, launch } from "./launch.ts";
import { narrowed } from "./one_vector.ts";
import { DeviceScreen, type SweepBlock, UnprovedScreen } from "./screen.ts";
import { Suspects } from "./suspects.ts";
import { SweepInputs } from "./sweep_inputs.ts";
import { InputTable } from "./table.ts";

/** Inputs that the host judges by itself: where there is no screen, and where one cannot be used. */
const ON_THE_HOST = 2 ** 16;
const IN_PLACE_OF_A_SCREEN = 2 ** 20;
/** Tuples in one of the host's tables. */
const TABLE_SIZE = 32 * TUPLE_MULTIPLE;

/** What a sweep works on. */
export interface SweepSubject {
  judge: Judge;
  batches: VariantBatches;
  /** The tuples of the quick level. */
  listed: readonly Tuple[];
}

/** What a sweep covered. */
export interface Coverage {
  inputs: number;
  exhaustive: boolean;
  /** Why the screen was not used, if the row has one. */
  unscreened?: string;
}

function sweepOnHost(
  t: Fixture,
  subject: SweepSubject,
  inputs: SweepInputs,
  assessments: readonly Assessment[],
): void {
  for (let first = 0; first < inputs.length; first += TABLE_SIZE) {
    const count = Math.min(TABLE_SIZE, inputs.length - first);
    const table = new InputTable(subject.judge, times(count, (n) => inputs.at(first + n)));
    for (const assessment of assessments) {
      const { variant } = assessment;
      t.step();
      const arm = subject.batches.get(variant);
      table.judge(evaluate(t, variant, arm, table.inputs, table.count), assessment);
    }
  }
}

/** Fails unless the device has made the inputs that the host would. */
function checkInputs(
  t: Fixture,
  { overload }: Judge,
  inputs: SweepInputs,
  { input, first, count, valid }: SweepBlock,
): void {
  const columns = new Columns(overload.inputs, count);
  for (const index of [t.random.integer(0, valid - 1), valid - 1]) {
    const made = columns.cells.map((cell) => {
      const range = { offset: columns.offsetOf(index, cell) };
      const { buffer } = t.queue.read(input, new Uint8Array(cell.type.bytes), range);
      return cell.type.read(new DataView(buffer), 0);
    });
    if (inputs.at(first + index).every((value, n) => Object.is(value, made[n]))) continue;
    t.fail(`the kernel that makes the inputs did not make input ${first + index}`);
  }
}

/** Throws unless the screen finds wrong results that are planted in a block which had none. */
function plantErrors(
  t: Fixture,
  { overload }: Judge,
  screen: DeviceScreen,
  tupleAt: (index: number) => Tuple,
  block: SweepBlock,
): void {
  const columns = new Columns(overload.outputs, block.count, GUARD);
  const places = new Set([
    ...times(3, () => t.random.integer(0, block.valid - 1)),
    block.valid - 1,
  ]);
  const originals: { offset: number; bytes: Uint8Array<ArrayBuffer> }[] = [];
  let planted = 0;
  for (const index of places) {
    const wrong = screen.resultsFor(tupleAt(index), index)?.wrong;
    if (!wrong) continue;
    planted++;
    columns.cells.forEach((cell, n) => {
      const offset = columns.offsetOf(index, cell);
      const bytes = new Uint8Array(cell.type.bytes);
      originals.push({ offset, bytes: t.queue.read(block.output, bytes.slice(), { offset }) });
      cell.type.write(new DataView(bytes.buffer), 0, wrong[n]);
      t.queue.write(block.output, bytes, { offset });
    });
  }
  const found = screen.count(block).wrong;
  if (found !== planted) {
    throw new UnprovedScreen(`it counted ${found} of ${planted} planted errors`);
  }
  for (const { offset, bytes } of originals) t.queue.write(block.output, bytes, { offset });
}

/** The number of tuples that the device takes at a time. */
function blockSize(t: Fixture, { overload }: Judge, length: number): number {
  const inputBytes = tupleBytes(overload.inputs);
  const outputBytes = tupleBytes(overload.outputs);
  const room = Math.min(
    t.device.type === "gpu" ? 2 ** 29 : 2 ** 22,
    t.memory.budget / (inputBytes + 2 * outputBytes),
    limit(t, "maxMemAllocSize") / (Math.max(inputBytes, outputBytes) + 1),
  );
  return Math.min(paddedCount(length), TUPLE_MULTIPLE * powerOfTwo(room / TUPLE_MULTIPLE));
}

/** Returns the number of suspects that the host has not seen. */
function sweepOnDevice(
  t: Fixture,
  { judge, batches, listed }: SweepSubject,
  rule: Screen,
  inputs: SweepInputs,
  assessments: readonly Assessment[],
): number {
  const { overload } = judge;
  const lacking = rule.needs && needsType(t.device, rule.needs);
  if (lacking) throw new UnprovedScreen(lacking);
  const screen = new DeviceScreen(t, judge, rule, inputs.source);
  screen.prove(listed);
  const generate = t.kernel(screen.source, "generate", "-w");
  const baseCount = paddedCount(inputs.bases.length);
  const bases = t.context.createBuffer(
    new Columns(overload.inputs, baseCount).encode(inputs.bases),
  );
  const size = blockSize(t, judge, inputs.length);
  const input = t.context.createBuffer(new Columns(overload.inputs, size).bytes);
  const [firstOutput, laterOutput]: Buffer[] = times(
    2,
    () => t.context.createBuffer(new Columns(overload.outputs, size, GUARD).bytes),
  );
  const suspects = new Suspects(t, screen, inputs);
  let unproved = assessments.slice(0, 2);

  for (let first = 0; first < inputs.length; first += size) {
    const valid = Math.min(size, inputs.length - first);
    const count = paddedCount(valid);
    const args = [input, count, first, bases, baseCount, inputs.bases.length, inputs.salt];
    runEach(t, generate, args, count, { least: LEAST_SLICE.builtIn }).release();
    const firstBlock: SweepBlock = { input, output: firstOutput, first, count, valid };
    checkInputs(t, judge, inputs, firstBlock);
    for (const assessment of assessments) {
      const { variant } = assessment;
      t.step(first === 0 ? `sweep ${variant.key}` : undefined);
      const block: SweepBlock = assessment === assessments[0]
        ? firstBlock
        : { ...firstBlock, output: laterOutput, earlier: firstOutput };
      launch(t, variant, batches.get(variant), input, block.output, count);
      if (suspects.judge(block, assessment) > 0 || !unproved.includes(assessment)) continue;
      plantErrors(t, judge, screen, (index) => inputs.at(first + index), block);
      unproved = unproved.filter((other) => other !== assessment);
    }
  }
  for (const { index, actual } of screen.worst()) assessments[0].add(inputs, index, actual);
  return suspects.unseen;
}

/** Sweeps every variant of an overload. Fails for the first that is wrong other than by a known bug. */
export function sweep(t: Fixture, subject: SweepSubject): Coverage {
  const { judge, batches, listed } = subject;
  const { row, type, variants } = judge.overload;
  const salt = t.random.uint32();
  const inputsUpTo = (most: number): SweepInputs =>
    new SweepInputs(judge.overload, listed, salt, Math.min(most, row.sweepLimit ?? Infinity));
  // Where a second result goes has no bearing on its value.
  const assessments = variants.filter(({ space }) => !space || space === "private")
    .map((variant) => new Assessment(t, judge, variant));
  for (const { variant } of assessments) batches.get(variant);

  const screen = inputsUpTo(ON_THE_HOST).exhaustive ? undefined : row.screen?.(type, judge.traits);
  let inputs = inputsUpTo(screen ? Infinity : ON_THE_HOST);
  let unscreened: string | undefined;
  let unseen = 0;
  try {
    if (screen) unseen = sweepOnDevice(t, subject, screen, inputs, assessments);
    else sweepOnHost(t, subject, inputs, assessments);
  } catch (error) {
    if (!(error instanceof UnprovedScreen || error instanceof BuildError)) throw error;
    unscreened = error instanceof BuildError ? "the device cannot build it" : error.message;
    inputs = inputsUpTo(IN_PLACE_OF_A_SCREEN);
    sweepOnHost(t, subject, inputs, assessments);
  }

  for (const assessment of assessments) {
    const { variant } = assessment;
    narrowed(t, judge, batches.get(variant), assessment).conclude(
      `${variant.code} at width ${variant.width}`,
      inputs.length,
      unseen > 0,
    );
  }
  if (unseen > 0) {
    t.warn(`a known bug gives so many wrong values that ${formatNumber(unseen)} were only sampled`);
  }
  return { inputs: inputs.length, exhaustive: inputs.exhaustive, unscreened };
}
