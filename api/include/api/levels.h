// What the API asks of the host about levels.
#ifndef DT_API_LEVELS_H
#define DT_API_LEVELS_H

#include "core/level.h"

typedef enum dt_level_verb {
    DT_LEVEL_FIND,   // `revision`, or with 0 the latest, of a level that has not been deleted.
    DT_LEVEL_RECALL, // `revision`, whatever has become of its level.
    DT_LEVEL_PUT,    // `content` becomes the latest revision, unless that has the same `digest`.
    DT_LEVEL_DELETE,
    DT_LEVEL_LIST,    // Up to `limit` levels whose ids come after `id`, in order.
    DT_LEVEL_LAGGARDS // Some of the worlds that have a revision before `revision`.
} dt_level_verb;

typedef enum dt_level_outcome {
    DT_LEVEL_OK,
    DT_LEVEL_UNKNOWN,
    DT_LEVEL_UNKNOWN_REVISION,
    DT_LEVEL_NOT_ADMITTED,
    DT_LEVEL_TOO_MANY,
    DT_LEVEL_TOO_MANY_BYTES,
    DT_LEVEL_DAMAGED,
    DT_LEVEL_UNAVAILABLE, // A write may or may not have happened.
} dt_level_outcome;

// The tags of a listed level's bag.
enum { DT_LISTED_ID = 1, DT_LISTED_REVISION, DT_LISTED_BYTES };

// The asker keeps it, and all that it points to, as it is until `done`.
typedef struct dt_level_request {
    dt_link link; // The host's.
    dt_level_verb verb;
    dt_bytes id;
    int64_t revision;    // A put replaces it with the one that it has made or found.
    dt_bytes content[3]; // One after the other, as dt_level_create takes them.
    int64_t digest[2];
    size_t limit;
    int64_t place; // How far the laggards have come: 0 at first, and -1 after the last.
    // Whether a put or a delete may go ahead, given `latest`. It is called on another thread.
    bool (*admits)(const struct dt_level_request *request);
    // Called once, perhaps inside the call that asks.
    void (*done)(struct dt_level_request *request);

    dt_level_outcome outcome;
    int64_t latest;  // The level's revision before the request; 0 if there was no such level.
    dt_level *level; // What was found or recalled, with a reference for the asker.
    dt_buffer items; // A list of levels' bags, or of worlds' ids. The asker frees it.
} dt_level_request;

#endif
