// press_ctrl_c FILE MILLISECONDS COMMAND
// Runs the command in a console, and presses Ctrl-C there, that long after the trace FILE shows a case.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static HANDLE start(char *command, DWORD flags) {
  STARTUPINFOA startup = {
    .cb = sizeof startup,
    .dwFlags = STARTF_USESTDHANDLES,
    .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
    .hStdError = GetStdHandle(STD_ERROR_HANDLE),
  };
  PROCESS_INFORMATION process;
  if (!CreateProcessA(NULL, command, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &process)) exit(99);
  return process.hProcess;
}

static int exit_code(HANDLE process) {
  DWORD code;
  WaitForSingleObject(process, INFINITE);
  GetExitCodeProcess(process, &code);
  return code;
}

static int shows_a_case(const char *path) {
  static char text[1 << 20];
  FILE *file = fopen(path, "rb");
  if (file) fread(text, 1, sizeof text - 1, file), fclose(file);
  return strstr(text, "case queue/") != NULL;
}

static BOOL WINAPI survive(DWORD event) { return TRUE; }

int main(int argc, char **argv) {
  if (!getenv("HAS_OWN_CONSOLE")) {
    SetEnvironmentVariableA("HAS_OWN_CONSOLE", "1");
    return exit_code(start(GetCommandLineA(), CREATE_NO_WINDOW));
  }
  SetConsoleCtrlHandler(survive, TRUE);
  HANDLE process = start(argv[3], 0);
  while (!shows_a_case(argv[1])) {
    if (WaitForSingleObject(process, 50) != WAIT_TIMEOUT) return exit_code(process);
  }
  Sleep(atoi(argv[2]));
  GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
  return exit_code(process);
}
