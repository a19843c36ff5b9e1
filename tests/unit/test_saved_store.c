// What a release saved is worth keeping only if loading it meets everything that the release could
// store. The lists here are the first release's, and do not follow the product's tables.
#include "cli/files.h"
#include "core/fields.h"

#include <cJSON.h>
#include <setjmp.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define FOLDER "tests/fixtures/release-1/"
#define TAG(tag) (UINT64_C(1) << (tag))
#define TAGS(first, last) ((UINT64_MAX >> (63 - (last))) & ~(TAG(first) - 1))

// The first seventeen are the record types, by their stored numbers.
// clang-format off
typedef enum family {
    ROW, EVENT, COUNTERS, TERM, SETTINGS_RECORD, PRESET, BLOCKER_RECORD, DESIGN, OBJECT, MARKS, REMOVAL,
    DESTROYED, ACTOR, RUN, TIMER, MEMO, CONSUMER, GRANT,
    ENTRY, PROGRESS, RECEIPT, ENDED_RUN,
    SETTINGS, PROFILE, DEFINITION, POINT, APPROACH, PAYLOAD, RESTRICTIONS, COOP, CONDITION, EFFECT, BLOCKER,
    DOCUMENT, SAVED_STATE, SAVED_ACTOR, SAVED_TIMER, FAMILY_COUNT
} family;

// The tags that the release writes to a store and to an export.
static const struct {
    const char *name;
    uint64_t stored, exported;
    const dt_shape *shape;
} families[FAMILY_COUNT] = {
    [ROW] = {"a row", TAGS(1, 17)},
    [EVENT] = {"an event", TAGS(1, 46) | TAGS(60, 63)},
    [COUNTERS] = {"the counters", TAGS(1, 5)},
    [TERM] = {"a term", TAGS(1, 2)},
    [SETTINGS_RECORD] = {"the settings' record", TAGS(1, 3)},
    [PRESET] = {"a preset's record", TAGS(1, 3)},
    [BLOCKER_RECORD] = {"a blocker's record", TAGS(1, 3)},
    [DESIGN] = {"a design", TAGS(1, 4)},
    [OBJECT] = {"an object", TAGS(1, 11)},
    [MARKS] = {"an object's marks", TAGS(1, 3)},
    [REMOVAL] = {"a removal", TAG(1)},
    [DESTROYED] = {"a destroyed id", TAG(1) | TAG(3)},
    [ACTOR] = {"an actor", TAGS(1, 2)},
    // A live run has no reason or cause (27, 28), and 29 and 38 to 43 are worked out to show it.
    [RUN] = {"a run", TAGS(1, 13) | TAGS(18, 26) | TAGS(30, 37) | TAGS(44, 46)},
    [TIMER] = {"a timer", TAGS(1, 6)},
    [MEMO] = {"a memo", TAGS(1, 3)},
    [CONSUMER] = {"a consumer", TAGS(1, 3)},
    [GRANT] = {"a grant", TAGS(1, 2)},
    [ENTRY] = {"an entry", TAGS(1, 18)},
    [PROGRESS] = {"co-op progress", TAGS(1, 4)},
    [RECEIPT] = {"a receipt", TAGS(1, 11)},
    // It has no stage's end (26), place (29) or rate (36).
    [ENDED_RUN] = {"an ended run", TAG(5) | (TAGS(18, 46) & ~(TAG(26) | TAG(29) | TAG(36)))},
    [SETTINGS] = {"the settings", TAGS(1, 10), TAGS(1, 10), &dt_settings_shape},
    [PROFILE] = {"a profile", TAGS(1, 13), TAGS(1, 13), &dt_profile_shape},
    // state, origin and listed (58 to 60) are stored in the object's record.
    [DEFINITION] = {"a definition", TAGS(1, 57), TAGS(1, 60), &dt_object_shape},
    [POINT] = {"a point", TAGS(1, 2), TAGS(1, 2), &dt_point_shape},
    [APPROACH] = {"an approach", TAGS(1, 6), TAGS(1, 6), &dt_approach_shape},
    [PAYLOAD] = {"a payload", TAGS(1, 8), TAGS(1, 8), &dt_payload_shape},
    [RESTRICTIONS] = {"restrictions", TAGS(1, 5), TAGS(1, 5), &dt_restrictions_shape},
    [COOP] = {"a co-op", TAGS(1, 4), TAGS(1, 4), &dt_coop_shape},
    [CONDITION] = {"a condition", TAGS(1, 9), TAGS(1, 9), &dt_condition_shape},
    [EFFECT] = {"an effect", TAGS(1, 10), TAGS(1, 10), &dt_effect_shape},
    [BLOCKER] = {"a blocker", TAGS(1, 6), TAGS(1, 6), &dt_blocker_shape},
    [DOCUMENT] = {"a document", 0, TAGS(1, 10), &dt_document_shape},
    [SAVED_STATE] = {"a saved state", 0, TAGS(1, 4), &dt_saved_state_shape},
    [SAVED_ACTOR] = {"a saved actor", 0, TAGS(1, 2), &dt_saved_actor_shape},
    [SAVED_TIMER] = {"a saved timer", 0, TAGS(1, 6), &dt_saved_timer_shape},
};

