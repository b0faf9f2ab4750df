/** Typed data between the two halves of a tool: its code in the parent, and its case in a worker. */
import type { Fixture } from "./fixture.ts";
import type { OpenFixture } from "./open_fixture.ts";

/** The parent's end of a {@linkcode Channel}, which a task carries to its worker. */
export interface Connection {
  input: unknown;
  onData?(value: unknown): void;
}

/** What one case is given, and what it sends back. Both may hold JSON's values, and `Uint8Array`s of any size. */
export class Channel<Input, Output = never> {
  readonly caseId: string;

  constructor(caseId: string) {
    this.caseId = caseId;
  }

  /** In the parent: gives the case `input`. `onData` gets each value as it is sent, so a later crash loses none. */
  connect(input: Input, onData?: (value: Output) => void): Connection {
    return { input, onData };
  }

  /** In the case: what the parent has given it. */
  input(t: Fixture): Input {
    return (t as OpenFixture).input as Input;
  }

  /** In the case: sends the parent a value. */
  send(t: Fixture, value: Output): void {
    (t as OpenFixture).announce({ kind: "data", value });
  }
}
