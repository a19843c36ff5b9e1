// Puts the faulty disk under the service before main runs. A test steers it through the shared
// file that TEST_DISK_PLAN names, or fixes its faults beforehand with the other variables.
#include "unit/faulty_disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int64_t setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 10) : 0;
}

static disk_plan *shared_plan(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *plan = mmap(NULL, sizeof(disk_plan), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (plan == MAP_FAILED) {
        perror(path);
        abort();
    }
    close(file);
    return plan;
}

__attribute__((constructor)) static void mount_faulty_disk(void) {
    static disk_plan fixed;
    fixed.sync_delay_us = setting("TEST_DISK_SYNC_US");
    disk_fail(&fixed, setting("TEST_DISK_FAIL_AFTER"), setting("TEST_DISK_FAIL_COUNT"));
    const char *path = getenv("TEST_DISK_PLAN");
    faulty_disk_use(path ? shared_plan(path) : &fixed, (uint64_t)setting("TEST_DISK_SEED"));
}
