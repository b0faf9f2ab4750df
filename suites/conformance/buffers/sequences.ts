/** Running commands against the model, and shrinking those that fail. */
import { type BuiltInSubcase, Failure, type Fixture, formatCount } from "../../../runner/mod.ts";
import { shorterLists, shrink } from "../../kit/checks/shrink.ts";
import { pick, times } from "../../kit/numbers/inputs.ts";
import { type Command, type Kind, KINDS } from "./commands.ts";
import {
  type Allocation,
  describeAllocation,
  type Layout,
  ModelledMemory,
  plainStage,
  randomLayout,
  type Stage,
  type WrongBytes,
} from "./world.ts";

const COMMANDS_IN_A_SEQUENCE = 40;

/** Runs each command once. */
export function performInTurn(world: ModelledMemory, commands: readonly Command[]): void {
  for (const command of commands) command.run(world);
}

/** Where and how a sequence runs. Default: once, on the fixture's queue. */
export interface Setting {
  stage?: Stage;
  perform?: typeof performInTurn;
}

/**
 * Fails unless the commands leave every byte as the model predicts. The message has the sequence
 * reduced to the fewest commands that still fail.
 */
function checkCommands(
  t: Fixture,
  layout: Layout,
  commands: readonly Command[],
  { stage = plainStage(t), perform = performInTurn }: Setting = {},
): void {
  let found: WrongBytes | undefined;
  function fails(some: readonly Command[]): boolean {
    t.step();
    using world = new ModelledMemory(stage, layout, t.random.fork("contents"));
    perform(world, some);
    const mismatch = world.firstMismatch();
    found = mismatch ?? found;
    return mismatch !== undefined;
  }
  if (!fails(commands)) return;
  const shortest = shrink(commands, shorterLists, fails);
  // The last try has passed, and a reproducer is made from the calls that came last.
  fails(shortest);
  const { first, wrong, total } = found!;
  const example = `${first.what} is ${first.actual}, not ${first.expected}`;
  const when = shortest.length > 0
    ? `after ${formatCount(shortest.length, "command")}`
    : "without any command";
  const lines = [
    ...layout.allocations.map((each, n) => `${"ABCD"[n]} is ${describeAllocation(each)}`),
    ...shortest.map(({ text }) => text),
  ];
  throw new Failure([`${example}, ${when}`, ...lines].join("\n  "), [first], {
    kind: "wrong-value",
    example,
    wrong,
    total,
  });
}

/** On NVIDIA 580, even a migration that succeeds can crash a later command of the process. */
const restartPolicy = (kinds: readonly Kind[]): Pick<BuiltInSubcase, "damagesWorker"> =>
  kinds.includes(KINDS.migrate) ? { damagesWorker: "always" } : {};

/** Checks one seeded sequence of commands, on two of some allocations. */
export function checkSequence(
  t: Fixture,
  kinds: readonly Kind[],
  allocations: readonly Allocation[],
  setting?: Setting,
): void {
  const { random } = t;
  const layout = randomLayout(t, times(2, () => pick(random, allocations)));
  const wholes = layout.views.filter(({ offset }) => offset === 0);
  const commands = times(COMMANDS_IN_A_SEQUENCE, (turn) => {
    const kind = pick(random, kinds);
    // On a sub-buffer it crashes PoCL 3.1, which would end every sequence. Its own case covers that.
    const views = kind === KINDS.copyRect ? wholes : layout.views;
    return kind.draw({ random, views, blocks: random.float() < 0.4, turn });
  });
  checkCommands(t, layout, commands, setting);
}

/**
 * Seeded sequences of any commands, on any two allocations. Migrations come only in the last few, since
 * they crash NVIDIA's driver, and would hide all else.
 */
export function sequenceSubcases(
  t: Fixture,
  kinds: readonly Kind[],
  allocations: readonly Allocation[],
): BuiltInSubcase[] {
  const count = t.device.type === "simulator" ? 8 : t.level === "full" ? 2000 : 48;
  const staying = kinds.filter((kind) => kind !== KINDS.migrate);
  const migrating = staying.length === kinds.length ? 0 : t.level === "full" ? 16 : 3;
  t.note(`${formatCount(count + migrating, "sequence")} of ${COMMANDS_IN_A_SEQUENCE} commands`);
  const some = (name: string, length: number, own: readonly Kind[]): BuiltInSubcase[] =>
    times(length, (n) => ({
      key: `${name}=${n}`,
      ...restartPolicy(own),
      run: (t) => checkSequence(t, own, allocations),
    }));
  return [...some("sequence", count, staying), ...some("migrating", migrating, kinds)];
}

/** A few commands of one kind: on whole allocations and on parts of them, blocking or not. */
export function* directedSubcases(
  kind: Kind,
  label: string,
  allocation: Allocation,
  settingFor?: (t: Fixture) => Setting,
): Generator<BuiltInSubcase> {
  for (const part of ["whole", "part"]) {
    for (const blocks of kind.host ? [true, false] : [false]) {
      yield {
        key: [label, part, ...kind.host ? [blocks ? "blocking" : "background"] : []].join("/"),
        ...restartPolicy([kind]),
        run(t): void {
          const layout = randomLayout(t, [allocation, allocation]);
          const views = layout.views.filter(({ offset }) => (offset === 0) === (part === "whole"));
          checkCommands(
            t,
            layout,
            times(8, (turn) => kind.draw({ random: t.random, views, blocks, turn })),
            settingFor?.(t),
          );
        },
      };
    }
  }
}
