#include "ledger.h"

#include "endings.h"
#include "places.h"
#include "schema/records.h"

#include <inttypes.h>
#include <stdlib.h>

static life *newest;

int64_t time_in_service(const life *world, int64_t at) {
    return at - (world->is_manual ? 0 : sim.downtime_ms);
}

fact *fact_at(life *world, int64_t seq) {
    return ELEMENT(world->facts, fact, seq);
}

run_story *story_of_run(life *world, int64_t number) {
    return ELEMENT(world->runs, run_story, number);
}

actor_story *story_of_actor(life *world, int actor) {
    return ELEMENT(world->actors, actor_story, actor);
}

int object_named(dt_bytes id) {
    int object = number_in(id, 'o');
    CHECK(object >= 0 && object < OBJECTS_MAX, "answers are well formed", "'%.*s' is no object",
          DT_PRINT(id));
    return object;
}

bool is_same_state(const dt_state *a, const dt_state *b) {
    return a->value == b->value && a->phase == b->phase && a->phase_start == b->phase_start &&
           a->phase_end == b->phase_end && a->serial == b->serial;
}

const standing *standing_at(life *world, int object, int64_t seq) {
    int64_t at = world->latest[object];
    while (at > seq) {
        at = fact_at(world, at)->earlier;
    }
    return at ? &fact_at(world, at)->after : &world->initial[object];
}

bool has_stood(life *world, int object, const dt_state *state, int64_t seq) {
    for (int64_t at = world->latest[object]; at; at = fact_at(world, at)->earlier) {
        if (at <= seq && is_same_state(&fact_at(world, at)->after.state, state)) {
            return true;
        }
    }
    return is_same_state(&world->initial[object].state, state);
}

life *life_of_term(uint64_t term) {
    for (life *world = newest; world; world = world->older) {
        for (int64_t i = LENGTH(world->terms, uint64_t); i-- > 0;) {
            if (*ELEMENT(world->terms, uint64_t, i) == term) {
                return world;
            }
        }
    }
    return NULL;
}

uint64_t latest_term(life *world) {
    return *ELEMENT(world->terms, uint64_t, LENGTH(world->terms, uint64_t) - 1);
}

life *life_at(dt_stamp cursor) {
    life *world = life_of_term(cursor.term);
    CHECK(world, "nothing is shown before it is durable", "the term is not on disk");
    CHECK(cursor.number <= world->head, "nothing is shown before it is durable",
          "position %" PRId64 " was shown, and the disk has %" PRId64, cursor.number, world->head);
    return world;
}

static standing standing_of(const dt_entry *entry) {
    bool is_zone = entry->kind == DT_KIND_ZONE;
    return (standing){entry->state, entry->handle, (uint8_t)numbers_in(entry->tags, 'z'),
                      true,         is_zone,       is_zone && !entry->name.size};
}

// Creating a world emits no events, so its first state is what the records before any give.
life *begin_life(dt_bytes first_row) {
    life *world = allocate(sizeof *world);
    world->older = newest;
    newest = world;
    dt_commons commons = {&sim.limits};
    dt_world *created = dt_world_create(&commons);
    dt_bag_field record;
    for (dt_bytes rest = first_row; dt_bag_next(&rest, &record) && record.tag != DT_RECORD_EVENT;) {
        while (record.encoded.size) {
            CHECK(dt_world_replay(created, &record.encoded), "what is stored can be loaded",
                  "a record of a new world is damaged");
        }
    }
    CHECK(dt_world_exists(created), "a request is whole or absent",
          "a first row does not create its world");
    world->is_manual = dt_world_settings(created)->clock == DT_CLOCK_MANUAL;
    for (const dt_object *object = dt_world_object_after(created, (dt_bytes){0}); object;
         object = dt_world_object_after(created, dt_object_id(object))) {
        dt_entry entry;
        dt_object_entry(object, &entry);
        world->initial[object_named(entry.id)] = standing_of(&entry);
        record_first_place(world, &entry);
    }
    dt_world_destroy(created);
    fact_at(world, 0);
    tally->worlds_created++;
    return world;
}

