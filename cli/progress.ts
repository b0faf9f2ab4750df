/** The view of a run in progress: a line for each result, above a progress bar. */
import type { DeviceIdentity } from "../ffi/mod.ts";
import type { PlannedTask } from "../library/plan.ts";
import type { Observer } from "../library/run_cases.ts";
import { figureLines, toneFor } from "../report/overview.ts";
import { deviceLabel, outcomeLabel } from "../report/report.ts";
import { formatSeconds, oneLine } from "../base/format.ts";
import { isProblem, type Result } from "../base/result.ts";
import { type Terminal, warn } from "./terminal.ts";

const BAR = 20;
const [OUTCOME_WIDTH, SECONDS_WIDTH] = [7, 7];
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
  ].filter(Boolean).map(oneLine);
}

/** An observer that draws on `terminal`. */
export function progress(terminal: Terminal): Observer {
  let tasks: readonly PlannedTask[] = [];
  let announced: DeviceIdentity | undefined;
  let done = 0;
  let width = 0;

  function announceDevice(): void {
    const device = tasks[done].target.identity;
    if (device === announced) return;
    announced = device;
    if (done > 0) terminal.line();
    const title = `${deviceLabel(device)}: ${device.platform} ${device.driver}`;
    terminal.line(terminal.paint("bold", oneLine(title)));
  }

  return {
    onWarning: warn,
    onPlan(plan): void {
      tasks = plan.tasks;
      width = tasks.reduce((widest, { entry }) => Math.max(widest, entry.id.length), 0);
    },
    onStep(id, step): void {
      announceDevice();
      const filled = Math.floor(BAR * done / tasks.length);
      const bar = "█".repeat(filled) + "░".repeat(BAR - filled);
      terminal.status(oneLine(`${bar} ${done}/${tasks.length} ${id}: ${step}`));
    },
    onResult(result): void {
      announceDevice();
      done++;
      // They are counted in the summary; a line each would scroll the real results away.
      if (result.outcome === "notrun") return;
      const [first = "", ...rest] = remarksOf(result);
      const outcome = terminal.tone(toneFor(result), result.outcome.padEnd(OUTCOME_WIDTH));
      const seconds = terminal.paint("dim", formatSeconds(result.seconds).padStart(SECONDS_WIDTH));
      terminal.line(`${outcome} ${result.id.padEnd(width)} ${seconds}  ${first}`.trimEnd());
      const indent = " ".repeat(OUTCOME_WIDTH + width + SECONDS_WIDTH + 4);
      for (const remark of rest) terminal.line(indent + remark);
    },
  };
}
