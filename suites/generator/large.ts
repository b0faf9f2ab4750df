/**
 * The statements of a large kernel, in which registers spill. Nearly all of them add to a variable and do not
 * replace it, so that every value stays live and no statement is dead.
 */
import type { Random } from "../../runner/mod.ts";
import { pick, randomValue, times } from "../kit/numbers/inputs.ts";
import { constant, narrowed, operation, type Palette } from "./expressions.ts";
import { StatementGenerator, TOP_LEVEL } from "./statements.ts";
import {
  type Expression,
  isPlain,
  isUnsigned,
  type Place,
  placeOf,
  type Statement,
  type Variable,
} from "./tree.ts";

const ROUNDS = { least: 8, most: 64 };
const STATE_WORDS = { least: 4, most: 16 };
const CALL_DEPTH = { least: 4, most: 12 };
/** The statements that may have a barrier. Some compilers take exponential time for many of those. */
const MOST_UNIFORM = 6;

/** The rounds of a hash function: the same few steps each time, with other constants, on a state that rotates. */
function* drawRounds(random: Random, palette: Palette): Generator<Statement> {
  const words = palette.variables.filter((each) => isPlain(each) && isUnsigned(each.type));
  const { type } = pick(random, words);
  const alike = words.filter((each) => each.type === type);
  const state = alike.slice(random.integer(0, Math.max(0, alike.length - STATE_WORDS.most)))
    .slice(0, random.integer(STATE_WORDS.least, STATE_WORDS.most));
  const generator = new StatementGenerator(random, narrowed(palette, state));
  const steps = times(random.integer(1, 4), () => generator.accumulation(type));
  for (let round = random.integer(ROUNDS.least, ROUNDS.most); round > 0; round--) {
    const next = (variable: Variable): Variable =>
      state.includes(variable) ? state[(state.indexOf(variable) + round) % state.length] : variable;
    const rotated = (each: Expression): Expression => ({
      ...each,
      ...each.kind === "place" && { variable: next(each.variable) },
      args: each.args.map(rotated),
    });
    for (const { place, value } of steps) {
      yield { kind: "assign", place: rotated(place!) as Place, value: rotated(value!), blocks: [] };
    }
    const place = placeOf(next(state[0]));
    const key = constant(type, randomValue(type.scalar, random) as bigint);
    yield { kind: "assign", place, value: operation("add", place, key), blocks: [] };
  }
}

/** Statements without end. */
export function* drawLargeStatements(random: Random, palette: Palette): Generator<Statement> {
  const generator = new StatementGenerator(random, palette);
  for (let uniform = 0;;) {
    const lot = random.float();
    if (lot < 0.01) yield* drawRounds(random, palette);
    else if (lot < 0.025 && palette.features.has("calls")) {
      yield generator.callChain(random.integer(CALL_DEPTH.least, CALL_DEPTH.most));
    } else if (lot < 0.08) {
      yield generator.draw({
        ...TOP_LEVEL,
        isUniform: random.float() < 0.3 && uniform++ < MOST_UNIFORM,
      });
    } else yield generator.accumulation(pick(random, palette.variables).type);
  }
}
