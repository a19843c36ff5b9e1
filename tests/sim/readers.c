// Who is owed which event, worked out from the protocol and the ledger alone.
#include "places.h"

#include <inttypes.h>

#define IN_STEP "every event comes once, in order"

enum {
    STATE = 1 << DT_EVENT_STATE,
    OBJECTS = STATE | 1 << DT_EVENT_SPAWNED | 1 << DT_EVENT_REMOVED | 1 << DT_EVENT_MOVED,
    COMMITTED = 1 << DT_EVENT_COMMITTED,
    OTHERS = 1 << DT_EVENT_ENDED | 1 << DT_EVENT_TAGS | 1 << DT_EVENT_REFUSED |
             1 << DT_EVENT_BLOCKER | 1 << DT_EVENT_LEFT,
};

void choose_filter(reader *who) {
    *who = (reader){who->role, who->actor};
    who->types = (uint32_t)PICK(0, 0, 0, OBJECTS, OBJECTS | COMMITTED, STATE, COMMITTED | OTHERS);
    who->zones = (uint8_t)PICK(0, 0, 0, 1, 2, 5);
    who->objects = (uint64_t)PICK(0, 0, 0, 1, 0x1a);
    if (sim.has_parents) {
        who->objects = who->zones = 0;
    }
}

bool wants_type(const reader *who, dt_event_type type) {
    return !who->types || has_bit(who->types, type);
}

bool wants_object(const reader *who, int object, uint8_t zones) {
    return (!who->objects && !who->zones) || has_bit(who->objects, object) || (who->zones & zones);
}

static bool is_party(const reader *who, const fact *event) {
    return who->role == DT_ROLE_SERVER ||
           (who->role == DT_ROLE_PLAYER &&
            (who->actor == event->actor || has_bit(event->participants, who->actor)));
}

static bool is_owed(const reader *who, const fact *event, dt_event_type *type) {
    *type = event->type;
    if (who->only_grants) {
        return event->is_trade;
    }
    if (is_about_the_world(event->type)) {
        return wants_type(who, *type);
    }
    if (event->type == DT_EVENT_TAGS) {
        return wants_type(who, *type) && is_party(who, event);
    }
    if (!wants_object(who, event->object, event->zones)) {
        *type = DT_EVENT_REMOVED;
        return (who->zones & event->previous_zones) && wants_type(who, *type);
    }
    return wants_type(who, *type) &&
           (has_bit(OBJECTS, *type) || event->is_public || is_party(who, event));
}

void take_cursor(reader *who, int64_t seq) {
    CHECK(seq <= who->life->head, "nothing is shown before it is durable",
          "position %" PRId64 " was shown, and the disk has %" PRId64, seq, who->life->head);
    CHECK(seq >= who->seq, IN_STEP, "the position goes back from %" PRId64, who->seq);
    for (dt_event_type type; who->seq < seq;) {
        CHECK(!is_owed(who, fact_at(who->life, ++who->seq), &type), IN_STEP,
              "event %" PRId64 " was skipped", who->seq);
    }
}

const fact *take_position(reader *who, int64_t seq, dt_event_type *type) {
    CHECK(seq <= who->life->head, "nothing is shown before it is durable",
          "event %" PRId64 " was shown, and the disk has %" PRId64, seq, who->life->head);
    take_cursor(who, seq - 1);
    const fact *event = fact_at(who->life, ++who->seq);
    CHECK(is_owed(who, event, type), "a reader sees only what it may and asked for",
          "event %" PRId64 " is not for it", seq);
    return event;
}

static bool tells_the_same(const reader *who, json event, const fact *truth, dt_event_type type) {
    if (type == DT_EVENT_MOVED || type == DT_EVENT_SPAWNED) {
        check_place(who->life, who->seq, truth->object,
                    type == DT_EVENT_MOVED ? event : MEMBER(event, "entry"));
    }
    if (type == DT_EVENT_STATE || type == DT_EVENT_SPAWNED) {
        json holder = type == DT_EVENT_STATE ? event : MEMBER(event, "entry");
        dt_state state = state_of(holder);
        return is_same_state(&state, &truth->after.state) &&
               (type == DT_EVENT_STATE
                    ? integer_of(MEMBER(event, "previous")) == truth->value
                    : integer_of(MEMBER(holder, "handle")) == truth->after.handle);
    }
    if (is_about_the_world(type)) {
        return truth->value == number_in(text_of(MEMBER(event, "id")), 'b') * 2 +
                                   (MEMBER(event, "removed") != NULL);
    }
    return type == DT_EVENT_REMOVED || type == DT_EVENT_MOVED ||
           (number_in(text_of(MEMBER(event, "actor")), 'a') == truth->actor &&
            (type == DT_EVENT_TAGS || is_passage(type) ||
             stamp_of(MEMBER(event, "run"), DT_RUN_MARK).number == truth->run) &&
            (MEMBER(event, "items") != NULL) == (truth->has_item && is_party(who, truth)));
}

const fact *take_event(reader *who, json event) {
    dt_event_type type;
    const fact *truth = take_position(who, integer_of(MEMBER(event, "seq")), &type);
    CHECK(word_of(MEMBER(event, "type"), &dt_event_type_names) == (int)type &&
              integer_of(MEMBER(event, "at")) == truth->at &&
              number_in(text_of(MEMBER(event, "object")), 'o') == truth->object &&
              tells_the_same(who, event, truth, type),
          "nothing pushed is undone", "event %" PRId64 " is not the one on disk", who->seq);
    return truth;
}

// Half of each limit, which leaves the service its own way of counting.
void check_cannot_replay(dt_stamp after, life *world) {
    if (life_of_term(after.term) == world) {
        int64_t bytes = fact_at(world, world->head)->bytes - fact_at(world, after.number)->bytes;
        CHECK(world->head - after.number > sim.limits.history_events / 2 ||
                  bytes > sim.limits.history_bytes / 2,
              "a recent cursor resumes", "%" PRId64 " is refused at %" PRId64, after.number,
              world->head);
    }
}
