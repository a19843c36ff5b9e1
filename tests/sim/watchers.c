#include "watchers.h"

#include "api/json.h"
#include "frames.h"

#include <inttypes.h>
#include <stdio.h>

#define IN_STEP "every event comes once, in order"
#define ONLY_ITS_OWN "a reader sees only what it may and asked for"

enum { STATE = 1 << DT_EVENT_STATE, COMMITTED = 1 << DT_EVENT_COMMITTED };

typedef struct watcher {
    dt_call call;
    dt_caller caller;
    dt_buffer body;
    dt_sink sink;
    dt_subscriber *subscriber;
    outlook sight, next_sight;
    bool is_poller, is_calling;
    bool is_slow, is_stalled, is_lost;
    bool awaits_snapshot, owes_own_events;
    char cursor[2 * DT_STAMP_BYTES_MAX];
    change_base base;
    int64_t seq, snapshot_head;
    int64_t refit_head; // When its filter last changed.
    known copy[VIEWED_MAX];
} watcher;

static watcher watchers[WATCHERS];

// Not while a change of it is under way, nor after one that failed and may have happened.
static bool knows_its_filter(const watcher *w) {
    return !w->is_calling && !w->is_lost;
}

static life *world_of_views(void) {
    return sim.places[0].life;
}

static int number_of(const watcher *w) {
    return (int)(w - watchers);
}

static bool is_player(const watcher *w) {
    return w->sight.who.role == DT_ROLE_PLAYER;
}

outlook outlook_of(int index) {
    outlook sight = watchers[index].sight;
    if (is_player(&watchers[index]) && view_distance &&
        (!sight.within || sight.within > view_distance)) {
        sight.within = view_distance;
    }
    return sight;
}

// What the reader is owed

static bool is_own(const watcher *w, const fact *event) {
    const outlook *sight = &w->sight;
    return (is_player(w) || (sight->who.role == DT_ROLE_SERVER && !sight->is_fixed)) &&
           event->actor == sight->who.actor;
}

// Whether the state of an event is the next after the one that the reader has.
static bool is_next_for(const watcher *w, int64_t seq) {
    life *world = world_of_views();
    int object = fact_at(world, seq)->object;
    for (int64_t at = world->latest[object]; at > seq; at = fact_at(world, at)->earlier) {
        if (fact_at(world, at)->type == DT_EVENT_REMOVED) {
            return false;
        }
    }
    const standing *held = &w->copy[object].standing;
    return held->exists && is_same_state(&held->state, &standing_at(world, object, seq - 1)->state);
}

// While a filter is changing, it is not known which of the two an event was judged by.
static void pass_to(watcher *w, int64_t seq) {
    const reader *who = &w->sight.who;
    CHECK(seq >= w->seq && seq <= world_of_views()->head, IN_STEP,
          "watcher %d goes from %" PRId64 " to %" PRId64, number_of(w), w->seq, seq);
    while (w->seq < seq) {
        const fact *event = fact_at(world_of_views(), ++w->seq);
        bool is_owed = event->type == DT_EVENT_STATE
                           ? is_next_for(w, w->seq)
                           : is_player(w) && is_own(w, event) && !who->objects && !who->zones &&
                                 (w->is_poller || knows_its_filter(w)) && w->seq > w->refit_head;
        CHECK(!is_owed || !wants_type(who, event->type), IN_STEP, "watcher %d skips %" PRId64,
              number_of(w), w->seq);
    }
}

static const fact *go_to(watcher *w, int64_t seq) {
    pass_to(w, seq - 1);
    return fact_at(world_of_views(), ++w->seq);
}

static dt_view_name keep_cursor(watcher *w, json message, int64_t *seq) {
    dt_bytes text = text_of(MEMBER(message, "cursor"));
    dt_stamp cursor;
    dt_view_name name;
    CHECK(dt_cursor_read(text, &cursor, &name) && life_at(cursor) == world_of_views(),
          "answers are well formed", "there is no cursor");
    (void)snprintf(w->cursor, sizeof w->cursor, "%.*s", DT_PRINT(text));
    *seq = cursor.number;
    return name;
}

