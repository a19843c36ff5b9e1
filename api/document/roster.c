#include "document/roster.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 60 * 1024, TAGS_MAX = 1 << 19 };

typedef struct dt_roster_block {
    struct dt_roster_block *previous;
    _Alignas(dt_listing) char bytes[BLOCK_BYTES];
} block;

static void *allocate(dt_roster *roster, size_t size) {
    size += -size % _Alignof(dt_listing);
    if (!roster->blocks || BLOCK_BYTES - roster->used < size) {
        block *fresh = malloc(sizeof *fresh);
        if (!fresh) {
            roster->failed = true;
            return NULL;
        }
        fresh->previous = roster->blocks;
        roster->blocks = fresh;
        roster->used = 0;
    }
    roster->used += size;
    return roster->blocks->bytes + roster->used - size;
}

dt_listing *dt_roster_find(const dt_roster *roster, dt_space space, dt_bytes id) {
    for (dt_node *node = dt_table_first(&roster->by_id, dt_hash(id, roster->seed + space)); node;
         node = dt_table_next(node)) {
        dt_listing *listing = DT_CONTAINER(node, dt_listing, node);
        if (listing->space == space && dt_bytes_equal(listing->id, id)) {
            return listing;
        }
    }
    return NULL;
}

dt_listing *dt_roster_add(dt_roster *roster, dt_space space, dt_bytes id) {
    dt_listing *listing = allocate(roster, sizeof *listing + id.size);
    if (!listing) {
        return NULL;
    }
    char *storage = (char *)(listing + 1);
    *listing = (dt_listing){.id = dt_bytes_place(&storage, id), .space = space};
    if (space != DT_SPACE_NONE &&
        !dt_table_insert(&roster->by_id, &listing->node, dt_hash(id, roster->seed + space))) {
        roster->failed = true;
        return NULL;
    }
    return listing;
}

bool dt_roster_may_have_tag(const dt_roster *roster, dt_bytes tag) {
    return roster->tag_count == TAGS_MAX || dt_roster_find(roster, DT_SPACE_TAG, tag);
}

void dt_roster_note_tags(dt_roster *roster, dt_bytes tags) {
    DT_EACH_ITEM (tag, tags) {
        if (!dt_roster_may_have_tag(roster, tag)) {
            roster->tag_count++;
            dt_roster_add(roster, DT_SPACE_TAG, tag);
        }
    }
}

void dt_roster_join(dt_roster *roster, dt_listing *tag, dt_listing *object) {
    dt_member *member = allocate(roster, sizeof *member);
    if (member) {
        *member = (dt_member){object, tag->members};
        tag->members = member;
    }
}

void dt_roster_free(dt_roster *roster) {
    dt_table_free(&roster->by_id, NULL);
    while (roster->blocks) {
        block *last = roster->blocks;
        roster->blocks = last->previous;
        free(last);
    }
    *roster = (dt_roster){.seed = roster->seed};
}
