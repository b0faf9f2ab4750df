/** Watching a callback: when it is called, how often, and with what. */
import { setTimeout as delay } from "node:timers/promises";
import {
  type CallbackKind,
  type CallbackReply,
  createCallback,
  deliverCallbacks,
  OpenCLError,
  type PreparedCall,
} from "../../../ffi/mod.ts";
import type { Evidence, Fixture } from "../../../runner/mod.ts";
import { WrongValues } from "../../kit/checks/wrong_values.ts";
import { CALLBACK_MILLISECONDS } from "../../kit/host_programs/builder.ts";

/** A callback that was called too often, too early or never, as known bugs see it. */
export interface CallbackEvidence extends Evidence {
  kind: "callback";
  expected: number;
  actual: number;
}

/** A build may go on in the background after its call has returned. */
const COMPILER_MILLISECONDS = 8000;
/** How long a callback that must not come is waited for. */
const QUIET_MILLISECONDS = 15;

/** One callback. */
export class Watch {
  /** The arguments of the OpenCL function that registers it. */
  readonly given: { pfn_notify: Deno.PointerValue; user_data: Deno.PointerValue };
  readonly #t: Fixture;
  readonly #name: string;
  readonly #calls: CallbackReply[] = [];

  /** `inside` is a call to make in the callback. */
  constructor(
    t: Fixture,
    name: string,
    kind: CallbackKind,
    inside?: PreparedCall,
  ) {
    this.#t = t;
    this.#name = name;
    const callback = createCallback(kind, (reply) => this.#calls.push(reply), inside);
    t.defer(callback.forget);
    this.given = { pfn_notify: callback.function, user_data: callback.userData };
  }

  /** Of two callbacks that have been called, the earlier has the smaller number. */
  get order(): number {
    return this.#calls[0].order;
  }

  #expectCalls(expected: number, message: string): void {
    deliverCallbacks();
    const actual = this.#calls.length;
    if (actual === expected) return;
    const evidence: CallbackEvidence = { kind: "callback", expected, actual };
    const wrong = new WrongValues(this.#t);
    wrong.add({
      evidence,
      describe: () => ({
        what: "the number of calls",
        expected: String(expected),
        actual: String(actual),
      }),
    });
    wrong.conclude(1, () => `${this.#name} ${message}`);
  }

  /** Fails if it has been called, or is called soon. `before` is what has not happened yet. */
  async expectNoCall(before: string): Promise<void> {
    await delay(QUIET_MILLISECONDS);
    this.#expectCalls(0, `is called before ${before}`);
  }

  /** Waits for its call, and returns the arguments. There are none if a known bug keeps it from being called. */
  async expectCall(awaitsCompiler: boolean = false): Promise<bigint[] | undefined> {
    const patience = awaitsCompiler ? COMPILER_MILLISECONDS : CALLBACK_MILLISECONDS;
    // Counting the turns, rather than the time, allows for a machine that stalls.
    for (let waited = 0; this.#calls.length === 0 && waited < patience; waited += 4) await delay(4);
    await delay(QUIET_MILLISECONDS);
    this.#expectCalls(1, this.#calls.length > 0 ? "is called more than once" : "is never called");
    const { args, refusal } = this.#calls[0] ?? {};
    if (refusal) throw new OpenCLError(refusal.call, refusal.status, " in a callback");
    return args;
  }
}
