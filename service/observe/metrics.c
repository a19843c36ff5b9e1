#include "observe/metrics.h"

#include "api/culprits.h"
#include "api/json.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>

static const int64_t bounds_us[DT_HISTOGRAM_BOUNDS] = {100,    250,    500,     1000,    2500,
                                                       5000,   10000,  25000,   50000,   100000,
                                                       250000, 500000, 1000000, 2500000, 10000000};

void dt_histogram_add(dt_histogram *histogram, int64_t duration_us) {
    size_t bucket = 0;
    while (bucket < DT_HISTOGRAM_BOUNDS && duration_us > bounds_us[bucket]) {
        bucket++;
    }
    histogram->counts[bucket]++;
    histogram->total_us += duration_us;
}

__attribute__((format(printf, 2, 3))) static void add_line(dt_buffer *out, const char *format,
                                                           ...) {
    char line[512] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    dt_buffer_add_bytes(out, dt_string(line));
    dt_buffer_add_char(out, '\n');
}

static void describe(dt_buffer *out, const char *name, const char *type, const char *help) {
    add_line(out, "# HELP %s %s\n# TYPE %s %s", name, help, name, type);
}

static void gauge(dt_buffer *out, const char *name, int64_t value, const char *help) {
    describe(out, name, "gauge", help);
    add_line(out, "%s %" PRId64, name, value);
}

static void counter(dt_buffer *out, const char *name, int64_t value, const char *help) {
    describe(out, name, "counter", help);
    add_line(out, "%s %" PRId64, name, value);
}

// `label` is one pair, or "".
static void write_histogram(dt_buffer *out, const char *name, const char *label,
                            const dt_histogram *histogram) {
    const char *comma = label[0] ? "," : "";
    const char *open = label[0] ? "{" : "";
    const char *close = label[0] ? "}" : "";
    int64_t count = 0;
    for (size_t i = 0; i < DT_HISTOGRAM_BOUNDS; i++) {
        count += histogram->counts[i];
        add_line(out, "%s_bucket{%s%sle=\"%g\"} %" PRId64, name, label, comma,
                 (double)bounds_us[i] / 1e6, count);
    }
    count += histogram->counts[DT_HISTOGRAM_BOUNDS];
    add_line(out, "%s_bucket{%s%sle=\"+Inf\"} %" PRId64, name, label, comma, count);
    add_line(out, "%s_sum%s%s%s %.6f", name, open, label, close, (double)histogram->total_us / 1e6);
    add_line(out, "%s_count%s%s%s %" PRId64, name, open, label, close, count);
}

static void write_latencies(dt_buffer *out, const dt_metrics *metrics) {
    static const dt_histogram empty;
    const char *name = "detent_request_duration_seconds";
    describe(out, name, "histogram",
             "From a whole HTTP request to its answer, without the long polls that waited.");
    for (int op = 0; op < DT_OPS_COUNT; op++) {
        if (memcmp(&metrics->requests[op], &empty, sizeof empty) != 0) {
            char label[64];
            snprintf(label, sizeof label, "op=\"%s\"", dt_name(&dt_op_names, op));
            write_histogram(out, name, label, &metrics->requests[op]);
        }
    }
    name = "detent_flush_duration_seconds";
    describe(out, name, "histogram", "From the start of a flush until it is durable.");
    write_histogram(out, name, "", &metrics->flushes);
}

// Only the pairs that have occurred, since most cannot.
static void write_by_op(dt_buffer *out, const char *name, int op, const char *label,
                        const dt_names *names, const int64_t *counts) {
    for (int i = 0; i < names->count; i++) {
        const char *value = dt_name(names, i);
        if (counts[i]) {
            add_line(out, "%s{op=\"%s\",%s=\"%s\"} %" PRId64, name, dt_name(&dt_op_names, op),
                     label, value[0] ? value : "ok", counts[i]);
        }
    }
}

static void write_operations(dt_buffer *out, const dt_op_counts *counts,
                             const dt_server_stats *server) {
    const char *name = "detent_operations_total";
    describe(out, name, "counter", "Operations answered, on every transport.");
    for (int op = 0; op < DT_OPS_COUNT; op++) {
        write_by_op(out, name, op, "outcome", &dt_outcome_names, counts->outcomes[op]);
    }
    name = "detent_refusals_total";
    describe(out, name, "counter", "Operations that the rules refused.");
    for (int op = 0; op < DT_OPS_COUNT; op++) {
        write_by_op(out, name, op, "reason", &dt_reason_names, counts->refusals[op]);
    }
    name = "detent_errors_total";
    describe(out, name, "counter", "Problem documents given.");
    for (int error = DT_OK + 1; error < DT_ERRORS_COUNT; error++) {
        add_line(out, "%s{code=\"%s\",status=\"%d\"} %" PRId64, name,
                 dt_name(&dt_error_names, error), dt_error_rows[error].status,
                 counts->errors[error] + server->errors[error]);
    }
}

