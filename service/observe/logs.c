#include "observe/logs.h"

#include "api/json.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const char *const levels[] = {"debug", "info", "warn", "error"};
static const char *const formats[] = {"auto", "text", "json"};
const dt_names dt_log_level_names = {levels, DT_COUNT(levels)};
const dt_names dt_log_format_names = {formats, DT_COUNT(formats)};

static void add_time(dt_buffer *out) {
    struct timespec now = {0};
    struct tm parts = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &parts);
    char text[64];
    size_t size = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + size, sizeof text - size, ".%03ldZ", now.tv_nsec / 1000000);
    dt_buffer_add_bytes(out, dt_string(text));
}

// A caller's text must not start a new line or drive the terminal.
static void add_printable(dt_buffer *out, dt_bytes text) {
    while (text.size) {
        const unsigned char *at = (const unsigned char *)text.data;
        size_t size = dt_utf8_sequence(text);
        bool is_control =
            at[0] < ' ' || at[0] == 0x7f || (size == 2 && at[0] == 0xc2 && at[1] < 0xa0);
        if (size == 0 || is_control) {
            char escape[8];
            snprintf(escape, sizeof escape, "\\x%02x", at[0]);
            dt_buffer_add_bytes(out, dt_string(escape));
            size = 1;
        } else {
            dt_buffer_add(out, at, size);
        }
        text = (dt_bytes){text.data + size, text.size - size};
    }
}

// One write, so that the lines of two threads do not mix.
static void send_line(dt_buffer *line) {
    dt_buffer_add_char(line, '\n');
    if (!line->failed) {
        fwrite(line->data, 1, line->size, stderr);
    }
    dt_buffer_free(line);
}

static void write_text(dt_log_level level, dt_bytes world, dt_bytes message) {
    dt_buffer line = {0};
    char label[16];
    snprintf(label, sizeof label, " %-5s ", levels[level]);
    add_time(&line);
    dt_buffer_add_bytes(&line, dt_string(label));
    if (world.size) {
        dt_buffer_add_char(&line, '[');
        add_printable(&line, world);
        dt_buffer_add_bytes(&line, DT_LITERAL("] "));
    }
    add_printable(&line, message);
    send_line(&line);
}

static void write_json(dt_log_level level, dt_bytes world, dt_bytes message) {
    dt_buffer line = {0};
    DT_JSON_RAW(&line, "{\"time\":\"");
    add_time(&line);
    dt_buffer_add_char(&line, '"');
    dt_json_name(DT_KEY(&line, "level"), &dt_log_level_names, level);
    if (world.size) {
        dt_json_text(DT_KEY(&line, "world"), world);
    }
    dt_json_text(DT_KEY(&line, "message"), message);
    dt_buffer_add_char(&line, '}');
    send_line(&line);
}

void dt_logs_start(dt_log_level least, dt_log_format format) {
    bool is_text = format == DT_LOG_AUTO ? isatty(STDERR_FILENO) : format == DT_LOG_TEXT;
    dt_log_configure(least, is_text ? write_text : write_json);
}

// An argument that is quoted back may be a connection string in the wrong place.
static void hide_password(char *message) {
    char *rest = strstr(message, "://");
    if (rest && strchr(rest, '@')) {
        memcpy(rest, "...", sizeof "...");
    }
    for (rest = message; (rest = strcasestr(rest, "password"));) {
        rest += strlen("password");
        if (rest[strspn(rest, " \t")] == '=') {
            *rest = '\0';
        }
    }
}

bool dt_complain(const char *format, ...) {
    char message[1024] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hide_password(message);
    dt_buffer line = {0};
    dt_buffer_add_bytes(&line, DT_LITERAL("detent: "));
    add_printable(&line, dt_string(message));
    send_line(&line);
    return false;
}