static void record_change(life *world, const dt_event *event, fact *new) {
    // Its object's record came before it, and was taken for a part of the creation.
    if (event->seq == 1 && event->type == DT_EVENT_SPAWNED) {
        world->initial[new->object].exists = event->redefined;
        world->initial[new->object].zones = (uint8_t)numbers_in(event->previous_tags, 'z');
    }
    standing before = *standing_at(world, new->object, event->seq);
    new->after = before;
    new->earlier = world->latest[new->object];
    world->latest[new->object] = event->seq;
    bool follows = before.exists && before.handle == event->handle;
    dt_entry entry;
    if (event->type == DT_EVENT_STATE) {
        follows &=
            event->state.serial == before.state.serial + 1 && event->previous == before.state.value;
        new->after.state = event->state;
        new->value = event->previous;
    } else if (event->type == DT_EVENT_REMOVED) {
        new->after.exists = false;
        CHECK(!world->inside[new->object], "entered and left alternate",
              "o%d is removed with someone inside", new->object);
    } else if (dt_entry_decode(event->entry, &entry)) {
        follows = event->redefined ? follows && is_same_state(&entry.state, &before.state)
                                   : !before.exists;
        new->after = standing_of(&entry);
        new->previous_zones = before.exists ? before.zones : 0;
    }
    new->zones = new->after.zones;
    CHECK(follows, "nothing durable is undone",
          "event %" PRId64 " does not follow from the last state of o%d", event->seq, new->object);
}

stay *stay_of(life *world, int object, int actor) {
    return ELEMENT(world->stays[object], stay, actor);
}

void check_zone(life *world, int object) {
    const standing *zone = standing_at(world, object, world->head);
    int32_t word = zone->exists && zone->counts_some ? zone->state.value : 0;
    CHECK(word == world->counted[object], "a zone's word is its occupants",
          "o%d says %d at %" PRId64 ", and has counted %d", object, word, world->head,
          world->counted[object]);
}

// The zone's state comes first, and so tells whether one who enters has met its `requires`.
static void record_passage(life *world, const fact *new) {
    const standing *area = standing_at(world, new->object, world->head);
    stay *own = stay_of(world, new->object, new->actor);
    bool enters = new->type == DT_EVENT_ENTERED;
    CHECK(area->exists && enters == !own->entered, "entered and left alternate",
          "event %" PRId64 " does not follow from where a%d was", world->head, new->actor);
    tally->crossings += own->entered >= world->opened;
    if (enters) {
        bool has_risen = area->counts_some && area->state.value > world->counted[new->object];
        *own = (stay){world->head, area->counts_all || has_risen};
        tally->entries++;
        tally->zone_entries += own->is_counted;
    }
    world->inside[new->object] += enters ? 1 : -1;
    world->counted[new->object] += enters ? own->is_counted : -own->is_counted;
    *own = enters ? *own : (stay){0};
    check_zone(world, new->object);
}

// A take is a state event that sets bit 0 and counts one more, and only one commit may claim it.
static void record_take(life *world, const fact *commit) {
    int64_t seq = world->latest[commit->object];
    const fact *take = fact_at(world, seq);
    CHECK(seq >= world->opened && seq != world->taken[commit->object] && !(take->value & 1) &&
              take->after.state.value == (int32_t)(((uint32_t)take->value + 3) & INT32_MAX),
          "a pickup has one winner a life", "run %" PRId64 " got the item of o%d without taking it",
          commit->run, commit->object);
    world->taken[commit->object] = seq;
}

static void mark_committed(life *world, int64_t number) {
    run_story *run = story_of_run(world, number);
    CHECK(run->began && !run->committed && !run->cancelled, "a run commits at most once",
          "run %" PRId64 " commits at %" PRId64 " after its result", number, world->head);
    run->committed = world->head;
}

static void record_commit(life *world, const dt_event *event, const fact *new) {
    mark_committed(world, new->run);
    DT_EACH_ITEM (id, event->participants) {
        int actor = number_in(id, 'a');
        if (actor != new->actor) {
            mark_committed(world, story_of_actor(world, actor)->run);
            tally->group_commits++;
        }
    }
    if (new->has_item &&new->object < LOOT_COUNT) {
        record_take(world, new);
    }
    tally->commits++;
}

