/** Commands as text that a user can paste: into a POSIX shell or, on Windows, into both cmd and PowerShell. */

/** An operating system, as `Deno.build.os` names it. */
export type System = typeof Deno.build.os;

/** One word for a POSIX shell. */
export function posixWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** One word of a Windows command line, in quotes, as the C library reads it back. */
export function quotedForWindows(word: string): string {
  return `"${
    word.replace(/(\\*)("|$)/g, (_, slashes, quote) => slashes + slashes + (quote && '\\"'))
  }"`;
}

/** What both Windows shells leave alone. PowerShell would split a word such as `-DX=1.5`, and drop `--`. */
const BARE_ON_WINDOWS = /^(--[a-z][\w-]*|-\w+|[\w.\\/][\w=:.\\/-]*)$/;

/** What cmd or PowerShell expands, drops or misreads even between double quotes. */
const UNQUOTABLE_ON_WINDOWS = /[$`"“”„\p{Cc}]|\\$|^$/u;

const windowsWord = (word: string): string => BARE_ON_WINDOWS.test(word) ? word : `"${word}"`;

/** One word for the shells of `os`, for a hint in a message. A whole command needs {@linkcode commandLine}. */
export function shellWord(word: string, os: System = Deno.build.os): string {
  return os === "windows" ? windowsWord(word) : posixWord(word);
}

/** PowerShell takes a command that begins with a quote for a string, so the quotes begin after the path's root. */
function windowsProgram(path: string): string {
  if (BARE_ON_WINDOWS.test(path)) return path;
  const [root = ""] = path.match(/^([a-z]:|\.\.?|\\)?[\\/]/i) ?? [];
  return `${root || ".\\"}"${path.slice(root.length)}"`;
}

/** A command in Base64, which no shell can misread. */
function encodedForPowerShell([program, ...args]: readonly string[]): string {
  const literal = (text: string): string => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;
  const operands = [program, args.map(quotedForWindows).join(" ")].map(literal).join(" ");
  const script = `exit (Start-Process -NoNewWindow -Wait -PassThru ${operands}).ExitCode`;
  const units = Uint16Array.from(script.split(""), (unit) => unit.charCodeAt(0));
  return `powershell -NoProfile -EncodedCommand ${new Uint8Array(units.buffer).toBase64()}`;
}

/** A program and its arguments as one command for the shells of `os`. */
export function commandLine(words: readonly string[], os: System = Deno.build.os): string {
  if (os !== "windows") return words.map(posixWord).join(" ");
  const [program, ...args] = words;
  const line = [windowsProgram(program), ...args.map(windowsWord)].join(" ");
  // cmd takes what is between two percent signs for a variable, even across words.
  const isUnquotable = /%.*%/.test(line) || words.some((word) => UNQUOTABLE_ON_WINDOWS.test(word));
  // PowerShell drops the quotes of a word without a space, and `clbench.cmd` would hand that to cmd.
  const reachesCmdBare = program !== "deno" && args.some((word) => /^\S*[&|<>^]\S*$/.test(word));
  return isUnquotable || reachesCmdBare ? encodedForPowerShell(words) : line;
}
