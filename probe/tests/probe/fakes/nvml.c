/* A fake libnvidia-ml.so.1, based on nvml.h. With OLD, it lacks the later functions. */
#include "fake.h"

typedef const struct gpu *device;
struct memory { unsigned long long total, free, used; };
struct memory_v2 { unsigned version; unsigned long long total, reserved, free, used; };
struct pci { char legacy[16]; unsigned domain, bus, device, id, subsystem; char address[32]; };

int nvmlInit_v2(void) {
    /* The toolkit's stub writes to standard output too. */
    printf("a warning from the library");
    fflush(stdout);
    INJECT_FAILURE;
    return 0;
}

int nvmlSystemGetDriverVersion(char *text, unsigned length) {
    INJECT_FAILURE;
    snprintf(text, length, "580.178.04");
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count) { INJECT_FAILURE; *count = GPU_COUNT; return 0; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, device *gpu) {
    /* With FAKE_FAILING_GPU, only that GPU fails. */
    if (index == get_int_variable("FAKE_FAILING_GPU", index)) { INJECT_FAILURE; }
    *gpu = &GPUS[index];
    return 0;
}

int nvmlDeviceGetName(device gpu, char *text, unsigned length) {
    INJECT_FAILURE;
    snprintf(text, length, "%s", gpu->name);
    return 0;
}

int nvmlDeviceGetMemoryInfo(device gpu, struct memory *memory) {
    INJECT_FAILURE;
    memory->total = gpu->mebibytes << 20;
    return 0;
}

int nvmlDeviceGetPciInfo_v3(device gpu, struct pci *pci) {
    INJECT_FAILURE;
    *pci = (struct pci){.bus = gpu->bus, .id = gpu->device_id << 16 | 0x10de};
    return 0;
}

#ifndef OLD
int nvmlSystemGetCudaDriverVersion_v2(int *version) { INJECT_FAILURE; *version = 13000; return 0; }

int nvmlDeviceGetCudaComputeCapability(device gpu, int *major, int *minor) {
    INJECT_FAILURE;
    *major = gpu->major;
    *minor = gpu->minor;
    return 0;
}

int nvmlDeviceGetMemoryInfo_v2(device gpu, struct memory_v2 *memory) {
    INJECT_FAILURE;
    if (memory->version != (sizeof *memory | 2 << 24)) return 25; /* ARGUMENT_VERSION_MISMATCH */
    memory->total = gpu->mebibytes << 20;
    return 0;
}

int nvmlDeviceGetMigMode(device gpu, unsigned *current, unsigned *pending) {
    if (gpu->major < 8) return 3; /* NVML_ERROR_NOT_SUPPORTED */
    *current = *pending = get_int_variable("FAKE_MIG", 0);
    return 0;
}
#endif
