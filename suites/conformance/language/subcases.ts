/** The subcases of rows: one for each row and each way to build it. */
import type { Device } from "../../../ffi/mod.ts";
import {
  announceKernel,
  type BuiltInSubcase,
  failuresOf,
  type Fixture,
  prefersSmall,
  type Subcase,
} from "../../../runner/mod.ts";
import { findWrongValues, skipFor } from "../../kit/checks/expect.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { Batch } from "./batch.ts";
import { ITEMS, LENGTH, printRow } from "./kernel.ts";
import type { Chapter, Row } from "./row.ts";

/** The reason to skip a row: its own, or an optional type that its code uses. */
function reasonToSkip(device: Device, row: Row): string | false {
  const code = printRow(row);
  return row.requires?.(device) ||
    (/\bu?long\d*\b|\du?l\b|\bU?LONG_/i.test(code) && needsType(device, "long")) ||
    (/\bdouble\d*\b/.test(code) && needsType(device, "double"));
}

function checkRow(t: Fixture, row: Row, batch: Batch, flags: string): void {
  const options = `${flags} ${row.flags}`.trim();
  const description = `${options ? `this code, built with ${options}` : "this code"}:\n${
    printRow(row)
  }`;
  announceKernel(t, description);
  const codes = Object.keys(row.values);
  const right = Object.values(row.values).map((value) => value | 0);
  const expected = times(ITEMS * LENGTH, (n) => right.at(n % LENGTH));
  const place = (n: number): string =>
    n < LENGTH ? codes[n] : `${codes[n % LENGTH]} in work-item ${Math.floor(n / LENGTH)}`;
  findWrongValues(t, expected, batch.run(t, row), place)
    .concludeAbout("the results", ITEMS * codes.length, `, in ${description}`);
}

/** One way to build rows. */
export interface Build {
  /** The id of the case. */
  caseId: string;
  flags: string;
  keyOf(row: Row): string;
  /** The rows have been built in another way. Those with a known bug in every build then need `--wide`. */
  isRepeat?: boolean;
}

/**
 * A subcase for each row. A row in which a known bug is expected is built alone, so that it spoils no batch, and
 * last, so that the batch need not be built again after a crash.
 */
export function* rowSubcases(
  t: Fixture,
  rows: readonly Row[],
  { caseId, flags, keyOf, isRepeat }: Build,
): Generator<BuiltInSubcase> {
  const bugs = failuresOf(t).known.filter(({ isExpected }) => isExpected);
  const hasBug = (key: string): boolean => bugs.some((bug) => bug.affects(`${caseId}/${key}`));
  const together = rows.filter((row) =>
    !prefersSmall(t) && !hasBug(keyOf(row)) && !reasonToSkip(t.device, row)
  );
  const batch = new Batch(together, flags);
  for (const row of together) yield { key: keyOf(row), run: (t) => checkRow(t, row, batch, flags) };
  batch.throwIfUnexplained();
  const alone = rows.filter((row) => !together.includes(row));
  // Each crash costs a worker, so the seed draws one of the rows in which a bug is sure to crash.
  const undrawn = bugs.filter(({ isFatal }) => isFatal).flatMap((bug) => {
    const fatal = alone.filter((row) => bug.alwaysShowsIn(`${caseId}/${keyOf(row)}`));
    return fatal.filter((_, n) => n !== t.seed % fatal.length);
  });
  for (const row of alone) {
    yield {
      key: keyOf(row),
      isUndrawn: undrawn.includes(row) || (isRepeat && hasBug(row.key)),
      run(t): void {
        skipFor(t, reasonToSkip(t.device, row));
        checkRow(t, row, new Batch([row], flags), flags);
      },
    };
  }
}

/** The options of each way to build a chapter, by the last part of its subcases' keys. */
function buildsOf({ needsLatest, isFrontEnd }: Chapter, t: Fixture): Record<string, string> {
  const latest = languageFlag(t.device);
  const unoptimised = `${needsLatest ? latest : "-cl-std=CL1.2"} -cl-opt-disable`;
  return {
    ...needsLatest ? { latest } : { default: "" },
    ...(t.wide || !isFrontEnd) && { unoptimised },
    ...t.wide && latest && { latest },
  };
}

/** The subcases of a chapter, with keys such as `structByValue/unoptimised`. */
export function* chapterSubcases(t: Fixture, chapter: Chapter): Generator<Subcase> {
  const rows = chapter.sections.flatMap(({ rows }) => rows);
  const caseId = `language/${chapter.name}`;
  for (const [n, [build, flags]] of Object.entries(buildsOf(chapter, t)).entries()) {
    const keyOf = ({ key }: Row): string => `${key}/${build}`;
    const valid = rows.filter(({ key }) =>
      build !== "latest" || !chapter.needPrivatePointers?.includes(key)
    );
    yield* rowSubcases(t, valid, { caseId, flags, keyOf, isRepeat: n > 0 });
  }
}
