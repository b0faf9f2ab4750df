/** The comma-separated words of an `--arg` text. */
import { existsSync, statSync } from "node:fs";
import { InputError, misspelt } from "../../../base/input.ts";

/** For each thing that a word can give, the words themselves or a pattern of them. Both are in lower case. */
export type Vocabulary<Key extends string> = Readonly<Record<Key, RegExp | readonly string[]>>;

/** A number of elements, or of bytes with their unit. */
export const LENGTH = /^(\d+) *(b|bytes|kib|mib|gib)?$/;

const withoutAt = (word: string): string => word.replace(/^@/, "");

/** Whether a word names an ordinary file. */
const namesFile = (word: string): boolean =>
  existsSync(withoutAt(word)) && statSync(withoutAt(word)).isFile();

/** The words of a text. A file that the text is, or that it begins with and that has commas, is one word with `@` before it. */
function splitWords(text: string): string[] {
  const parts = text.trim().split(",");
  // A length is never a file, and nor is a known word that stands beside others.
  const mayBeWord = parts.length > 1 || LENGTH.test(parts[0].toLowerCase());
  const start = (count: number): string => parts.slice(0, count).join(",");
  const count = 1 +
    parts.findLastIndex((_, n) => (n > 0 || !mayBeWord) && namesFile(start(n + 1)));
  const rest = parts.slice(count).map((part) => part.trim()).filter(Boolean);
  return count > 0 ? [`@${withoutAt(start(count))}`, ...rest] : rest;
}

/**
 * Sorts the words of a text by what they give, in lower case. If the vocabulary has `data`, any
 * other word is the path of a file with the data.
 */
export function readWords<Key extends string>(
  text: string,
  vocabulary: Vocabulary<Key>,
  advice: string,
): Partial<Record<Key | "file", string>> {
  const entries = Object.entries<RegExp | readonly string[]>(vocabulary);
  const words: Record<string, string> = {};
  for (const word of splitWords(text)) {
    const lower = word.toLowerCase();
    const [key] = entries.find(([, known]) =>
      known instanceof RegExp ? known.test(lower) : known.includes(lower)
    ) ?? ["file"];
    const isPath = /^@|[/\\]|\.[a-z]\w*$/.test(lower) || existsSync(word);
    if (key === "file" && !("data" in vocabulary && isPath)) {
      const spellings = entries.flatMap(([, known]) =>
        known instanceof RegExp ? [] : known
      );
      const problem = `"${word}" is no known word${"data" in vocabulary ? " and no file" : ""}`;
      throw misspelt(problem, word, spellings, advice);
    }
    const earlier = ["data", "range", "file"].includes(key)
      ? words.data ?? words.range ?? words.file
      : words[key];
    if (earlier !== undefined) throw new InputError(`give either "${earlier}" or "${word}"`);
    words[key] = key === "file" ? withoutAt(word) : lower;
  }
  return words as Partial<Record<Key | "file", string>>;
}

/** The paths of the ordinary files that the words of an `--arg` text name. */
export const filesOf = (text: string): string[] =>
  splitWords(text).filter(namesFile).map(withoutAt);

/** An `--arg` text with one more word, such as `permutation` or `1..99`. */
export const withWord = (text: string | undefined, word: string): string =>
  text?.trim() ? `${text.trim()},${word}` : word;