// Its copy

static void learn_place(known *held, json shown) {
    json at = MEMBER(MEMBER(shown, "local") ? MEMBER(shown, "local") : shown, "position");
    held->parent = number_in(text_of(MEMBER(shown, "parent")), 'o');
    held->carrier = number_in(text_of(MEMBER(shown, "carrier")), 'a');
    held->local = (dt_vector){0};
    if (at) {
        held->local = (dt_vector){real_of(MEMBER(at, "x")), real_of(MEMBER(at, "y"))};
    }
}

static void learn(watcher *w, json entry) {
    int object = object_named(text_of(MEMBER(entry, "id")));
    standing *held = &w->copy[object].standing;
    *held =
        (standing){state_of(entry), (uint32_t)integer_of(MEMBER(entry, "handle")), .exists = true};
    CHECK(has_stood(world_of_views(), object, &held->state, world_of_views()->head),
          "nothing is shown before it is durable", "the disk never had o%d so", object);
    learn_place(&w->copy[object], entry);
}

static void learn_all(watcher *w, json entries) {
    EACH_ELEMENT (entry, entries) {
        learn(w, entry);
    }
}

static void take_state(watcher *w, const fact *truth, dt_state state) {
    standing *held = &w->copy[truth->object].standing;
    CHECK(truth->type == DT_EVENT_STATE && is_same_state(&state, &truth->after.state) &&
              state.serial == held->state.serial + 1,
          IN_STEP, "watcher %d has o%d at serial %" PRId64 ", and gets %" PRId64, number_of(w),
          truth->object, held->state.serial, state.serial);
    held->state = state;
}

// A filter with no view tells of an ancestor with each descendant, and so may repeat itself. A poll
// may tell of an object's earlier life.
static void take_view_event(watcher *w, json event) {
    dt_event_type type = (dt_event_type)word_of(MEMBER(event, "type"), &dt_event_type_names);
    const fact *truth = MEMBER(event, "seq") ? go_to(w, integer_of(MEMBER(event, "seq"))) : NULL;
    int object = number_in(text_of(MEMBER(event, "object")), 'o');
    bool is_exact = outlook_of(number_of(w)).within && !w->is_poller && knows_its_filter(w);
    CHECK(truth || dt_bytes_equal(text_of(MEMBER(event, "cause")), DT_LITERAL("view")),
          "answers are well formed", "an event has neither seq nor cause");
    tally->own_events_replayed += truth && w->seq <= w->snapshot_head && is_own(w, truth);
    if (object < 0) {
        return;
    }
    known *held = &w->copy[object];
    if (type == DT_EVENT_SPAWNED) {
        CHECK(truth || !held->standing.exists || !is_exact, RIGHT_VIEW, "o%d comes twice", object);
        tally->view_arrivals += !truth;
        learn(w, MEMBER(event, "entry"));
    } else if (!held->standing.exists) {
        CHECK(w->is_poller || (truth ? is_own(w, truth) || !is_exact : !is_exact), ONLY_ITS_OWN,
              "watcher %d hears of o%d, which it does not have", number_of(w), object);
    } else if (type == DT_EVENT_REMOVED) {
        tally->view_departures += !truth;
        held->standing.exists = false;
    } else if (type == DT_EVENT_STATE && truth) {
        take_state(w, truth, state_of(event));
    } else if (type == DT_EVENT_MOVED) {
        learn_place(held, event);
    }
}

// These hold after every whole transaction, however far behind the reader is.
static void check_copy(const watcher *w) {
    for (int object = 0; object < sim.object_count && !w->sight.who.types; object++) {
        const known *held = &w->copy[object];
        if (held->standing.exists) {
            CHECK(!is_player(w) || !is_always_secret(object) ||
                      held->standing.state.phase != DT_PHASE_DISABLED,
                  ONLY_ITS_OWN, "watcher %d has the secret o%d", number_of(w), object);
            CHECK(held->parent < 0 || w->copy[held->parent].standing.exists, RIGHT_VIEW,
                  "watcher %d has o%d without its parent", number_of(w), object);
        }
    }
}

