// Looking inside: a job of the simulator's own dumps the live world, and once the host says that
// all it saw is durable, the disk and the ledger must say the same.
#include "inspect/inspect.h"
#include "sim.h"
#include "state/areas.h"

#include <inttypes.h>

enum { LONGEST_STAGE_MS = 5000 };

typedef struct probe {
    dt_job job;
    bool is_out;
    bool is_awaited;   // No request has been sent since, and no time has passed.
    bool is_overtaken; // Timers were overdue, and may fire before the flush that it waits for.
    int64_t now;
    int64_t compared;
} probe;

static probe probes[WORLDS_MAX];
static dt_buffer live_lines, loaded_lines;

static void check_everything_will_move(const dt_world *world, int64_t now) {
    const char *fault = audit_world(world, now);
    CHECK(!fault, "no object sticks", "at %" PRId64 ", %s", now, fault);
}

static dt_progress run_probe(dt_job *job, dt_turn *turn) {
    probe *own = DT_CONTAINER(job, probe, job);
    if (own->is_awaited && !dt_world_is_broken(turn->world)) {
        bool was_in_product = enter_product(false);
        own->now = dt_world_now(turn->world);
        own->is_overtaken = turn->is_late && dt_world_next_deadline(turn->world) <= own->now;
        dump_world(turn->world, own->now, &live_lines);
        check_everything_will_move(turn->world, turn->is_late ? -1 : own->now);
        enter_product(was_in_product);
    }
    return DT_DONE;
}

static void compare_with_ledger(const dt_world *world, life *truth) {
    dt_world_view view = dt_world_describe(world);
    int64_t missing = (int64_t)view.object_count;
    for (int number = 0; number < OBJECTS_MAX; number++) {
        const standing *known = standing_at(truth, number, truth->head);
        const dt_object *object = known->exists ? dt_object_at(world, known->handle) : NULL;
        CHECK(!known->exists || (object && object_named(dt_object_id(object)) == number &&
                                 is_same_state(&object->state, &known->state)),
              "events tell the whole state", "o%d is not as its events leave it", number);
        missing -= known->exists;
        const dt_area *area = object ? dt_area_of(world, object) : NULL;
        CHECK((area ? (int32_t)area->occupants.count : 0) == truth->inside[number],
              "events tell the whole state", "o%d has other occupants than its events", number);
        check_zone(truth, number);
    }
    CHECK(!missing && view.cursor.number == truth->head &&
              (int64_t)view.run_count == truth->live_runs,
          "events tell the whole state", "the world has other objects, runs or events");
    DT_LIST_EACH (link, &world->actors.list) {
        const dt_actor *actor = DT_CONTAINER(link, dt_actor, named.link);
        const actor_story *story = story_of_actor(truth, number_in(actor->named.id, 'a'));
        CHECK(story->run == (actor->run ? actor->run->stored.view.id.number : 0) &&
                  (!story->tagged || story->tags == numbers_in(dt_block_bytes(actor->tags), 't')),
              "events tell the whole state", "%.*s is not as its events leave it",
              DT_PRINT(actor->named.id));
    }
}

static void compare_with_disk(probe *own, int world) {
    CHECK(sim.places[world].life, "nothing is shown before it is durable", "w%d is not on disk",
          world);
    dt_commons commons = {&sim.limits};
    dt_world *loaded = load_from_disk(world, &commons);
    dump_world(loaded, own->now, &loaded_lines);
    const char *difference = compare_dumps(&live_lines, &loaded_lines);
    CHECK(!difference, "recovery gives the live state", "w%d differs:\n%s", world, difference);
    own->compared = (int64_t)dt_items_count(dt_buffer_bytes(&loaded_lines));
    compare_with_ledger(loaded, sim.places[world].life);
    compare_places(loaded, sim.places[world].life);
    dt_world_destroy(loaded);
    tally->audits++;
    tally->audits_mid_checkpoint += is_mid_checkpoint(world);
}

static void deliver_probe(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    probe *own = DT_CONTAINER(job, probe, job);
    int world = (int)(own - probes);
    own->is_out = false;
    if (!own->is_awaited || sim.is_dying) {
        return;
    }
    bool was_in_product = enter_product(false);
    evidence = (dt_bytes){0};
    if (delivery == DT_DELIVERY_DURABLE && own->is_overtaken) {
        own->compared = 0;
    } else if (delivery == DT_DELIVERY_DURABLE && feed) {
        compare_with_disk(own, world);
    } else if (delivery == DT_DELIVERY_NO_WORLD) {
        CHECK(!sim.places[world].life, "nothing durable is undone", "w%d has gone", world);
        own->compared = 0;
    }
    enter_product(was_in_product);
}

int64_t audit(int world) {
    probe *own = &probes[world];
    if (own->is_out) {
        return -1;
    }
    TRACE("audit of w%d", world);
    *own = (probe){{.world_id = world_id(world), .run = run_probe, .deliver = deliver_probe},
                   .is_out = true,
                   .is_awaited = true,
                   .compared = -1};
    int slow_step_odds = sim.slow_step_odds;
    sim.slow_step_odds = 0;
    dt_host_interface *host = dt_host_as_interface(sim.host);
    host->submit(host, &own->job);
    wake_loop();
    // No further than need be, so that a checkpoint may be caught half written.
    for (int steps = 0; own->is_out && steps < 100000; steps++) {
        bool has_stepped = step_loop();
        if (own->is_out && !finish_task() && !step_store_thread() && !has_stepped) {
            break;
        }
    }
    own->is_awaited = false;
    sim.slow_step_odds = slow_step_odds;
    return own->compared;
}

// It reads only the disk, since a request would wake a host that had overslept.
void check_nothing_sticks(int world) {
    life *truth = sim.places[world].life;
    dt_commons commons = {&sim.limits};
    dt_world *loaded = load_from_disk(world, &commons);
    int64_t now = truth->is_manual ? dt_world_now(loaded) : time_on_disk(world) - ROUNDING_MS;
    check_everything_will_move(loaded, now);
    // Effects with delays may set each other off for ever, and so keep a queue waiting. An occupant
    // is tried again until its pose expires.
    CHECK(!truth->live_runs || loaded->timers.list.count || loaded->occupants.list.count ||
              fact_at(truth, truth->head)->at > now - LONGEST_STAGE_MS,
          "no object sticks", "w%d has a run that does not end", world);
    dt_world_destroy(loaded);
}

void free_audits(void) {
    dt_buffer_free(&live_lines);
    dt_buffer_free(&loaded_lines);
}
