/** Keeping what sets off a known bug, or an earlier finding, out of a kernel as that grows. */
import {
  type Construct,
  constructsIn,
  expressionConstructs,
  ofVariable,
  ownConstructs,
  type Specific,
} from "./constructs.ts";
import type { Feature } from "./features.ts";
import {
  allExpressions,
  allStatements,
  type Expression,
  ownExpressions,
  type Place,
  type Statement,
  type Tree,
  type Variable,
} from "./tree.ts";

/**
 * What sets a bug off:
 * - a feature, or one specific construct;
 * - some constructs in one kernel, joined by `+` as in a finding's key;
 * - `A into B`: an operand of the construct B contains the construct A, or reads a variable whose value does.
 *
 * A test checks the constructs' names, since a union of all their combinations takes TypeScript half a minute.
 */
export type Trigger = Feature | Specific | `${string}+${string}` | `${string} into ${string}`;

/** The numbers of the variables that a place can stand for. */
const numbersOf = ({ variable }: Place): number[] =>
  (variable.targets ?? [variable]).map(({ number }) => number);

const isMadeOf = (expression: Expression, construct: string): boolean =>
  expressionConstructs(expression).includes(construct as Construct);

/** One `A into B`, and the variables that have been given a value with A in it. */
class DataFlow {
  readonly name: string;
  readonly #from: string;
  readonly #to: string;
  #holders: ReadonlySet<number> = new Set();

  constructor(name: string) {
    this.name = name;
    [this.#from, this.#to] = name.split(" into ");
  }

  /** Whether some further statements have the flow, and the function that makes them part of the kernel. */
  follow(statements: readonly Statement[]): { isPresent: boolean; commit(): void } {
    const holders = new Set(this.#holders);
    const isOrigin = (each: Expression): boolean => isMadeOf(each, this.#from);
    const isHolder = (each: Expression): boolean =>
      each.kind === "place" && numbersOf(each).some((number) => holders.has(number));
    // In a loop, a later statement can give an earlier one its operand.
    for (let known = -1; known < holders.size;) {
      known = holders.size;
      for (const { place, value } of statements) {
        if (!place || !value || !(isHolder(value) || allExpressions(value).some(isOrigin))) {
          continue;
        }
        for (const number of numbersOf(place)) holders.add(number);
      }
    }
    const isPresent = statements.flatMap(ownExpressions).some((user) =>
      isMadeOf(user, this.#to) &&
      user.args.some((operand) =>
        allExpressions(operand).some((each) => isOrigin(each) || isHolder(each))
      )
    );
    return { isPresent, commit: () => void (this.#holders = holders) };
  }
}

/** Follows a kernel statement by statement, and refuses one that would complete a list of avoided constructs. */
export class TriggerFilter {
  readonly #avoided: readonly (readonly string[])[];
  readonly #flows: DataFlow[];
  #present: Set<string>;

  /** `tree` is the kernel before its first output and its first statement. */
  constructor(tree: Tree, avoided: readonly (readonly string[])[]) {
    this.#avoided = avoided;
    this.#flows = avoided.flat().filter((name) => name.includes(" into ")).map((name) =>
      new DataFlow(name)
    );
    this.#present = constructsIn(tree);
  }

  #isAvoided(present: ReadonlySet<string>): boolean {
    return this.#avoided.some((list) => list.every((name) => present.has(name)));
  }

  /** Makes a variable an output of the kernel, unless that is refused. */
  admitOutput(variable: Variable): boolean {
    const present = new Set([
      ...this.#present,
      ...ofVariable(variable).filter((name) => typeof name === "string"),
    ]);
    if (this.#isAvoided(present)) return false;
    this.#present = present;
    return true;
  }

  /** Returns the function that makes a statement part of the kernel, or `undefined` if the statement is refused. */
  offer(statement: Statement): (() => void) | undefined {
    const statements = [...allStatements([statement])];
    const followed = this.#flows.map((flow) => flow.follow(statements));
    const present = new Set([
      ...this.#present,
      ...statements.flatMap(ownConstructs),
      ...this.#flows.filter((_, n) => followed[n].isPresent).map(({ name }) => name),
    ]);
    if (this.#isAvoided(present)) return undefined;
    return () => {
      this.#present = present;
      for (const { commit } of followed) commit();
    };
  }
}
