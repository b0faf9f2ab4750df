/** Writing a report's outcomes as an expectation file, or into one. */
import { oneLine } from "../../base/format.ts";
import { isLeftOut, type Outcome, type Result, subcaseId } from "../../base/result.ts";
import { passedKeys } from "../../base/subcase_keys.ts";
import { csvCell } from "../formats/csv.ts";
import { deviceLabel, isUnexpected, type Report } from "../stored/report.ts";
import {
  type Expectations,
  indexExpectations,
  isExpectedSubcase,
  lineFor,
  linesCovering,
  pathSegments,
  staleLines,
  withExpectation,
} from "./mod.ts";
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
  // A skip does not conflict with a problem that is expected of another device.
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

/** The status that each case or subcase needs, where the expectations have none or another. */
function* neededWords(
  id: string,
  results: readonly Result[],
  expectations: Expectations,
): Generator<[path: string, word: string]> {
  const word = wordFor(results);
  const failed = results.flatMap(({ subcases }) => subcases?.failed ?? []);
  // A line that is stale on one device may be needed on another.
  const inUse = new Set(failed.map(({ key }) => lineFor(expectations, id, key)));
  for (const result of results) {
    for (const line of staleLines(expectations, result).keys()) {
      yield [line.id, inUse.has(line) ? "Flake" : "Pass"];
    }
  }
  const contradicted = results.filter((result) =>
    isUnexpected({
      ...withExpectation({ ...result, expected: undefined }, expectations),
      unexpectedPasses: undefined,
    })
  );
  const isNew = !lineFor(expectations, id) && (word === "Skip" || word === "Flake");
  if (contradicted.length === 0 && !isNew) return;
  // A line for each subcase keeps a failure in any other from being expected too. But a case that was
  // given up needs one for all of it, under which the next run goes on to its end.
  const bySubcase = word !== "Flake" && contradicted.length > 0 &&
    contradicted.every(({ subcases }) =>
      subcases?.failed.length && subcases.failed.every(({ key }) => key)
    );
  if (!bySubcase) yield [id, word];
  if (word === "Flake") return;
  const named = failed.filter(({ key, outcome }) => key && WORDS[outcome]);
  for (const [key, same] of Map.groupBy(named, ({ key }) => key)) {
    if (bySubcase && same.every((subcase) => isExpectedSubcase(expectations, id, subcase))) {
      continue;
    }
    const passesElsewhere = results.some(({ subcases }) =>
      subcases && passedKeys(subcases)?.includes(key)
    );
    yield [subcaseId(id, key), passesElsewhere ? "Flake" : wordFor(same)];
  }
}

/**
 * An expectation file under which the report has nothing unexpected, errors and what was not run apart.
 * Of the `earlier` text, only the lines that the report contradicts are changed.
 */
export function toExpectations(report: Report, earlier: string = ""): string {
  const text = earlier || heading(report);
  const { lines, statusColumn } = parseExpectations(text, "the earlier file");
  const expectations = indexExpectations(lines);
  const judged = report.results.filter((result) => WORDS[result.outcome] && !isLeftOut(result));
  const changed = new Map<string, string>();
  const added = new Set<string>();
  for (const [id, results] of Map.groupBy(judged, (result) => result.id)) {
    for (const [path, word] of neededWords(id, results, expectations)) {
      const line = expectations.cases.get(pathSegments(path.toLowerCase()).join("/"));
      const cells = statusColumn === 0 ? [word, csvCell(path)] : [csvCell(path), word];
      if (line) changed.set(line.id.toLowerCase(), word);
      else added.add(cells.join());
    }
  }
  const pieces: string[] = [];
  let copied = 0;
  for (const line of lines) {
    const word = changed.get(line.id.toLowerCase());
    if (!word) continue;
    // A pass needs a line only where a wider one expects something else.
    const needless = word === "Pass" &&
      linesCovering(expectations, line.id).every(({ id }) =>
        id.toLowerCase() === line.id.toLowerCase()
      );
    pieces.push(text.slice(copied, line.start), rewritten(text, line, word, needless));
    copied = line.end;
  }
  const updated = pieces.join("") + text.slice(copied);
  const ending = text.match(/\r\n?|\n/)?.[0] ?? "\n";
  const gap = added.size > 0 && /[^\r\n]$/.test(updated) ? ending : "";
  return updated + gap + [...added].map((line) => line + ending).join("");
}
