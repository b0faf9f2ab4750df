// clbench kernel blur.cl --global 256 --arg tile=64
// This kernel has a bug for that command to find: a barrier is missing between its two halves.
kernel void blur(global const float *in, global float *out, local float *tile) {
  int id = get_local_id(0);
  int last = get_local_size(0) - 1;
  tile[id] = in[get_global_id(0)];

  float sum = tile[max(id - 1, 0)] + tile[id] + tile[min(id + 1, last)];
  out[get_global_id(0)] = sum / 3;
}
