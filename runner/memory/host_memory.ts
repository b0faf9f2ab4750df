/** How much memory this process can take before the kernel kills something. */
import { dirname, join } from "node:path/posix";

const CGROUPS = [
  {
    line: /^0::(.*)$/m,
    mount: "sys/fs/cgroup",
    limits: ["memory.max", "memory.high"],
    usage: "memory.current",
    cache: /^inactive_file (\d+)/m,
  },
  {
    line: /^\d+:(?:\w+,)*memory(?:,\w+)*:(.*)$/m,
    mount: "sys/fs/cgroup/memory",
    limits: ["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    cache: /^total_inactive_file (\d+)/m,
  },
];

function read(...path: string[]): string {
  try {
    return Deno.readTextFileSync(join(...path));
  } catch {
    // No such controller, or not Linux: either way there is no limit here.
    return "";
  }
}

/**
 * The room left under the tightest cgroup limit, v1 or v2. Every ancestor is read: a limit may be set
 * on any of them, and a container sees its own group at the top of the mount.
 */
export function cgroupHeadroom(root: string = "/"): number {
  const membership = read(root, "proc/self/cgroup");
  let room = Infinity;
  for (const { line, mount, limits, usage, cache } of CGROUPS) {
    // Without a readable membership, the top of the mount is still worth a look.
    for (let group = join("/", membership.match(line)?.[1] ?? "");; group = dirname(group)) {
      const file = (name: string): string => read(root, mount, group, name);
      const limit = Math.min(...limits.map((name) => Number(file(name)) || Infinity));
      const reclaimable = Number(file("memory.stat").match(cache)?.[1] ?? 0);
      room = Math.min(room, limit - Math.max(0, Number(file(usage)) - reclaimable));
      if (group === "/") break;
    }
  }
  return Math.max(0, room);
}

/** The least of the machine's available memory and the room in the cgroup. */
export function hostHeadroom(): number {
  const { available, free } = Deno.systemMemoryInfo();
  return Math.min(Math.max(available, free), cgroupHeadroom());
}
