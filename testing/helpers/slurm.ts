/** A Slurm cluster on this machine's loopback. Each node has a host name of its own, which takes root. */
import { existsSync } from "node:fs";

import { finished, start, until } from "./cli.ts";
import type { Scratch } from "./files.ts";

export const NODES: readonly string[] = ["node1", "node2", "node3"];

function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

// Each node has a GPU in name only, so that the recipes can ask for one.
const configuration = (folder: string): string => `
ClusterName=test
SlurmctldHost=control(127.0.0.1)
SlurmctldPort=${freePort()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=${folder}/munge.socket
SlurmUser=root
StateSaveLocation=${folder}/state
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/%n.pid
SlurmdSpoolDir=${folder}/spool-%n
SlurmctldLogFile=${folder}/slurmctld.log
SlurmdLogFile=${folder}/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
GresTypes=gpu
${
  NODES.map((name) => `NodeName=${name} NodeAddr=127.0.0.1 Port=${freePort()} CPUs=1 Gres=gpu:1`)
    .join("\n")
}
PartitionName=gpu Nodes=ALL Default=YES
`;

/** Starts the cluster. Slurm's commands reach it with `env`. */
export async function startCluster(
  folder: Scratch,
): Promise<AsyncDisposable & { env: Record<string, string> }> {
  const env = { SLURM_CONF: folder.file("slurm.conf", configuration(folder.path)) };
  folder.file("gres.conf", "Name=gpu File=/dev/null\n");
  folder.file("cgroup.conf", "CgroupPlugin=cgroup/v1\n");
  const key = folder.file("munge.key", crypto.getRandomValues(new Uint8Array(128)));
  Deno.chmodSync(key, 0o600);
  await using daemons = new AsyncDisposableStack();
  function serve(program: string, ...args: string[]): void {
    const child = new Deno.Command(program, { args, env, stdout: "null", stderr: "null" }).spawn();
    daemons.defer(async () => {
      // One that has ended by itself cannot be killed, and its log says why it has.
      await Promise.try(() => child.kill()).catch(() => {});
      await child.status;
    });
  }
  const files = ["socket", "pid-file", "seed-file"].map((name) =>
    `--${name}=${folder.path}/munge.${name}`
  );
  serve("munged", "--foreground", "--force", `--key-file=${key}`, ...files);
  await until(() => existsSync(`${folder.path}/munge.socket`));
  // A daemon listens on the address that its host name has, which only its own view of /etc/hosts gives.
  const hosts = folder.file("hosts", `127.0.0.1 localhost control ${NODES.join(" ")}\n`);
  const AS_HOST = 'hostname "$0" && mount --bind "$1" /etc/hosts && shift && exec "$@"';
  const serveAs = (name: string, ...command: string[]): void =>
    serve("unshare", "--uts", "--mount", "sh", "-c", AS_HOST, name, hosts, ...command);
  serveAs("control", "slurmctld", "-D");
  for (const name of NODES) serveAs(name, "slurmd", "-D", "-N", name);
  const everywhere = [
    "sbatch",
    "--wait",
    `--nodes=${NODES.length}`,
    "--output=/dev/null",
    "--wrap",
    "true",
  ];
  const probe = await finished(start("timeout", ["60", ...everywhere], { env }));
  if (probe.code !== 0) {
    throw new Error(`the cluster did not start: ${probe.stderr}\n${folder.read("node1.log")}`);
  }
  const running = daemons.move();
  return { env, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
