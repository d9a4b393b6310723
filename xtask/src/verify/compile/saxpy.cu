// y = a * x + y on the GPU, checked on the host.
#include <cstdio>
#include <vector>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1 << 20;
  const size_t bytes = n * sizeof(float);
  std::vector<float> x(n, 1.0f), y(n, 2.0f);
  float *gpu_x = nullptr, *gpu_y = nullptr;
  cudaMalloc(&gpu_x, bytes);
  cudaMalloc(&gpu_y, bytes);
  cudaMemcpy(gpu_x, x.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(gpu_y, y.data(), bytes, cudaMemcpyHostToDevice);
  saxpy<<<n / 256, 256>>>(n, 2.0f, gpu_x, gpu_y);
  cudaMemcpy(y.data(), gpu_y, bytes, cudaMemcpyDeviceToHost);

  int mismatch_count = 0, runtime = 0, driver = 0;
  for (float value : y) mismatch_count += value != 4.0f;
  const cudaError_t error = cudaGetLastError();
  cudaRuntimeGetVersion(&runtime);
  cudaDriverGetVersion(&driver);
  std::printf("runtime %d, driver %d: %s, %d mismatches\n", runtime, driver, cudaGetErrorName(error), mismatch_count);
  return error != cudaSuccess || mismatch_count != 0;
}
