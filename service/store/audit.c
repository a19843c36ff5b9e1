// What the back ends' audit trails share: making bundles, their keys, and searching by those.
#include "store/audit.h"

#include "api/json.h"
#include "core/amounts.h"
#include "store/backends.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BUNDLE_BYTES = 8192, KEY_BITS = 48 };
// The seeds of the keys' hashes, which are stored.
typedef enum key_kind { KEY_WORLD = 1, KEY_LIFE, KEY_OBJECT, KEY_ACTOR, KEY_ITEM } key_kind;

// The serial is left out, since the store chooses it.
static bool checksum_of(const dt_stored_bundle *stored, int64_t *checksum) {
    const dt_bundle *bundle = &stored->bundle;
    const int64_t integers[] = {bundle->position >> DT_SERIAL_BITS, bundle->expires_ms,
                                (int64_t)bundle->life, (int64_t)dt_hash(bundle->world_id, 0),
                                (int64_t)dt_hash(stored->lines, 0)};
    return dt_store_checksum(integers, DT_COUNT(integers), bundle->commits, checksum);
}

static void add_line(dt_buffer *lines, const dt_event *commit, dt_amount granted) {
    dt_buffer_add_bytes(lines, lines->size ? DT_LITERAL(",[") : DT_LITERAL("[["));
    dt_json_stamp(lines, commit->run.id, DT_RUN_MARK);
    const dt_bytes texts[] = {commit->object, commit->run.command, commit->run.actor, granted.name};
    for (size_t i = 0; i < DT_COUNT(texts) - !granted.name.size; i++) {
        dt_buffer_add_char(lines, ',');
        dt_json_text(lines, texts[i]);
    }
    if (granted.name.size) {
        dt_buffer_add_char(lines, ',');
        dt_json_integer(lines, granted.count);
    }
    dt_buffer_add_char(lines, ']');
}

static void add_lines(dt_buffer *lines, const dt_event *commit) {
    dt_bytes items = commit->trade.items;
    if (!items.size) {
        add_line(lines, commit, (dt_amount){commit->trade.item, 1});
    }
    for (dt_amount granted; dt_amounts_next(&items, &granted);) {
        add_line(lines, commit, granted);
    }
}

typedef struct bundler {
    dt_stored_bundle stored;
    dt_buffer commits, lines;
    size_t count;
} bundler;

static bool hand_over(bundler *b, dt_bundle_visitor *visit, void *context) {
    if (!b->count) {
        return true;
    }
    dt_buffer_add_char(&b->lines, ']');
    b->stored.bundle.commits = dt_buffer_bytes(&b->commits);
    b->stored.lines = dt_buffer_bytes(&b->lines);
    b->count = b->commits.size = b->lines.size = 0;
    return !b->commits.failed && !b->lines.failed && checksum_of(&b->stored, &b->stored.checksum) &&
           visit(context, &b->stored);
}

bool dt_audit_make_bundles(const dt_audited *audited, dt_bundle_visitor *visit, void *context) {
    bundler b = {.stored.bundle = {.life = audited->life, .world_id = audited->world_id}};
    dt_bundle *bundle = &b.stored.bundle;
    bool ok = true;
    dt_event commit;
    for (dt_bytes rest = audited->commits, record; ok && dt_items_next(&rest, &record);) {
        if (!dt_event_decode(record, &commit) || !commit.audit_ms) {
            continue;
        }
        int64_t position = commit.unix_ms << DT_SERIAL_BITS;
        int64_t expires_ms = commit.unix_ms + commit.audit_ms;
        if (position != bundle->position || expires_ms != bundle->expires_ms ||
            b.count == DT_BUNDLE_COMMITS_MAX || b.commits.size >= BUNDLE_BYTES) {
            ok = hand_over(&b, visit, context);
        }
        bundle->position = position;
        bundle->expires_ms = expires_ms;
        size_t mark = dt_items_open(&b.commits);
        dt_event_copy_without_custom(&b.commits, record);
        dt_bag_close(&b.commits, mark);
        add_lines(&b.lines, &commit);
        b.count++;
    }
    ok = ok && hand_over(&b, visit, context);
    dt_buffer_free(&b.commits);
    dt_buffer_free(&b.lines);
    return ok;
}

// Two texts with one key only cost a search some looks in vain.
static int64_t key_of(key_kind kind, dt_bytes text) {
    return text.size ? (int64_t)(dt_hash(text, kind) >> (64 - KEY_BITS) | 1) : 0;
}

static int64_t key_of_life(uint64_t life) {
    char digits[DT_VARINT_BYTES_MAX];
    return key_of(KEY_LIFE, (dt_bytes){digits, (size_t)(dt_varint_write(digits, life) - digits)});
}

static void add_key(dt_buffer *keys, int64_t key) {
    dt_buffer_add(keys, &key, key ? sizeof key : 0);
}

