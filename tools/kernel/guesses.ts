/** Telling a kernel's faults from those that only clbench's own sizes and data cause. */
import { MiB } from "../../base/format.ts";
import { shellWord } from "../../base/shell.ts";
import { InputError } from "../../base/input.ts";
import { TYPES } from "../../suites/kit/numbers/types.ts";
import type { Analysis } from "../judge/analysis.ts";
import type { FaultsOf, Sifted } from "../judge/examination.ts";
import { type Launch, volumeOf } from "../judge/launch.ts";
import { leavesOf } from "../judge/layout.ts";
import type { Parameter } from "../judge/parameter.ts";
import type { Fault } from "../judge/simulation/faults.ts";
import { withWord } from "./arguments/mod.ts";

/** A launch that clbench has made up, and how to make others like it. */
export interface MadeUp {
  parameters: readonly Parameter[];
  /** The text of each `--arg`. */
  args: Readonly<Record<string, string>>;
  /** The parameters whose size, or whose data, the user has not given, and whether clbench may choose the size of a group. */
  guessed: { sizes: string[]; data: string[]; local: boolean };
  /** Throws an {@linkcode InputError} if an argument does not suit its parameter. */
  launchWith(args: Readonly<Record<string, string>>): Launch;
}

/** Words to add to some `--arg`, by parameter, or another size of group. */
interface Change {
  words?: Readonly<Record<string, string>>;
  local?: number[];
}

type Content = "bytes" | "integers" | "floats";

/** Data that an application might as well pass, and the faults that it may cure. */
interface OtherData {
  word: string;
  of: Content[];
  cures: Fault["kind"][];
}

/** The default integers are small, so they excuse an overflow only by the number of turns of a loop. */
const FEW_TURNS: OtherData = { word: "0..9", of: ["integers"], cures: ["overflow"] };

const OTHER_DATA: readonly OtherData[] = [
  { word: "permutation", of: ["bytes", "integers"], cures: ["race", "access", "image"] },
  { word: "1..99", of: ["bytes", "integers"], cures: ["operand", "conversion", "access"] },
  { word: "1..2", of: ["floats"], cures: ["operand", "conversion"] },
  { word: "zeros", of: ["bytes"], cures: ["overflow", "conversion"] },
  {
    word: "zeros",
    of: ["bytes", "integers", "floats"],
    cures: ["access", "image", "operand", "unset", "divergence"],
  },
];

/** Sizes of group that kernels are commonly written for, by the number of dimensions. */
const OTHER_GROUPS: readonly number[][][] = [
  [[256], [128], [32], [16]],
  [[16, 16], [32, 8], [4, 4]],
  [[8, 8, 4], [16, 16, 1], [2, 2, 2]],
];

/** A buffer grows at most this often, and to this size. */
const GROWTH = { rounds: 6, largest: 64 * MiB };

/** The most of a kernel's constants that are tried as data, or as the side of a group. */
const MOST_CONSTANTS = 4;
const LARGEST_GROUP = 256;

/** The distinct integers and characters above 1 in some code, the largest first. */
function constantsIn(code: string): number[] {
  const values = code.matchAll(/'(.)'|(?<![\w.])(0x[\da-f]+|\d+)[ul]*(?![\w.])/gi).map((
    [, character, digits],
  ) => character?.charCodeAt(0) ?? Number(digits));
  return [...new Set(values)].filter((value) => value > 1).sort((a, b) => b - a);
}

const isSameFault = (a: Fault, b: Fault): boolean =>
  a.what === b.what && `${a.lines}` === `${b.lines}`;

function holds(parameter: Parameter, content: Content): boolean {
  if (parameter.kind === "image") {
    return content === ((parameter.channels ?? "float") === "float" ? "floats" : "integers");
  }
  const layout = parameter.kind === "buffer" ? parameter.layout : undefined;
  if (!layout || layout.size === 1) return content === "bytes";
  return leavesOf(layout).some(({ type }) =>
    content === (TYPES[type].kind === "float" ? "floats" : "integers")
  );
}

