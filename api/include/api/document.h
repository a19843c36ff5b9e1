// Reads a world document into a bag, a few hundred microseconds at a time, with every finding.
#ifndef DT_API_DOCUMENT_H
#define DT_API_DOCUMENT_H

#include "api/decode.h"
#include "core/level.h"

enum { DT_SCHEMA_VERSION = 2 };

// The request id with which the process applies a world's file.
#define DT_FILE_REQUEST_ID "--world"

typedef struct dt_reader dt_reader;

// `text` must outlive the reader. So must `world`, which must not change meanwhile: the document
// is checked as applied to it. NULL checks it as a new world. Returns NULL if memory ran out.
dt_reader *dt_reader_create(dt_bytes text, const dt_world *world, bool prune,
                            const dt_limits *limits);
dt_progress dt_reader_step(dt_reader *reader);
void dt_reader_destroy(dt_reader *reader);

// Once it is done: the bag for dt_applier_create. Or false with `invalid_document` if a finding
// is an error, `too_large` past a limit (which is a finding too), or `unavailable` if memory ran
// out.
bool dt_reader_result(const dt_reader *reader, dt_bytes *document, dt_problem *problem);
const dt_findings *dt_reader_findings(const dt_reader *reader);
// The name of a field or value in it that the last release lacks, or NULL.
const char *dt_reader_new_feature(const dt_reader *reader);

// Levels

// The same for a level, with prune. `body` has at most the world's own settings.
dt_reader *dt_reader_create_for_level(dt_bytes body, dt_level *level, const dt_world *world,
                                      const dt_limits *limits);
// Tells the applier of the reader's result about the level, if there is one.
void dt_reader_lend_level(const dt_reader *reader, dt_applier *applier);

// Writes a level's text from its bag: the members of a document, but for its stamp, its settings
// and its meshes. Zero with `document` starts it.
typedef struct dt_level_writer {
    dt_bytes document;
    const dt_field *list;
    dt_bytes items;
} dt_level_writer;

dt_progress dt_level_writer_step(dt_level_writer *writer, dt_buffer *out);
// Starts a document with these settings and a level's text, or none. The caller closes it.
void dt_write_settings_document(dt_buffer *out, dt_bytes settings, dt_bytes level_text);

#endif
