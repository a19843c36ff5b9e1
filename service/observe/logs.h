// Log lines on standard error.
#ifndef DT_SERVICE_LOGS_H
#define DT_SERVICE_LOGS_H

#include "api/log.h"
#include "core/names.h"

// Auto is text on a terminal and JSON otherwise.
typedef enum dt_log_format { DT_LOG_AUTO, DT_LOG_TEXT, DT_LOG_JSON } dt_log_format;

extern const dt_names dt_log_level_names;
extern const dt_names dt_log_format_names;

void dt_logs_start(dt_log_level least, dt_log_format format);
// Says in one plain line why the program cannot go on, and returns false.
__attribute__((format(printf, 1, 2))) bool dt_complain(const char *format, ...);

#endif
