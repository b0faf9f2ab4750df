/** Control flow in static single assignment form: where paths meet, values that differ get a phi. */
import type { FunctionBuilder } from "../../kit/spirv/function.ts";
import type { Id, Value } from "../../kit/spirv/module.ts";

/** The value that each variable in a register has at some point, by any key. */
export type Registers = Map<unknown, Value>;

/** A block that has not begun, with the paths that lead to it so far. */
export interface Target {
  label: Id;
  edges: { from: Id; registers: Registers }[];
}

export class Flow {
  /** The registers in the current block. There are none after a branch, until the next block begins. */
  registers: Registers = new Map();
  readonly #body: FunctionBuilder;

  constructor(body: FunctionBuilder) {
    this.#body = body;
  }

  newTarget(): Target {
    return { label: this.#body.module.newId(), edges: [] };
  }

  /** Notes that the current block can go on to a target, and returns its label for the branch. */
  edgeTo(target: Target): Id {
    target.edges.push({ from: this.#body.block, registers: new Map(this.registers) });
    return target.label;
  }

  jump(target: Target): void {
    this.#body.effect("Branch", this.edgeTo(target));
  }

  branch(condition: Value, whenTrue: Target, whenFalse: Target): void {
    this.#body.effect(
      "BranchConditional",
      condition,
      this.edgeTo(whenTrue),
      this.edgeTo(whenFalse),
    );
  }

  /** Begins a block that all its paths have reached. A register that some path lacks is out of scope. */
  arrive({ label, edges }: Target): void {
    this.#body.begin(label);
    this.registers = new Map();
    for (const [key, first] of edges[0].registers) {
      const values = edges.map(({ registers }) => registers.get(key));
      if (values.includes(undefined)) continue;
      const phi = values.some((each) => each!.id !== first.id)
        ? this.#body.phi(first.type)
        : undefined;
      edges.forEach(({ from }, n) => phi?.addEdge(values[n]!, from));
      this.registers.set(key, phi ?? first);
    }
  }

  /** Begins a loop, with a phi for each register. What it returns adds the current block as a way back, and gives the loop's label. */
  beginLoop(): () => Id {
    const body = this.#body;
    const label = body.module.newId();
    const entry = body.block;
    body.effect("Branch", label);
    body.begin(label);
    const phis = Array.from(this.registers, ([key, value]) => {
      const phi = body.phi(value.type);
      phi.addEdge(value, entry);
      return [key, phi] as const;
    });
    this.registers = new Map(phis);
    return () => {
      for (const [key, phi] of phis) phi.addEdge(this.registers.get(key)!, body.block);
      return label;
    };
  }
}
