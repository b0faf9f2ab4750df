#!/usr/bin/env node
// The `clbench` command of the npm package. It runs the Deno that npm has installed beside the package,
// and passes signals and the exit status on.
import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";

const isWindows = process.platform === "win32";
const besideThis = (path) => fileURLToPath(new URL(path, import.meta.url));
const args = process.argv.slice(2);

// Deno's own launcher would not pass signals on, so it only says where the program is.
const deno = execFileSync(process.execPath, [
  createRequire(import.meta.url).resolve("deno/bin.cjs"),
  ...["eval", "--no-config", "console.log(Deno.execPath())"],
], { encoding: "utf8" }).trim();

// On Windows, users start a script that npm has written for a local or a global installation.
const command = isWindows
  ? ["../../.bin/clbench.cmd", "../../../clbench.cmd"].map(besideThis).find(existsSync)
  : process.argv[1];

// Node closes other descriptors for its children, but an output may name one, as in `--json /dev/fd/3`.
const stdio = ["inherit", "inherit", "inherit"];
for (const [, number] of args.join(" ").matchAll(/\/(?:dev|proc\/self)\/fd\/(\d+)/g)) {
  if (existsSync(`/dev/fd/${number}`)) stdio[number] ??= Number(number);
}

// Node forgets that it was started under nohup. What is left to tell is that no stream is a terminal,
// except for the input on macOS.
const streams = process.platform === "darwin" ? [1, 2] : [0, 1, 2];
const nohup = isWindows || streams.some(isatty) ? [] : ["nohup"];

// SIGKILL cannot be passed on, so Deno ends itself once this process has gone. On Windows, Node sees to that.
const watchdog = `Deno.unrefTimer(setInterval(() =>
  Deno.ppid === ${process.pid} || Deno.kill(Deno.pid, "SIGKILL"), 500))`;
const watching = isWindows
  ? []
  : ["--preload", `data:text/javascript,${encodeURIComponent(watchdog)}`];

const [program, ...first] = [...nohup, deno, "run", "--allow-all", "--no-config", ...watching];
const child = spawn(program, [...first, besideThis("mod.js"), ...args], {
  stdio: Array.from(stdio, (each) => each ?? "ignore"),
  env: { CLBENCH_COMMAND: command, ...process.env, DENO_NO_UPDATE_CHECK: "1" },
});

// On Windows, Ctrl-C reaches every process of the console, and `kill` would leave no time to save the report.
const signals = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGXCPU"];
for (const signal of signals) process.on(signal, () => isWindows || child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
