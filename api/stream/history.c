#include "stream/history.h"

#include <stdlib.h>

enum { BLOCK_BYTES_MIN = 1024, BLOCK_BYTES_MAX = 65536 };

// Records fill `words` from the front, and the offset of each one's end from the back.
struct dt_history_block {
    int64_t first_seq;
    int64_t bytes_before;
    uint32_t count;
    uint32_t word_count;
    uint32_t words[];
};

// Where the first `count` records end.
static uint32_t end_of(const dt_history_block *block, int64_t count) {
    return count ? block->words[block->word_count - count] : 0;
}

static int64_t last_seq(const dt_history_block *block) {
    return block->first_seq + block->count - 1;
}

static bool has_room(const dt_history_block *block, size_t size) {
    return end_of(block, block->count) + size + sizeof(uint32_t) <=
           (block->word_count - block->count) * sizeof(uint32_t);
}

void dt_history_restart(dt_history *history, int64_t seq) {
    dt_history_drop(history, history->head);
    free(history->blocks);
    *history = (dt_history){.floor = seq, .horizon = seq, .head = seq};
}

// Blocks grow with what is kept, so that a quiet world stays small.
static dt_history_block *add_block(dt_history *history, size_t record_size) {
    dt_history_block **blocks =
        realloc(history->blocks, (history->block_count + 1) * sizeof *blocks);
    if (!blocks) {
        return NULL;
    }
    history->blocks = blocks;
    size_t size = (size_t)dt_history_bytes_after(history, history->horizon) / 2;
    size = size < BLOCK_BYTES_MIN ? BLOCK_BYTES_MIN : size;
    size = size > BLOCK_BYTES_MAX ? BLOCK_BYTES_MAX : size;
    size_t word_count = (size > record_size ? size : record_size) / sizeof(uint32_t) + 2;
    dt_history_block *block = malloc(sizeof *block + word_count * sizeof(uint32_t));
    if (block) {
        *block = (dt_history_block){.first_seq = history->head + 1,
                                    .bytes_before = history->added_bytes,
                                    .word_count = (uint32_t)word_count};
        history->blocks[history->block_count++] = block;
    }
    return block;
}

bool dt_history_add(dt_history *history, dt_bytes record) {
    dt_history_block *block =
        history->block_count ? history->blocks[history->block_count - 1] : NULL;
    if (!block || !has_room(block, record.size)) {
        block = record.size <= INT32_MAX ? add_block(history, record.size) : NULL;
    }
    if (!block) {
        return false;
    }
    uint32_t start = end_of(block, block->count);
    memcpy((char *)block->words + start, record.data, record.size);
    block->count++;
    block->words[block->word_count - block->count] = start + (uint32_t)record.size;
    history->added_bytes += (int64_t)record.size;
    history->head++;
    return true;
}

static int compare_to_block(const void *key, const void *item) {
    int64_t seq = *(const int64_t *)key;
    const dt_history_block *block = *(dt_history_block *const *)item;
    return (seq > last_seq(block)) - (seq < block->first_seq);
}

static size_t find_block(const dt_history *history, int64_t seq) {
    dt_history_block **blocks = history->blocks;
    size_t last = history->block_count - 1;
    // Most readers are at the head.
    dt_history_block **found = blocks[last]->first_seq <= seq
                                   ? NULL
                                   : bsearch(&seq, blocks, last, sizeof *blocks, compare_to_block);
    return found ? (size_t)(found - blocks) : last;
}

dt_bytes dt_history_record(const dt_history *history, int64_t seq, size_t *hint) {
    const dt_history_block *block = history->blocks[*hint];
    if (seq < block->first_seq || seq > last_seq(block)) {
        *hint = find_block(history, seq);
        block = history->blocks[*hint];
    }
    int64_t index = seq - block->first_seq;
    uint32_t start = end_of(block, index);
    return (dt_bytes){(const char *)block->words + start, end_of(block, index + 1) - start};
}

int64_t dt_history_bytes_after(const dt_history *history, int64_t seq) {
    int64_t next = (seq > history->floor ? seq : history->floor) + 1;
    if (next > history->head) {
        return 0;
    }
    const dt_history_block *block = history->blocks[find_block(history, next)];
    return history->added_bytes - block->bytes_before - end_of(block, next - block->first_seq);
}

void dt_history_move_horizon(dt_history *history, const dt_limits *limits) {
    int64_t low = history->head - limits->history_events;
    low = low > history->horizon ? low : history->horizon;
    int64_t high =
        dt_history_bytes_after(history, low) > limits->history_bytes ? history->head : low;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (dt_history_bytes_after(history, middle) > limits->history_bytes) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    history->horizon = low;
}

bool dt_history_can_drop(const dt_history *history, int64_t seq) {
    return history->block_count && last_seq(history->blocks[0]) <= seq;
}

void dt_history_drop(dt_history *history, int64_t seq) {
    size_t dropped = 0;
    while (dropped < history->block_count && last_seq(history->blocks[dropped]) <= seq) {
        history->floor = last_seq(history->blocks[dropped]);
        free(history->blocks[dropped++]);
    }
    if (dropped) {
        history->block_count -= dropped;
        memmove(history->blocks, history->blocks + dropped,
                history->block_count * sizeof *history->blocks);
    }
}
