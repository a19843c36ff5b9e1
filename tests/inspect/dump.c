#include "inspect/inspect.h"

#include "api/json.h"
#include "state/areas.h"
#include "state/placements.h"
#include "state/walls.h"

#include <stdio.h>

enum { LINE_CHARS = 1024 };

static int64_t dumped_at;
static dt_buffer *out;
static size_t mark;

static void add_text(dt_bytes text) {
    dt_buffer_add_char(out, ' ');
    dt_buffer_add_bytes(out, text);
}

static void add_numbers(const int64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        dt_buffer_add_char(out, ' ');
        dt_json_integer(out, numbers[i]);
    }
}

#define NUMBERS(...) \
    add_numbers((const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / 8)

static void begin(const char *what, dt_bytes id) {
    mark = dt_items_open(out);
    dt_buffer_add_bytes(out, dt_string(what));
    add_text(id);
}

static void end(void) {
    dt_bag_close(out, mark);
}

static void dump_named(const char *what, dt_bytes id, dt_bytes content) {
    begin(what, id);
    add_text(content);
    end();
}

static int64_t millionths(double number) {
    return (int64_t)(number * 1e6);
}

static void dump_object(const dt_object *object) {
    const dt_state *state = &object->state;
    const dt_activity *activity = object->activity ? object->activity : &(dt_activity){0};
    begin("object", dt_spec_id(object->spec));
    NUMBERS(object->handle, state->value, state->phase, state->phase_start, state->phase_end,
            state->serial, object->value, object->absence, object->origin, object->listed,
            millionths(dt_design_of(object)->scale), (int64_t)activity->timers.count,
            (int64_t)activity->scoped_cooldowns, activity->watches != NULL);
    DT_EACH_RUN (run, object) {
        NUMBERS(run->stored.view.id.number);
    }
    for (size_t i = 0; i < DT_OWN_TIMER_KINDS; i++) {
        NUMBERS(activity->own_timers[i] ? activity->own_timers[i]->deadline.at_ms : -1);
    }
    for (size_t i = 0; i < object->member_count; i++) {
        const dt_member *member = &dt_members_of((dt_object *)object)[i];
        if (i < dt_items_count(dt_design_of(object)->fields.tags)) {
            NUMBERS(member->owner == object);
        } else {
            add_text(member->group ? member->group->named.id : (dt_bytes){0});
        }
    }
    add_text(dt_block_bytes(activity->disabled_commands));
    add_text(dt_block_bytes(activity->progress));
    add_text(dt_spec_own(object->spec));
    add_text(object->spec->shared->authored);
    add_text(dt_design_of(object)->resolved);
    end();
}

static void dump_run(const dt_run *run) {
    const dt_run_record *kept = &run->stored;
    const dt_run_view *view = &kept->view;
    begin("run", view->actor);
    NUMBERS(view->id.number, (int64_t)view->id.term, view->stage, view->stage_start,
            view->stage_end, view->result, view->reason, view->cause, view->hold_ms, view->taps,
            view->taps_needed, view->is_coop, view->progress_ms, view->progress_at, view->rate,
            view->holders, millionths(view->scale), kept->due, kept->order, kept->payload_start,
            kept->held_since, kept->claim_scope, kept->claims, kept->started, kept->arrived,
            kept->detached, run->object != NULL, run->deadline.position ? run->deadline.at_ms : -1);
    NUMBERS((int64_t)view->committed_as.term, view->committed_as.number, kept->heading,
            kept->matched_code, kept->is_touch);
    dt_bytes texts[] = {view->object,      view->command,    view->point,
                        kept->object_tags, kept->actor_tags, kept->params};
    for (size_t i = 0; i < DT_COUNT(texts); i++) {
        add_text(texts[i]);
    }
    end();
}

static void dump_timer(const dt_timer *timer) {
    begin("timer", timer->key.object);
    NUMBERS(timer->key.kind, timer->deadline.at_ms, (int64_t)timer->deadline.order,
            timer->deadline.position != 0, timer->object != NULL, timer->key.firing,
            timer->key.is_actor_away);
    add_text(timer->key.actor);
    add_text(timer->key.scope);
    end();
}

// One that is known only by its pose is not durable.
static void dump_actor(const dt_actor *actor) {
    if (actor->tags || actor->run || actor->timers.count) {
        begin("actor", actor->named.id);
        NUMBERS(actor->run ? actor->run->stored.view.id.number : 0, (int64_t)actor->timers.count);
        add_text(dt_block_bytes(actor->tags));
        add_text(dt_block_bytes(actor->counts));
        end();
    }
}

// One function for each row of DT_COLLECTIONS, so that none can be left out.

// A real clock moves without a record.
static void dump_counters(const dt_world *world) {
    const dt_counters *counters = &world->counters;
    begin("counters", (dt_bytes){0});
    NUMBERS(world->settings.clock == DT_CLOCK_MANUAL ? counters->now : 0, counters->seq,
            counters->runs, counters->deadlines, counters->designs, (int64_t)world->term,
            (int64_t)counters->life, counters->resumed_at, counters->downtime, counters->rolls,
            (int64_t)counters->edition);
    end();
}

static void dump_terms(const dt_world *world) {
    for (size_t i = 0; i < DT_LENGTH(world->terms, dt_term); i++) {
        const dt_term *term = &DT_ARRAY(world->terms, dt_term)[i];
        begin("term", (dt_bytes){0});
        NUMBERS((int64_t)i, (int64_t)term->id, term->seq);
        end();
    }
}

static void dump_settings(const dt_world *world) {
    begin("settings", dt_block_bytes(world->settings_bag));
    NUMBERS((int64_t)world->file_hash);
    add_text(dt_block_bytes(world->custom));
    add_text(dt_block_bytes(world->public_json));
    end();
}

static void dump_level_link(const dt_world *world) {
    dt_level_link link = dt_world_level(world);
    if (link.id.size) {
        begin("level", link.id);
        NUMBERS(link.revision);
        add_text(link.own_settings);
        end();
    }
}

static void dump_consumers(const dt_world *world) {
    DT_LIST_EACH (link, &world->consumers.list) {
        const dt_consumer *consumer = DT_CONTAINER(link, dt_consumer, named.link);
        begin("consumer", consumer->named.id);
        NUMBERS(consumer->seq, consumer->listed);
        end();
    }
}

static void dump_presets(const dt_world *world) {
    DT_LIST_EACH (link, &world->presets.in_order) {
        dump_named("preset", (dt_bytes){0}, dt_preset_bag(link));
    }
}

// One that has a parent is indexed when the load ends, and the audit looks at that.
static void dump_blockers(const dt_world *world) {
    DT_LIST_EACH (link, &world->blockers.list) {
        const dt_placed_blocker *blocker = DT_CONTAINER(link, dt_placed_blocker, named.link);
        const dt_obstacle *obstacle = &blocker->obstacle;
        begin("blocker", blocker->named.id);
        add_text(dt_block_bytes(blocker->bag));
        NUMBERS(obstacle->fields.parent.size || obstacle->leaf.node.height,
                obstacle->mesh ? (int64_t)dt_hash(dt_mesh_triples(obstacle->mesh), 0) : 0);
        end();
    }
}

static void dump_meshes(const dt_world *world) {
    const void *place = NULL;
    for (dt_mesh_view view; dt_world_next_mesh(world, &place, &view);) {
        begin("mesh", view.id);
        const dt_stored_mesh *stored = dt_registry_find(&world->meshes, view.id);
        NUMBERS((int64_t)view.fingerprint, view.json_bytes, view.is_pinned,
                stored->in_use.is_shared,
                view.mesh ? (int64_t)dt_mesh_content_of(view.mesh).vertex_count : 0,
                view.mesh ? (int64_t)dt_hash(dt_mesh_triples(view.mesh), 0) : 0);
        end();
    }
}

static void dump_destroyed_blockers(const dt_world *world) {
    DT_LIST_EACH (link, &world->destroyed_blockers.list) {
        dump_named("destroyed blocker", DT_CONTAINER(link, dt_named, link)->id, (dt_bytes){0});
    }
}

static void dump_destroyed(const dt_world *world) {
    DT_LIST_EACH (link, &world->destroyed.list) {
        dump_named("destroyed", DT_CONTAINER(link, dt_named, link)->id, (dt_bytes){0});
    }
}

static void dump_objects(const dt_world *world) {
    for (size_t handle = 0; handle < DT_LENGTH(world->slots, dt_object *); handle++) {
        if (dt_object_at(world, handle)) {
            dump_object(dt_object_at(world, handle));
        }
    }
    DT_LIST_EACH (link, &world->tag_groups.list) {
        const dt_group *group = DT_CONTAINER(link, dt_group, named.link);
        begin("tag", group->named.id);
        NUMBERS((int64_t)group->members.count);
        end();
    }
}

static void dump_placements(const dt_world *world) {
    for (size_t handle = 0; handle < DT_LENGTH(world->slots, dt_object *); handle++) {
        const dt_object *object = dt_object_at(world, handle);
        const dt_placement *placement = object ? dt_placement_of(object) : NULL;
        if (placement) {
            begin("placement", dt_object_id(object));
            NUMBERS(placement->child.group != NULL, placement->load.group != NULL);
            dt_layout_write(out, &dt_placement_layout, &placement->live);
            end();
        }
    }
}

// These show in the objects' lines.
#define dump_designs (void)
#define dump_commands (void)
#define dump_removals (void)

static void dump_actors(const dt_world *world) {
    DT_LIST_EACH (link, &world->actors.list) {
        dump_actor(DT_CONTAINER(link, dt_actor, named.link));
    }
}

static void dump_runs(const dt_world *world) {
    DT_LIST_EACH (link, &world->runs.list) {
        dump_run(DT_CONTAINER(link, dt_run, link));
    }
}

static void dump_timers(const dt_world *world) {
    DT_LIST_EACH (link, &world->timers.list) {
        dump_timer(DT_CONTAINER(link, dt_timer, link));
    }
}

static void dump_expiring(const dt_world *world) {
    DT_LIST_EACH (link, &world->expiring.list) {
        const dt_expiring *entry = DT_CONTAINER(link, dt_expiring, link);
        if (entry->expires >= dumped_at - world->counters.downtime) {
            begin("expiring",
                  (dt_bytes){entry->storage, (size_t)entry->key_size + entry->value_size});
            NUMBERS(entry->key_size, entry->expires);
            end();
        }
    }
}

static void dump_grants(const dt_world *world) {
    for (const dt_grant *grant = dt_grant_after(world, 0); grant;
         grant = dt_grant_after(world, grant->seq)) {
        dump_named("grant", (dt_bytes){0}, dt_block_bytes(grant->event));
    }
}

static void dump_once_ids(const dt_world *world) {
    DT_LIST_EACH (link, &world->once_ids.list) {
        const dt_once_id *known = DT_CONTAINER(link, dt_once_id, named.link);
        if (known->expiry.at_ms > dumped_at - world->counters.downtime) {
            begin("once", known->named.id);
            NUMBERS(known->expiry.at_ms);
            add_text(known->payer.group ? known->payer.group->named.id : (dt_bytes){0});
            end();
        }
    }
}

static int64_t order_before(const dt_link *link, size_t offset) {
    const char *previous = (const char *)link->previous;
    return previous ? ((const dt_occupant *)(const void *)(previous - offset))->stored.order : 0;
}

static void dump_occupants(const dt_world *world) {
    DT_LIST_EACH (link, &world->occupants.list) {
        const dt_occupant *occupant = DT_CONTAINER(link, dt_occupant, named.link);
        const dt_occupant_record *kept = &occupant->stored;
        begin("occupant", kept->actor);
        NUMBERS(kept->handle, kept->order, kept->is_counted, kept->has_committed,
                order_before(&occupant->area_link, offsetof(dt_occupant, area_link)),
                order_before(&occupant->actor_link, offsetof(dt_occupant, actor_link)));
        end();
    }
    DT_LIST_EACH (link, &world->heartbeats.list) {
        const dt_heartbeat *heartbeat = DT_CONTAINER(link, dt_heartbeat, named.link);
        begin("heartbeat", heartbeat->named.id);
        NUMBERS((int64_t)heartbeat->reasons, heartbeat->expiry.position != 0);
        end();
    }
}

static void dump_closure(const dt_world *world) {
    begin("closure", (dt_bytes){0});
    NUMBERS(world->is_closed);
    end();
}

static void dump_revocations(const dt_world *world) {
    DT_LIST_EACH (link, &world->revocations.list) {
        const dt_revocation *known = DT_CONTAINER(link, dt_revocation, named.link);
        begin("revocation", known->named.id);
        NUMBERS(known->unix_ms);
        end();
    }
}

#define DUMP(number, type, name) dump_##name(world);

void dump_world(const dt_world *world, int64_t now, dt_buffer *lines) {
    out = lines;
    dumped_at = now;
    dt_buffer_clear(out);
    DT_COLLECTIONS(DUMP, DUMP)
}

static uint64_t sum_of(const dt_buffer *lines) {
    uint64_t sum = 0;
    DT_EACH_ITEM (line, dt_buffer_bytes(lines)) {
        sum += dt_hash(line, 0);
    }
    return sum;
}

static void show_line_only_in(const dt_buffer *lines, const dt_buffer *other,
                              char text[LINE_CHARS]) {
    size_t size = 0;
    DT_EACH_ITEM (line, dt_buffer_bytes(lines)) {
        bool is_shown = !size && !dt_items_contain(dt_buffer_bytes(other), line);
        for (size_t i = 0; is_shown && i < line.size && size < LINE_CHARS - 4; i++) {
            unsigned char byte = (unsigned char)line.data[i];
            size += (size_t)snprintf(text + size, 4, byte >= ' ' && byte <= '~' ? "%c" : "\\%02x",
                                     byte);
        }
    }
}

const char *compare_dumps(const dt_buffer *live, const dt_buffer *loaded) {
    static char difference[3 * LINE_CHARS];
    if (!live->failed && !loaded->failed && sum_of(live) == sum_of(loaded)) {
        return NULL;
    }
    char only_live[LINE_CHARS] = "";
    char only_loaded[LINE_CHARS] = "";
    show_line_only_in(live, loaded, only_live);
    show_line_only_in(loaded, live, only_loaded);
    (void)snprintf(difference, sizeof difference, "only live: %s\nonly loaded: %s", only_live,
                   only_loaded);
    return difference;
}
