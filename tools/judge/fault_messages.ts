/** A kernel's faults, with the lines of its source. */
import { describeAtLines } from "../../runner/drivers/oclgrind.ts";
import type { Analysis } from "./analysis.ts";
import { type Place, placeInMainFile } from "./front_end/source_map.ts";
import type { Fault } from "./simulation/faults.ts";

const MOST_FAULTS = 6;
const LONGEST_LINE = 160;

function placesOf({ lines }: Fault, { parsed, launch: { program } }: Analysis): Place[] {
  const source = program.kind === "source" ? program.units[0].source : "";
  return lines.filter(Boolean).map((line) =>
    parsed?.sourceMap.placeOf(line) ?? placeInMainFile(source, line)
  );
}

/** Such as `Read-write data race in local memory at lines 4 and 6`, or `… in tile at line 4 of util.h`. */
export function describeFault(fault: Fault, analysis: Analysis): string {
  const places = placesOf(fault, analysis).map(({ file, line }) =>
    `${line}${file ? ` of ${file}` : ""}`
  );
  const buffer = fault.bytes ? ` (${analysis.comparison.nameOf(fault.bytes.memory)})` : "";
  return describeAtLines(fault.what, places) + buffer;
}

/** A paragraph for each of the first few faults. */
export function listFaults(faults: readonly Fault[], analysis: Analysis): string {
  const paragraphs = new Set(faults.map((fault) =>
    [
      describeFault(fault, analysis),
      ...placesOf(fault, analysis).map(({ line, text }) =>
        `${String(line).padStart(6)} | ${text.trim().slice(0, LONGEST_LINE)}`
      ),
    ].join("\n")
  ));
  const more = paragraphs.size - MOST_FAULTS;
  return [...paragraphs.values().take(MOST_FAULTS), ...more > 0 ? [`and ${more} more`] : []].join(
    "\n",
  );
}
