/* A fake libcuda.so.1, based on cuda.h. It lists the GPUs in the opposite order to NVML. */
#include "fake.h"

static int initialized, current;
static unsigned memory[32];

int cuDriverGetVersion(int *version) { INJECT_FAILURE; *version = get_int_variable("FAKE_CUDA", 13000); return 0; }
int cuInit(unsigned flags) { INJECT_FAILURE; initialized = 1; return 0; }
int cuDeviceGetCount(int *count) { *count = GPU_COUNT; return initialized ? 0 : 3; /* NOT_INITIALIZED */ }
int cuDeviceGet(int *device, int ordinal) { *device = GPU_COUNT - 1 - ordinal; return 0; }
int cuDeviceGetName(char *text, int length, int device) { snprintf(text, length, "%s", GPUS[device].name); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { INJECT_FAILURE; *bytes = GPUS[device].mebibytes << 20; return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const struct gpu *gpu = &GPUS[device];
    /* With FAKE_MIG_INSTANCES, the devices are parts of the first GPU. */
    int bus = getenv("FAKE_MIG_INSTANCES") ? GPUS[0].bus : gpu->bus;
    *value = attribute == 75 ? gpu->major : attribute == 76 ? gpu->minor : attribute == 33 ? bus : 0;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) { INJECT_FAILURE; current = device; return 0; }
int cuDevicePrimaryCtxRelease(int device) { return 0; }
int cuCtxSetCurrent(void *context) { return 0; }
int cuCtxSynchronize(void) { INJECT_FAILURE; return 0; }
int cuModuleGetFunction(void **kernel, void *module, const char *name) { return 0; }
int cuMemAlloc_v2(unsigned long long *address, size_t bytes) { *address = (size_t)memory; return 0; }

int cuMemcpyDtoH_v2(void *to, unsigned long long from, size_t bytes) {
    memcpy(to, (void *)from, bytes);
    return 0;
}

int cuModuleLoadData(void **module, const void *image) {
    INJECT_FAILURE;
    return get_int_variable("CUDA_DISABLE_PTX_JIT", 0) ? 223 : 0; /* JIT_COMPILATION_DISABLED */
}

/* Emulates the kernel, except on the GPU that FAKE_BROKEN_GPU names. */
int cuLaunchKernel(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments,
                   void **extra) {
    unsigned *results = *(unsigned **)arguments[0], offset = *(unsigned *)arguments[1];
    int works = current != get_int_variable("FAKE_BROKEN_GPU", -1);
    for (unsigned i = 0; i < threads; i++) results[i] = works ? i * i + offset : 0;
    return 0;
}
