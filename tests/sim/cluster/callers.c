// Callers and subscribers at every node, and what they must find. Each world is one counter, so a
// value says exactly which presses came before it.
#include "../frames.h"
#include "cluster_sim.h"

#include <stdio.h>

enum { CALLERS = 16, FOLLOWERS = 6, RETRY_MS = 40, PATIENCE_MS = 60000 };

#define NOT_STALE "no stale read is served"
#define ONCE_IN_ORDER "every event comes once, in order"

typedef struct account {
    int64_t sent;  // Presses.
    int64_t shown; // The greatest value that anyone has been told.
    dt_buffer won; // bool, by value: a press was answered with it.
} account;

typedef struct caller {
    dt_call call;
    dt_sink sink;
    dt_subscriber *subscriber;
    machine *at;
    int world;
    bool is_busy, is_out;
    int64_t next_try_ms, began_ms;
    int64_t floor; // What had been shown when it asked.
    char body[512];
    // Of a follower.
    int64_t value;
    char cursor[2 * DT_STAMP_BYTES_MAX];
} caller;

static account accounts[CLUSTER_WORLDS];
static caller callers[CALLERS + FOLLOWERS];
static int64_t request_count;
static int read_odds;

dt_bytes name_of_world(int world) {
    static char names[CLUSTER_WORLDS][16];
    (void)snprintf(names[world], sizeof names[world], "w%d", world);
    return dt_string(names[world]);
}

static bool is_follower(const caller *c) {
    return c >= callers + CALLERS;
}

static void see(const caller *c, int64_t value) {
    account *books = &accounts[c->world];
    CHECK(value >= c->floor, NOT_STALE, "m%d shows %lld of w%d, after %lld", number_of(c->at),
          (long long)value, c->world, (long long)c->floor);
    CHECK(value <= books->sent, "a retry has no second effect", "w%d counts %lld of %lld presses",
          c->world, (long long)value, (long long)books->sent);
    books->shown = larger(books->shown, value);
}

static void take_message(caller *c, json message) {
    EACH_ELEMENT (entry, MEMBER(message, "objects")) {
        c->value = integer_of(MEMBER(entry, "value"));
        see(c, c->value);
    }
    EACH_ELEMENT (event, MEMBER(message, "events")) {
        int64_t value = integer_of(MEMBER(event, "value"));
        CHECK(value == ++c->value, ONCE_IN_ORDER, "w%d goes to %lld, not %lld", c->world,
              (long long)value, (long long)c->value);
        accounts[c->world].shown = larger(accounts[c->world].shown, value);
        counts.pushes++;
    }
    if (MEMBER(message, "cursor")) {
        (void)snprintf(c->cursor, sizeof c->cursor, "%.*s",
                       DT_PRINT(text_of(MEMBER(message, "cursor"))));
    }
}

static bool receive(dt_sink *sink, dt_bytes frames) {
    caller *c = DT_CONTAINER(sink, caller, sink);
    bool was_in_product = enter_product(false);
    for (dt_bytes payload; frames.size && !c->at->is_dying;) {
        take_frame(&frames, &payload);
        TRACE("%lld: w%d pushes %.*s", (long long)true_ms, c->world, DT_PRINT(payload));
        take_message(c, read_json(payload));
    }
    enter_product(was_in_product);
    return true;
}

static void be_closed(dt_sink *sink, int code) {
    CHECK(code != DT_CLOSE_WORLD_DELETED, "nothing acknowledged is undone", "a world has gone");
    DT_CONTAINER(sink, caller, sink)->subscriber = NULL;
}

static void take_answer(caller *c, json answer) {
    if (!dt_bytes_equal(text_of(MEMBER(MEMBER(answer, "object"), "id")), DT_LITERAL("tally"))) {
        return;
    }
    // A retry shows the object as it is now.
    int64_t value = integer_of(MEMBER(MEMBER(answer, "object"), "value"));
    see(c, value);
    if (c->call.op == DT_OP_PRESS && !is_true(MEMBER(answer, "repeat"))) {
        bool *is_won = ELEMENT(accounts[c->world].won, bool, value);
        CHECK(!*is_won && value > c->floor, "a race has one winner", "w%d reaches %lld twice",
              c->world, (long long)value);
        *is_won = true;
    }
    *(c->call.op == DT_OP_PRESS ? &counts.presses : &counts.reads) += 1;
}

static void hear(dt_call *call) {
    caller *c = DT_CONTAINER(call, caller, call);
    dt_call_forget_answer(call);
    bool was_in_product = enter_product(false);
    evidence = dt_buffer_bytes(&call->answer);
    TRACE("%lld: m%d answers %d for w%d: %.*s", (long long)true_ms, number_of(c->at), call->status,
          c->world, DT_PRINT(evidence));
    c->is_out = false;
    c->next_try_ms = true_ms + RETRY_MS;
    if (call->status == 101) {
        c->sink = (dt_sink){receive, be_closed};
        c->is_busy = false;
        dt_subscriber_start(c->subscriber = call->subscriber, &c->sink);
    } else if (call->status == 503 || call->answer.failed || c->at->is_dying) {
        counts.unavailable++;
    } else {
        CHECK(call->status < 300, "a sound request is understood", "it got %d", call->status);
        c->is_busy = false;
        take_answer(c, read_json(evidence));
    }
    evidence = (dt_bytes){0};
    enter_product(was_in_product);
}