// The tags of records that hold a bag, or a list of bags.
static const struct {
    family outer;
    uint32_t tag;
    family inner;
    bool is_list;
} nestings[] = {
    {EVENT, 41, APPROACH}, {EVENT, 42, PAYLOAD}, {EVENT, 43, RESTRICTIONS}, {EVENT, 60, ENTRY},
    {SETTINGS_RECORD, 1, SETTINGS}, {PRESET, 2, DEFINITION}, {BLOCKER_RECORD, 2, BLOCKER},
    {DESIGN, 2, DEFINITION}, {DESIGN, 3, DEFINITION}, {OBJECT, 4, DEFINITION}, {MARKS, 3, PROGRESS, true},
    {RUN, 3, DEFINITION}, {GRANT, 2, EVENT},
};

// Numbers that choose what a record means: how many of them the release stores, from 0.
static const struct {
    const char *name;
    family family;
    uint32_t tag;
    int count;
} choices[] = {
    {"event types", EVENT, 1, 12}, {"stages", RUN, 23, 7}, {"timer kinds", TIMER, 1, 9},
    {"phases", EVENT, 8, 4}, {"effects' triggers", EFFECT, 1, 4}, {"effects' actions", EFFECT, 3, 10},
    {"payload kinds", PAYLOAD, 1, 6}, {"pickup modes", DEFINITION, 54, 3},
};
// clang-format on

// The first byte of a memo's key: two kinds of receipt, an ended run, the latest run, a destroyed
// id.
static const char memo_kinds[] = "psrld";

static struct {
    uint64_t tags[FAMILY_COUNT];
    uint64_t choices[DT_COUNT(choices)];
    bool memo_kinds[256];
} seen;

static family family_of(const dt_shape *shape) {
    for (family each = SETTINGS; each < FAMILY_COUNT; each++) {
        if (families[each].shape->fields == shape->fields) {
            return each;
        }
    }
    fail_msg("the release had no %s", shape->name);
    return ROW;
}

static void see_bag(family own, dt_bytes bag);

static void see_bags(family own, dt_bytes content, bool is_list) {
    if (!is_list) {
        see_bag(own, content);
        return;
    }
    DT_EACH_ITEM (item, content) {
        see_bag(own, item);
    }
}

static void see_inside(family own, const dt_bag_field *field) {
    const dt_shape *shape = families[own].shape;
    const dt_field *row = shape ? &shape->fields[field->tag - 1] : NULL;
    if (own == ROW) {
        see_bag((family)field->tag, field->bytes);
    } else if (row && row->shape) {
        see_bags(family_of(row->shape), field->bytes, row->type == DT_TYPE_OBJECT_LIST);
    }
    for (size_t i = 0; i < DT_COUNT(nestings); i++) {
        if (nestings[i].outer == own && nestings[i].tag == field->tag) {
            see_bags(nestings[i].inner, field->bytes, nestings[i].is_list);
        }
    }
}

static void see_memo(dt_bytes bag) {
    unsigned char kind = (unsigned char)dt_bag_bytes(bag, 1).data[0];
    seen.memo_kinds[kind] = true;
    if (kind == 'p' || kind == 's' || kind == 'r') {
        see_bag(kind == 'r' ? ENDED_RUN : RECEIPT, dt_bag_bytes(bag, 2));
    }
}

static void see_bag(family own, dt_bytes bag) {
    dt_bytes rest = bag;
    for (dt_bag_field field; dt_bag_next(&rest, &field);) {
        if (field.tag > 63 || !(families[own].stored & TAG(field.tag))) {
            fail_msg("%s has the tag %u, which is not listed", families[own].name, field.tag);
        }
        seen.tags[own] |= TAG(field.tag);
        see_inside(own, &field);
    }
    assert_int_equal(rest.size, 0);
    for (size_t i = 0; i < DT_COUNT(choices); i++) {
        if (choices[i].family == own) {
            seen.choices[i] |= TAG(dt_bag_integer(bag, choices[i].tag));
        }
    }
    if (own == MEMO) {
        see_memo(bag);
    }
}

