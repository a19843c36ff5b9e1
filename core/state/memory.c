// How a world allocates and discards things.
#include "state/world.h"

#include <stdlib.h>

void *dt_allocate(dt_world *world, size_t size) {
    void *memory = calloc(1, size);
    world->broken |= !memory;
    return memory;
}

void dt_defer_free(dt_world *world, dt_node *node) {
    node->next = world->deferred_nodes;
    world->deferred_nodes = node;
}

void dt_free_deferred(dt_world *world) {
    for (dt_node *node; (node = world->deferred_nodes);) {
        world->deferred_nodes = node->next;
        free(node);
    }
    for (dt_node *node; (node = world->deferred_objects);) {
        world->deferred_objects = node->next;
        dt_object_free(node);
    }
}

bool dt_block_set(dt_world *world, dt_block **block, dt_bytes bytes) {
    if (dt_bytes_equal(dt_block_bytes(*block), bytes)) {
        return true;
    }
    dt_block *copy = NULL;
    if (bytes.size) {
        if (!(copy = dt_allocate(world, sizeof *copy + bytes.size))) {
            return false;
        }
        memcpy(copy->data, bytes.data, copy->size = bytes.size);
    }
    world->content_bytes += bytes.size;
    if (*block) {
        world->content_bytes -= (*block)->size;
        dt_defer_free(world, &(*block)->node);
    }
    *block = copy;
    return true;
}

dt_bytes dt_keep_for_now(dt_world *world, dt_bytes bytes) {
    dt_block *copy = bytes.size ? malloc(sizeof *copy + bytes.size) : NULL;
    if (dt_expect(world, copy || !bytes.size) && copy) {
        memcpy(copy->data, bytes.data, copy->size = bytes.size);
        dt_defer_free(world, &copy->node);
    }
    return dt_block_bytes(copy);
}

void dt_discard(dt_world *world, dt_registry *registry, void *item) {
    dt_registry_remove(registry, item);
    dt_defer_free(world, item);
}
