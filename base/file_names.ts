/** File names that every system takes, and those that Windows does not. */
import { basename } from "node:path/win32";

/** The names of devices, which Windows keeps in every folder, and before Windows 11 with any extension too. */
const DEVICE = "(?:nul|con|conin\\$|conout\\$|prn|aux|com\\d|lpt\\d)";
const IS_DEVICE = new RegExp(`^${DEVICE}$`, "i");
const BEGINS_AS_DEVICE = new RegExp(`^${DEVICE} *(\\.|$)`, "i");

/** With a digest, an extension and a folder, this stays within the 260 characters that Windows' tools take. */
const LONGEST_NAME = 150;

/** Some text as the start of a file's name, for any file system. */
export function portableName(text: string): string {
  const name = text.replace(/[^\w=.+-]+/g, "_");
  return (BEGINS_AS_DEVICE.test(name) ? `_${name}` : name).slice(0, LONGEST_NAME);
}

/** The full path of the device or the named pipe that a path means on Windows, if it means one. */
export function windowsDevicePath(path: string): string | undefined {
  if (/^[\\/]{2}\.[\\/](?![a-z]:)/i.test(path)) return path.replaceAll("/", "\\");
  const name = basename(path).replace(/:$/, "");
  return IS_DEVICE.test(name) ? `\\\\.\\${name}` : undefined;
}

/** Throws unless Windows can give a file the last name in a path. */
export function requireWindowsName(path: string): void {
  const name = basename(path);
  const [refused] = name.match(/[<>:"|?*]/) ?? [];
  if (refused) throw new Error(`a name on Windows cannot have ${refused} in it`);
  if (BEGINS_AS_DEVICE.test(name)) throw new Error("on Windows, that is the name of a device");
}
