/** Writes the manual's list of the sections that the suite `language` covers, from its table. */
import { inline } from "../report/formats/markdown.ts";
import type { Chapter, Section } from "../suites/conformance/language/row.ts";
import { CHAPTERS } from "../suites/conformance/language/table/mod.ts";

/** The page's path in the repository. */
export const PAGE = "docs/constructs.md";

function row({ name }: Chapter, { specification, title, link, rows }: Section): string {
  const section = link ? `[${inline(title)}](${link})` : inline(title);
  return `| \`language/${name}\` | ${specification} | ${section} | ${rows.length} |`;
}

/** The page's text. */
export const listConstructs = (): string =>
  `<!-- deno-fmt-ignore-file -->
<!-- Written by \`deno task generate\`. Do not edit. -->

# Constructs of the language

The suite [\`language\`](suites.md#language) has ${
    CHAPTERS.flatMap(({ sections }) => sections).flatMap(({ rows }) => rows).length
  } rows, for these sections of C99 and of OpenCL C.

| Case | Specification | Section | Rows |
| --- | --- | --- | --- |
${CHAPTERS.flatMap((chapter) => chapter.sections.map((each) => row(chapter, each))).join("\n")}
`;

if (import.meta.main) Deno.writeTextFileSync(PAGE, listConstructs());
