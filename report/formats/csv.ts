import { oneLine } from "../../base/format.ts";
import { listCauses } from "../analysis/causes.ts";
import { byDevice, hostOf, type Report } from "../stored/report.ts";

const COLUMNS =
  "host,device,name,driver,case,outcome,metric,value,unit,better,spread,settled,size,message,impact,cause";
/** A report with a baseline has these too. */
const RATIO_COLUMNS = ",ratio,ratio_low,ratio_high,ratio_verdict";

/** One field. An apostrophe keeps a spreadsheet from taking text for a formula, and us from taking it for a comment. */
export function csvCell(value: string | number | boolean | undefined): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = oneLine(value).replace(/^(?=\s*[=+\-@#])/, "'");
  return /[",;#]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A row for each missed limit, with the columns that it has. */
function missRows({ misses = [], devices }: Report, columns: readonly string[]): string[] {
  const byId = new Map(devices.map((device) => [device.id, device]));
  return misses.map(({ host, device, id, figure, message }) => {
    const { name, driver } = byId.get(device ?? "") ?? {};
    const cells: Record<string, string | undefined> = {
      host,
      device,
      name,
      driver,
      case: id,
      outcome: "missed limit",
      metric: figure,
      message,
    };
    return columns.map((column) => csvCell(cells[column])).join();
  });
}

/** One row for each figure, or for each result that has none, and then one for each missed limit. */
export function toCsv(report: Report): string {
  // The worst cause of a result is listed first, and so set last.
  const causes = new Map(
    listCauses(report).toReversed().flatMap(({ title, occurrences }) =>
      occurrences.map(({ result }) => [result, title])
    ),
  );
  const hasBaseline = report.devices.some(({ baseline }) => baseline);
  const rows = byDevice(report).flatMap(({ device, results }) => {
    const where = [hostOf(report, device)?.name, device.id, device.name, device.driver].map(
      csvCell,
    );
    return results.flatMap((result) => {
      const { id, outcome, metrics, message, impact } = result;
      const lead = [...where, csvCell(id), outcome].join();
      const tail = [message, impact, causes.get(result)].map(csvCell).join();
      return (metrics.length > 0 ? metrics : [undefined]).map((m) => {
        const figure = [m?.name, m?.value, m?.unit, m?.better, m?.spread, m?.settled, m?.size];
        const { value, low, high, verdict } = m?.against ?? {};
        const ratio = hasBaseline ? [value, low, high, verdict] : [];
        return [lead, ...figure.map(csvCell), tail, ...ratio.map(csvCell)].join();
      });
    });
  });
  const header = COLUMNS + (hasBaseline ? RATIO_COLUMNS : "");
  return `${[header, ...rows, ...missRows(report, header.split(","))].join("\r\n")}\r\n`;
}
