// What the consumer that is furthest behind has not acknowledged.
#ifndef DT_CORE_BACKLOG_H
#define DT_CORE_BACKLOG_H

#include <stdint.h>

typedef struct dt_backlog {
    int64_t count;
    int64_t since_ms; // The time of day of the oldest; 0 with none.
} dt_backlog;

static inline int64_t dt_backlog_age_ms(dt_backlog backlog, int64_t unix_ms) {
    return backlog.count && unix_ms > backlog.since_ms ? unix_ms - backlog.since_ms : 0;
}

#endif
