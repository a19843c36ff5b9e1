// Finds objects by id, by handle and by parent.
#include "internal.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

static size_t chain_of(const dt_mirror_index *index, const char *id) {
    uint32_t hash = 2166136261U; // FNV-1a
    for (; *id; id++) {
        hash = (hash ^ (unsigned char)*id) * 16777619U;
    }
    return hash & (index->capacity - 1);
}

static dt_mirror_slot **id_chain(const dt_mirror_index *index, const char *id) {
    return &index->by_id[chain_of(index, id)];
}

static dt_mirror_slot **handle_chain(const dt_mirror_index *index, int64_t handle) {
    return &index->by_handle[(size_t)handle & (index->capacity - 1)];
}

dt_mirror_slot *dt_mirror_index_by_id(const dt_mirror_index *index, const char *id) {
    dt_mirror_slot *slot = id && index->count > 0 ? *id_chain(index, id) : NULL;
    while (slot && strcmp(slot->id, id) != 0) {
        slot = slot->next_by_id;
    }
    return slot;
}

dt_mirror_slot *dt_mirror_index_by_handle(const dt_mirror_index *index, int64_t handle) {
    dt_mirror_slot *slot = index->count > 0 ? *handle_chain(index, handle) : NULL;
    while (slot && slot->handle != handle) {
        slot = slot->next_by_handle;
    }
    return slot;
}

static void link_handle(dt_mirror_index *index, dt_mirror_slot *slot) {
    if (slot->handle != DT_MIRROR_NO_HANDLE) {
        dt_mirror_slot **chain = handle_chain(index, slot->handle);
        slot->next_by_handle = *chain;
        *chain = slot;
    }
}

dt_mirror_slot *dt_mirror_index_next_child(const dt_mirror_index *index, const char *parent,
                                           const dt_mirror_slot *child) {
    dt_mirror_slot *next =
        child ? child->placing->next_by_parent : index->by_parent[chain_of(index, parent)];
    while (next && strcmp(next->placing->parent, parent) != 0) {
        next = next->placing->next_by_parent;
    }
    return next;
}

static void link_parent(dt_mirror_index *index, dt_mirror_slot *slot) {
    dt_mirror_placing *own = slot->placing;
    if (own && own->parent) {
        own->link = &index->by_parent[chain_of(index, own->parent)];
        own->next_by_parent = *own->link;
        if (own->next_by_parent) {
            own->next_by_parent->placing->link = &own->next_by_parent;
        }
        *own->link = slot;
    }
}

static void unlink_parent(const dt_mirror_placing *own) {
    if (own && own->parent) {
        *own->link = own->next_by_parent;
        if (own->next_by_parent) {
            own->next_by_parent->placing->link = own->link;
        }
    }
}

void dt_mirror_index_set_placing(dt_mirror_index *index, dt_mirror_slot *slot,
                                 dt_mirror_placing *placing) {
    unlink_parent(slot->placing);
    free(slot->placing);
    slot->placing = placing;
    slot->object.parent = placing ? placing->parent : NULL;
    link_parent(index, slot);
}

static void link_slot(dt_mirror_index *index, dt_mirror_slot *slot) {
    dt_mirror_slot **chain = id_chain(index, slot->id);
    slot->next_by_id = *chain;
    *chain = slot;
    slot->place = index->count++;
    index->all[slot->place] = slot;
    link_handle(index, slot);
    link_parent(index, slot);
}

static bool grow(dt_mirror_index *index) {
    size_t capacity = index->capacity ? index->capacity * 2 : FIRST_CAPACITY;
    dt_mirror_slot **arrays = calloc(capacity, 4 * sizeof *arrays);
    if (!arrays) {
        return false;
    }
    dt_mirror_index grown = {
        arrays, arrays + capacity, arrays + 2 * capacity, arrays + 3 * capacity, 0, capacity};
    for (size_t i = 0; i < index->count; i++) {
        link_slot(&grown, index->all[i]);
    }
    free(index->all);
    *index = grown;
    return true;
}

dt_mirror_slot *dt_mirror_index_add(dt_mirror_index *index, const char *id) {
    if (index->count == index->capacity && !grow(index)) {
        return NULL;
    }
    size_t size = strlen(id) + 1;
    dt_mirror_slot *slot = calloc(1, sizeof *slot + size);
    if (!slot) {
        return NULL;
    }
    slot->object.id = memcpy(slot->id, id, size);
    slot->handle = DT_MIRROR_NO_HANDLE;
    link_slot(index, slot);
    return slot;
}

void dt_mirror_index_set_handle(dt_mirror_index *index, dt_mirror_slot *slot, int64_t handle) {
    if (slot->handle != DT_MIRROR_NO_HANDLE) {
        dt_mirror_slot **link = handle_chain(index, slot->handle);
        while (*link != slot) {
            link = &(*link)->next_by_handle;
        }
        *link = slot->next_by_handle;
    }
    slot->handle = handle;
    link_handle(index, slot);
}

void dt_mirror_index_take(dt_mirror_index *index, dt_mirror_slot *slot) {
    dt_mirror_index_set_handle(index, slot, DT_MIRROR_NO_HANDLE);
    unlink_parent(slot->placing);
    dt_mirror_slot **link = id_chain(index, slot->id);
    while (*link != slot) {
        link = &(*link)->next_by_id;
    }
    *link = slot->next_by_id;
    dt_mirror_slot *last = index->all[--index->count];
    last->place = slot->place;
    index->all[slot->place] = last;
}

void dt_mirror_index_free(dt_mirror_index *index) {
    for (size_t i = 0; i < index->count; i++) {
        free(index->all[i]->placing);
        free(index->all[i]);
    }
    free(index->all);
}
