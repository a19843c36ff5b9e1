// The reader's state, shared by its stages. Each stage does a small piece of work a call.
#ifndef DT_DOCUMENT_READER_H
#define DT_DOCUMENT_READER_H

#include "api/document.h"
#include "codec/source.h"
#include "document/checker.h"
#include "document/meshes.h"

enum { DT_SCAN_SLICE_BYTES = 16 * 1024, DT_WORK_PER_SCANNED_BYTE = 2 };

// A member at the top of the document.
typedef struct dt_section {
    dt_value value; // It has a span if the document has the member, and never a node.
    dt_span span;
    char key[48];
} dt_section;

typedef struct dt_level_reading {
    dt_level *level; // NULL for a plain document.
    const dt_world *world;
    bool is_body; // Otherwise the text is the level's.
    dt_buffer own_settings;
    dt_buffer text;
    dt_reader *whole; // Of `text`, if the level has to be read again.
    const void *mesh_place;
} dt_level_reading;

struct dt_reader {
    dt_source source;
    dt_findings findings;
    dt_scanner scanner;
    dt_tree tree;
    dt_reading reading;
    dt_checker checker;
    dt_cached_check cache[DT_CHECK_CACHE_SIZE];

    size_t stage;
    bool stage_has_begun;
    bool stops; // Nothing more can be checked.
    bool failed;

    dt_span root_span;
    dt_value root;
    dt_section sections[DT_TAG_MAX + 1];
    size_t index;      // Of the next item in the list that is being read.
    size_t list_start; // Where that list's items start in `document`.

    dt_buffer item;
    dt_buffer document;
    dt_buffer settings;
    dt_presets presets;
    bool has_settings;
    bool presets_changed;
    int64_t object_count; // With the destroyed ids. The applier adds what the world keeps.
    size_t blocker_count; // With the destroyed ids.
    dt_mesh_reading meshes;
    dt_level_reading level;

    // How far the walks through the world have come.
    const dt_link *preset_link;
    const void *blocker_place;
    const void *mesh_place;
    const dt_object *world_object;
};

// sections.c
dt_progress dt_read_outline(dt_reader *reader);
dt_progress dt_read_section(dt_reader *reader, uint32_t tag);
// Where a finding about a section goes: at the top if the document has no such member.
const dt_value *dt_section_value(const dt_reader *reader, uint32_t tag);
// Scans on for a slice, and counts the work.
dt_scanned dt_scan_slice(dt_reader *reader, dt_scanner *scanner);
// For a length in the document that was just opened: widens it, so that closing it moves nothing.
size_t dt_widen_length(dt_buffer *document);
void dt_close_length(dt_buffer *document, size_t start);

// level.c
void dt_take_own_settings(dt_reader *reader, dt_bytes own);
// After the body.
dt_progress dt_read_level(dt_reader *reader);
dt_progress dt_count_level_mesh(dt_reader *reader);

// items.c: takes in the item in `reader->item`, and adds it to the document.
void dt_take_item(dt_reader *reader, uint32_t tag, const dt_value *value);

#endif