static void write_host(dt_buffer *out, dt_host *host) {
    dt_host_stats stats = dt_host_describe(host);
    gauge(out, "detent_worlds", stats.worlds, "Worlds that are loaded.");
    gauge(out, "detent_worlds_unavailable", stats.worlds_unavailable,
          "Worlds that answer 503 because they could not be stored or loaded.");
    gauge(out, "detent_objects", stats.objects, "Objects in all worlds.");
    gauge(out, "detent_consumer_backlog_max", stats.backlog_max,
          "Unacknowledged commits of the consumer that is furthest behind.");
    describe(out, "detent_consumer_backlog_age_seconds_max", "gauge",
             "The age of the oldest unacknowledged commit in any world, loaded or not.");
    add_line(out, "detent_consumer_backlog_age_seconds_max %.3f",
             (double)stats.backlog_age_ms_max / 1000);
    counter(out, "detent_commits_total", stats.commits, "Durable commits, whatever caused them.");
    counter(out, "detent_grants_total", stats.grants, "Those of them that granted an item.");
    counter(out, "detent_lost_runs_total", stats.lost_runs, "Runs that were cancelled as lost.");
    gauge(out, "detent_receipt_bytes", stats.receipt_bytes, "Memory for receipts and ended runs.");
    gauge(out, "detent_unflushed_bytes", stats.unflushed_bytes,
          "Records and answers that wait for the disk.");
    gauge(out, "detent_history_bytes", stats.history_bytes, "Events in memory.");
    gauge(out, "detent_waiting_calls", stats.waiting_calls, "Calls that wait for their turn.");
    counter(out, "detent_flushed_bytes_total", stats.flushed_bytes, "Records made durable.");
    counter(out, "detent_store_failures_total", stats.store_failures, "Failed calls to the store.");
    counter(out, "detent_checkpoints_total", stats.checkpoints, "Checkpoints completed.");
    gauge(out, "detent_subscribers", stats.fanout.subscribers, "Subscribers of all worlds.");
    gauge(out, "detent_subscriber_lag_events_max", stats.fanout.lag_events_max,
          "Events not yet sent to the subscriber that is furthest behind.");
    counter(out, "detent_stream_sent_bytes_total", stats.fanout.bytes_sent, "Sent to subscribers.");
    counter(out, "detent_subscribers_dropped_total", stats.fanout.closed_behind,
            "Subscribers closed with 4008 for falling behind.");
    gauge(out, "detent_viewed_objects", stats.fanout.viewed_objects, "Objects in all views.");
    counter(out, "detent_views_cut_total", stats.fanout.cut_views,
            "Times that a view was left with only its nearest objects.");
}

static void write_server(dt_buffer *out, const dt_server_stats *stats) {
    describe(out, "detent_connections", "gauge", "Open connections.");
    add_line(out, "detent_connections{protocol=\"http\"} %" PRId64, stats->connections);
    add_line(out, "detent_connections{protocol=\"websocket\"} %" PRId64, stats->sockets);
    gauge(out, "detent_upload_bytes", stats->upload_bytes, "Request bodies held in memory.");
    gauge(out, "detent_unread_bytes", stats->unread_bytes, "Answers that have yet to be read.");
    counter(out, "detent_connections_shed_total", stats->shed,
            "Connections turned away or closed at the limit on connections or descriptors.");
    counter(out, "detent_request_timeouts_total", stats->timed_out,
            "Requests that did not arrive whole in time.");
}

static void write_limits(dt_buffer *out, const dt_limits *limits) {
    describe(out, "detent_limit", "gauge", "The value of each limit's flag.");
#define WRITE_LIMIT(member, flag, ...) \
    add_line(out, "detent_limit{flag=\"" flag "\"} %" PRId64, limits->member);
    DT_LIMITS(WRITE_LIMIT)
#undef WRITE_LIMIT
}

// An id has no control characters, so JSON escapes it just as a label is to be.
static void write_culprits(dt_buffer *out) {
    describe(out, "detent_limit_met_total", "counter",
             "Times that a world met a limit, for the pairs that did so last.");
    for (const dt_culprit *culprit = dt_culprits(); culprit->limit; culprit++) {
        dt_buffer_add_bytes(out, DT_LITERAL("detent_limit_met_total{world="));
        dt_json_text(out, dt_id_bytes(&culprit->world));
        add_line(out, ",limit=\"%s\"} %" PRId64, culprit->limit, culprit->count);
    }
}

static void write_process(dt_buffer *out, const dt_metrics *metrics) {
    describe(out, "detent_build_info", "gauge", "Always 1.");
    add_line(out, "detent_build_info{version=\"" DT_VERSION "\"} 1");
    counter(out, "detent_key_reload_failures_total", metrics->key_reload_failures,
            "Times that the key file changed and could not be used.");
    gauge(out, "process_start_time_seconds", metrics->started_ms / 1000,
          "When the process started, since 1970.");
    size_t resident_bytes;
    if (uv_resident_set_memory(&resident_bytes) == 0) {
        gauge(out, "process_resident_memory_bytes", (int64_t)resident_bytes, "Resident memory.");
    }
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0) {
        describe(out, "process_cpu_seconds_total", "counter", "User and system time.");
        add_line(out, "process_cpu_seconds_total %.3f",
                 (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
    }
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        gauge(out, "process_max_fds", (int64_t)files.rlim_cur, "The limit on file descriptors.");
    }
}

static void write_metrics(dt_observer *observer, dt_buffer *out) {
    const dt_metrics *metrics = DT_CONTAINER(observer, dt_metrics, observer);
    dt_server_stats server = dt_server_describe(metrics->server);
    write_operations(out, dt_api_counts(metrics->api), &server);
    write_latencies(out, metrics);
    write_host(out, metrics->host);
    write_server(out, &server);
    write_limits(out, metrics->limits);
    write_culprits(out);
    write_process(out, metrics);
}

static void count_answer(dt_observer *observer, dt_op op, int64_t duration_us) {
    dt_histogram_add(&DT_CONTAINER(observer, dt_metrics, observer)->requests[op], duration_us);
}

const dt_observer dt_metrics_observer = {count_answer, write_metrics};
