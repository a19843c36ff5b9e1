#include "codec/tree.h"

#include "api/json.h"
#include "codec/spelling.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = _Alignof(cJSON) };

// A third of what cJSON spends on a small message is malloc and free. So during a parse here it
// takes from one block, and at any other time it uses the heap as usual.
static _Thread_local dt_buffer *block_in_use;

static void *allocate(size_t size) {
    dt_buffer *block = block_in_use;
    if (!block) {
        return malloc(size);
    }
    size += -size % ALIGNMENT;
    if (size > block->capacity - block->size) {
        return NULL;
    }
    block->size += size;
    return block->data + block->size - size;
}

static void release(void *memory) {
    if (!block_in_use) {
        free(memory);
    }
}

static void install_hooks(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

static const cJSON *parse_into(dt_buffer *block, dt_bytes json, size_t value_count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    dt_buffer_clear(block);
    // Each value has a node and up to two strings, none longer than it is in the text.
    if (pthread_once(&once, install_hooks) != 0 ||
        !dt_buffer_reserve(block, json.size +
                                      value_count * (sizeof(cJSON) + sizeof(char[2][ALIGNMENT])))) {
        return NULL;
    }
    block_in_use = block;
    const cJSON *root = cJSON_ParseWithLength(json.data, json.size);
    block_in_use = NULL;
    return root;
}

// Writes the spans as JSON that cJSON reads rightly. What is odd becomes a stand-in of its type:
// either it is inside a raw field, whose text is copied from the source, or it is refused.
static void write_plain(dt_buffer *out, const char *text, const dt_span *span) {
    char first = text[span->start];
    if (span->is_odd) {
        dt_buffer_add_bytes(out, first == '"' ? DT_LITERAL("\"\"") : DT_LITERAL("0"));
        return;
    }
    if (first != '{' && first != '[') {
        dt_buffer_add(out, text + span->start, span->end - span->start);
        return;
    }
    dt_buffer_add_char(out, first);
    for (const dt_span *child = span + 1; child < span + span->count; child += child->count) {
        dt_json_next(out);
        if (child->key_is_odd) {
            DT_JSON_RAW(out, "\"\\ufffd\":");
        } else if (child->key_end) {
            dt_buffer_add(out, text + child->key_start, child->key_end - child->key_start);
            dt_buffer_add_char(out, ':');
        }
        write_plain(out, text, child);
    }
    dt_buffer_add_char(out, text[span->end - 1]);
}

bool dt_tree_parse(dt_tree *tree, const dt_scanner *scanner, dt_value *root) {
    const dt_span *span = dt_scan_spans(scanner);
    dt_bytes json = dt_span_text(scanner->text, span);
    dt_buffer_clear(&tree->plain);
    if (!scanner->is_plain) {
        write_plain(&tree->plain, scanner->text.data, span);
        json = dt_buffer_bytes(&tree->plain);
    }
    root->node = tree->plain.failed ? NULL : parse_into(&tree->nodes, json, span->count);
    root->span = span;
    return root->node != NULL;
}

void dt_tree_free(dt_tree *tree) {
    dt_buffer_free(&tree->nodes);
    dt_buffer_free(&tree->plain);
}

dt_value dt_value_member(const dt_value *parent, const char *name) {
    dt_value member = dt_value_first(parent);
    while (member.node && !dt_spelt_like(dt_string(member.key), name)) {
        dt_value_advance(&member);
    }
    return member;
}

dt_value dt_value_item(const dt_value *parent, size_t index) {
    dt_value item = dt_value_first(parent);
    while (item.node && item.index < index) {
        dt_value_advance(&item);
    }
    return item;
}

void dt_value_pointer(const dt_value *value, dt_buffer *out) {
    if (!value->parent) {
        return;
    }
    dt_value_pointer(value->parent, out);
    dt_buffer_add_char(out, '/');
    if (!value->key) {
        dt_json_integer(out, (int64_t)value->index);
        return;
    }
    dt_bytes key = dt_excerpt(dt_string(value->key));
    for (size_t i = 0; i < key.size; i++) {
        if (key.data[i] == '~' || key.data[i] == '/') {
            dt_buffer_add(out, key.data[i] == '~' ? "~0" : "~1", 2);
        } else {
            dt_buffer_add_char(out, key.data[i]);
        }
    }
}

dt_label dt_value_label(const dt_value *value) {
    dt_label label = {"The JSON"};
    if (value->key) {
        (void)snprintf(label.text, sizeof label.text, "%.*s", DT_QUOTE(dt_string(value->key)));
    } else if (value->parent) {
        (void)snprintf(label.text, sizeof label.text, "%.*s[%zu]",
                       DT_QUOTE(dt_string(value->parent->key)), value->index);
    }
    return label;
}