// Only `step` has `touch`. A server's plain press comes to it if there is nothing else.
static bool may_be_touch(life *world, const dt_event *event, const fact *new) {
    return dt_bytes_equal(event->run.command, DT_LITERAL("step")) &&
           stay_of(world, new->object, new->actor)->entered;
}

static void begin_run(life *world, const dt_event *event, const fact *new) {
    actor_story *actor = story_of_actor(world, new->actor);
    bool is_touch = may_be_touch(world, event, new);
    bool is_aside = is_touch && actor->run;
    tally->touches += is_touch;
    tally->touches_while_busy += is_aside;
    CHECK(!world->is_closed, "no run begins in a closed world", "run %" PRId64 " does", new->run);
    CHECK(!actor->run || is_aside, "an actor has one run at a time", "a%d begins run %" PRId64,
          new->actor, new->run);
    CHECK(event->run.id.term == latest_term(world) &&
              !story_of_run(world, new->run)->has_paid_event,
          "a run id is never used twice",
          "run %" PRId64 " has the id of another term, or of a payment", new->run);
    if (new->actor >= REGULARS_MAX && actor->latest_run && !is_touch) {
        int64_t first_at = story_of_run(world, actor->latest_run)->began_in_service;
        CHECK(time_in_service(world, new->at) - first_at > sim.limits.retry_window_ms,
              "a retry has no second effect",
              "the one press of a%d began runs %" PRId64 " and %" PRId64, new->actor,
              actor->latest_run, new->run);
    }
    actor->run = is_aside ? actor->run : new->run;
    actor->latest_run = is_touch && new->actor >= REGULARS_MAX ? actor->latest_run : actor->run;
    *story_of_run(world, new->run) =
        (run_story){event->run.id.term,
                    event->seq,
                    .began_in_service = time_in_service(world, new->at),
                    .actor = new->actor,
                    .object = new->object,
                    .is_aside = is_aside};
    world->live_runs++;
}

static void record_run_event(life *world, const dt_event *event, const fact *new) {
    if (!story_of_run(world, new->run)->began) {
        begin_run(world, event, new);
    }
    run_story *run = story_of_run(world, new->run);
    CHECK(run->term == event->run.id.term && run->actor == new->actor && run->object == new->object,
          "a run id is never used twice", "two runs have the number %" PRId64, new->run);
    CHECK(!run->ended, "a run commits at most once", "run %" PRId64 " goes on after its end",
          new->run);
    if (event->type == DT_EVENT_COMMITTED) {
        record_commit(world, event, new);
    } else if (event->type == DT_EVENT_CANCELLED) {
        CHECK(!run->committed && !run->cancelled, "a run commits at most once",
              "run %" PRId64 " is cancelled after its result", new->run);
        run->cancelled = event->seq;
        tally->reasons[event->run.reason]++;
        tally->contested_takes += event->run.cause == DT_REASON_ALREADY_TAKEN;
    } else if (event->type == DT_EVENT_ENDED) {
        CHECK((event->run.result == DT_OUTCOME_COMMITTED) == (run->committed != 0),
              "a run commits at most once", "run %" PRId64 " ends with another result", new->run);
    }
    bool is_instant = run->began == event->seq &&
                      (event->type == DT_EVENT_COMMITTED || event->type == DT_EVENT_HANDED_OFF);
    if (is_instant || event->type == DT_EVENT_ENDED) {
        run->ended = event->seq;
        if (!run->is_aside) {
            story_of_actor(world, new->actor)->run = 0;
        }
        world->live_runs--;
    }
}

// Its id is that of a run that has handed off, or one of its own.
static void record_payment(life *world, const fact *new) {
    run_story *run = story_of_run(world, new->run);
    CHECK(!run->has_paid_event && !run->committed && !run->cancelled && !run->began == !run->ended,
          "a run id is never used twice", "a payment has the id of run %" PRId64, new->run);
    run->has_paid_event = true;
    tally->payments++;
}

