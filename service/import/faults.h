// Errors and warnings, one line each on standard error.
#ifndef DT_IMPORT_FAULTS_H
#define DT_IMPORT_FAULTS_H

#include "api/findings.h"

#include <assimp/scene.h>

typedef struct dt_faults {
    const char *path; // Of the model.
    bool has_error;
} dt_faults;

// A line about the model, or about one of its nodes. These two return false.
__attribute__((format(printf, 4, 5))) bool dt_fault(dt_faults *faults, dt_severity severity,
                                                    const struct aiNode *node, const char *format,
                                                    ...);
#define DT_NODE_ERROR(faults, node, ...) dt_fault(faults, DT_SEVERITY_ERROR, node, __VA_ARGS__)
#define DT_NODE_WARNING(faults, node, ...) dt_fault(faults, DT_SEVERITY_WARNING, node, __VA_ARGS__)
bool dt_out_of_memory(dt_faults *faults);

// Any other line. What a file holds cannot drive the terminal through it.
__attribute__((format(printf, 1, 2))) void dt_say(const char *format, ...);

static inline dt_bytes dt_text_of(const struct aiString *text) {
    return (dt_bytes){text->data, text->length};
}

#endif