static void see_json(const dt_shape *shape, const cJSON *object) {
    for (uint32_t tag = 1; tag <= shape->field_count && tag < 64; tag++) {
        const dt_field *row = &shape->fields[tag - 1];
        const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, row->name);
        seen.tags[family_of(shape)] |= member ? TAG(tag) : 0;
        if (member && row->type == DT_TYPE_OBJECT) {
            see_json(row->shape, member);
        } else if (member && row->type == DT_TYPE_OBJECT_LIST) {
            for (const cJSON *item = member->child; item; item = item->next) {
                see_json(row->shape, item);
            }
        }
    }
}

static int count_missing(const char *name, uint64_t wanted, uint64_t got) {
    int count = 0;
    for (int number = 0; number < 64; number++) {
        if (wanted & ~got & TAG(number)) {
            print_error("%s: %d is never used\n", name, number);
            count++;
        }
    }
    return count;
}

static void expect_all_that_is_stored(void) {
    int missing = 0;
    for (family each = ROW; each < FAMILY_COUNT; each++) {
        missing += count_missing(families[each].name, families[each].stored, seen.tags[each]);
    }
    for (size_t i = 0; i < DT_COUNT(choices); i++) {
        missing += count_missing(choices[i].name, TAG(choices[i].count) - 1, seen.choices[i]);
    }
    assert_int_equal(missing, 0);
    for (const char *kind = memo_kinds; *kind; kind++) {
        assert_true(seen.memo_kinds[(unsigned char)*kind]);
    }
}

static int forget(void **state) {
    (void)state;
    memset(&seen, 0, sizeof seen);
    return 0;
}

static dt_buffer read_text(const char *path) {
    dt_buffer text = {0};
    assert_int_equal(dt_read_file(path, 1 << 20, &text), 0);
    dt_buffer_add(&text, "", 1);
    assert_false(text.failed);
    return text;
}

// Only the rows that a load reads count.
static void the_store_uses_every_tag(void **state) {
    (void)state;
    sqlite3 *database;
    sqlite3_stmt *rows;
    assert_int_equal(sqlite3_open_v2("file:" FOLDER "store.db?immutable=1", &database,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(database,
                                        "SELECT records FROM log JOIN worlds USING (world) "
                                        "WHERE number >= checkpoint",
                                        -1, &rows, NULL),
                     SQLITE_OK);
    while (sqlite3_step(rows) == SQLITE_ROW) {
        const char *records = sqlite3_column_blob(rows, 0);
        see_bag(ROW, (dt_bytes){records, (size_t)sqlite3_column_bytes(rows, 0)});
    }
    sqlite3_finalize(rows);
    sqlite3_close(database);
    expect_all_that_is_stored();
}

// Each world's checkpoint is at its first row, and `records` is a row's only column in hex.
static void the_dump_uses_every_tag(void **state) {
    (void)state;
    dt_buffer dump = read_text(FOLDER "postgres.sql");
    char *at = strstr(dump.data, "COPY public.detent_log ");
    assert_non_null(at);
    const char *end = strstr(at, "\n\\.\n");
    while ((at = strstr(at, "\\\\x")) && at < end) {
        dt_buffer records = {0};
        for (at += 3; *at != '\n'; at += 2) {
            unsigned char byte = (unsigned char)strtoul((char[]){at[0], at[1], 0}, NULL, 16);
            dt_buffer_add(&records, &byte, 1);
        }
        see_bag(ROW, dt_buffer_bytes(&records));
        dt_buffer_free(&records);
    }
    dt_buffer_free(&dump);
    expect_all_that_is_stored();
}

static void the_export_uses_every_field(void **state) {
    (void)state;
    dt_buffer text = read_text(FOLDER "export.json");
    cJSON *document = cJSON_Parse(text.data);
    see_json(&dt_document_shape, document);
    cJSON_Delete(document);
    dt_buffer_free(&text);
    int missing = 0;
    for (family each = ROW; each < FAMILY_COUNT; each++) {
        missing += count_missing(families[each].name, families[each].exported, seen.tags[each]);
    }
    assert_int_equal(missing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test_setup(the_store_uses_every_tag, forget),
                                       cmocka_unit_test_setup(the_dump_uses_every_tag, forget),
                                       cmocka_unit_test_setup(the_export_uses_every_field, forget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
