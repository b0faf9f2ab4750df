/** The kernels that sequences launch. Each takes its memories, and then numbers. */

/** `add` shows every id and size of its launch. `spin` keeps a queue busy. */
export const KERNELS = `
kernel void add(global uchar *bytes, uint row, uint slice, uint value, uint has_local) {
  for (uint d = 0; d < 3; d++) {
    value = value * 3 + get_global_size(d) + has_local * (get_local_id(d) + 2 * get_local_size(d));
  }
  bytes[get_global_id(0) + row * get_global_id(1) + slice * get_global_id(2)] += value + get_work_dim();
}
kernel void move(global const uchar *in, global uchar *out, uint from, uint to, uint value) {
  out[to + get_global_id(0)] = in[from + get_global_id(0)] + value;
}
kernel void spin(global uint *out, uint turns) {
  uint value = 1;
  for (uint turn = 0; turn < turns; turn++) value = (value ^ value >> 7) * value + turn;
  *out = value;
}
#ifdef __IMAGE_SUPPORT__
#define PIXEL (int2)(x + get_global_id(0), y + get_global_id(1))
#define INDEX (get_global_id(0) + get_global_size(0) * get_global_id(1))
kernel void load(read_only image2d_t in, global uchar *out, uint x, uint y, uint at, uint value) {
  vstore4(convert_uchar4(read_imageui(in, PIXEL) + value), INDEX, out + at);
}
kernel void store(global const uchar *in, write_only image2d_t out, uint x, uint y, uint at, uint value) {
  write_imageui(out, PIXEL, convert_uint4(vload4(INDEX, in + at) + (uchar)value));
}
#endif`;

/** What `add` adds for the work-item at `position` of a launch that has no offset. */
export function added(
  value: number,
  position: readonly number[],
  global: readonly number[],
  local?: readonly number[],
): number {
  const term = (d: number): number => {
    const size = local?.[d] ?? 1;
    return global[d] + (local ? position[d] % size + 2 * size : 0);
  };
  return [0, 1, 2].reduce((sum, d) => sum * 3 + term(d), value) + (local?.length ?? 1);
}
