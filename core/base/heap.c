#include "core/containers.h"

#include <stdlib.h>

static bool is_before(const dt_deadline *a, const dt_deadline *b) {
    return a->at_ms != b->at_ms ? a->at_ms < b->at_ms : a->order < b->order;
}

static void put(dt_heap *heap, size_t index, dt_deadline *deadline) {
    heap->items[index] = deadline;
    deadline->position = (uint32_t)index + 1;
}

static void sift(dt_heap *heap, size_t index, dt_deadline *deadline) {
    while (index > 0 && is_before(deadline, heap->items[(index - 1) / 2])) {
        put(heap, index, heap->items[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
        if (child + 1 < heap->count && is_before(heap->items[child + 1], heap->items[child])) {
            child++;
        }
        if (!is_before(heap->items[child], deadline)) {
            break;
        }
        put(heap, index, heap->items[child]);
    }
    put(heap, index, deadline);
}

bool dt_heap_set(dt_heap *heap, dt_deadline *deadline, int64_t at_ms, uint64_t order) {
    if (!deadline->position && heap->count == heap->capacity) {
        uint32_t capacity = heap->capacity ? heap->capacity * 2 : 8;
        dt_deadline **items =
            capacity > heap->capacity ? realloc(heap->items, capacity * sizeof *items) : NULL;
        if (!items) {
            return false;
        }
        heap->items = items;
        heap->capacity = capacity;
    }
    deadline->at_ms = at_ms;
    deadline->order = order;
    sift(heap, deadline->position ? deadline->position - 1 : heap->count++, deadline);
    return true;
}

void dt_heap_remove(dt_heap *heap, dt_deadline *deadline) {
    if (!deadline->position) {
        return;
    }
    dt_deadline *last = heap->items[--heap->count];
    if (last != deadline) {
        sift(heap, deadline->position - 1, last);
    }
    deadline->position = 0;
}

void dt_heap_free(dt_heap *heap) {
    free(heap->items);
    *heap = (dt_heap){0};
}
