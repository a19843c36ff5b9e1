// The connections that press, and the check that each answer commits the door that was pressed.
#include "load.h"

#include <poll.h>

enum {
    PRESSES_MAX = 1 << 26,
    // A prime, so that presses visit every door, and not in the order of the server's memory.
    DOOR_STRIDE = 7919,
    ACTORS = 1000,
};

// It has one group of presses out at a time: a request, a batch, or frames written together.
typedef struct presser {
    channel channel;
    int64_t next, end; // The numbers of the presses that it waits for.
    int64_t sent_ns;
} presser;

static presser **idle;
static int64_t idle_count;
static int64_t *times_sent; // By number; kept only for an audience.
static int64_t *door_turns; // Where in a round each door comes.
static dt_buffer out, body;

static int64_t door_of(int64_t number) {
    return number / plan.worlds * DOOR_STRIDE % plan.doors;
}

int64_t sent_at(int64_t world, int64_t door, int64_t earlier) {
    int64_t number = (earlier * plan.doors + door_turns[door]) * plan.worlds + world;
    if (number >= tally.sent) {
        fail("door %lld changed more often than it was pressed", (long long)door);
    }
    return times_sent[number];
}

// No door emits events of this type, so the socket carries only replies.
static void open_socket(channel *c) {
    channel_upgrade(c, 0, "types=tags", plan.key);
    for (dt_bytes hello = {0}; !hello.size;) {
        if (poll(&(struct pollfd){c->fd, POLLIN}, 1, PATIENCE_MS) != 1) {
            fail("the handshake was not answered");
        }
        dt_bytes input = channel_receive(c);
        take_frame(c, &input, &hello);
        channel_keep(c, input);
    }
}

void pressers_open(int poller) {
    if (plan.doors % DOOR_STRIDE == 0 || (plan.way != BY_REST && plan.worlds > 1)) {
        fail("these doors and worlds cannot be pressed in this way");
    }
    times_sent = plan.subscribers ? allocate(PRESSES_MAX, sizeof *times_sent) : NULL;
    door_turns = allocate(plan.doors, sizeof *door_turns);
    for (int64_t turn = 0; turn < plan.doors; turn++) {
        door_turns[door_of(turn * plan.worlds)] = turn;
    }
    idle = allocate(plan.connections, sizeof *idle);
    while (idle_count < plan.connections) {
        presser *p = idle[idle_count++] = allocate(0, sizeof *p);
        channel_open(&p->channel, poller, p);
        if (plan.way == BY_SOCKET) {
            open_socket(&p->channel);
        }
    }
}

static void add_press(int64_t number) {
    add_text(&body, plan.way == BY_REST ? "{" : "{\"op\":\"press\",\"object\":\"d");
    if (plan.way != BY_REST) {
        add_number(&body, door_of(number));
        add_text(&body, "\",");
    }
    if (plan.request_ids) {
        add_text(&body, "\"requestId\":\"request-");
        add_number(&body, number);
        add_text(&body, "\",");
    }
    add_text(&body, "\"actor\":\"player-");
    add_number(&body, number % ACTORS);
    add_text(&body, "\"}");
}

static void add_request(const presser *p) {
    add_text(&out, "POST /v1/worlds/w");
    add_number(&out, p->next % plan.worlds);
    if (plan.way == BY_BATCH) {
        add_text(&out, "/batch");
        for (int64_t number = p->next; number < p->end; number++) {
            add_text(&body, number == p->next ? "{\"ops\":[" : ",");
            add_press(number);
        }
        add_text(&body, "]}");
    } else {
        add_text(&out, "/objects/d");
        add_number(&out, door_of(p->next));
        add_text(&out, "/press");
        add_press(p->next);
    }
    add_head(&out, plan.key);
    add_text(&out, "Content-Type: application/json\r\nContent-Length: ");
    add_number(&out, (int64_t)body.size);
    add_text(&out, "\r\n\r\n");
    dt_buffer_add_bytes(&out, dt_buffer_bytes(&body));
    dt_buffer_clear(&body);
}

static void send_group(presser *p, int64_t sent_ns) {
    p->sent_ns = sent_ns;
    p->next = tally.sent;
    p->end = tally.sent += plan.way == BY_REST ? 1 : plan.group;
    if (p->end > PRESSES_MAX) {
        fail("a run is limited to %d presses", PRESSES_MAX);
    }
    dt_buffer_clear(&out);
    for (int64_t number = p->next; number < p->end; number++) {
        if (times_sent) {
            times_sent[number] = sent_ns;
        }
        if (plan.way == BY_SOCKET) {
            add_press(number);
            add_frame(&out, OPCODE_TEXT, dt_buffer_bytes(&body));
            dt_buffer_clear(&body);
        }
    }
    if (plan.way != BY_SOCKET) {
        add_request(p);
    }
    channel_send(&p->channel, dt_buffer_bytes(&out));
}

// At a set rate a press is timed from when it was due, so that a stall counts against every press
// that it delays.
int64_t pressers_send(int64_t now) {
    static int64_t first_ns;
    first_ns = first_ns ? first_ns : now;
    while (idle_count && (!plan.presses || tally.sent < plan.presses) && !audience_is_behind(now)) {
        int64_t due = plan.rate ? first_ns + tally.sent * 1000000000 / plan.rate : now;
        if (due > now) {
            return due;
        }
        send_group(idle[--idle_count], due);
    }
    return 0;
}

static void take_answer(presser *p, dt_bytes *text) {
    dt_bytes whole = *text;
    bool is_commit = plan.baseline ? seek(text, DT_LITERAL("\"door\":"))
                                   : seek(text, DT_LITERAL("\"outcome\":\"committed\"")) &&
                                         seek(text, DT_LITERAL("\"id\":\"d"));
    if (p->next == p->end || !is_commit || take_number(text) != door_of(p->next)) {
        fail("not the answer to press %lld: %.*s", (long long)p->next, DT_PRINT(whole));
    }
    tally.answered++;
    if (++p->next == p->end) {
        histogram_add(&tally.answer_ns, now_ns() - p->sent_ns);
        idle[idle_count++] = p;
    }
}

void presser_read(void *owner) {
    presser *p = owner;
    dt_bytes input = channel_receive(&p->channel), text;
    if (plan.way == BY_SOCKET) {
        while (take_frame(&p->channel, &input, &text)) {
            if (dt_text_skip(&text, DT_LITERAL("{\"type\":\"reply\""))) {
                take_answer(p, &text);
            }
        }
    } else if (take_response(&input, &text)) {
        do {
            take_answer(p, &text);
        } while (p->next < p->end);
    }
    channel_keep(&p->channel, input);
}
