/** Cutting preprocessed text down to the functions that a kernel reaches. */

const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|^[ \t]*#.*|[{};=\n]/gm;
const ATTRIBUTES = /__attribute__\s*\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)/g;

/** The text without the definitions of functions, except those in which one of `keptLines` lies. */
export function withOnlyFunctionsAt(text: string, keptLines: readonly number[]): string {
  const kept: string[] = [];
  let [start, firstLine, line, depth] = [0, 1, 1, 0];
  let isFunction = false;
  let hasInitialiser = false;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    if (token === "\n") {
      line++;
      if (text.slice(start, end).trim() === "") firstLine = line;
    }
    if (token === "=" && depth === 0) hasInitialiser = true;
    if (token === "{" && depth++ === 0) {
      isFunction = !hasInitialiser &&
        text.slice(start, index).replace(ATTRIBUTES, "").trimEnd().endsWith(")");
    }
    if (token === "}") depth--;
    if (depth > 0 || !(isFunction ? token === "}" : token === ";" || /^\s*#/.test(token))) continue;
    if (!isFunction || keptLines.some((each) => each >= firstLine && each <= line)) {
      kept.push(text.slice(start, end));
    }
    [start, firstLine, isFunction, hasInitialiser] = [end, line, false, false];
  }
  return `${kept.join("").trim()}\n`;
}
