/** Measurements under `deno bench`. */
import { formatBytes, formatCount, formatNumber, oneLine, plain } from "../../base/format.ts";
import { checkOptions } from "../../base/options.ts";
import { NoDeviceError } from "../../ffi/mod.ts";
import { explanation } from "../../report/views/explanation.ts";
import { skipIfLacking } from "../cases/execute.ts";
import type { OpenFixture } from "../cases/open_fixture.ts";
import { Session } from "../cases/session.ts";
import { type CaseOptions, resolveSettings, type Settings } from "../cases/settings.ts";
import type { Case, Suite, Workload } from "../cases/suite.ts";
import { Failure, verdictForError } from "../cases/verdict.ts";
import { asExperiment, describeFigure, failIfFalse, runOnce } from "../measurements/workload.ts";

/** How a suite's measurements run as benchmarks. */
export interface BenchOptions extends CaseOptions {
  /** As for `--device`, except `all`. Default: `CLBENCH_DEVICE`, else the first GPU, else a CPU. */
  device?: string;
}

/** The one case that is set up. Several at once would not fit the memory budget. */
let current: { owner: Benchmark; t: OpenFixture; workloads: readonly Workload[] } | undefined;

async function closeCurrent(): Promise<void> {
  await using _t = current?.t;
  current = undefined;
}

/** A case that is set up once to be named, and again, at the same sizes, to be timed. */
class Benchmark {
  readonly #session: Session;
  readonly #subject: Case;
  readonly #settings: Settings;
  readonly #amounts: number[] = [];

  constructor(session: Session, subject: Case, settings: Settings) {
    this.#session = session;
    this.#subject = subject;
    this.#settings = settings;
  }

  async open(): Promise<NonNullable<typeof current>> {
    if (current?.owner === this) return current;
    await closeCurrent();
    const t = this.#session.open(this.#subject.id, this.#settings, { amounts: this.#amounts });
    try {
      skipIfLacking(t, this.#subject);
      const { workloads } = asExperiment(await this.#subject.setup!(t));
      return current = { owner: this, t, workloads };
    } catch (error) {
      await t[Symbol.asyncDispose]();
      throw error;
    }
  }

  async iterate(index: number, watch: Deno.BenchContext): Promise<void> {
    try {
      const { t, workloads } = await this.open();
      await runOnce(t, workloads[index], watch);
      // There is no telling which iteration is the last, so each one is audited.
      await failIfFalse(t, "audit()", workloads[index].audit?.());
    } catch (error) {
      await closeCurrent();
      throw explained(error);
    }
  }
}

function explained(error: unknown): unknown {
  if (!(error instanceof Failure)) return error;
  return new Error(
    plain(explanation({ id: "", device: "", seconds: 0, metrics: [], ...verdictForError(error) })),
  );
}

/** Deno shows only times, so the name carries the amount of work. */
function describeAmount({ bytes, operations, calls }: Workload): string {
  if (bytes) return formatBytes(bytes);
  return operations ? `${formatNumber(operations / 1e9)} Gop` : formatCount(calls!, "call");
}

async function register(benchmark: Benchmark, { id }: Case): Promise<void> {
  const ignore = (why: string): void =>
    Deno.bench({ name: oneLine(`${id} (${why})`), ignore: true, fn(): void {} });
  try {
    const { t, workloads } = await benchmark.open();
    if (workloads.length === 0) return ignore(t.remarks.notes.join("; "));
    const several = workloads.length > 1;
    for (const [index, workload] of workloads.entries()) {
      const { name } = describeFigure(workload);
      Deno.bench({
        name: `${several ? `${id} ${name}` : id} (${describeAmount(workload)})`,
        group: several ? id : id.replace(/\/[^/]*=.*/, ""),
        // Deno awaits a benchmark only if it is declared async.
        fn: async (watch) => await benchmark.iterate(index, watch),
      });
    }
  } catch (error) {
    const { outcome, message = "" } = verdictForError(error);
    if (outcome === "skip") return ignore(message);
    Deno.bench(id, () => {
      throw explained(error);
    });
  } finally {
    await closeCurrent();
  }
}

function openSession(device: string | undefined): Session {
  try {
    return new Session(device);
  } catch (error) {
    if (!(error instanceof NoDeviceError)) throw error;
    throw new NoDeviceError(`${plain(error.message)}\n"clbench doctor" explains the cause.`);
  }
}

/**
 * Calls `Deno.bench` for each workload of a suite's measurements, with reset and verification outside
 * the timed part. They run in this process. Rejects if there is no device.
 *
 * @example
 * ```ts
 * import { registerBenches, suites } from "@acme/clbench";
 *
 * await registerBenches(suites.latency);
 * ```
 */
export async function registerBenches(suite: Suite, options: BenchOptions = {}): Promise<void> {
  checkOptions(options, { level: true, seed: true, wide: true, memory: true, device: true });
  const settings = resolveSettings(options);
  const session = openSession(options.device);
  addEventListener("beforeunload", closeCurrent);
  for (const subject of suite.cases.filter(({ setup }) => setup)) {
    await register(new Benchmark(session, subject, settings), subject);
  }
}
