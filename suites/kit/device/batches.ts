/** Compiling the code of many subcases as one program, and in smaller ones where that fails. */
import { BuildError } from "../../../ffi/mod.ts";
import { type Fixture, hasCrashed, prefersSmall, retryingOnCrash } from "../../../runner/mod.ts";

/** What is to be compiled, and how. `Item` is the code of one subcase. */
export interface BatchPlan<Item, Compiled> {
  /** The items of this case. */
  own: readonly Item[];
  /** The items of all the cases that are compiled with this one, if there are any. */
  shared?: readonly Item[];
  /** Which of `scope` go into one program with `item`. Default: all. */
  batchFor?(item: Item, scope: readonly Item[]): readonly Item[];
  /** Builds one program, and returns what each item needs to be launched. */
  compile(items: readonly Item[]): Compiled[];
}

function buildErrorOf(build: () => unknown): BuildError | undefined {
  try {
    build();
  } catch (error) {
    if (error instanceof BuildError) return error;
    throw error;
  }
}

/**
 * The programs of one case. Compiling costs far more than running, so it begins with the largest batch.
 * After a build error or a crash it takes the case's own items, and then each item alone.
 */
export class Batches<Item extends { id: string }, Compiled> {
  readonly #t: Fixture;
  readonly #plan: BatchPlan<Item, Compiled>;
  /** The scopes that have not failed yet, the largest first. */
  readonly #scopes: ("shared" | "own")[];
  readonly #compiled = new Map<string, Compiled>();
  /** The error of a batch that did not build although none of its items is the cause. */
  #unexplained: BuildError | undefined;

  constructor(t: Fixture, plan: BatchPlan<Item, Compiled>) {
    this.#t = t;
    this.#plan = plan;
    this.#scopes = (["shared", "own"] as const).filter((scope) =>
      plan[scope] && !prefersSmall(t) && !hasCrashed(t, `${scope} batch`)
    );
  }

  /** Compiles an item, with as many others as can be. Throws if it does not build alone. */
  get(item: Item): Compiled {
    while (!this.#compiled.has(item.id)) {
      const [scope] = this.#scopes;
      if (scope) this.#tryBatch(item, scope);
      else this.#compile([item]);
    }
    return this.#compiled.get(item.id)!;
  }

  /** Call it after the subcases. Throws the error of a batch that did not build, unless one of its items is the cause. */
  throwIfUnexplained(): void {
    if (this.#unexplained) throw this.#unexplained;
  }

  #tryBatch(item: Item, scope: "shared" | "own"): void {
    const all = this.#plan[scope]!;
    const items = this.#plan.batchFor?.(item, all) ?? all;
    retryingOnCrash(this.#t, { name: `${scope} batch`, isOwn: scope === "own" }, () => {
      const error = buildErrorOf(() => this.#compile(items));
      if (!error) return;
      this.#scopes.shift();
      if (!this.#hasCulprit(items)) this.#unexplained ??= error;
    });
  }

  /** Whether a batch that does not build has an item that does not build alone. It is found by halving. */
  #hasCulprit(items: readonly Item[]): boolean {
    const middle = items.length >> 1;
    return items.length === 1 ||
      [items.slice(0, middle), items.slice(middle)].some((half) =>
        buildErrorOf(() => this.#plan.compile(half)) && this.#hasCulprit(half)
      );
  }

  #compile(items: readonly Item[]): void {
    this.#plan.compile(items).forEach((each, n) => this.#compiled.set(items[n].id, each));
  }
}
