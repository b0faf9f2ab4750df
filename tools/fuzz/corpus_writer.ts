/** Keeping a campaign's findings in its corpus, if it has one. If that cannot be done, the campaign goes on, and fails at its end. */
import type { Verdict } from "../../base/verdicts.ts";
import { describeFileError, isSystemError } from "../../report/stored/files.ts";
import type { StreamContext } from "../../runner/planning/job.ts";
import { withReproducers } from "../../runner/reproducers/mod.ts";
import { repeatCommand } from "../../runner/runs/repeat_command.ts";
import { REPLAY, taskFor } from "./cases.ts";
import { type Input, removeFinding, replayCommand, saveFinding } from "./corpus.ts";

export class CorpusWriter {
  readonly #context: StreamContext;
  readonly #folder: string | undefined;

  constructor(context: StreamContext, folder: string | undefined) {
    this.#context = context;
    this.#folder = folder;
  }

  #change<T>(change: (folder: string) => T): T | undefined {
    const folder = this.#folder;
    try {
      return folder === undefined ? undefined : change(folder);
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.#context.onWriteFailure(
        `cannot write a finding to ${folder}: ${describeFileError(error)}`,
      );
    }
  }

  /** Stores a failure's input, which a replay then repeats. Returns its path, if it is stored. */
  store(problem: Verdict, signature: string, input: Input): string | undefined {
    const { installation, options, task } = this.#context;
    const { name, platform, driver } = task.target.identity;
    const foundOn = `${name}, ${platform} ${driver}`;
    return this.#change((folder) => {
      const path = saveFinding(folder, { signature, foundOn, ...input });
      const command = replayCommand(folder);
      problem.repeat = repeatCommand(installation, { ...options, command }, task);
      return path;
    });
  }

  remove(path: string): void {
    this.#change(() => removeFinding(path));
  }

  async addReproducer(verdict: Verdict, input: Input): Promise<void> {
    if (this.#folder === undefined) return;
    const task = {
      ...taskFor(this.#context, REPLAY, { inputs: { [verdict.key]: input } }),
      subject: { name: REPLAY.caseId, inputs: input },
    };
    const [noted] = await withReproducers(this.#folder, [verdict], { ...this.#context, task });
    verdict.reproducer = noted.reproducer;
  }
}
