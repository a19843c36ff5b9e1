#include "document/symbols.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 60 * 1024, TAGS_MAX = 1 << 19 };

typedef struct dt_symbols_block {
    struct dt_symbols_block *previous;
    _Alignas(dt_symbol) char bytes[BLOCK_BYTES];
} block;

static void *allocate(dt_symbols *symbols, size_t size) {
    size += -size % _Alignof(dt_symbol);
    if (!symbols->blocks || BLOCK_BYTES - symbols->used < size) {
        block *fresh = malloc(sizeof *fresh);
        if (!fresh) {
            symbols->failed = true;
            return NULL;
        }
        fresh->previous = symbols->blocks;
        symbols->blocks = fresh;
        symbols->used = 0;
    }
    symbols->used += size;
    return symbols->blocks->bytes + symbols->used - size;
}

dt_symbol *dt_symbols_find(const dt_symbols *symbols, dt_namespace space, dt_bytes id) {
    for (dt_node *node = dt_table_first(&symbols->by_id, dt_hash(id, symbols->seed + space)); node;
         node = dt_table_next(node)) {
        dt_symbol *symbol = DT_CONTAINER(node, dt_symbol, node);
        if (symbol->space == space && dt_bytes_equal(symbol->id, id)) {
            return symbol;
        }
    }
    return NULL;
}

dt_symbol *dt_symbols_add(dt_symbols *symbols, dt_namespace space, dt_bytes id) {
    dt_symbol *symbol = allocate(symbols, sizeof *symbol + id.size);
    if (!symbol) {
        return NULL;
    }
    char *storage = (char *)(symbol + 1);
    *symbol = (dt_symbol){.id = dt_bytes_place(&storage, id), .space = space};
    if (space != DT_NAMESPACE_NONE &&
        !dt_table_insert(&symbols->by_id, &symbol->node, dt_hash(id, symbols->seed + space))) {
        symbols->failed = true;
        return NULL;
    }
    return symbol;
}

bool dt_symbols_may_have_tag(const dt_symbols *symbols, dt_bytes tag) {
    return symbols->tag_count == TAGS_MAX || dt_symbols_find(symbols, DT_NAMESPACE_TAG, tag);
}

void dt_symbols_note_tags(dt_symbols *symbols, dt_bytes tags) {
    DT_EACH_ITEM (tag, tags) {
        dt_symbol *known = dt_symbols_find(symbols, DT_NAMESPACE_TAG, tag);
        if (!known && symbols->tag_count < TAGS_MAX) {
            symbols->tag_count++;
            known = dt_symbols_add(symbols, DT_NAMESPACE_TAG, tag);
        }
        if (known) {
            known->count++;
        }
    }
}

void dt_symbols_join(dt_symbols *symbols, dt_symbol *tag, dt_symbol *object) {
    dt_tag_member *member = allocate(symbols, sizeof *member);
    if (member) {
        *member = (dt_tag_member){object, tag->members};
        tag->members = member;
    }
}

void dt_symbols_free(dt_symbols *symbols) {
    dt_table_free(&symbols->by_id, NULL);
    while (symbols->blocks) {
        block *last = symbols->blocks;
        symbols->blocks = last->previous;
        free(last);
    }
}
