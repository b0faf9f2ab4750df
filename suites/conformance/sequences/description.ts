/** Sequences in words. */
import { CIRCUMSTANCES } from "./circumstances.ts";
import { COMMANDS } from "./commands.ts";
import { MEMORY_KINDS } from "./memory_kinds.ts";
import { type Layout, type Place, placesOf, type Sequence, type Step } from "./sequence.ts";

export const nameOfMemory = (index: number): string =>
  index < 26 ? String.fromCharCode(65 + index) : `M${index}`;

function describeLayout({ origin, pitches }: Layout): string {
  const start = origin[1] || origin[2] ? `(${origin.join(", ")})` : `+${origin[0]}`;
  return pitches ? `${start} at pitches ${pitches.join(" and ")}` : start;
}

const describePlace = (place: Place): string =>
  nameOfMemory(place.memory) + (place.view ? `.${place.view}` : "") + describeLayout(place);

/** Such as `buffers/copy of 12 from A+3 to B+0, on a profiling queue`. */
export function describeStep(step: Step): string {
  const { command, source, target, host, region, pattern, circumstances } = step;
  const size = region.slice(0, region.findLastIndex((size) => size > 1) + 1 || 1).join("×");
  const { isEmpty, group, items } = COMMANDS[command];
  const creation = command.endsWith("/create") &&
    [`of ${nameOfMemory(source!.memory)}, which is written and read back`];
  const geometry = isEmpty ? [] : creation || [
    `of ${size}`,
    group && !items && `in groups of ${group.join("×")}`,
    source && `${target ? "from" : "at"} ${describePlace(source)}`,
    target && `${source ? "to" : group ? "with the offset" : "at"} ${describePlace(target)}`,
    host && `and host${describeLayout(host)}`,
    pattern && `with a pattern of ${pattern}`,
  ];
  const phrases = circumstances.map((name) => CIRCUMSTANCES[name].phrase);
  return [[command, ...geometry].filter(Boolean).join(" "), ...phrases].join(", ");
}

/** A line for each memory that is used, and for each step. */
export function describeSequence({ memories, steps }: Sequence): string {
  const used = new Set(steps.flatMap(placesOf).map(({ memory }) => memory));
  return [
    ...[...used].sort().map((n) => `${nameOfMemory(n)} is ${MEMORY_KINDS[memories[n]].phrase}`),
    ...steps.map((step, n) => `${n + 1}. ${describeStep(step)}`),
  ].map((line) => `  ${line}`).join("\n");
}
