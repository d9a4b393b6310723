/* Shared by the fake NVML and libcuda. Each of their functions reads a variable of its own name:
 * cuInit=803 returns that error, cuInit=hang never returns, and cuInit=crash is killed. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct gpu {
    const char *name;
    int major, minor;
    unsigned long long mebibytes;
    unsigned device_id, bus;
} GPUS[] = {
    {"NVIDIA H100 80GB HBM3", 9, 0, 81559, 0x2330, 0x17},
    {"Tesla V100-SXM2-16GB", 7, 0, 16384, 0x1db1, 0x3b},
};

static int get_int_variable(const char *name, int fallback) {
    return getenv(name) ? atoi(getenv(name)) : fallback;
}

static int get_injected_error(const char *function) {
    const char *action = getenv(function);
    if (action && !strcmp(action, "hang")) sleep(60);
    if (action && !strcmp(action, "crash")) raise(SIGKILL);
    return get_int_variable(function, 0);
}

#define INJECT_FAILURE if (get_injected_error(__func__)) return get_injected_error(__func__)
#define GPU_COUNT get_int_variable("FAKE_GPUS", 1)