static int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void drop_repeats(dt_buffer *keys) {
    int64_t *all = (void *)keys->data;
    size_t count = keys->size / sizeof *all;
    size_t kept = 0;
    qsort(all, count, sizeof *all, by_value);
    for (size_t i = 0; i < count; i++) {
        if (!kept || all[i] != all[kept - 1]) {
            all[kept++] = all[i];
        }
    }
    keys->size = kept * sizeof *all;
}

void dt_bundle_keys(const dt_bundle *bundle, dt_buffer *keys) {
    dt_buffer_clear(keys);
    add_key(keys, key_of(KEY_WORLD, bundle->world_id));
    add_key(keys, key_of_life(bundle->life));
    DT_EACH_ITEM (record, bundle->commits) {
        dt_event commit;
        if (!dt_event_decode(record, &commit)) {
            continue;
        }
        add_key(keys, key_of(KEY_OBJECT, commit.object));
        add_key(keys, key_of(KEY_ACTOR, commit.run.actor));
        add_key(keys, key_of(KEY_ITEM, commit.trade.item));
        DT_EACH_ITEM (actor, commit.participants) {
            add_key(keys, key_of(KEY_ACTOR, actor));
        }
        for (dt_amount granted; dt_amounts_next(&commit.trade.items, &granted);) {
            add_key(keys, key_of(KEY_ITEM, granted.name));
        }
    }
    if (!keys->failed) {
        drop_repeats(keys);
    }
}

typedef struct checked_read {
    dt_store *store;
    dt_bundle_visitor *visit;
    void *context;
    dt_store_status status;
} checked_read;

static bool check_and_visit(void *context, const dt_stored_bundle *stored) {
    checked_read *read = context;
    int64_t checksum = 0;
    bool has_sum = checksum_of(stored, &checksum);
    if (has_sum && checksum != stored->checksum) {
        read->status = dt_store_fail(read->store, DT_STORE_DAMAGED,
                                     "row %" PRId64 " of the audit trail fails its checksum",
                                     stored->bundle.position);
    } else if (!has_sum || (read->visit && !read->visit(read->context, stored))) {
        read->status = dt_store_fail(read->store, DT_STORE_UNKNOWN, "memory ran out");
    }
    return !read->status;
}

// How far back a list of positions says all that there is to say about its key.
static int64_t reach_of(const dt_positions *found) {
    return found->count == DT_POSITIONS_MAX ? found->items[DT_POSITIONS_MAX - 1] : 0;
}

// Keeps those of `rarest` that `other` does not rule out.
static void narrow(dt_positions *rarest, const dt_positions *other) {
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < rarest->count; i++) {
        int64_t position = rarest->items[i];
        while (at < other->count && other->items[at] > position) {
            at++;
        }
        if (position < reach_of(other) || (at < other->count && other->items[at] == position)) {
            rarest->items[kept++] = position;
        }
    }
    rarest->count = kept;
}

static int64_t position_at(int64_t unix_ms) {
    return unix_ms > INT64_MAX >> DT_SERIAL_BITS ? INT64_MAX : unix_ms << DT_SERIAL_BITS;
}

// It follows the key whose positions reach furthest back, so a search costs what its rarest key
// does, however many commits the others have.
dt_store_status dt_audit_search_slice(dt_store *store, const dt_commit_filter *filter,
                                      int64_t *position, dt_bundle_visitor *visit, void *context) {
    const int64_t wanted[] = {filter->life ? key_of_life(filter->life)
                                           : key_of(KEY_WORLD, filter->world_id),
                              key_of(KEY_OBJECT, filter->object), key_of(KEY_ACTOR, filter->actor),
                              key_of(KEY_ITEM, filter->item)};
    int64_t last = position_at(filter->until_ms) | ((1 << DT_SERIAL_BITS) - 1);
    last = last < *position ? last : *position;
    dt_positions found[DT_COUNT(wanted)];
    size_t count = 0;
    size_t rarest = 0;
    for (size_t i = 0; i < DT_COUNT(wanted); i++) {
        if (!wanted[i] && (count || i < DT_COUNT(wanted) - 1)) {
            continue;
        }
        dt_store_status status = store->audit->find(store, wanted[i], position_at(filter->since_ms),
                                                    last, &found[count]);
        if (status) {
            return status;
        }
        rarest = reach_of(&found[count]) < reach_of(&found[rarest]) ? count : rarest;
        count++;
    }
    *position = reach_of(&found[rarest]) - 1;
    for (size_t i = 0; i < count; i++) {
        if (i != rarest) {
            narrow(&found[rarest], &found[i]);
        }
    }
    checked_read read = {store, visit, context};
    dt_store_status status = found[rarest].count
                                 ? store->audit->read(store, &found[rarest], check_and_visit, &read)
                                 : DT_STORE_OK;
    return status ? status : read.status;
}

dt_store_status dt_audit_walk(dt_store *store, dt_bundle_visitor *visit, void *context) {
    const dt_commit_filter all = {.until_ms = INT64_MAX};
    dt_store_status status = DT_STORE_OK;
    for (int64_t position = INT64_MAX; position >= 0 && !status;) {
        status = dt_audit_search_slice(store, &all, &position, visit, context);
    }
    return status;
}
