#include "api/log.h"

#include <stdarg.h>
#include <stdio.h>

static dt_log_level least_level;
static dt_log_writer *log_writer;

void dt_log_configure(dt_log_level least, dt_log_writer *writer) {
    least_level = least;
    log_writer = writer;
}

bool dt_log_wants(dt_log_level level) {
    return log_writer && level >= least_level;
}

void dt_log(dt_log_level level, dt_bytes world, const char *format, ...) {
    if (!dt_log_wants(level)) {
        return;
    }
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log_writer(level, world, dt_string(size < 0 ? format : message));
}
