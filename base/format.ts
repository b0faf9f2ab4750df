/** Numbers, colours and untrusted text, as people read them. */
import { styleText } from "node:util";
import type { Accuracy } from "./result.ts";

/** 2^10 bytes. */
export const KiB = 2 ** 10;
/** 2^20 bytes. */
export const MiB = 2 ** 20;
/** 2^30 bytes. */
export const GiB = 2 ** 30;

// Made on first use, since the first use of Intl costs more than the rest of start-up.
let digits: Intl.NumberFormat | undefined;

/** Three significant digits, or all the digits before the point. */
export function formatNumber(value: number): string {
  digits ??= new Intl.NumberFormat("en-US", {
    maximumSignificantDigits: 3,
    maximumFractionDigits: 0,
    roundingPriority: "morePrecision",
  });
  return digits.format(value);
}

/** A size in binary units. */
export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${formatNumber(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** A figure with its unit. */
export function formatValue(value: number, unit: string): string {
  if (unit === "B") return formatBytes(value);
  if (unit === "µs" && value >= 1e4) return `${formatNumber(value / 1e3)} ms`;
  if (unit === "µs" && value < 1) return `${formatNumber(value * 1e3)} ns`;
  return unit === "%" ? `${formatNumber(value)}%` : `${formatNumber(value)} ${unit}`;
}

/** A fraction as a percentage. */
export function formatPercent(fraction: number): string {
  return `${(100 * fraction).toFixed(Math.abs(fraction) < 0.1 ? 1 : 0)}%`;
}

/** A duration. */
export function formatSeconds(seconds: number): string {
  return `${seconds.toFixed(1)} s`;
}

/** A count with its noun. */
export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Bits as this many hexadecimal digits. */
export function formatHex(value: number, length: number = 8): string {
  return `0x${value.toString(16).padStart(length, "0")}`;
}

/** A floating-point number as C's `%a` writes it, which is exact. */
export function formatHexFloat(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  if (value === 0) return `${sign}0x0p+0`;
  const binary = Math.abs(value).toString(2);
  const first = binary.indexOf("1");
  const exponent = first === 0 ? `${binary}.`.indexOf(".") - 1 : 1 - first;
  return `${sign}0x${(Math.abs(value) / 2 ** exponent).toString(16)}p${
    exponent < 0 ? "" : "+"
  }${exponent}`;
}

/** An error in ulps, such as `1.50 ulp`, or an absolute one. */
export function formatError(error: number, unit: string, decimals: number = 2): string {
  if (unit !== "ulp") return `${error.toExponential(2)} ${unit}`;
  return `${error < 1e6 ? error.toFixed(decimals) : error.toExponential(2)} ulp`;
}

/** Such as `1.50 ulp at 0x1.8f5c76p+21 (limit 4)`. */
export function formatAccuracy({ error, limit, unit, at }: Accuracy): string {
  return `${formatError(error, unit)} at ${at} (limit ${Number(limit.toPrecision(5))})`;
}

/**
 * Spells out control characters, direction overrides and what XML forbids, so that text from a
 * driver or a file cannot act on a terminal or break a document. Line breaks and tabs stay.
 */
export function plain(text: string): string {
  return text.toWellFormed().replaceAll("\r\n", "\n").replace(
    /[[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\ufffe\uffff]--[\n\t]]/gv,
    (character) => {
      const code = character.charCodeAt(0).toString(16);
      return code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
    },
  );
}

/** {@linkcode plain}, on one line. */
export function oneLine(text: string): string {
  return plain(text).split(/[\n\t]+/).join(" ");
}

/** The styles that the terminal view uses. */
export type Style = "bold" | "dim" | "red" | "green" | "yellow";

/** Styles text, or leaves it alone. */
export type Paint = (style: Style, text: string) => string;

/** A {@linkcode Paint} that colours only if `enabled`. */
export function painter(enabled: boolean): Paint {
  return (style, text) => enabled ? styleText(style, text, { validateStream: false }) : text;
}

/** Such as `a, b and 3 more`. */
export function formatFew(items: readonly string[], most: number): string {
  const more = items.length - most;
  const shown = more > 1 ? [...items.slice(0, most), `${formatNumber(more)} more`] : items;
  return [shown.slice(0, -1).join(", "), ...shown.slice(-1)].filter(Boolean).join(" and ");
}
