// The --base file: a world document that the level is added to.
#ifndef DT_IMPORT_BASE_H
#define DT_IMPORT_BASE_H

#include "codec/source.h"
#include "codec/tree.h"
#include "import/loose_json.h"

// Zero is no base, which has no members.
typedef struct dt_base {
    const char *path;
    dt_source source;
    dt_loose_json json;
    dt_tree tree;
    dt_value root;
} dt_base;

// False, having said why, if it is no JSON object or is not in metres. It borrows `content`.
bool dt_base_read(dt_base *base, const char *path, dt_bytes content, const dt_limits *limits);
void dt_base_free(dt_base *base);

// Keeps a finding of the world's check for the place in the base that its pointer leads to.
void dt_base_note(dt_base *base, const dt_finding *finding);
// Prints what is kept, with lines and columns. Call it once.
void dt_base_report(dt_base *base);

#endif