// A cursor names the view 0 in the middle of a difference.
static void take_events(watcher *w, json message) {
    EACH_ELEMENT (event, MEMBER(message, "events")) {
        take_view_event(w, event);
    }
    int64_t seq;
    dt_view_name name = keep_cursor(w, message, &seq);
    pass_to(w, seq);
    if (!w->is_poller && !MEMBER(message, "more") && (!name.is_given || name.number)) {
        check_copy(w);
    }
}

// Streams

static void take_changes(watcher *w, dt_bytes bytes) {
    while (bytes.size) {
        change next = take_change(&bytes, &w->base);
        const fact *truth = go_to(w, w->base.seq);
        const standing *held = &w->copy[truth->object].standing;
        CHECK(held->exists && held->handle == next.handle, ONLY_ITS_OWN,
              "watcher %d does not know the handle of o%d", number_of(w), truth->object);
        dt_state state = held->state;
        apply_change(&next, &state);
        take_state(w, truth, state);
    }
    char *mark = strchr(w->cursor, DT_CURSOR_MARK) - DT_TERM_CHARS;
    mark[dt_stamp_write(mark, (dt_stamp){w->base.term, w->seq}, DT_CURSOR_MARK)] = '\0';
}

static void take_hello(watcher *w, json hello) {
    w->base = w->call.binary ? base_of(hello) : w->base;
    w->awaits_snapshot = !is_true(MEMBER(hello, "resumed"));
    CHECK(w->awaits_snapshot || w->is_lost || !outlook_of(number_of(w)).within, RIGHT_VIEW,
          "it starts with no snapshot");
    if (w->awaits_snapshot) {
        w->owes_own_events = w->cursor[0] && outlook_of(number_of(w)).within &&
                             sim.limits.history_events > world_of_views()->head;
        w->cursor[0] = '\0';
        memset(w->copy, 0, sizeof w->copy);
    }
}

// Its own events from before the snapshot come after it, so the cursor must not be past them.
static void take_page(watcher *w, json page) {
    learn_all(w, MEMBER(page, "objects"));
    if (is_true(MEMBER(page, "last"))) {
        int64_t seq;
        keep_cursor(w, page, &seq);
        w->seq = w->owes_own_events ? w->seq : seq;
        pass_to(w, seq);
        w->snapshot_head = world_of_views()->head;
        w->awaits_snapshot = false;
        check_copy(w);
    }
}

static bool receive(dt_sink *sink, dt_bytes frames) {
    watcher *w = DT_CONTAINER(sink, watcher, sink);
    bool was_in_product = enter_product(false);
    for (dt_bytes payload; frames.size && !sim.is_dying;) {
        if (take_frame(&frames, &payload) == OPCODE_BINARY) {
            take_changes(w, payload);
            TRACE("watcher %d: changes up to %" PRId64, number_of(w), w->seq);
            continue;
        }
        TRACE("watcher %d: %.*s", number_of(w), DT_PRINT(payload));
        sim.digest = dt_hash(payload, sim.digest);
        json message = read_json(payload);
        (MEMBER(message, "resumed") ? take_hello
         : w->awaits_snapshot       ? take_page
                                    : take_events)(w, message);
    }
    w->is_stalled = w->is_slow && one_in(2);
    enter_product(was_in_product);
    return !w->is_stalled;
}

static void be_closed(dt_sink *sink, int code) {
    watcher *w = DT_CONTAINER(sink, watcher, sink);
    TRACE("watcher %d: closed with %d", number_of(w), code);
    w->subscriber = NULL;
}

static void hang_up(watcher *w) {
    dt_subscriber *subscriber = w->subscriber;
    TRACE("watcher %d hangs up", number_of(w));
    w->subscriber = NULL;
    dt_subscriber_destroy(subscriber);
    wake_loop();
}

// Calls

