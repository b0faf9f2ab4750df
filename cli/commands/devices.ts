import { formatBytes, oneLine } from "../../base/format.ts";
import { discover } from "../../runner/drivers/discovery.ts";
import { requireWorkers } from "../../runner/installation.ts";
import { workerOptions } from "../../runner/planning/options.ts";
import type { PlatformListing } from "../../runner/workers/protocol.ts";
import { refuseOperands, runOptions } from "../arguments.ts";
import { type Command, EXIT, interruption } from "../command.ts";
import { Outputs } from "../outputs.ts";
import { warn } from "../terminal.ts";
import { explainNoDevice } from "./doctor.ts";

const json = (platforms: PlatformListing[]): string =>
  `${JSON.stringify({ platforms }, null, 2)}\n`;

export const devices: Command = async ({ args, installation }) => {
  refuseOperands(args);
  requireWorkers();
  const outputs = new Outputs(args, { json });
  const { terminal } = outputs;
  using interrupt = interruption();
  const launch = workerOptions(installation, { ...runOptions(args), signal: interrupt.signal });
  await using found = await discover(launch, args.options.json !== undefined);
  if (interrupt.signal.aborted) return EXIT.interrupted;
  found.warnings.forEach(warn);
  for (const [index, { name, version, devices }] of found.platforms.entries()) {
    terminal.line(terminal.paint("bold", oneLine(`Platform ${index}: ${name}, ${version}`)));
    if (devices.length === 0) terminal.line("  no device");
    for (const { id, name, type, memory = 0, driver, pci, uuid } of devices) {
      const facts = [type, formatBytes(memory), driver && `driver ${driver}`, pci, uuid];
      terminal.line(oneLine(`  ${id}  ${name} (${facts.filter(Boolean).join(", ")})`));
    }
  }
  await outputs.write(found.platforms, interrupt.signal);
  return found.targets.length > 0 ? EXIT.ok : await explainNoDevice(launch);
};
