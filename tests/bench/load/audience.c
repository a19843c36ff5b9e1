// The subscribers. The first to receive a change decodes it in full, checks it against the presses
// that were sent, and adds it to its world's story. The others must receive the same story.
#include "load.h"

#include <stdio.h>

enum { JOINING_MAX = 100 };

typedef struct change {
    int64_t sent_ns;
    uint32_t door;
    uint32_t text_at, text_size; // In the story's `texts`, if it came as JSON.
    uint32_t received;           // By how many.
} change;

typedef struct door_state {
    int64_t changes, serial;
} door_state;

typedef struct story {
    int64_t world;
    dt_buffer changes, texts;
    door_state *doors;
} story;

typedef struct subscriber {
    channel channel;
    story *story;
    size_t count; // Of the changes that it has received.
    bool has_joined;
} subscriber;

static story *stories;
static subscriber *subscribers;
static int64_t opened, joined;
static int poller;

static size_t length_of(const story *s) {
    return s->changes.size / sizeof(change);
}

static change *change_at(const story *s, size_t index) {
    return (change *)(void *)s->changes.data + index;
}

void audience_open(int audience_poller) {
    poller = audience_poller;
    subscribers = allocate(plan.subscribers * plan.worlds, sizeof *subscribers);
    stories = allocate(plan.worlds, sizeof *stories);
    for (int64_t world = 0; world < plan.worlds; world++) {
        stories[world] = (story){world, .doors = allocate(plan.doors, sizeof(door_state))};
    }
}

static const char *next_token(void) {
    static FILE *tokens;
    static char token[1024];
    if (!plan.tokens) {
        return plan.key;
    }
    tokens = tokens ? tokens : fopen(plan.tokens, "r");
    if (!tokens || fscanf(tokens, "%1023s", token) != 1) {
        fail("%s has too few tokens", plan.tokens);
    }
    return token;
}

bool audience_join(void) {
    int64_t total = plan.subscribers * plan.worlds;
    for (; opened < total && opened - joined < JOINING_MAX; opened++) {
        subscriber *s = &subscribers[opened];
        s->story = &stories[opened % plan.worlds];
        channel_open(&s->channel, poller, s);
        channel_upgrade(&s->channel, s->story->world, "types=state", next_token());
    }
    return joined < total;
}

static void tell(story *s, int64_t door, dt_bytes text) {
    if (door < 0 || door >= plan.doors) {
        fail("a change names door %lld, which does not exist", (long long)door);
    }
    change news = {sent_at(s->world, door, s->doors[door].changes++), (uint32_t)door,
                   (uint32_t)s->texts.size, (uint32_t)text.size};
    dt_buffer_add(&s->changes, &news, sizeof news);
    dt_buffer_add_bytes(&s->texts, text);
    if (s->changes.failed || s->texts.failed || s->texts.size > UINT32_MAX) {
        fail("memory ran out");
    }
}

static void receive(subscriber *s, change *c, int64_t now) {
    s->count++;
    c->received++;
    tally.delivered++;
    histogram_add(&tally.push_ns, now - c->sent_ns);
}

static void tell_text(story *s, dt_bytes text) {
    dt_bytes rest = text;
    bool is_whole = seek(&rest, dt_string(plan.baseline ? "\"door\":" : "\"object\":\"d"));
    int64_t door = take_number(&rest);
    is_whole = is_whole && seek(&rest, DT_LITERAL("\"serial\":"));
    int64_t serial = take_number(&rest);
    if (!is_whole || !seek(&rest, DT_LITERAL("}"))) {
        fail("not a change: %.*s", DT_PRINT(text));
    }
    tell(s, door, (dt_bytes){text.data, text.size - rest.size});
    door_state *state = &s->doors[door];
    if (state->changes > 1 && serial != state->serial + 1) {
        fail("door %lld skipped to serial %lld", (long long)door, (long long)serial);
    }
    state->serial = serial;
}

static void take_text_changes(subscriber *s, dt_bytes text, int64_t now) {
    story *told = s->story;
    while (text.size && text.data[0] == '{') {
        if (s->count == length_of(told)) {
            tell_text(told, text);
        }
        change *c = change_at(told, s->count);
        if (!dt_text_skip(&text, (dt_bytes){told->texts.data + c->text_at, c->text_size})) {
            fail("two subscribers disagree about change %zu", s->count);
        }
        receive(s, c, now);
        dt_text_skip(&text, DT_LITERAL(","));
    }
}

static int64_t take_varint(const uint8_t **at, const uint8_t *end) {
    int64_t value = 0;
    for (int shift = 0; *at < end && shift < 56; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (int64_t)(byte & 127) << shift;
        if (byte < 128) {
            return value;
        }
    }
    fail("a binary change is cut short");
}

// docs/binary-stream.md has the layout. A plain door's change is `value ^ 1`, idle, not restamped.
static void take_binary_changes(subscriber *s, dt_bytes message, int64_t now) {
    const uint8_t *at = (const uint8_t *)message.data, *end = at + message.size;
    while (at < end) {
        uint8_t flags = *at++;
        int64_t door = take_varint(&at, end) - plan.first_handle;
        int64_t seq_step = take_varint(&at, end);
        int time_form = flags >> 4 & 3;
        if (time_form == 3) {
            take_varint(&at, end);
        } else {
            at += time_form;
        }
        if ((flags & 0x4f) != 1 || seq_step < 1 || at > end) {
            fail("not a door's change: flags %#x", flags);
        }
        if (s->count == length_of(s->story)) {
            tell(s->story, door, (dt_bytes){0});
        }
        change *c = change_at(s->story, s->count);
        if (c->door != door) {
            fail("two subscribers disagree about change %zu", s->count);
        }
        receive(s, c, now);
    }
}

static void note_joined(subscriber *s) {
    joined += !s->has_joined;
    s->has_joined = true;
}

void subscriber_read(void *owner) {
    subscriber *s = owner;
    dt_bytes input = channel_receive(&s->channel), message;
    int64_t now = now_ns();
    for (int opcode; (opcode = take_frame(&s->channel, &input, &message));) {
        tally.pushed_bytes += (int64_t)message.size;
        if (opcode == OPCODE_BINARY) {
            take_binary_changes(s, message, now);
        } else if (plan.baseline ||
                   dt_text_skip(&message, DT_LITERAL("{\"type\":\"events\",\"events\":["))) {
            take_text_changes(s, message, now);
        } else if (seek(&message, dt_string(plan.after ? "\"resumed\":true" : "\"last\":true"))) {
            note_joined(s);
        }
    }
    if (plan.baseline && s->channel.is_socket) {
        note_joined(s);
    }
    channel_keep(&s->channel, input);
}

bool audience_is_behind(int64_t now) {
    static size_t complete; // The changes of the first world that everybody has.
    for (; plan.lag_ms && complete < length_of(stories); complete++) {
        const change *c = change_at(stories, complete);
        if (c->received < plan.subscribers) {
            return now - c->sent_ns > plan.lag_ms * 1000000;
        }
    }
    return false;
}

// Nobody can have more changes than there were presses, so the sum speaks for each.
bool audience_has_everything(void) {
    return tally.delivered == tally.sent * plan.subscribers;
}
