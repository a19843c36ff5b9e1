// One line for each thing worth telling an operator. The service decides where lines go.
#ifndef DT_API_LOG_H
#define DT_API_LOG_H

#include "core/bytes.h"

typedef enum dt_log_level { DT_LOG_DEBUG, DT_LOG_INFO, DT_LOG_WARN, DT_LOG_ERROR } dt_log_level;

// `world` may be none. Both texts may hold anything that a caller sent, so the writer escapes them.
typedef void dt_log_writer(dt_log_level level, dt_bytes world, dt_bytes message);

// Before any thread starts. Until then nothing is logged.
void dt_log_configure(dt_log_level least, dt_log_writer *writer);
bool dt_log_wants(dt_log_level level);
__attribute__((format(printf, 3, 4))) void dt_log(dt_log_level level, dt_bytes world,
                                                  const char *format, ...);

#endif
