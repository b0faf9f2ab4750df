/** A verdict for each node of a fleet, with its reason in one line. */
import { formatCount, formatFew } from "../../base/format.ts";
import { listCauses } from "../analysis/causes.ts";
import { outliersOf } from "../analysis/fleet.ts";
import { hardwareSigns } from "../analysis/hardware.ts";
import { byNode, isUnexpected, type NodeFinding, type Report, suiteOf } from "../stored/report.ts";
import type { Tone } from "./document.ts";

/** How one node stands. */
export interface NodeVerdict {
  host: string;
  tone: Tone;
  /** What sets it apart. A known driver bug does not, since all nodes have it. */
  reasons: string[];
}

const TONES: readonly Tone[] = ["bad", "warn", "good"];

const suitesIn = (findings: readonly NodeFinding[]): string =>
  formatFew([...new Set(findings.map(({ id }) => suiteOf(id)))], 3);
const withoutHost = ({ host, message }: NodeFinding): string => message.slice(`${host}: `.length);

function outlierReasons(findings: readonly NodeFinding[]): string[] {
  const slow = findings.filter(({ share }) => share !== undefined);
  const percents = slow.map(({ share = 0 }) => Math.round(100 * share));
  const range = [...new Set([Math.min(...percents), Math.max(...percents)])].join(" to ");
  return [
    ...slow.length > 0 ? [`${suitesIn(slow)} at ${range}% of the median`] : [],
    ...findings.filter((each) => !slow.includes(each)).slice(0, 3).map(withoutHost),
  ];
}

function missReasons(misses: readonly NodeFinding[]): string[] {
  if (misses.length < 2) return misses.map(withoutHost);
  return [`${formatCount(misses.length, "limit")} missed, in ${suitesIn(misses)}`];
}

/** Each node's verdict, the bad ones first. A report of one machine has none. */
export function judgeNodes(report: Report): NodeVerdict[] {
  const nodes = byNode(report);
  if (nodes.length < 2) return [];
  const misses = Map.groupBy(report.misses ?? [], ({ host }) => host);
  const outliers = Map.groupBy(outliersOf(report), ({ host }) => host);
  return nodes.map(({ host, devices }): NodeVerdict => {
    const results = devices.flatMap(({ results }) => results);
    const causes = listCauses({ results }).filter(({ status, isUnexpected }) =>
      status === "new" && isUnexpected
    );
    const unjudged = results.filter((each) =>
      isUnexpected(each) && /pass|skip|notrun/.test(each.outcome)
    );
    const faults = [
      ...causes.length > 0 ? [formatFew(causes.map(({ title }) => title), 1)] : [],
      ...unjudged.length > 0
        ? [`${formatCount(unjudged.length, "case")} not run or not as expected`]
        : [],
      ...missReasons(misses.get(host) ?? []),
    ];
    const oddities = [
      ...outlierReasons(outliers.get(host) ?? []),
      ...devices.flatMap(({ results }) => hardwareSigns(results)),
    ];
    const tone = faults.length > 0 ? "bad" : oddities.length > 0 ? "warn" : "good";
    return { host, tone, reasons: [...oddities, ...faults] };
  }).sort((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone));
}

/** Such as `node-7: dma and transfer at 48% of the median`. */
export const nodeLine = ({ host, reasons }: NodeVerdict): string =>
  `${host}: ${reasons.join("; ")}`;
