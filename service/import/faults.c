#include "import/faults.h"

#include "api/decode.h"
#include "api/json.h"
#include "codec/report.h"

#include <stdarg.h>
#include <stdio.h>

enum { LINE_BYTES_MAX = 2048 };

void dt_say(const char *format, ...) {
    char line[LINE_BYTES_MAX] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at;) {
        size_t size = dt_utf8_sequence(dt_string(at));
        if (dt_is_id((dt_bytes){at, size})) {
            at += size;
        } else {
            *at++ = '?';
        }
    }
    (void)fprintf(stderr, "%s\n", line);
}

bool dt_fault(dt_faults *faults, dt_severity severity, const struct aiNode *node,
              const char *format, ...) {
    char message[LINE_BYTES_MAX / 2] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *word = dt_name(&dt_severity_names, severity);
    if (!node) {
        dt_say("%s: %s: %s", faults->path, word, message);
    } else if (!node->mParent || !node->mParent->mParent) {
        // The root is often assimp's own, with a name that the author never gave.
        dt_say("%s: node \"%.*s\": %s: %s", faults->path, DT_QUOTE(dt_text_of(&node->mName)), word,
               message);
    } else {
        dt_say("%s: node \"%.*s\" under \"%.*s\": %s: %s", faults->path,
               DT_QUOTE(dt_text_of(&node->mName)), DT_QUOTE(dt_text_of(&node->mParent->mName)),
               word, message);
    }
    faults->has_error |= severity == DT_SEVERITY_ERROR;
    return false;
}

bool dt_out_of_memory(dt_faults *faults) {
    return DT_NODE_ERROR(faults, NULL, "Memory ran out.");
}
