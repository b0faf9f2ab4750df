import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { fc } from "../testing/helpers/deps.ts";
import { commandLine, posixWord } from "./shell.ts";

Deno.test("a POSIX shell reads a quoted word back as it was", () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"$`\\*;\n!~#") }), 200);
  const script = `printf '%s\\0' ${words.map(posixWord).join(" ")}`;
  const { stdout } = new Deno.Command("sh", { args: ["-c", script] }).outputSync();
  assert.deepEqual(new TextDecoder().decode(stdout).split("\0").slice(0, -1), words);
});

const onWindows = (...words) => commandLine(words, "windows");

Deno.test("on Windows, only what cmd or PowerShell would misread is quoted", () => {
  assert.equal(
    onWindows("deno", "run", "-A", "..\\mod.ts", "math/sin", "--subcase", "width=4", "C:\\k.cl"),
    "deno run -A ..\\mod.ts math/sin --subcase width=4 C:\\k.cl",
  );
  for (const word of ["a b", "64,8", "a&b", "it's", "-DX=1.5", "--", "@x", "{a}", "50%", "a;b"]) {
    assert.equal(onWindows("deno", word), `deno "${word}"`);
  }
});

Deno.test("on Windows, a command does not begin with a quote", () => {
  assert.equal(onWindows("C:\\My Tools\\clbench.cmd", "list"), 'C:\\"My Tools\\clbench.cmd" list');
  assert.equal(onWindows("my bench.exe"), '.\\"my bench.exe"');
});

Deno.test("on Windows, a command that no quotes protect is encoded", () => {
  const decoded = (...words) => {
    const [, text] = onWindows(...words).match(
      /^powershell -NoProfile -EncodedCommand ([\w+/=]+)$/,
    );
    return Buffer.from(text, "base64").toString("utf16le");
  };
  for (const word of ["$(calc)", "%PATH%", "`n", 'a"&calc', "a\nb", "”", "", "a b\\"]) {
    decoded("x", word);
  }
  decoded("x", "5%", "6%");
  decoded("clbench", "a&calc");
  assert.equal(
    decoded("deno", '-DX="it\'s"', "C:\\a b\\"),
    String
      .raw`exit (Start-Process -NoNewWindow -Wait -PassThru 'deno' '"-DX=\"it''s\"" "C:\a b\\"').ExitCode`,
  );
});
