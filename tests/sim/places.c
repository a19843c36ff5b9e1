#include "places.h"

#include <inttypes.h>

#define ONE_CARRIER "what is carried has one carrier"
#define NEVER_LOST "what is carried is never lost"

// Only a call takes a thing out of someone's hands, and calls give things only to these.
enum { RECIPIENTS = 2 };

typedef struct whereabouts {
    int64_t seq;
    int64_t earlier; // The object's last before this one, from 1, or 0.
    int parent, carrier;
    int64_t move_end;
    dt_vector position;  // In the parent's frame.
    bool lacks_position; // Then its entry shows a place only while it has a parent.
    bool is_unknown;
} whereabouts;

static const whereabouts nowhere = {.parent = -1, .carrier = -1};

static const whereabouts *whereabouts_at(life *world, int object, int64_t seq) {
    for (int64_t at = world->latest_place[object]; at;) {
        const whereabouts *known = ELEMENT(world->places, whereabouts, at - 1);
        if (known->seq <= seq) {
            return known;
        }
        at = known->earlier;
    }
    return &nowhere;
}

static whereabouts from_placing(const dt_placing *placing) {
    return (whereabouts){.parent = number_in(placing->parent, 'o'),
                         .carrier = number_in(placing->carrier, 'a'),
                         .move_end = placing->move_end,
                         .position =
                             (placing->parent.size ? placing->local : placing->world).position};
}

static whereabouts from_entry(const dt_entry *entry) {
    whereabouts still = nowhere;
    still.position = entry->has_position ? entry->position : still.position;
    whereabouts where = entry->has_placing ? from_placing(&entry->placing) : still;
    where.lacks_position = !entry->has_position;
    return where;
}

static bool is_same_place(const whereabouts *a, const whereabouts *b) {
    return a->parent == b->parent && a->carrier == b->carrier && a->move_end == b->move_end &&
           a->position.x == b->position.x && a->position.y == b->position.y &&
           a->position.z == b->position.z;
}

static void note(life *world, int object, whereabouts where) {
    where.seq = world->head;
    where.earlier = world->latest_place[object];
    world->latest_place[object] = LENGTH(world->places, whereabouts) + 1;
    *ELEMENT(world->places, whereabouts, world->latest_place[object] - 1) = where;
}

void record_first_place(life *world, const dt_entry *entry) {
    note(world, object_named(entry->id), from_entry(entry));
}

static void record_move(life *world, int object, whereabouts to) {
    const whereabouts *from = whereabouts_at(world, object, world->head);
    CHECK(from->carrier < 0 || to.carrier < RECIPIENTS || to.carrier == from->carrier, ONE_CARRIER,
          "a%d takes o%d from a%d at %" PRId64, to.carrier, object, from->carrier, world->head);
    CHECK(to.parent < 0 || (to.carrier < 0 && standing_at(world, to.parent, world->head)->exists),
          "nothing hangs on what is not there", "o%d does at %" PRId64, object, world->head);
    tally->timed_moves += to.move_end != 0;
    tally->new_parents += to.parent >= 0 && to.parent != from->parent;
    tally->detachments += to.parent < 0 && from->parent >= 0;
    tally->pickups += to.carrier >= 0 && to.carrier != from->carrier;
    tally->put_downs += to.carrier < 0 && from->carrier >= 0;
    note(world, object, to);
}

static void record_removal(life *world, int object) {
    for (int child = object + 1; is_a_parent(object) && child < OBJECTS_MAX; child++) {
        CHECK(whereabouts_at(world, child, world->head)->parent != object,
              "nothing hangs on what is not there", "o%d outlasts o%d at %" PRId64, child, object,
              world->head);
    }
    note(world, object, nowhere);
}

// Its own transaction may have changed the carrier, before the commit or after.
static void judge_commit(life *world, const fact *commit) {
    const whereabouts *held = whereabouts_at(world, commit->object, world->head);
    if (held->carrier >= 0 && held->seq < world->opened) {
        CHECK(held->carrier == commit->actor, ONE_CARRIER,
              "a%d uses o%d at %" PRId64 ", which a%d has", commit->actor, commit->object,
              world->head, held->carrier);
        tally->commits_in_hand++;
    }
}

