// Gray-Scott as a student would write it in CUDA: a step a launch, on blocks of 64 x 4 threads.
// gpu_stencil_peers.py compiles it. A grid is all of u and then all of v.

__device__ float2 update(const float* from, float* to, int side, int x, int y) {
  const int here = y * side + x;
  const int west = x > 0 ? here - 1 : here + side - 1;
  const int east = x + 1 < side ? here + 1 : here - side + 1;
  const int north = (y > 0 ? y - 1 : side - 1) * side + x;
  const int south = (y + 1 < side ? y + 1 : 0) * side + x;
  const float* const u = from;
  const float* const v = from + side * side;
  const float reaction = u[here] * v[here] * v[here];
  const float2 next =
      make_float2(u[here] + 0.16F * (u[west] + u[east] + u[north] + u[south] - 4 * u[here]) -
                      reaction + 0.035F * (1 - u[here]),
                  v[here] + 0.08F * (v[west] + v[east] + v[north] + v[south] - 4 * v[here]) +
                      reaction - 0.095F * v[here]);
  to[here] = next.x;
  to[side * side + here] = next.y;
  return next;
}

extern "C" __global__ void step(const float* __restrict__ from, float* __restrict__ to, int side,
                                float* /*totals*/) {
  update(from, to, side, blockIdx.x * 64 + threadIdx.x, blockIdx.y * 4 + threadIdx.y);
}

/// The sums of u and v, and the largest v and 1 - v.
__device__ float4 combine(float4 a, float4 b) {
  return make_float4(a.x + b.x, a.y + b.y, fmaxf(a.z, b.z), fmaxf(a.w, b.w));
}

/// A thread takes four cells, and a block adds its totals atomically, so they depend on the order.
extern "C" __global__ void step_with_totals(const float* __restrict__ from, float* __restrict__ to,
                                            int side, float* totals) {
  __shared__ float4 of_warp[8];
  float4 own = make_float4(0, 0, 0, 0);
  for (int row = 0; row < 4; ++row) {
    const float2 cell = update(from, to, side, blockIdx.x * 64 + threadIdx.x,
                               blockIdx.y * 16 + threadIdx.y * 4 + row);
    own = combine(own, make_float4(cell.x, cell.y, cell.y, 1 - cell.y));
  }
  for (int apart = 16; apart > 0; apart /= 2) {
    own = combine(
        own, make_float4(__shfl_xor_sync(~0U, own.x, apart), __shfl_xor_sync(~0U, own.y, apart),
                         __shfl_xor_sync(~0U, own.z, apart), __shfl_xor_sync(~0U, own.w, apart)));
  }
  const int thread = threadIdx.y * 64 + threadIdx.x;
  if (thread % 32 == 0) of_warp[thread / 32] = own;
  __syncthreads();
  if (thread != 0) return;
  for (int warp = 1; warp < 8; ++warp) own = combine(own, of_warp[warp]);
  atomicAdd(totals, own.x);
  atomicAdd(totals + 1, own.y);
  // Positive floats are ordered as their bits are.
  atomicMax(reinterpret_cast<int*>(totals + 2), __float_as_int(own.z));
  atomicMax(reinterpret_cast<int*>(totals + 3), __float_as_int(own.w));
}
