/** Stored values that miss the conversion rules, where the specification does not demand those rules. */
import { type Channel, signExtended, SRGB } from "./channels.ts";

/** What converts a colour: `write_image` in a kernel, or `clEnqueueFillImage`. */
export type Writer = "kernel" | "fill";

const FILL = "the conversion rules bind only kernels, not clEnqueueFillImage";

/** Whether a value lies between two codes, and `code` is next to the preferred one. */
function isRoundedOtherwise(channel: Channel, value: number, code: number): boolean {
  const { bits, range, encode, decode } = channel;
  const ordinal = (own: number): number => range[0] === -1 ? signExtended(own, bits) : own;
  const preferred = encode(value);
  return decode(preferred) !== value && Math.abs(ordinal(code) - ordinal(preferred)) === 1;
}

/** The warning for a code that `value` should not be stored as. Nothing if that is a failure. */
export function warningFor(
  channel: Channel,
  value: number,
  code: number,
  writer: Writer,
  version: number,
): string | undefined {
  const [least, most] = channel.range;
  if (writer === "fill") {
    if (!(value >= least && value <= most)) {
      return `a fill does not saturate a colour that is out of range, or a NaN; ${FILL}`;
    }
    if (isRoundedOtherwise(channel, value, code)) {
      return `a fill does not round to nearest; ${FILL}`;
    }
  }
  if (Number.isNaN(value) && most === 1 && version < 3.1) {
    return "a NaN is not stored as 0 in a normalised channel; it should be, and from OpenCL 3.1 on it must";
  }
  if (channel === SRGB && value > 0 && value < 1 && isRoundedOtherwise(channel, value, code)) {
    return "a conversion to sRGB is off by more than the 0.6 that the specification recommends";
  }
}
