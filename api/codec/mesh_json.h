// A mesh as JSON, a few thousand numbers at a time.
#ifndef DT_CODEC_MESH_JSON_H
#define DT_CODEC_MESH_JSON_H

#include "core/walls.h"

// What a mesh takes besides its id and its numbers, each of which is counted with a comma.
#define DT_MESH_JSON_FRAME "{\"id\":,\"vertices\":[],\"triangles\":[]}"

// Appends a word of a FLOAT_LIST or an INDEX_LIST. A float has the fewest decimals that read back
// the same.
void dt_json_flat_item(dt_buffer *out, dt_type type, const void *word);

// It holds the mesh, so the world may change or go meanwhile. Zero is one that is done.
typedef struct dt_mesh_writer {
    dt_mesh *mesh;
    size_t written; // Numbers.
} dt_mesh_writer;

void dt_mesh_writer_start(dt_mesh_writer *writer, dt_buffer *out, const dt_mesh_view *view);
dt_progress dt_mesh_writer_step(dt_mesh_writer *writer, dt_buffer *out);
// For one that may not be done.
void dt_mesh_writer_end(dt_mesh_writer *writer);

#endif