// After a reset it keeps its copy until it has listed again.
static void take_answer(watcher *w, json answer) {
    if (w->call.op == DT_OP_LIST) {
        memset(w->copy, 0, sizeof w->copy);
        learn_all(w, MEMBER(answer, "objects"));
        keep_cursor(w, answer, &w->seq);
    } else if (MEMBER(answer, "reset")) {
        tally->view_resets++;
        w->cursor[0] = '\0';
    } else {
        take_events(w, answer);
    }
}

// After a `filter` that failed, it is not known which one holds.
static void hear(dt_call *own) {
    watcher *w = DT_CONTAINER(own, watcher, call);
    dt_call_forget_answer(own);
    bool was_in_product = enter_product(false);
    dt_bytes text = dt_buffer_bytes(&own->answer);
    TRACE("watcher %d hears %d %.*s", number_of(w), own->status, DT_PRINT(text));
    json answer = own->status == 101 || own->answer.failed ? NULL : read_json(text);
    bool is_done = answer && !sim.is_dying && own->status < 400 && !MEMBER(answer, "error");
    CHECK(own->status != 400 && own->status != 403, "a sound request is understood",
          "it was refused");
    w->is_calling = false;
    if (own->status == 101) {
        w->sink = (dt_sink){receive, be_closed};
        w->is_stalled = false;
        w->awaits_snapshot = true;
        dt_subscriber_start(w->subscriber = own->subscriber, &w->sink);
    } else if (own->is_message) {
        tally->ops[DT_OP_FILTER] += is_done;
        w->sight = w->next_sight;
        w->refit_head = world_of_views()->head;
        w->is_lost = !is_done;
    } else if (is_done) {
        take_answer(w, answer);
    }
    enter_product(was_in_product);
}

static void write_set(dt_buffer *out, const char *name, uint64_t bits, char letter) {
    if (!bits) {
        return;
    }
    sayf(out, ",'%s':[", name);
    for (int i = 0; i < 64; i++) {
        if (has_bit(bits, i) && letter) {
            sayf(out, ",'%c%d'", letter, i);
        } else if (has_bit(bits, i)) {
            sayf(out, ",'%s'", dt_name(&dt_event_type_names, i));
        }
    }
    say(out, "]");
}

static void write_outlook(dt_buffer *out, const outlook *sight) {
    write_set(out, "objects", sight->who.objects, 'o');
    write_set(out, "tags", sight->who.zones, 'z');
    if (sight->within && sight->is_fixed) {
        sayf(out, ",'around':[%d,%d,0]", (int)sight->around.x, (int)sight->around.y);
    } else if (sight->within) {
        sayf(out, ",'actor':'a%d'", sight->who.actor);
    }
    if (sight->within) {
        sayf(out, ",'within':%d", sight->within);
    }
}

static void send_call(watcher *w, dt_op op) {
    dt_call *own = &w->call;
    dt_buffer_clear(&w->body);
    say(&w->body, op == DT_OP_FILTER ? "{'op':'filter'" : "{");
    write_outlook(&w->body, op == DT_OP_FILTER ? &w->next_sight : &w->sight);
    if (op == DT_OP_STREAM) {
        write_set(&w->body, "types", w->sight.who.types, 0);
        own->binary = one_in(2);
    }
    if (w->cursor[0] && op != DT_OP_FILTER) {
        dt_json_text(DT_KEY(&w->body, "after"), dt_string(w->cursor));
    }
    say(&w->body, op == DT_OP_EVENTS ? ",'waitMs':(0|3000),'limit':(5|1000)}" : "}");
    identify(&w->caller, &w->sight.who, 0);
    own->op = op;
    own->is_message = op == DT_OP_FILTER;
    own->stream = own->is_message ? &w->subscriber : NULL;
    own->caller = &w->caller;
    own->client = DT_LITERAL("client");
    own->world_id = world_id(0);
    own->body = dt_buffer_bytes(&w->body);
    own->done = hear;
    TRACE("watcher %d as %s a%d: %s %.*s", number_of(w), dt_name(&dt_role_names, w->caller.role),
          w->sight.who.actor, dt_name(&dt_op_names, op), DT_PRINT(own->body));
    w->is_calling = true;
    enter_product(true);
    dt_api_call(sim.api, own);
    enter_product(false);
    wake_loop();
}