void record_places(life *world, const dt_event *event, const fact *new) {
    dt_placing placing;
    dt_entry entry;
    // The first places are read from the records before the first event, and its own are among
    // those.
    if (event->seq == 1 && (event->type == DT_EVENT_MOVED || event->type == DT_EVENT_SPAWNED) &&
        world->latest_place[new->object]) {
        whereabouts *first =
            ELEMENT(world->places, whereabouts, world->latest_place[new->object] - 1);
        first->is_unknown = true;
        first->carrier = nowhere.carrier;
    }
    if (event->type == DT_EVENT_MOVED) {
        CHECK(dt_placing_decode(event->placing, &placing) &&
                  standing_at(world, new->object, world->head)->exists,
              "what is stored can be loaded", "move %" PRId64 " is damaged", event->seq);
        whereabouts to = from_placing(&placing);
        to.lacks_position = whereabouts_at(world, new->object, world->head)->lacks_position;
        record_move(world, new->object, to);
    } else if (event->type == DT_EVENT_SPAWNED && dt_entry_decode(event->entry, &entry)) {
        record_move(world, new->object, from_entry(&entry));
    } else if (event->type == DT_EVENT_REMOVED) {
        record_removal(world, new->object);
    } else if (event->type == DT_EVENT_COMMITTED) {
        judge_commit(world, new);
    }
}

static double coordinate(json vector, const char *axis) {
    return vector ? real_of(find_member(vector, dt_string(axis))) : 0;
}

void check_place(life *world, int64_t seq, int object, json shown) {
    json at = MEMBER(MEMBER(shown, "local") ? MEMBER(shown, "local") : shown, "position");
    const whereabouts *known = whereabouts_at(world, object, seq);
    whereabouts told = {
        .parent = number_in(text_of(MEMBER(shown, "parent")), 'o'),
        .carrier = number_in(text_of(MEMBER(shown, "carrier")), 'a'),
        .move_end = MEMBER(shown, "moveEnd") ? integer_of(MEMBER(shown, "moveEnd")) : 0,
        .position = {coordinate(at, "x"), coordinate(at, "y"), coordinate(at, "z")}};
    if (!at && known->lacks_position) {
        told.position = known->position;
    }
    CHECK(known->is_unknown || is_same_place(&told, known), "a subscriber's view equals the world",
          "o%d is elsewhere at %" PRId64, object, seq);
}

static int count_loads(life *world, int64_t seq, int actor) {
    int count = 0;
    for (int object = 0; object < sim.object_count + 2; object++) {
        count += whereabouts_at(world, object, seq)->carrier == actor;
    }
    return count;
}

void check_carried(life *world, int64_t seq, int actor, json shown) {
    int count = 0;
    EACH_ELEMENT (id, MEMBER(shown, "carried")) {
        CHECK(whereabouts_at(world, object_named(text_of(id)), seq)->carrier == actor, ONE_CARRIER,
              "a%d is said to have %.*s at %" PRId64, actor, DT_PRINT(text_of(id)), seq);
        count++;
    }
    CHECK(count == count_loads(world, seq, actor), NEVER_LOST,
          "a%d has more than it is said to at %" PRId64, actor, seq);
}

void check_has_let_go(life *world, int64_t seq, int actor) {
    CHECK(!count_loads(world, seq, actor), NEVER_LOST,
          "a%d has gone off with something at %" PRId64, actor, seq);
}

void compare_places(const dt_world *loaded, life *truth) {
    for (const dt_object *object = dt_world_object_after(loaded, (dt_bytes){0}); object;
         object = dt_world_object_after(loaded, dt_object_id(object))) {
        dt_entry entry;
        dt_object_entry(object, &entry);
        whereabouts stored = from_entry(&entry);
        CHECK(is_same_place(&stored, whereabouts_at(truth, object_named(entry.id), truth->head)),
              "events tell the whole state", "%.*s is not where its events leave it",
              DT_PRINT(entry.id));
    }
}

static bool is_word(json value, const char *word) {
    return dt_bytes_equal(text_of(value), dt_string(word));
}

bool is_about_a_place(const request *sent, json problem) {
    json pointer = MEMBER(problem, "pointer");
    bool lacks_parent = is_word(pointer, "/parent") || is_word(pointer, "/pose/parent");
    EACH_ELEMENT (finding, MEMBER(problem, "findings")) {
        lacks_parent |= is_word(MEMBER(finding, "code"), "unknown_parent");
    }
    return (lacks_parent && sent->op != DT_OP_APPLY) ||
           (sent->op == DT_OP_MOVE && is_word(MEMBER(problem, "code"), "missing_field"));
}

bool is_a_parent(int object) {
    return sim.has_parents && object >= FIRST_PARENT && object < FIRST_PARENT + PARENT_COUNT;
}

void write_position(dt_buffer *out) {
    say(out, is_a_parent(subject) || !one_in(3) ? "<placed>" : "");
}

static void write_parent_below(dt_buffer *out, int end, int odds) {
    if (sim.has_parents && end > FIRST_PARENT && one_in(odds)) {
        sayf(out, ",'parent':'o%d'", FIRST_PARENT + below(end - FIRST_PARENT) % PARENT_COUNT);
    }
}

void write_own_parent(dt_buffer *out) {
    write_parent_below(out, subject, 2);
}

void write_any_parent(dt_buffer *out) {
    write_parent_below(out, FIRST_PARENT + PARENT_COUNT, 4);
}