static void record_event(life *world, dt_bytes record) {
    dt_event event;
    CHECK(dt_event_decode(record, &event), "what is stored can be loaded", "an event is damaged");
    TRACE("  event %" PRId64 " at %" PRId64 ": %s %.*s %.*s run %" PRId64 " value %d", event.seq,
          event.at, dt_name(&dt_event_type_names, event.type), DT_PRINT(event.object),
          DT_PRINT(event.run.actor), event.run.id.number, event.state.value);
    const fact last = *fact_at(world, world->head);
    CHECK(event.seq == world->head + 1 && event.at >= last.at, "nothing durable is undone",
          "event %" PRId64 " at %" PRId64 " follows %" PRId64 " at %" PRId64, event.seq, event.at,
          world->head, last.at);
    fact *new = fact_at(world, ++world->head);
    *new = (fact){.type = event.type,
                  .stage = event.run.stage,
                  .object = event.type == DT_EVENT_TAGS || is_about_the_world(event.type)
                                ? -1
                                : object_named(event.object),
                  .actor = number_in(event.run.actor, 'a'),
                  .value = event.state.value,
                  .at = event.at,
                  .run = event.run.id.number,
                  .bytes = last.bytes + (int64_t)record.size,
                  .participants = numbers_in(event.participants, 'a'),
                  .zones = (uint8_t)numbers_in(event.object_tags, 'z'),
                  .opens = event.opens,
                  .is_public = event.is_public,
                  .is_trade = dt_is_trade(&event.trade),
                  .has_item = event.trade.item.size || event.trade.items.size};
    world->opened = event.opens ? event.seq : world->opened;
    if (event.type <= DT_EVENT_REMOVED) {
        record_change(world, &event, new);
    } else if (event.type == DT_EVENT_TAGS) {
        story_of_actor(world, new->actor)->tagged = event.seq;
        story_of_actor(world, new->actor)->tags = numbers_in(event.tags, 't');
    } else if (is_passage(event.type)) {
        record_passage(world, new);
    } else if (event.type == DT_EVENT_PAID) {
        record_payment(world, new);
    } else if (is_about_the_world(event.type)) {
        new->value =
            number_in(dt_bag_bytes(event.blocker, DT_BLOCKER_ID), 'b') * 2 + event.is_removal;
    } else if (event.type != DT_EVENT_MOVED) {
        record_run_event(world, &event, new);
    }
    record_places(world, &event, new);
    new->live_runs = world->live_runs;
    int64_t essence[] = {new->type, new->object, new->actor,   new->value,
                         new->at,   new->run,    new->has_item};
    world->digest = dt_hash((dt_bytes){(const char *)essence, sizeof essence}, world->digest);
    tally->events++;
}

static void record_term(life *world, dt_bytes record) {
    dt_term term;
    CHECK(dt_layout_read(&dt_term_layout, record, &term), "what is stored can be loaded",
          "a term is damaged");
    if (life_of_term(term.id) != world) {
        *ELEMENT(world->terms, uint64_t, LENGTH(world->terms, uint64_t)) = term.id;
    }
}

void record_row(life *world, dt_bytes records) {
    evidence = (dt_bytes){0};
    for (dt_bag_field record; dt_bag_next(&records, &record);) {
        if (record.tag == DT_RECORD_EVENT) {
            record_event(world, record.bytes);
        } else if (record.tag == DT_RECORD_TERM) {
            record_term(world, record.bytes);
        } else {
            record_ending(world, &record);
        }
    }
    CHECK(!records.size, "what is stored can be loaded", "a row ends in a damaged record");
}

void free_ledger(void) {
    for (life *world; (world = newest);) {
        newest = world->older;
        dt_buffer_free(&world->facts);
        dt_buffer_free(&world->runs);
        dt_buffer_free(&world->actors);
        dt_buffer_free(&world->terms);
        dt_buffer_free(&world->places);
        for (int object = 0; object < OBJECTS_MAX; object++) {
            dt_buffer_free(&world->stays[object]);
        }
        free(world);
    }
}
