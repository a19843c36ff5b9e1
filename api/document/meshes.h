// A document's meshes. cJSON is given only the outline of each, with its lists empty. Their numbers
// go from the text to the document's bag one by one, so the reading can pause after any.
#ifndef DT_DOCUMENT_MESHES_H
#define DT_DOCUMENT_MESHES_H

#include "api/document.h"
#include "core/walls.h"
#include "document/checker.h"

typedef struct dt_mesh_reading {
    uint32_t list; // The tag of the one that is being read; 0 between meshes.
    dt_bytes id;
    dt_value mesh;
    dt_value lists[DT_MESH_TRIANGLES + 1];
    dt_scanner scanner;
    dt_tree tree;                  // For an item that is not a plain number,
    dt_buffer text;                // and for each as an export would have it.
    size_t mesh_start, list_start; // In the document's bag.
    size_t index;
    size_t vertex_count;
    uint64_t fingerprint;
    int64_t json_bytes;

    // Of all that the world would have, so far.
    size_t mesh_total;
    int64_t triangle_total, json_total;
} dt_mesh_reading;

// Whether the mesh that was just scanned is short but for its lists. If not, the reading stops.
bool dt_mesh_outline_fits(dt_reader *reader);
// Takes in the outline in `reader->item`. While `list` is set, the numbers are still to be read.
void dt_take_mesh(dt_reader *reader, dt_part part, const dt_value *value);
void dt_read_mesh_numbers(dt_reader *reader);
// The stage that adds the meshes that the world keeps, and holds them to the limits.
dt_progress dt_count_world_mesh(dt_reader *reader);
void dt_mesh_reading_free(dt_mesh_reading *meshes);

#endif