// It keeps its role and its types, and a player its actor.
static void choose_outlook(const watcher *w, outlook *sight) {
    *sight = w->sight;
    sight->who.actor = is_player(w) ? sight->who.actor : below(sim.actor_count);
    sight->who.zones = w->is_poller ? 0 : (uint8_t)PICK(0, 0, 0, 1, 5);
    sight->who.objects = w->is_poller ? 0 : (uint64_t)PICK(0, 0, 0, 0, 0xff0ff00f00);
    sight->within = w->is_poller || sight->who.types || !one_in(4) ? (int)PICK(300, 1000, 1500) : 0;
    sight->is_fixed = sight->within && !(is_player(w) && view_distance) && one_in(4);
    sight->around = some_spot();
}

static void start_afresh(watcher *w) {
    w->is_poller = one_in(4);
    w->sight.who =
        (reader){(dt_role)PICK(DT_ROLE_PLAYER, DT_ROLE_PLAYER, DT_ROLE_SERVER, DT_ROLE_VIEWER)};
    w->sight.who.actor = below(sim.actor_count);
    w->sight.who.types = w->is_poller ? 0 : (uint32_t)PICK(0, 0, 0, 0, STATE, COMMITTED);
    choose_outlook(w, &w->sight);
    w->cursor[0] = '\0';
    w->is_lost = false;
}

static void go_on(watcher *w) {
    if (w->subscriber && w->is_lost) {
        hang_up(w);
    }
    if (w->subscriber && w->is_stalled) {
        w->is_stalled = false;
        dt_subscriber_drained(w->subscriber);
        wake_loop();
    } else if (!w->subscriber && !w->is_calling) {
        if (!w->sight.who.role || w->is_lost) {
            start_afresh(w);
        }
        send_call(w, !w->is_poller ? DT_OP_STREAM : w->cursor[0] ? DT_OP_EVENTS : DT_OP_LIST);
    }
}

void stir_watcher(int index) {
    watcher *w = &watchers[index];
    w->is_slow = one_in(4);
    if (w->subscriber && one_in(25)) {
        hang_up(w);
    } else if (w->subscriber && knows_its_filter(w) && one_in(8)) {
        choose_outlook(w, &w->next_sight);
        send_call(w, DT_OP_FILTER);
    } else if (one_in(2)) {
        w->is_lost |= !w->subscriber && one_in(w->is_poller ? 20 : 3);
        go_on(w);
    }
}

// A poller keeps its outlook, which the calm is about to measure.
void hurry_watcher(int index) {
    watcher *w = &watchers[index];
    w->is_slow = false;
    w->is_lost &= !w->is_poller;
    go_on(w);
}

bool is_any_filter_changing(void) {
    bool is_changing = false;
    for (const watcher *w = watchers; w < watchers + WATCHERS; w++) {
        is_changing |= w->is_calling && w->call.is_message;
    }
    return is_changing;
}

const known *level_copy(int index) {
    watcher *w = &watchers[index];
    int64_t seq = w->seq;
    CHECK(w->is_poller || (w->subscriber && !w->awaits_snapshot && !w->is_calling),
          "the service makes progress", "watcher %d has no view", index);
    if (!w->is_poller) {
        pass_to(w, world_of_views()->head);
        w->seq = seq;
    }
    return w->copy;
}

void free_watchers(void) {
    for (watcher *w = watchers; w < watchers + WATCHERS; w++) {
        CHECK(!w->is_calling && !w->subscriber, "a call is answered once",
              "a call or a subscriber outlives the host");
        dt_call_release(&w->call);
        dt_buffer_free(&w->call.answer);
        dt_buffer_free(&w->body);
    }
    memset(watchers, 0, sizeof watchers);
}
