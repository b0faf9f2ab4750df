/** The view of a run in progress: its results, above a progress bar. */
import { formatSeconds, oneLine } from "../base/format.ts";
import { isProblem, type Result } from "../base/result.ts";
import type { PlannedTask } from "../library/plan.ts";
import type { Observer } from "../library/run_cases.ts";
import { toneFor } from "../report/attention.ts";
import type { Tone } from "../report/document.ts";
import { figureLines, isQuiet, quietSummary } from "../report/overview.ts";
import { deviceLabel, outcomeLabel, type Report, suiteOf } from "../report/report.ts";
import { type Terminal, warn } from "./terminal.ts";
import { Throttle } from "./throttle.ts";

/** The least milliseconds between two drawings of the bar. A GPU takes thousands of steps a second. */
const REDRAW = 50;
const BAR = 20;
const OUTCOME_WIDTH = 7;
const SECONDS_WIDTH = 7;
/** A problem is explained in full at the end, so its line can be short. */
const LONGEST_PROBLEM = 100;

function remarksOf(result: Result): string[] {
  const { outcome, message, warnings = [] } = result;
  const label = outcomeLabel(result).replace(new RegExp(`^${outcome} ?`), "");
  const short = message && isProblem(outcome) && message.length > LONGEST_PROBLEM
    ? `${message.slice(0, LONGEST_PROBLEM)}…`
    : message;
  return [
    ...figureLines(result),
    [label, short].filter(Boolean).join(" "),
    ...warnings.map((warning) => `warning: ${warning}`),
  ].filter(Boolean);
}

/** The time left, if the remaining cases take as long as the finished ones. */
function timeLeft(seconds: number, done: number, total: number): string {
  if (done === 0) return "";
  const left = seconds * (total - done) / done;
  return left < 90 ? `${Math.ceil(left)} s left` : `${Math.round(left / 60)} min left`;
}

/** Draws on a terminal. Unless `verbose`, the quiet results of a suite share one line. */
export function progress(terminal: Terminal, verbose: boolean): Observer & Disposable {
  let tasks: readonly PlannedTask[] = [];
  let report: Report;
  let start = 0;
  let shown = 0;
  let width = 0;
  const quiet: Result[] = [];

  function showLine(
    outcome: string,
    tone: Tone,
    name: string,
    seconds: number,
    remarks: string[],
  ): void {
    const [first = "", ...rest] = remarks.map(oneLine);
    const time = terminal.paint("dim", formatSeconds(seconds).padStart(SECONDS_WIDTH));
    const lead = terminal.tone(tone, outcome.padEnd(OUTCOME_WIDTH));
    terminal.line(`${lead} ${name.padEnd(width)} ${time}  ${first}`.trimEnd());
    const indent = " ".repeat(OUTCOME_WIDTH + width + SECONDS_WIDTH + 4);
    for (const remark of rest) terminal.line(indent + remark);
  }

  function showResult(result: Result): void {
    showLine(result.outcome, toneFor(result), result.id, result.seconds, remarksOf(result));
  }

  function showQuiet(results: Result[]): void {
    if (results.length < 2) return results.forEach(showResult);
    const typical = results.find(({ outcome }) => isProblem(outcome)) ??
      results.find(({ outcome }) => outcome === "pass") ?? results[0];
    const seconds = results.reduce((sum, { seconds }) => sum + seconds, 0);
    showLine(
      isProblem(typical.outcome) ? "known" : typical.outcome,
      toneFor(typical),
      suiteOf(typical.id),
      seconds,
      [
        quietSummary(results),
      ],
    );
  }

  function announceDevice(): void {
    const target = tasks.at(shown)?.target;
    if (!target || target === tasks[shown - 1]?.target) return;
    if (shown > 0) terminal.line();
    const { identity } = target;
    terminal.line(
      terminal.paint(
        "bold",
        oneLine(`${deviceLabel(identity)}: ${identity.platform} ${identity.driver}`),
      ),
    );
  }

  function showBar(activity: string): void {
    const done = tasks.filter(({ slot }) => report.results[slot].outcome !== "notrun").length;
    const filled = Math.floor(BAR * done / tasks.length);
    const bar = "█".repeat(filled) + "░".repeat(BAR - filled);
    const left = timeLeft((performance.now() - start) / 1000, done, tasks.length);
    terminal.status(
      oneLine([bar, `${done}/${tasks.length}`, left, activity].filter(Boolean).join(" ")),
    );
  }

  const redraws = new Throttle(REDRAW, showBar);
  return {
    [Symbol.dispose]: () => redraws[Symbol.dispose](),
    onWarning: warn,
    onPlan(plan): void {
      ({ tasks, report } = plan);
      start = performance.now();
      width = tasks.reduce((widest, { entry }) => Math.max(widest, entry.id.length), 0);
      announceDevice();
    },
    onStep: (id, step) => redraws.update(`${id}: ${step}`),
    onResult(result): void {
      const { target } = tasks[shown++];
      if (!verbose && isQuiet(result)) quiet.push(result);
      // Those not run are counted in the summary; a line each would scroll the real results away.
      else if (result.outcome !== "notrun") showResult(result);
      const next = tasks.at(shown);
      if (next?.target !== target || suiteOf(next.entry.id) !== suiteOf(result.id)) {
        showQuiet(quiet.splice(0));
      }
      announceDevice();
    },
  };
}
