/** Writes the manual's list of known bugs from the entries in `suites/known/`. */
import { inline } from "../report/formats/markdown.ts";
import type { Bug, Driver } from "../suites/known/bug.ts";
import { DRIVERS } from "../suites/known/mod.ts";

/** The page's path in the repository. */
export const PAGE = "docs/known_bugs.md";

function row({ id, cause, rule, link, workaround = "", seenOn }: Bug, driver: Driver): string {
  const cells = [
    id,
    (seenOn ?? driver.tried).join(", "),
    inline(cause),
    `[${inline(rule)}](${link})`,
    inline(workaround),
  ];
  return `| ${cells.join(" | ")} |`;
}

const section = (driver: Driver): string =>
  `## ${driver.name}

| Id | Seen on | What the driver does | The rule | Workaround |
| --- | --- | --- | --- | --- |
${driver.bugs.map((bug) => row(bug, driver)).join("\n")}
`;

/** The page's text. */
export const listKnownBugs = (): string =>
  `<!-- deno-fmt-ignore-file -->
<!-- Written by \`deno task generate\`. Do not edit. -->

# Known bugs

[Drivers](drivers.md#known-bugs) says how a run uses these entries.

${DRIVERS.map(section).join("\n")}`;

if (import.meta.main) Deno.writeTextFileSync(PAGE, listKnownBugs());
