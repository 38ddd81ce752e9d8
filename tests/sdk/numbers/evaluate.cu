#include "tessera/cuda/runtime.cuh"
#include "tests/sdk/numbers/evaluate.hpp"

namespace tessera::test {
namespace {

template <class Real>
__global__ void evaluate_in_place(Function function, Real* x, const Real* y, unsigned count) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  with_function<Real>(function, [&](auto of) { x[index] = of(x[index], y[index], index); });
}

}  // namespace

template <class Real>
std::vector<Real> evaluate_on_gpu(Function function, const Arguments<Real>& arguments) {
  constexpr unsigned kThreads = 128;
  const auto count = static_cast<unsigned>(arguments.x.size());
  const cuda::Stream stream(0);
  const cuda::Buffer<Real> x(stream, count);
  const cuda::Buffer<Real> y(stream, count);
  stream.copy(x.data(), arguments.x.data(), x.bytes());
  stream.copy(y.data(), arguments.y.data(), y.bytes());
  evaluate_in_place<<<divide_up(count, kThreads), kThreads, 0, stream.use()>>>(function, x.data(),
                                                                               y.data(), count);
  cuda::check(cudaGetLastError(), "evaluating a function");
  std::vector<Real> results(count);
  stream.copy(results.data(), x.data(), x.bytes());
  stream.wait();
  return results;
}

template std::vector<float> evaluate_on_gpu(Function, const Arguments<float>&);
template std::vector<double> evaluate_on_gpu(Function, const Arguments<double>&);

}  // namespace tessera::test
