// Subscribers. Each decodes its frames as a client would, keeps a copy of the world from them
// alone, and is checked at every event.
#include "frames.h"
#include "places.h"

#include <inttypes.h>

#define SAME_VIEW "a subscriber's view equals the world"

struct follower {
    dt_sink sink;
    dt_subscriber *subscriber;
    reader asked; // Its filter as it sent it,
    reader who;   // and as the stream serves it.
    int world;
    bool is_joining, is_binary;
    bool is_slow, is_stalled;
    bool is_deaf; // The connection has broken, and the service does not know yet.
    bool is_greeted, awaits_snapshot;
    dt_stamp cursor; // Term 0 for none.
    change_base base;
    int64_t snapshot_runs;
    standing view[OBJECTS_MAX];
    int16_t by_handle[OBJECTS_MAX]; // The object's number plus one.
};

static follower followers[FOLLOWERS_MAX];

static bool keeps_a_view(const follower *f) {
    return wants_type(&f->who, DT_EVENT_STATE) && wants_type(&f->who, DT_EVENT_SPAWNED);
}

static void compare_view(const follower *f) {
    for (int object = 0; object < sim.object_count + 2; object++) {
        const standing *truth = standing_at(f->who.life, object, f->who.seq);
        const standing *seen = &f->view[object];
        bool is_there = truth->exists && wants_object(&f->who, object, truth->zones);
        CHECK(seen->exists == is_there &&
                  (!is_there ||
                   (is_same_state(&seen->state, &truth->state) && seen->handle == truth->handle)),
              SAME_VIEW, "o%d differs at %" PRId64, object, f->who.seq);
    }
    tally->views_compared++;
}

static void forget_object(follower *f, int object) {
    if (f->view[object].exists) {
        f->by_handle[f->view[object].handle] = 0;
    }
    f->view[object].exists = false;
}

static void learn_object(follower *f, json entry) {
    int object = object_named(text_of(MEMBER(entry, "id")));
    int64_t handle = integer_of(MEMBER(entry, "handle"));
    CHECK(handle < OBJECTS_MAX, SAME_VIEW, "handles are not used again");
    CHECK(f->who.role == DT_ROLE_SERVER || (!MEMBER(entry, "item") && !MEMBER(entry, "custom")),
          "a reader sees only what it may and asked for", "an entry has a server's fields");
    forget_object(f, object);
    f->view[object] = (standing){state_of(entry), (uint32_t)handle, .exists = true};
    f->by_handle[handle] = (int16_t)(object + 1);
}

static void read_hello(follower *f, json hello) {
    f->is_greeted = true;
    f->awaits_snapshot = !is_true(MEMBER(hello, "resumed"));
    if (f->is_binary) {
        f->base = base_of(hello);
    }
    life *world = sim.places[f->world].life;
    if (!f->awaits_snapshot) {
        CHECK(f->cursor.term && (!world || life_of_term(f->cursor.term) == world),
              "a foreign cursor is refused", "it was resumed");
        f->who.life = life_at(f->cursor);
        f->who.seq = f->cursor.number;
        tally->resumes++;
        return;
    }
    if (world) {
        check_cannot_replay(f->cursor, world);
    }
    f->cursor = (dt_stamp){0};
    f->snapshot_runs = 0;
    memset(f->view, 0, sizeof f->view);
    memset(f->by_handle, 0, sizeof f->by_handle);
}

static void read_snapshot(follower *f, json page) {
    dt_stamp cursor = stamp_of(MEMBER(page, "cursor"), DT_CURSOR_MARK);
    f->who.life = life_at(cursor);
    f->who.seq = cursor.number;
    EACH_ELEMENT (entry, MEMBER(page, "objects")) {
        learn_object(f, entry);
        check_place(f->who.life, cursor.number, object_named(text_of(MEMBER(entry, "id"))), entry);
    }
    EACH_ELEMENT (run, MEMBER(page, "runs")) {
        int64_t number = stamp_of(MEMBER(run, "id"), DT_RUN_MARK).number;
        const run_story *story = story_of_run(f->who.life, number);
        CHECK(story->began && story->began <= cursor.number &&
                  (!story->ended || story->ended > cursor.number),
              SAME_VIEW, "run %" PRId64 " was not live", number);
        f->snapshot_runs++;
    }
    if (is_true(MEMBER(page, "last"))) {
        CHECK(f->who.role != DT_ROLE_SERVER || f->who.objects || f->who.zones ||
                  f->snapshot_runs == fact_at(f->who.life, cursor.number)->live_runs,
              SAME_VIEW, "the snapshot lacks a run");
        compare_view(f);
        f->awaits_snapshot = false;
        f->cursor = cursor;
        tally->snapshots++;
    }
}

