// What is done with each item of the document's lists once it has been read.
#include "document/blockers.h"
#include "document/reader.h"

#include "core/amounts.h"

static void count_object(dt_reader *reader, const dt_value *value) {
    int64_t limit = reader->checker.limits->objects;
    if (++reader->object_count > limit) {
        dt_report(&reader->reading, value, DT_FINDING_TOO_LARGE,
                  "The document has more than the %lld objects that --max-objects allows, "
                  "counting destroyed ids. Remove some, or split the world.",
                  (long long)limit);
        reader->stops = true;
    }
}

static void take_destroyed(dt_reader *reader, const dt_value *value) {
    dt_checker *checker = &reader->checker;
    DT_EACH_ITEM (id, dt_buffer_bytes(&reader->item)) {
        if (!dt_symbols_find(&checker->symbols, DT_NAMESPACE_DESTROYED, id)) {
            count_object(reader, value);
            dt_symbols_add(&checker->symbols, DT_NAMESPACE_DESTROYED, id);
            dt_items_add(&reader->document, id);
        }
    }
}

static void take_preset(dt_reader *reader, dt_symbol *symbol) {
    dt_checker *checker = &reader->checker;
    dt_list_append(&checker->to_check, &symbol->link);
    if (dt_preset_is_reserved(symbol->id)) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "id"), DT_FINDING_DUPLICATE_ID,
                          "the id is that of a built-in preset. Choose another.");
    } else if (symbol->space == DT_NAMESPACE_PRESET && !reader->item.failed) {
        reader->failed |= !dt_presets_put(&reader->presets, dt_buffer_bytes(&reader->item));
        // It hides a built-in, which the world's objects may be built on.
        reader->presets_changed |= dt_name_find(&dt_kind_names, symbol->id) >= 0;
    }
}

// Timers come after the objects and have no ids, so they need no symbol.
static void take_timer(dt_reader *reader, dt_part part) {
    reader->checker.part = part;
    reader->checker.id = (dt_bytes){0};
    dt_saved_timer timer;
    dt_unpack(&dt_saved_timer_shape, dt_buffer_bytes(&reader->item), 1, &timer);
    if (timer.kind == DT_TIMER_EFFECT && !DT_GIVEN(&timer, DT_SAVED_TIMER_EFFECT)) {
        dt_checker_report(&reader->checker, NULL, DT_FINDING_MISSING_FIELD,
                          "the kind is effect, but effect is missing. Add it.");
    }
    dt_check_object_named(&reader->checker, timer.object, DT_MEMBER_OF(NULL, "object"));
    dt_items_add(&reader->document, dt_buffer_bytes(&reader->item));
}

static void take_actor(dt_reader *reader, const dt_value *value) {
    int64_t limit = reader->checker.limits->actors;
    if ((int64_t)value->index >= limit) {
        dt_report(&reader->reading, value, DT_FINDING_TOO_LARGE,
                  "There are more than the %lld actors that --max-actors allows. Remove some.",
                  (long long)limit);
        reader->stops = true;
    }
    // It was given them somehow, so others may be, and more of them.
    dt_bytes bag = dt_buffer_bytes(&reader->item);
    DT_EACH_ITEM (tag, dt_bag_bytes(bag, DT_SAVED_ACTOR_TAGS)) {
        dt_note_given(&reader->checker, tag, INT32_MAX);
    }
    dt_bytes counts = dt_bag_bytes(bag, DT_SAVED_ACTOR_COUNTS);
    for (dt_amount held; dt_amounts_next(&counts, &held);) {
        dt_note_given(&reader->checker, held.name, INT32_MAX);
    }
}

void dt_take_item(dt_reader *reader, uint32_t tag, const dt_value *value) {
    static const dt_namespace spaces[] = {[DT_DOCUMENT_PRESETS] = DT_NAMESPACE_PRESET,
                                          [DT_DOCUMENT_BLOCKERS] = DT_NAMESPACE_BLOCKER,
                                          [DT_DOCUMENT_OBJECTS] = DT_NAMESPACE_OBJECT,
                                          [DT_DOCUMENT_ACTORS] = DT_NAMESPACE_ACTOR};
    if (tag == DT_DOCUMENT_DESTROYED) {
        take_destroyed(reader, value);
        return;
    }
    if (tag == DT_DOCUMENT_DESTROYED_BLOCKERS) {
        dt_take_destroyed_blocker(reader);
        return;
    }
    if (tag == DT_DOCUMENT_CONSUMERS) {
        dt_buffer_add_bytes(&reader->document, dt_buffer_bytes(&reader->item));
        return;
    }
    if (tag == DT_DOCUMENT_ONCE_IDS || tag == DT_DOCUMENT_REVOCATIONS) {
        dt_items_add(&reader->document, dt_buffer_bytes(&reader->item));
        return;
    }
    dt_checker *checker = &reader->checker;
    dt_part part = {dt_document_shape.fields[tag - 1].shape, value->parent, (uint32_t)value->index,
                    value->span->start, value->span->end};
    if (tag == DT_DOCUMENT_TIMERS) {
        take_timer(reader, part);
        return;
    }
    if (tag == DT_DOCUMENT_MESHES) {
        dt_take_mesh(reader, part, value);
        return;
    }
    // Every shape that has an id has it first.
    dt_bytes id = dt_bag_bytes(dt_buffer_bytes(&reader->item), DT_FIELD_ID);
    dt_symbol *symbol = dt_checker_declare(checker, spaces[tag], part, id);
    if (!symbol) {
        return;
    }
    if (tag == DT_DOCUMENT_OBJECTS) {
        if (!dt_symbols_find(&checker->symbols, DT_NAMESPACE_DESTROYED, id)) {
            count_object(reader, value);
        }
        dt_check_object(checker, symbol, &reader->item);
    } else if (tag == DT_DOCUMENT_PRESETS) {
        take_preset(reader, symbol);
    } else if (tag == DT_DOCUMENT_BLOCKERS) {
        reader->blocker_count +=
            !checker->world || !dt_world_blocker_is_destroyed(checker->world, id);
        dt_list_append(&checker->to_check, &symbol->link);
    } else {
        take_actor(reader, value);
    }
    dt_items_add(&reader->document, dt_buffer_bytes(&reader->item));
    symbol->part.bag_size = (uint32_t)reader->item.size;
    symbol->part.bag_at = reader->document.size - reader->item.size;
}
