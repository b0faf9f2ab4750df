/** The view of a run in progress: its results, above a progress bar. */
import { formatSeconds, oneLine } from "../base/format.ts";
import { isProblem, type Result } from "../base/result.ts";
import {
  deviceLabel,
  isUnexpected,
  outcomeLabel,
  type Report,
  suiteOf,
} from "../report/stored/report.ts";
import { toneFor } from "../report/views/attention.ts";
import type { Tone } from "../report/views/document.ts";
import {
  bestOfEachFamily,
  figureLines,
  isQuiet,
  LONG_RUN,
  quietSummary,
} from "../report/views/overview.ts";
import type { PlannedTask } from "../runner/planning/job.ts";
import type { Observer } from "../runner/runs/run_cases.ts";
import { type Terminal, warn } from "./terminal.ts";
import { Throttle } from "./throttle.ts";

/** The least milliseconds between two drawings of the bar. A GPU takes thousands of steps a second. */
const REDRAW = 50;
/** A run of more cases than this leaves out the many figures of some suites, to stay within 150 lines. */
const WHOLE_RUN = 500;
const DETAILED_SUITES = ["instructions", "commands", "overhead"];
const BAR = 20;
const OUTCOME_WIDTH = 7;
const SECONDS_WIDTH = 7;
/** A problem is explained in full at the end, so its line can be short. A compiler's log can have hundreds of errors. */
const LONGEST_PROBLEM = { screen: 100, log: 1000 };

function remarksOf(result: Result, isOnScreen: boolean): string[] {
  const { outcome, message, warnings = [] } = result;
  const label = outcomeLabel(result).replace(new RegExp(`^${outcome} ?`), "");
  const longest = isOnScreen ? LONGEST_PROBLEM.screen : LONGEST_PROBLEM.log;
  const short = message && isProblem(outcome) && message.length > longest
    ? `${message.slice(0, longest)}…`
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

/** Draws on a terminal. Unless `verbose`, the quiet results of a suite share one line. In a long run all of them do. */
export function progress(terminal: Terminal, verbose: boolean): Observer & Disposable {
  let tasks: readonly PlannedTask[] = [];
  let report: Report;
  let start = 0;
  let shown = 0;
  let width = 0;
  let isBrief = false;
  /** The results of the current suite that have no line yet. */
  const held: Result[] = [];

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
    showLine(
      result.outcome,
      toneFor(result),
      result.id,
      result.seconds,
      remarksOf(result, terminal.isLive),
    );
  }

  function showSuite(results: Result[]): void {
    if (results.length < 2 && !isBrief) return results.forEach(showResult);
    const typical = results.find(isUnexpected) ??
      results.find(({ outcome }) => isProblem(outcome)) ??
      results.find(({ outcome }) => outcome === "pass") ?? results[0];
    const isKnown = results.every((each) => !isUnexpected(each) || each.known);
    const seconds = results.reduce((sum, { seconds }) => sum + seconds, 0);
    const outcome = isProblem(typical.outcome) && isKnown && !typical.tolerated
      ? "known"
      : typical.outcome;
    showLine(outcome, toneFor(typical), suiteOf(typical.id), seconds, [quietSummary(results)]);
    const isInWholeRun = report.results.length > WHOLE_RUN;
    if (isInWholeRun && DETAILED_SUITES.includes(suiteOf(typical.id))) return;
    for (const each of bestOfEachFamily(results)) {
      showLine("", "quiet", each.id, each.seconds, figureLines(each).slice(0, 1));
    }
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
    onProgress(text): void {
      redraws[Symbol.dispose]();
      terminal.status(oneLine(text));
    },
    onPlan(plan): void {
      ({ tasks, report } = plan);
      isBrief = !verbose && report.results.length > LONG_RUN;
      start = performance.now();
      width = tasks.reduce((widest, { entry }) => Math.max(widest, entry.id.length), 0);
      announceDevice();
    },
    onStep: (id, step) => redraws.update(`${id}: ${step}`),
    onResult(result): void {
      const { target } = tasks[shown++];
      if (isBrief || (!verbose && isQuiet(result))) held.push(result);
      // Those not run are counted in the summary; a line each would scroll the real results away.
      else if (result.outcome !== "notrun") showResult(result);
      const next = tasks.at(shown);
      if (next?.target !== target || suiteOf(next.entry.id) !== suiteOf(result.id)) {
        showSuite(held.splice(0));
      }
      announceDevice();
    },
  };
}

/** A log gets about this many lines of a timed run's progress, however long that is. */
const TIMED_LINES = 20;

/** Returns what shows the state of a run that takes `seconds`: in the status line, and now and then in a line that stays. */
export function timedProgress(
  terminal: Terminal,
  seconds: number,
): (elapsed: number, state: string) => void {
  let logged = 0;
  return (elapsed, state) => {
    const text = oneLine(`${Math.min(seconds, Math.round(elapsed))} of ${seconds} s: ${state}`);
    terminal.status(text);
    if (elapsed - logged < Math.max(5, seconds / TIMED_LINES)) return;
    logged = elapsed;
    terminal.line(text);
  };
}