/**
 * Whether an access is to the one element after a frame whose sides the user has given as arguments. No layout
 * needs that element, so a longer buffer would only hide the fault.
 */
function isJustPastFrame({ global, args, memories }: Launch, { bytes }: Fault): boolean {
  const { length } = memories[bytes!.memory].bytes;
  const stated = args.flatMap((each) =>
    each.kind === "value" ? each.bytes.reduceRight((value, byte) => 256 * value + byte, 0) : []
  );
  const sides = global.filter((side) => side > 1);
  return sides.length > 1 && sides.every((side) => stated.includes(side)) &&
    bytes!.end <= length + length / volumeOf(global);
}

/** Tries other guesses on one launch. */
export class Guesses {
  readonly #madeUp: MadeUp;
  readonly #analysis: Analysis;
  readonly #faultsOf: FaultsOf;
  /** The sizes that have proved too small so far, as larger ones. */
  #sizes: Record<string, string> = {};

  constructor(madeUp: MadeUp, analysis: Analysis, faultsOf: FaultsOf) {
    this.#madeUp = madeUp;
    this.#analysis = analysis;
    this.#faultsOf = faultsOf;
  }

  #argsWith({ words = {} }: Change): Record<string, string> {
    const args = { ...this.#madeUp.args };
    for (const [name, word] of [...Object.entries(this.#sizes), ...Object.entries(words)]) {
      args[name] = withWord(args[name], word);
    }
    return args;
  }

  /** The faults with a change. `undefined` if it does not suit the parameters, or Oclgrind cannot tell. */
  async #try(change: Change): Promise<readonly Fault[] | undefined> {
    try {
      const launch = this.#madeUp.launchWith(this.#argsWith(change));
      return await this.#faultsOf({
        ...launch,
        local: change.local ?? this.#analysis.launch.local,
      });
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  /** Such as `clbench has guessed the data of count; give it, as with --arg count=1..99`. */
  #advice(change: Change): string {
    const [sized, filled] = [this.#sizes, change.words ?? {}].map(Object.keys);
    const args = this.#argsWith(change);
    const guessed = [
      ...sized.length > 0 ? [`the size of ${sized.join(" and ")}`] : [],
      ...filled.length > 0 ? [`the data of ${filled.join(" and ")}`] : [],
      ...change.local ? ["the size of a group"] : [],
    ];
    const options = [
      ...[...new Set([...sized, ...filled])].map((name) =>
        `--arg ${shellWord(`${name}=${args[name]}`)}`
      ),
      ...change.local ? [`--local ${change.local}`] : [],
    ];
    return `clbench has guessed ${guessed.join(", and ")}; say what the kernel needs, as with ${
      options.join(" ")
    }`;
  }

  /** A larger size for each buffer or image of a guessed size that the faults run past. */
  #largerSizes(faults: readonly Fault[], factor: number): Record<string, string> {
    const { parameters, guessed } = this.#madeUp;
    const { launch } = this.#analysis;
    return Object.fromEntries(parameters.flatMap((parameter, n) => {
      const { name } = parameter;
      const argument = launch.args[n];
      if (!guessed.sizes.includes(name)) return [];
      if (
        argument.kind === "image" && !this.#sizes[name] &&
        faults.some(({ kind }) => kind === "image")
      ) {
        return [[name, argument.extent.map((side) => 2 * side + 16).join("x")]];
      }
      if (argument.kind !== "buffer" || parameter.kind !== "buffer") return [];
      const ends = faults.filter((fault) =>
        fault.kind === "access" && fault.bytes?.memory === argument.memory &&
        fault.bytes.end > argument.size && !isJustPastFrame(launch, fault)
      ).map(({ bytes }) => bytes!.end);
      const size = Math.min(factor * Math.max(...ends), GROWTH.largest);
      const stride = parameter.layout?.size ?? 1;
      return ends.length > 0
        ? [[name, stride > 1 ? `${Math.ceil(size / stride)}` : `${size}B`]]
        : [];
    }));
  }