static void read_events(follower *f, json message) {
    EACH_ELEMENT (event, MEMBER(message, "events")) {
        dt_event_type type = (dt_event_type)word_of(MEMBER(event, "type"), &dt_event_type_names);
        if (type == DT_EVENT_REFUSED) {
            CHECK(f->who.role == DT_ROLE_SERVER && has_bit(f->who.types, type),
                  "a reader sees only what it may and asked for", "it was sent a refusal");
            continue;
        }
        const fact *truth = take_event(&f->who, event);
        // The event has just been found to be the same as the fact.
        if (type == DT_EVENT_STATE) {
            f->view[truth->object].state = truth->after.state;
        } else if (type == DT_EVENT_SPAWNED) {
            learn_object(f, MEMBER(event, "entry"));
        } else if (type == DT_EVENT_REMOVED) {
            forget_object(f, truth->object);
        }
        tally->pushed_events++;
    }
    f->cursor = stamp_of(MEMBER(message, "cursor"), DT_CURSOR_MARK);
    CHECK(life_at(f->cursor) == f->who.life, SAME_VIEW, "the cursor is another world's");
    take_cursor(&f->who, f->cursor.number);
}

static void read_change(follower *f, dt_bytes *bytes) {
    change next = take_change(bytes, &f->base);
    CHECK(next.handle < OBJECTS_MAX && f->by_handle[next.handle], SAME_VIEW, "a handle is unknown");
    int object = f->by_handle[next.handle] - 1;
    dt_state *state = &f->view[object].state;
    apply_change(&next, state);
    dt_event_type type;
    const fact *truth = take_position(&f->who, f->base.seq, &type);
    CHECK(type == DT_EVENT_STATE && truth->object == object && truth->at == f->base.at &&
              is_same_state(state, &truth->after.state),
          SAME_VIEW, "change %" PRId64 " decodes to another state", f->base.seq);
    f->cursor = (dt_stamp){f->base.term, f->base.seq};
    tally->binary_changes++;
}

static void read_message(follower *f, int64_t opcode, dt_bytes payload) {
    if (opcode == OPCODE_BINARY) {
        CHECK(f->is_binary && f->is_greeted && !f->awaits_snapshot, SAME_VIEW, "a change is early");
        while (payload.size) {
            read_change(f, &payload);
        }
        TRACE("follower %d: changes up to %" PRId64, (int)(f - followers), f->base.seq);
        return;
    }
    TRACE("follower %d: %.*s", (int)(f - followers), DT_PRINT(payload));
    json message = read_json(payload);
    const char *due = !f->is_greeted ? "hello" : f->awaits_snapshot ? "snapshot" : "events";
    CHECK(opcode == OPCODE_TEXT && dt_bytes_equal(text_of(MEMBER(message, "type")), dt_string(due)),
          SAME_VIEW, "%s was due", due);
    (!f->is_greeted ? read_hello : f->awaits_snapshot ? read_snapshot : read_events)(f, message);
}

static bool receive(dt_sink *sink, dt_bytes frames) {
    follower *f = DT_CONTAINER(sink, follower, sink);
    bool was_in_product = enter_product(false);
    CHECK(!f->is_stalled, "a subscriber sets the pace", "it was written to while it was stalled");
    while (frames.size && !f->is_deaf && !sim.is_dying) {
        dt_bytes payload;
        int opcode = take_frame(&frames, &payload);
        read_message(f, opcode, payload);
        if (f->cursor.term && keeps_a_view(f) && one_in((int64_t)sim.object_count * 2)) {
            compare_view(f);
        }
        f->is_deaf = sim.connections_break && one_in(300);
    }
    f->is_stalled = f->is_slow && one_in(2);
    enter_product(was_in_product);
    return !f->is_stalled;
}

