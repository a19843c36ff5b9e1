#include "endings.h"

#include "schema/records.h"

#include <inttypes.h>

#define REVOKED "a revoked token is refused, and no other"
#define FOUND "a search finds each commit once, newest first"

void record_ending(life *world, const dt_bag_field *record) {
    dt_closure_record closure;
    dt_revocation_record revocation;
    if (record->tag == DT_RECORD_CLOSURE &&
        dt_layout_read(&dt_closure_layout, record->bytes, &closure)) {
        world->is_closed = closure.is_closed;
    } else if (record->tag == DT_RECORD_REVOCATION &&
               dt_layout_read(&dt_revocation_layout, record->bytes, &revocation)) {
        story_of_actor(world, number_in(revocation.actor, 'a'))->is_revoked = true;
    }
}

static bool next_audited(dt_bytes *rest, bool (*next)(dt_bytes *, dt_bytes *), dt_bytes *record) {
    for (dt_event event; next(rest, record);) {
        if (dt_event_decode(*record, &event) && event.audit_ms) {
            return true;
        }
    }
    *record = (dt_bytes){0};
    return false;
}

void check_audited(const dt_append *append, dt_bytes records) {
    dt_bytes given = append->audited.commits;
    for (dt_bytes due = {"", 1}, got; due.size; tally->audited_commits += due.size != 0) {
        next_audited(&records, dt_events_next, &due);
        next_audited(&given, dt_items_next, &got);
        CHECK(dt_bytes_equal(due, got), "a commit is audited in its own flush",
              "row %" PRId64 " has other commits than it gives the trail", append->row.index);
    }
}

bool is_revoked(life *world, int actor) {
    return world && story_of_actor(world, actor)->is_revoked;
}

// A poll may be ended along with another actor's, by a revocation that has yet to reach the disk.
bool check_revocation(const call *done) {
    const request *sent = done->requests[0];
    life *world = sim.places[sent->world].life;
    bool is_refused = done->call.status == 401;
    bool is_old = done->caller.role == DT_ROLE_PLAYER && !done->caller.issued_ms;
    bool is_same_life = world == done->life && !sim.places[sent->world].deletions;
    CHECK(!(is_old && done->was_revoked && is_same_life) || done->call.status >= 400, REVOKED,
          "a%d was answered", sent->who.actor);
    CHECK(!is_refused || (is_old && (!is_same_life || dt_call_may_wait(&done->call) ||
                                     is_revoked(world, sent->who.actor))),
          REVOKED, "a%d was refused", sent->who.actor);
    tally->revoked_calls += is_refused;
    return is_refused;
}

static bool is_sought(const request *sent, const fact *event) {
    return event->type == DT_EVENT_COMMITTED &&
           (sent->object >= 0
                ? event->object == sent->object
                : event->actor == sent->who.actor || has_bit(event->participants, sent->who.actor));
}

void check_search(const call *done, json answer) {
    const request *sent = done->requests[0];
    int64_t unseen = -1; // The latest event that the answer has yet to account for.
    EACH_ELEMENT (commit, MEMBER(answer, "commits")) {
        life *world = life_of_term(stamp_of(MEMBER(commit, "run"), DT_RUN_MARK).term);
        int64_t seq = integer_of(MEMBER(commit, "seq"));
        CHECK(world && seq <= world->head, "nothing is shown before it is durable",
              "commit %" PRId64 " is not on disk", seq);
        CHECK(is_sought(sent, fact_at(world, seq)) && (unseen < 0 || seq <= unseen), FOUND,
              "%" PRId64 " does not belong here", seq);
        for (unseen = unseen < 0 && world == done->life ? done->head : unseen; unseen > seq;) {
            CHECK(!is_sought(sent, fact_at(world, unseen--)), FOUND, "it skipped one");
        }
        unseen = seq - 1;
        tally->commits_found++;
    }
}
