// Expands the patterns that documents and requests are generated from.
#include "api/json.h"
#include "callers.h"

#include <stdarg.h>
#include <stdio.h>

int subject;

static int read_number(const char **at) {
    int number = 0;
    for (; **at >= '0' && **at <= '9'; ++*at) {
        number = number * 10 + (**at - '0');
    }
    return number;
}

// The | or ) that ends the alternative.
static const char *skip_alternative(const char *at) {
    for (int depth = 0;; at++) {
        at += strcspn(at, "(|)");
        CHECK(*at, "simulator", "a pattern lacks a bracket");
        if (!depth && *at != '(') {
            return at;
        }
        depth += (*at == '(') - (*at == ')');
    }
}

// `at` is just inside the bracket. Returns what follows the group.
static const char *say_one_of(dt_buffer *out, const char *at, bool is_wanted) {
    const char *alternatives[32];
    int count = 0;
    do {
        alternatives[count++] = at;
        at = skip_alternative(at);
    } while (*at++ == '|');
    if (is_wanted) {
        say(out, alternatives[below(count)]);
    }
    return at;
}

static const char *say_phrase(dt_buffer *out, const char *name) {
    size_t size = strcspn(name, ">");
    const phrase *found = grammar;
    while (found->name && (found->name[0] != name[0] || found->name[1] != name[1] ||
                           strncmp(found->name, name, size) != 0 || found->name[size])) {
        found++;
    }
    CHECK(found->name, "simulator", "there is no phrase <%s", name);
    if (found->write) {
        found->write(out);
    } else {
        say(out, found->pattern);
    }
    return name + size + 1;
}

void say(dt_buffer *out, const char *pattern) {
    for (const char *at = pattern; *at && *at != '|' && *at != ')';) {
        char next = *at++;
        switch (next) {
        case '\'':
            dt_buffer_add_char(out, '"');
            break;
        case ',':
            dt_json_next(out);
            break;
        case '~':
            dt_json_integer(out, below(read_number(&at)));
            break;
        case '<':
            at = say_phrase(out, at);
            break;
        case '(':
            at = say_one_of(out, at, true);
            break;
        case '?': {
            int percent = read_number(&at);
            at = say_one_of(out, at + 1, below(100) < percent);
            break;
        }
        default:
            dt_buffer_add_char(out, next);
        }
    }
}

void sayf(dt_buffer *out, const char *format, ...) {
    char pattern[256];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(pattern, sizeof pattern, format, arguments);
    va_end(arguments);
    CHECK(size < (int)sizeof pattern, "simulator", "a pattern is too long");
    say(out, pattern);
}
