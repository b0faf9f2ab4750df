/** The PCIe link, against which a transfer rate can be called normal or not. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Device, type Link, nvmlDevice } from "../../../ffi/mod.ts";
import {
  type Fixture,
  formatNumber,
  formatPercent,
  type LinkUse,
  recordLink,
} from "../../../runner/mod.ts";

/** Giga-transfers a second on one lane, by generation from 1. */
const SPEEDS = [2.5, 5, 8, 16, 32, 64];

/** GB/s one way, after the line code but before packet headers. */
export function linkLimit({ generation, width }: Link): number {
  const efficiency = generation <= 2 ? 8 / 10 : generation <= 5 ? 128 / 130 : 242 / 256;
  return SPEEDS[generation - 1] * efficiency * width / 8;
}

/** How a link runs now, and how it could. */
export interface LinkState {
  current: Link;
  best: Link;
}

function known(current?: Link, best?: Link): LinkState | undefined {
  return current && best && linkLimit(current) > 0 && linkLimit(best) > 0
    ? { current, best }
    : undefined;
}

const lesser = (a: Link, b: Link): Link => ({
  generation: Math.min(a.generation, b.generation),
  width: Math.min(a.width, b.width),
});

/**
 * The links between a PCI device in sysfs and the host, from the device on. Each has two ends, a device and the
 * port that is its parent, and can do only what both can. Where the port is hidden, so is what the link could do.
 */
function sysfsLinks(device: string): LinkState[] {
  if (!existsSync(device)) return [];
  const links: LinkState[] = [];
  for (let at = Deno.realPathSync(device); at !== dirname(at); at = dirname(dirname(at))) {
    const [own, port] = [at, dirname(at)].map(endOfLink);
    // The hops inside an Intel Arc card claim to be 2.5 GT/s x1 at best, whatever they carry.
    if (!own || own.best.generation === 1 && own.best.width === 1) continue;
    links.push({ current: own.current, best: port ? lesser(own.best, port.best) : own.current });
  }
  return links;
}

const isDegraded = ({ current, best }: LinkState): boolean =>
  current.width < best.width || current.generation < best.generation;

/** Of links that are equally slow, a degraded one counts. */
const slowest = (links: LinkState[]): LinkState | undefined =>
  links.toSorted((a, b) =>
    linkLimit(a.current) - linkLimit(b.current) || Number(isDegraded(b)) - Number(isDegraded(a))
  )[0];

/** The slowest of those links. An AMD card has a switch on board, and its GPU's own link is only the one to that. */
export const sysfsLink = (device: string): LinkState | undefined => slowest(sysfsLinks(device));

/**
 * Completes NVML's reading from sysfs. NVML's maximum can be the card's alone, and it sees nothing beyond a switch.
 * There only a degraded link counts, since a virtual machine's switches make up their speeds.
 */
export function completeLink(own: LinkState, device: string): LinkState | undefined {
  if (!existsSync(device)) return own;
  const parent = dirname(Deno.realPathSync(device));
  const port = endOfLink(parent);
  return slowest([
    port ? { ...own, best: lesser(own.best, port.best) } : own,
    ...sysfsLinks(dirname(parent)).filter(isDegraded),
  ]);
}

function endOfLink(folder: string): LinkState | undefined {
  const read = (name: string): number => parseFloat(Deno.readTextFileSync(`${folder}/${name}`));
  try {
    const [current, best] = ["current", "max"].map((which) => ({
      generation: SPEEDS.indexOf(read(`${which}_link_speed`)) + 1,
      width: read(`${which}_link_width`),
    }));
    return known(current, best);
  } catch {
    // Not Linux, or a virtual machine that hides the link.
    return undefined;
  }
}

/** Returns what reads a device's link. Links slow down when idle, so read it under load. */
export function linkReader(device: Device): () => LinkState | undefined {
  const identity = device.identity();
  const nvml = nvmlDevice(device.info("vendorId"), identity);
  const folder = `/sys/bus/pci/devices/${identity.pci}`;
  return () => {
    const link = known(nvml?.link("Curr"), nvml?.link("Max"));
    return link ? completeLink(link, folder) : sysfsLink(folder);
  };
}

const describeLink = ({ generation, width }: Link): string => `PCIe ${generation}.0 x${width}`;

/** How much of a link a rate takes. Nothing if it exceeds the limit: the data takes another road, such as NVLink. */
export function linkUse(
  { current, best }: LinkState,
  rate: number,
  directions: number,
): LinkUse | undefined {
  const limit = directions * linkLimit(current);
  if (rate > limit) return undefined;
  return {
    current: describeLink(current),
    best: isDegraded({ current, best }) ? describeLink(best) : undefined,
    limit,
    share: rate / limit,
  };
}

/** Says how `rate` compares with the link's limit in a given number of directions, and warns of a poor link. */
export function judgeLink(
  t: Fixture,
  state: LinkState,
  rate: number,
  directions: number,
): void {
  const link = linkUse(state, rate, directions);
  if (!link) return;
  const { current, best, limit, share } = link;
  recordLink(t, link);
  t.note(`${formatPercent(share)} of the ${formatNumber(limit)} GB/s of ${current}`);
  if (best) t.warn(`under load the link runs as ${current}, but it can do ${best}`);
}
