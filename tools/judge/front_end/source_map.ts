/** From lines of preprocessed text back to the lines that the user wrote. */

/** One line of a user's source. */
export interface Place {
  /** Missing for the main file. */
  file?: string;
  line: number;
  /** As it was written. */
  text: string;
}

/** What clang calls the source that it reads from its standard input. */
const MAIN = "<stdin>";
const DIRECTIVE = /^\s*#\s*(?:line\s+)?(\d+)(?:\s+"((?:[^"\\]|\\.)*)")?/;
const CLANGS_OWN = /^<(built-in|command line)>$|[\\/]opencl-c(-base)?\.h$/;

/** Each line of a text that is no line directive, with the place that those give it. */
function* numberedLines(text: string): Generator<Required<Place> & { index: number }> {
  let [file, line] = [MAIN, 1];
  for (const [index, each] of text.split("\n").entries()) {
    const [, number, name = file] = each.match(DIRECTIVE) ?? [];
    if (number) [file, line] = [name, Number(number)];
    else yield { file, line: line++, text: each, index };
  }
}

/** The lines of a source by their places. Each file's name is spelt as in a C string. */
const linesByPlace = (source: string): Map<string, string> =>
  new Map(numberedLines(source).map(({ file, line, text }) => [`${line} ${file}`, text]));

/** Clang's rewriter numbers the lines of its input from the top. This restores the places that `source` itself gives them. */
export function withPlacesOf(source: string, rewritten: string): string {
  const lines = [...numberedLines(source)];
  return rewritten.replace(/^#line (\d+) "<stdin>"$/gm, (directive, number) => {
    const place = lines.find(({ index }) => index + 1 >= Number(number));
    return place ? `#line ${place.line} "${place.file}"` : directive;
  });
}

/** The line of a source that has this number in its main file. */
export function placeInMainFile(source: string, line: number): Place {
  return { line, text: linesByPlace(source).get(`${line} ${MAIN}`) ?? "" };
}

/** The preprocessed units of a program. Lines are numbered on from one unit to the next. */
export class SourceMap {
  /** The text of each unit, without clang's own header. */
  readonly units: string[] = [];
  readonly #lines: (Required<Place> & { source: string })[] = [];

  /** Adds a unit, given what clang's preprocessor made of its source. */
  add(source: string, preprocessed: string): void {
    const lines = numberedLines(preprocessed)
      .filter(({ file, text }) => text.trim() !== "" && !CLANGS_OWN.test(file)).toArray();
    const start = `#line ${this.#lines.length + 1}`;
    this.units.push([start, ...lines.map(({ text }) => text), ""].join("\n"));
    for (const line of lines) this.#lines.push({ ...line, source });
  }

  /** The preprocessed lines of all units. */
  get lines(): string[] {
    return this.#lines.map(({ text }) => text);
  }

  /** Where a preprocessed line came from. */
  placeOf(number: number): Place {
    const { file, line, text, source } = this.#lines[number - 1];
    return {
      file: file === MAIN ? undefined : file.replace(/.*[\\/]/, ""),
      line,
      text: linesByPlace(source).get(`${line} ${file}`) ?? text,
    };
  }
}
