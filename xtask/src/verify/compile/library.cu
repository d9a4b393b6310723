// Calls one library, chosen with -DUSE_name, through functions that need its dependencies.
// It is linked and never run.
#if defined(USE_cublas)
#include <cublas_v2.h>
int main() { return cublasSgemm(0, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 0, 0, 1, 0, 1, 0, 0, 1); }
#elif defined(USE_cufft)
#include <cufft.h>
int main() {
  cufftHandle plan;
  cufftPlan1d(&plan, 256, CUFFT_C2C, 1);
  return cufftExecC2C(plan, 0, 0, CUFFT_FORWARD);
}
#elif defined(USE_cufftw)
#include <cufftw.h>
int main() { fftw_execute(fftw_plan_dft_1d(256, 0, 0, FFTW_FORWARD, FFTW_ESTIMATE)); }
#elif defined(USE_cusparse)
#include <cusparse.h>
int main() {
  const cusparseOperation_t operation = CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseHandle_t handle;
  cusparseCreate(&handle);
  cusparseSpMMOp(0, 0);
  return cusparseSpMV(handle, operation, 0, 0, 0, 0, 0, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, 0);
}
#elif defined(USE_cusolver)
#include <cusolverDn.h>
#include <cusolverSp.h>
int main() {
  cusolverDnHandle_t handle;
  cusolverDnCreate(&handle);
  cusolverSpXcsrmetisndHost(0, 1, 1, 0, 0, 0, 0, 0);
  return cusolverDnSsyevd(handle, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 1, 0, 1, 0, 0, 0, 0);
}
#elif defined(USE_curand)
#include <curand.h>
int main() {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  return curandGenerateUniform(generator, 0, 1);
}
#elif defined(USE_npp)
#include <npp.h>
int main() {
  NppStreamContext stream = {};
  nppsAdd_32f_Ctx(0, 0, 0, 1, stream);
  nppiFree(0);
  return nppiAdd_32f_C1R_Ctx(0, 1, 0, 1, 0, 1, NppiSize{1, 1}, stream);
}
#else
#error "library.cu has no calls for this library"
#endif