static void be_closed(dt_sink *sink, int code) {
    follower *f = DT_CONTAINER(sink, follower, sink);
    TRACE("follower %d: closed with %d", (int)(f - followers), code);
    tally->closed_behind += code == DT_CLOSE_BEHIND;
    f->subscriber = NULL;
}

void follower_answered(follower *who, dt_subscriber *subscriber, bool is_binary) {
    who->is_joining = who->is_greeted = who->is_stalled = who->is_deaf = false;
    who->is_binary = is_binary;
    who->who = who->asked;
    if (is_binary && who->asked.types && wants_type(&who->asked, DT_EVENT_STATE)) {
        who->who.types |= 1 << DT_EVENT_SPAWNED | 1 << DT_EVENT_REMOVED | 1 << DT_EVENT_MOVED;
    }
    who->sink = (dt_sink){receive, be_closed};
    who->subscriber = subscriber;
    if (subscriber) {
        dt_subscriber_start(subscriber, &who->sink);
    }
}

// One that has kept no copy cannot resume in binary, and so starts again.
static void join(follower *f) {
    if (!f->asked.role || one_in(6)) {
        f->world = below(sim.world_count);
        f->asked.role =
            (dt_role)PICK(DT_ROLE_SERVER, DT_ROLE_SERVER, DT_ROLE_PLAYER, DT_ROLE_VIEWER);
        f->asked.actor = below(sim.actor_count);
        choose_filter(&f->asked);
        // Those with equal filters share their frames.
        const follower *twin = &followers[below(FOLLOWERS_MAX)];
        if (twin->asked.role && one_in(2)) {
            f->asked = twin->asked;
            f->world = twin->world;
        }
        f->cursor = (dt_stamp){0};
    } else if (wants_type(&f->who, DT_EVENT_STATE) && !keeps_a_view(f)) {
        f->cursor = (dt_stamp){0};
    }
    f->is_slow = sim.connections_break && one_in(3);
    request *asking = blank_request(f->world, DT_OP_STREAM);
    asking->who = f->asked;
    add_filter(asking);
    if (f->cursor.term) {
        add_cursor(asking, "after", f->cursor);
    }
    TRACE("follower %d joins", (int)(f - followers));
    f->is_joining = true;
    if (!send_requests(&asking, 1, BY_ROUTE, f)) {
        f->is_joining = false;
    }
}

static void read_on(follower *f) {
    if (f->subscriber && f->is_stalled) {
        f->is_stalled = false;
        dt_subscriber_drained(f->subscriber);
        wake_loop();
    }
}

static void hang_up(follower *f) {
    TRACE("follower %d hangs up", (int)(f - followers));
    dt_subscriber_destroy(f->subscriber);
    f->subscriber = NULL;
    wake_loop();
}

void stir_follower(int index) {
    follower *f = &followers[index];
    if (f->subscriber && (f->is_deaf || one_in(40))) {
        hang_up(f);
    } else if (f->subscriber && one_in(index + 1)) {
        read_on(f);
    } else if (!f->subscriber && !f->is_joining && one_in(index + 1)) {
        join(f);
    }
}

void hurry_follower(int index) {
    follower *f = &followers[index];
    if (f->subscriber && f->is_deaf) {
        hang_up(f);
    }
    if (!f->subscriber && !f->is_joining) {
        join(f);
    }
    f->is_slow = false;
    read_on(f);
}

void check_followers_are_level(void) {
    evidence = (dt_bytes){0};
    for (follower *f = followers; f < followers + FOLLOWERS_MAX; f++) {
        if (f->subscriber) {
            CHECK(f->is_greeted && !f->awaits_snapshot && f->who.life == sim.places[f->world].life,
                  SAME_VIEW, "follower %d does not have the world", (int)(f - followers));
            follower ahead = *f;
            take_cursor(&ahead.who, ahead.who.life->head);
            if (keeps_a_view(f)) {
                compare_view(&ahead);
            }
        }
    }
}

int followers_connected(void) {
    int count = 0;
    for (size_t i = 0; i < FOLLOWERS_MAX; i++) {
        count += followers[i].subscriber != NULL;
    }
    return count;
}

void free_subscribers(void) {
    memset(followers, 0, sizeof followers);
}