// A call to a node that is paused is one that has yet to be read.
static void try_call(caller *c) {
    static const dt_caller server = {.role = DT_ROLE_SERVER};
    CHECK(true_ms - c->began_ms < PATIENCE_MS || !read_odds, "the service makes progress",
          "w%d does not answer", c->world);
    machine *m = &machines[below(NODES)];
    if (c->is_out || true_ms < c->next_try_ms || !is_running(m)) {
        return;
    }
    c->at = m;
    c->is_out = true;
    c->floor = accounts[c->world].shown;
    c->call.caller = &server;
    c->call.client = DT_LITERAL("client");
    c->call.world_id = name_of_world(c->world);
    c->call.body = dt_string(c->body);
    c->call.done = hear;
    TRACE("%lld: m%d is asked, of w%d: %s %s", (long long)true_ms, number_of(m), c->world,
          dt_name(&dt_op_names, c->call.op), c->body);
    call_node(m, &c->call);
}

static void begin(caller *c, int world, dt_op op, const char *body) {
    c->world = world;
    c->call.op = op;
    c->is_busy = true;
    c->began_ms = true_ms;
    (void)snprintf(c->body, sizeof c->body, "%s", body);
    for (char *quote = c->body; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
}

static void begin_something(caller *c) {
    char body[sizeof c->body];
    int world = below(CLUSTER_WORLDS);
    if (!one_in(read_odds)) {
        begin(c, world, DT_OP_GET, "{'object':'tally'}");
        return;
    }
    (void)snprintf(body, sizeof body, "{'object':'tally','actor':'a','requestId':'r%lld'}",
                   (long long)++request_count);
    accounts[world].sent++;
    begin(c, world, DT_OP_PRESS, body);
}

static void follow(caller *c) {
    char body[sizeof c->body];
    (void)snprintf(body, sizeof body, "{'objects':['tally'],'types':['state']%s%s%s}",
                   c->cursor[0] ? ",'after':'" : "", c->cursor, c->cursor[0] ? "'" : "");
    begin(c, (int)(c - callers - CALLERS) / 2, DT_OP_STREAM, body);
}

void run_callers(bool asks) {
    for (caller *c = callers; c < callers + CALLERS + FOLLOWERS; c++) {
        if (c->subscriber && asks && is_running(c->at) && one_in(3000)) {
            dt_subscriber_destroy(c->subscriber);
            c->subscriber = NULL;
        } else if (is_follower(c) && read_odds && !c->is_busy && !c->subscriber) {
            follow(c);
        } else if (!is_follower(c) && asks && !c->is_busy && one_in(60)) {
            begin_something(c);
        }
        if (c->is_busy) {
            // Time in a storm does not count against it.
            c->began_ms = asks ? true_ms : c->began_ms;
            try_call(c);
        }
    }
}

bool are_callers_done(void) {
    bool are_done = true;
    for (const caller *c = callers; c < callers + CALLERS + FOLLOWERS; c++) {
        are_done &= !c->is_busy;
    }
    return are_done;
}

static json ask(int world, dt_op op, const char *body) {
    for (begin(callers, world, op, body); callers->is_busy; true_ms++) {
        CHECK(true_ms - callers->began_ms < PATIENCE_MS, "the service makes progress",
              "w%d does not answer", world);
        try_call(callers);
        run_machines();
    }
    return read_json(dt_buffer_bytes(&callers->call.answer));
}

// In each, an actor with a pose begins a hold that outlasts the run.
void create_worlds(void) {
    for (int world = 0; world < CLUSTER_WORLDS; world++) {
        ask(world, DT_OP_APPLY,
            "{'settings':{'poseTtlMs':600000},'objects':[{'id':'tally','preset':'counter'},"
            "{'id':'valve','preset':'hold','holdMs':600000}]}");
        ask(world, DT_OP_PRESS, "{'object':'valve','actor':'h','pose':{'position':[1,2,3]}}");
    }
    read_odds = (int)PICK(2, 5, 40);
}

void check_outcome(bool were_moves_planned) {
    for (const caller *c = callers + CALLERS; c < callers + CALLERS + FOLLOWERS; c++) {
        CHECK(c->subscriber && c->value == accounts[c->world].sent, ONCE_IN_ORDER,
              "a subscriber to w%d has %lld of %lld", c->world, (long long)c->value,
              (long long)accounts[c->world].sent);
    }
    for (int world = 0; world < CLUSTER_WORLDS; world++) {
        json counter = MEMBER(ask(world, DT_OP_GET, "{'object':'tally'}"), "object");
        CHECK(integer_of(MEMBER(counter, "value")) == accounts[world].sent,
              "nothing acknowledged is undone", "w%d lacks a press", world);
        json holder = MEMBER(ask(world, DT_OP_GET_ACTOR, "{'actor':'h'}"), "actor");
        CHECK(!were_moves_planned || (MEMBER(holder, "run") && MEMBER(holder, "pose")),
              "a planned move loses no hold and no pose", "w%d has lost one", world);
    }
}

void free_callers(void) {
    for (caller *c = callers; c < callers + CALLERS + FOLLOWERS; c++) {
        CHECK(!c->is_out && !c->subscriber, "a call is answered once", "one outlives its node");
        dt_call_release(&c->call);
        dt_buffer_free(&c->call.answer);
        *c = (caller){0};
    }
    for (account *books = accounts; books < accounts + CLUSTER_WORLDS; books++) {
        dt_buffer_free(&books->won);
        *books = (account){0};
    }
    read_odds = 0;
}
