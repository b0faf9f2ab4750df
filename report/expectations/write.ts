/** Writing a report's outcomes as an expectation file, or into one. */
import { oneLine } from "../../base/format.ts";
import type { Outcome, Result } from "../../base/result.ts";
import { csvCell } from "../csv.ts";
import { deviceLabel, isUnexpected, type Report } from "../report.ts";
import { expectationsOf, isExpectedSubcase, lineFor, withExpectation } from "./mod.ts";
import { type Line, parseExpectations } from "./parse.ts";

/** An error or an unrun case says nothing about the driver, so it has no word. */
const WORDS: Partial<Record<Outcome, string>> = {
  pass: "Pass",
  fail: "Fail",
  crash: "Crash",
  timeout: "Timeout",
  skip: "Skip",
};

/** The status that fits one case's results on every device. */
function wordFor(results: readonly Pick<Result, "outcome" | "expected">[]): string {
  const words = new Set(results.map(({ outcome }) => WORDS[outcome]!));
  // A skip is never unexpected, so it does not conflict with what another device does.
  if (words.size > 1) words.delete("Skip");
  const flaky = words.size > 1 || results.some(({ expected }) => expected === "flake");
  return flaky ? "Flake" : [...words][0];
}

/** A line with another status. If it is `needless`, it goes, and only its comment stays. */
function rewritten(text: string, line: Line, word: string, needless: boolean): string {
  const row = text.slice(line.start, line.end);
  if (needless) return row.match(/(?<=[\s,;])#[^\r\n]*(\r\n?|\n|$)$/)?.[0] ?? "";
  // The id may have the old status in it, as in "mine/Fail,Fail".
  const masked = row.replace(line.id, " ".repeat(line.id.length));
  const at = masked.indexOf(line.word);
  return row.slice(0, at) + word + row.slice(at + line.word.length);
}

function heading({ devices }: Report): string {
  return devices.slice(0, 8).map((device) =>
    `# ${oneLine(`${deviceLabel(device)}, ${device.platform} ${device.driver}`)}\n`
  ).join("");
}

/**
 * An expectation file under which the report has nothing unexpected, errors and unrun cases apart.
 * Of the `earlier` text, only the lines that the report contradicts are changed.
 */
export function toExpectations(report: Report, earlier: string = ""): string {
  let text = earlier || heading(report);
  const { lines, statusColumn } = parseExpectations(text, "the earlier file");
  const expectations = expectationsOf(lines, report.results.map(({ id }) => id));
  const judged = report.results.filter(({ outcome }) => WORDS[outcome]);
  const changed = new Map<string, string>();
  const added = new Set<string>();
  const expect = (path: string, word: string): void => {
    const cells = statusColumn === 0 ? [word, csvCell(path)] : [csvCell(path), word];
    if (expectations.cases.has(path.toLowerCase())) changed.set(path.toLowerCase(), word);
    else added.add(cells.join());
  };
  for (const [id, results] of Map.groupBy(judged, (result) => result.id)) {
    const word = wordFor(results);
    const stale = results.filter((result) =>
      isUnexpected(withExpectation({ ...result, expected: undefined }, expectations))
    );
    const isNew = !lineFor(expectations, id) && (word === "Skip" || word === "Flake");
    if (stale.length === 0 && !isNew) continue;
    // A line for each subcase keeps a failure in any other from being expected too.
    const bySubcase = word !== "Flake" && stale.length > 0 &&
      stale.every(({ subcases }) =>
        subcases?.failed.length && subcases.failed.every(({ key }) => key)
      );
    if (!bySubcase) expect(id, word);
    const failed = stale.flatMap(({ subcases }) => subcases?.failed ?? []).filter((
      { key, outcome },
    ) => key && WORDS[outcome]);
    for (const [key, same] of Map.groupBy(word === "Flake" ? [] : failed, ({ key }) => key)) {
      if (bySubcase && same.every((subcase) => isExpectedSubcase(expectations, id, subcase))) {
        continue;
      }
      expect(`${id}/${key}`, wordFor(same));
    }
  }
  for (const line of lines.toReversed()) {
    const word = changed.get(line.id.toLowerCase());
    if (!word) continue;
    // A pass needs a line only where a pattern expects something else.
    const needless = word === "Pass" && !lineFor({ ...expectations, cases: new Map() }, line.id);
    text = text.slice(0, line.start) + rewritten(text, line, word, needless) + text.slice(line.end);
  }
  const ending = text.match(/\r\n?|\n/)?.[0] ?? "\n";
  if (added.size > 0 && /[^\r\n]$/.test(text)) text += ending;
  return text + [...added].map((line) => line + ending).join("");
}