  /** Enlarges what is too small, and returns the faults that are left. Without a simulation, none are. */
  async #grow(given: readonly Fault[]): Promise<readonly Fault[]> {
    let faults = given;
    for (let round = 0; round < GROWTH.rounds; round++) {
      const larger = this.#largerSizes(faults, round < 2 ? 1 : 2);
      if (Object.keys(larger).length === 0) return faults;
      if (Object.entries(larger).every(([name, size]) => this.#sizes[name] === size)) break;
      this.#sizes = { ...this.#sizes, ...larger };
      faults = await this.#try({}) ?? [];
    }
    return [];
  }

  /** Each other guess, with the kinds of fault that it may cure. */
  *#changes(faults: readonly Fault[]): Generator<Change & { cures: Fault["kind"][] }> {
    const { parameters, guessed } = this.#madeUp;
    const { launch: { global, local }, facts, parsed, code } = this.#analysis;
    // A constant in the faulty line, as in `table[text[i] - 'a']`, may be where the real data begins.
    const faultyCode = faults.flatMap(({ lines }) =>
      lines.map((line) => parsed?.sourceMap.lines[line - 1])
    ).join("\n");
    const constants = constantsIn(faultyCode).slice(0, MOST_CONSTANTS).map((value): OtherData => ({
      word: `${value}..${value}`,
      of: ["bytes", "integers"],
      cures: ["access", "operand"],
    }));
    const otherData = [...OTHER_DATA, ...facts?.hasLoops ? [FEW_TURNS] : [], ...constants];
    for (const { word, of, cures } of otherData) {
      const names = parameters.filter((each) =>
        guessed.data.includes(each.name) && of.some((content) => holds(each, content))
      );
      if (names.length > 0) {
        yield { words: Object.fromEntries(names.map(({ name }) => [name, word])), cures };
      }
    }
    if (!local || !guessed.local) return;
    const sides = constantsIn(code).filter((side) =>
      side ** global.length <= LARGEST_GROUP && global.every((size) => size % side === 0)
    );
    const named = sides.slice(0, MOST_CONSTANTS).map((side) => global.map(() => side));
    for (const other of [...named, ...OTHER_GROUPS[global.length - 1]]) {
      if (other.every((side, axis) => global[axis] % side === 0)) {
        yield { local: other, cures: ["access", "race", "unset", "divergence"] };
      }
    }
  }

  /** The change with only one of its parameters, if that alone removes the faults. */
  async #narrow(change: Change, faults: readonly Fault[]): Promise<Change> {
    const words = Object.entries(change.words ?? {});
    for (const [name, word] of words.length > 1 ? words : []) {
      const single = { words: { [name]: word } };
      const found = await this.#try(single);
      if (found && !found.some((each) => faults.some((fault) => isSameFault(each, fault)))) {
        return single;
      }
    }
    return change;
  }

  /** Keeps the faults that remain under every other guess. */
  async sift(given: readonly Fault[]): Promise<Sifted> {
    let faults = await this.#grow(given);
    if (faults.length === 0) return { advice: this.#advice({}) };
    // The other faults may follow from an arbitrary value.
    const causes = faults.filter(({ isUnspecified }) => isUnspecified);
    for (const { cures, ...change } of this.#changes(faults)) {
      const curable = faults.filter(({ kind }) => cures.includes(kind));
      const found = curable.length > 0 && await this.#try(change);
      // A size of group with faults of its own is not the one that the kernel was written for.
      const isNew = (each: Fault): boolean => !faults.some((fault) => isSameFault(each, fault));
      if (!found || (change.local && found.some(isNew))) continue;
      const isCured = (fault: Fault): boolean =>
        curable.includes(fault) || causes.some((each) => curable.includes(each));
      const left = faults.filter((fault) =>
        !isCured(fault) || found.some((each) => isSameFault(each, fault))
      );
      if (left.length === 0) return { advice: this.#advice(await this.#narrow(change, faults)) };
      faults = left;
    }
    return { faults };
  }
}
