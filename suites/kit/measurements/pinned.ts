/** Page-locked host memory. Locking it takes longer than measuring with it, so blocks are kept between cases. */
import { type Context, type Queue, rootOf } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";

/** A mapped buffer, and the scope that holds it. */
interface Block {
  scope: Context;
  bytes: Uint8Array<ArrayBuffer>;
}

/** Each block has this much to spare, so that it also serves a case that needs one more page. */
const SPARE = 4096;
/** A block is kept if it takes at most this share of the host's free memory. */
const KEPT_SHARE = 1 / 16;

/** The blocks that no case is using, for each open device. They are released with its context. */
const unused = new WeakMap<Context, Block[]>();

/** Fresh page-locked memory, mapped for as long as `queue` lives. */
export function mapPinned(queue: Queue, size: number): Uint8Array<ArrayBuffer> {
  return queue.map(queue.context.createBuffer(size, { pinned: true })).bytes;
}

function lockBlock(owner: Context, size: number): Block {
  const scope = owner.scope();
  try {
    return { scope, bytes: mapPinned(scope.createQueue(), size) };
  } catch (error) {
    scope.release();
    throw error;
  }
}

/** Page-locked memory, until the case ends. It may still hold an earlier case's data. */
export function pinned(t: Fixture, size: number): Uint8Array<ArrayBuffer> {
  const { devices } = t.context;
  const root = rootOf(t.context);
  // Where memory is shared, locking costs nothing, and a kept block would take from the next case's budget.
  if (t.memory.shared || devices.length > 1 || size > KEPT_SHARE * t.memory.host) {
    return mapPinned(t.queue, size);
  }
  if (!unused.has(root)) unused.set(root, []);
  const blocks = unused.get(root)!.sort((a, b) => a.bytes.length - b.bytes.length);
  const index = blocks.findIndex(({ bytes }) => bytes.length >= size);
  // Those that are too small make way, so that no more is ever locked than some case has needed.
  if (index < 0) blocks.splice(0).forEach(({ scope }) => scope.release());
  const [block] = index < 0 ? [lockBlock(root, size + SPARE)] : blocks.splice(index, 1);
  t.defer(() => blocks.push(block));
  return block.bytes.subarray(0, size);
}
