// What an answer says must be on disk already, and must agree with every answer before it.
#include "endings.h"
#include "places.h"

#include <inttypes.h>

#define KEPT "nothing acknowledged is undone"

// One operation's answer, and where in history it was given.
typedef struct answer {
    const call *call;
    request *request;
    json body;
    life *life;
    int64_t seq;
    int64_t earliest, latest; // The world's time when it ran is between these.
    bool is_exact;            // Nothing ran between it and `seq`.
} answer;

static void check_object(const answer *got, json object) {
    int number = object_named(text_of(MEMBER(object, "id")));
    dt_state state = state_of(object);
    CHECK(got->is_exact ? is_same_state(&state, &standing_at(got->life, number, got->seq)->state)
                        : has_stood(got->life, number, &state, got->seq),
          KEPT, "the disk never had o%d so", number);
}

static bool is_by(int64_t position, int64_t seq) {
    return position && position <= seq;
}

static void check_run(const answer *got, json run) {
    dt_stamp id = stamp_of(MEMBER(run, "id"), DT_RUN_MARK);
    const run_story *story = story_of_run(got->life, id.number);
    int result = word_of(MEMBER(run, "result"), &dt_outcome_names);
    bool has_ended = word_of(MEMBER(run, "stage"), &dt_stage_names) == DT_STAGE_ENDED;
    CHECK(story->term == id.term && is_by(story->began, got->seq) &&
              (result != DT_OUTCOME_COMMITTED || is_by(story->committed, got->seq)) &&
              (result != DT_OUTCOME_CANCELLED || is_by(story->cancelled, got->seq)) &&
              (has_ended ? is_by(story->ended, got->seq)
                         : !got->is_exact || !is_by(story->ended, got->seq)),
          KEPT, "the disk does not have run %" PRId64 " so", id.number);
}

static void check_retry(const answer *got, dt_outcome outcome, dt_stamp run, bool is_repeat) {
    receipt *first = &got->request->first;
    int64_t began = got->latest - (is_repeat ? 0 : got->request->advance_ms);
    if (first->life == got->life && time_in_service(got->life, began) <= first->good_until) {
        CHECK(is_repeat && outcome == first->outcome && run.term == first->run.term &&
                  run.number == first->run.number,
              "a retry gets the first answer", "that was %s, with run %" PRId64,
              dt_name(&dt_outcome_names, first->outcome), first->run.number);
    } else if (!is_repeat && outcome != DT_OUTCOME_REFUSED) {
        int64_t good_until = time_in_service(got->life, got->earliest) + sim.limits.retry_window_ms;
        *first = (receipt){got->life, good_until, outcome, run};
    }
}

static void check_outcome(const answer *got) {
    dt_outcome outcome = (dt_outcome)word_of(MEMBER(got->body, "outcome"), &dt_outcome_names);
    bool is_repeat = is_true(MEMBER(got->body, "repeat"));
    json run = MEMBER(got->body, "run");
    dt_stamp id = run ? stamp_of(MEMBER(run, "id"), DT_RUN_MARK) : (dt_stamp){0};
    tally->outcomes[outcome]++;
    tally->reasons[word_of(MEMBER(got->body, "reason"), &dt_reason_names)]++;
    tally->repeats += is_repeat;
    if (run) {
        check_run(got, run);
    }
    if (outcome == DT_OUTCOME_COMMITTED) {
        run_story *story = story_of_run(got->life, id.number);
        CHECK(is_by(story->committed, got->seq), KEPT, "the disk has no such commit");
        CHECK(is_repeat || !story->was_answered_committed, "a run commits at most once",
              "two calls were answered committed");
        story->was_answered_committed = true;
    }
    if (got->request->has_receipt) {
        check_retry(got, outcome, id, is_repeat);
    }
}

static void check_actor(const answer *got, json actor) {
    const actor_story *story = story_of_actor(got->life, got->request->who.actor);
    uint64_t tags = 0;
    EACH_ELEMENT (tag, MEMBER(actor, "tags")) {
        tags |= UINT64_C(1) << number_in(text_of(tag), 't');
    }
    CHECK(!got->is_exact || !is_by(story->tagged, got->seq) || tags == story->tags, KEPT,
          "the disk has other tags");
    if (got->is_exact) {
        check_carried(got->life, got->seq, got->request->who.actor, actor);
    }
    if (MEMBER(actor, "run")) {
        check_run(got, MEMBER(actor, "run"));
    }
}

// An acknowledgement whose outcome is unknown leaves the consumer anywhere between two positions.
static void check_ack(const answer *got, json consumer) {
    life *world = got->life;
    int64_t seq = stamp_of(MEMBER(consumer, "cursor"), DT_CURSOR_MARK).number;
    CHECK(seq >= world->acknowledged && seq >= got->request->after.number, KEPT,
          "the consumer was at %" PRId64, world->acknowledged);
    CHECK(!world->has_consumer || seq <= world->acknowledged_at_most, "a consumer misses nothing",
          "it has moved past what was acknowledged");
    world->has_consumer = true;
    world->acknowledged = seq;
    world->acknowledged_at_most = larger(world->acknowledged_at_most, seq);
}

static void check_new_consumer(const answer *got, json consumer) {
    const dt_stamp *asked = &got->request->after;
    if (got->call->call.status == 201 && asked->term && !is_true(MEMBER(got->body, "repeat"))) {
        CHECK(stamp_of(MEMBER(consumer, "cursor"), DT_CURSOR_MARK).number == asked->number,
              "a consumer misses nothing", "it does not start at %" PRId64, asked->number);
        tally->consumers_from_history += asked->number < got->seq;
    }
}

static void check_grants(const answer *got) {
    json events = MEMBER(got->body, "events");
    CHECK((events->count > 1) == (integer_of(MEMBER(got->body, "backlog")) > 0),
          "a consumer misses nothing", "its backlog does not match its events");
    reader who = {DT_ROLE_SERVER, .only_grants = true, .life = got->life, .seq = got->seq};
    if (events->count > 1) {
        who.seq = integer_of(MEMBER(events + 1, "seq")) - 1;
    }
    if (!got->request->consumer && got->call->life == got->life && got->call->had_consumer) {
        CHECK(who.seq >= got->call->acknowledged, KEPT, "an acknowledged commit has come again");
        who.seq =
            who.seq < got->life->acknowledged_at_most ? who.seq : got->life->acknowledged_at_most;
    }
    EACH_ELEMENT (event, events) {
        take_event(&who, event);
        tally->grants_read++;
    }
    // With none, it is owed nothing that was on disk when it asked.
    bool is_owed_all = events->count == 1 && got->call->life == got->life;
    take_cursor(&who, larger(got->seq, is_owed_all ? got->call->head : 0));
    if (!got->request->consumer) {
        sim.places[got->request->world].consumed =
            stamp_of(MEMBER(got->body, "cursor"), DT_CURSOR_MARK);
    }
}

static void check_poll(const answer *got, reader who, dt_stamp after) {
    if (is_true(MEMBER(got->body, "reset"))) {
        check_cannot_replay(after, got->life);
        return;
    }
    CHECK(life_of_term(after.term) == got->life, "a foreign cursor is refused", "it was replayed");
    who.life = got->life;
    who.seq = after.number;
    EACH_ELEMENT (event, MEMBER(got->body, "events")) {
        take_event(&who, event);
        tally->polled_events++;
    }
    take_cursor(&who, got->seq);
}

static void check_content(const answer *got) {
    const request *sent = got->request;
    tally->ops[sent->op]++;
    if (MEMBER(got->body, "object")) {
        check_object(got, MEMBER(got->body, "object"));
    }
    check_outcome(got);
    if (sent->op == DT_OP_LIST) {
        EACH_ELEMENT (object, MEMBER(got->body, "objects")) {
            check_object(got, object);
        }
    } else if (sent->op == DT_OP_GET_ACTOR) {
        check_actor(got, MEMBER(got->body, "actor"));
    } else if (sent->op == DT_OP_DISCONNECT || sent->op == DT_OP_LEAVE ||
               sent->op == DT_OP_REVOKE) {
        if (got->is_exact && !is_true(MEMBER(got->body, "repeat"))) {
            check_has_let_go(got->life, got->seq, sent->who.actor);
        }
    } else if (sent->op == DT_OP_ACK) {
        check_new_consumer(got, MEMBER(got->body, "consumer"));
        if (!sent->consumer) {
            check_ack(got, MEMBER(got->body, "consumer"));
        }
    } else if (sent->op == DT_OP_READ_CONSUMER) {
        check_grants(got);
    } else if (sent->op == DT_OP_EVENTS) {
        check_poll(got, sent->who, sent->after);
    }
}

// Nothing that was there all along may be reported missing.
static void check_problem(const call *done, const request *sent, json problem) {
    dt_error error = (dt_error)word_of(MEMBER(problem, "code"), &dt_error_names);
    const place *at = &sim.places[sent->world];
    life *world = done->life == at->life && !at->deletions ? done->life : NULL;
    int status = dt_error_rows[error].status;
    tally->unavailable += status == 503;
    CHECK(status != 503 || !sim.is_fault_free, "the service makes progress", "nothing has failed");
    if (is_about_a_place(sent, problem)) {
        return;
    }
    CHECK(sent->is_wrong || (status != 400 && status != 401 && status != 422) ||
              (sent->op == DT_OP_SET &&
               (error == DT_ERROR_UNKNOWN_FIELD || error == DT_ERROR_OUT_OF_BOUNDS)),
          "a sound request is understood", "%s was refused", dt_name(&dt_op_names, sent->op));
    if (!world) {
        return;
    }
    CHECK(error != DT_ERROR_UNKNOWN_WORLD, KEPT, "the world is on disk");
    CHECK(error != DT_ERROR_UNKNOWN_CONSUMER || sent->consumer || !done->had_consumer, KEPT,
          "the consumer was created");
    CHECK(error != DT_ERROR_UNKNOWN_OBJECT || world->latest[sent->object] > done->head ||
              !standing_at(world, sent->object, world->head)->exists,
          KEPT, "the object is on disk");
}

static void place_in_history(answer *got) {
    dt_stamp cursor = stamp_of(MEMBER(got->body, "cursor"), DT_CURSOR_MARK);
    got->life = life_at(cursor);
    got->seq = cursor.number;
    got->earliest = got->latest = integer_of(MEMBER(got->body, "now"));
}

static void check_batch(const call *done, const answer *whole) {
    size_t count = 0;
    EACH_ELEMENT (result, MEMBER(whole->body, "results")) {
        CHECK(count < done->count, "a call is answered once", "a batch has too many results");
        answer got = *whole;
        got.request = done->requests[count++];
        got.body = result;
        got.earliest = done->life == got.life ? done->not_before : 0;
        got.is_exact = MEMBER(result, "cursor") != NULL;
        if (MEMBER(result, "error")) {
            check_problem(done, got.request, MEMBER(result, "error"));
            continue;
        }
        if (got.is_exact) {
            place_in_history(&got);
        }
        check_content(&got);
    }
    CHECK(count == done->count, "a call is answered once", "a batch has too few results");
    tally->ops[DT_OP_BATCH]++;
    if (done->after.term) {
        check_poll(whole, done->who, done->after);
    }
}

// A manual clock is state like any other. Events come with the time of their own reading.
static void check_clock(const answer *got) {
    life *world = got->life;
    if (world->is_manual && !dt_call_may_wait(&got->call->call) &&
        !(got->call->by == BY_BATCH && got->call->after.term)) {
        CHECK(got->latest >= world->told_now, KEPT, "the clock was at %" PRId64, world->told_now);
        world->told_now = got->latest;
    }
}

void check_answer(call *done) {
    request *sent = done->requests[0];
    dt_bytes text = dt_buffer_bytes(&done->call.answer);
    // With no memory for the words, the status is all there is.
    if (done->call.status == 101 || (done->call.status == 503 && done->call.answer.failed)) {
        tally->ops[DT_OP_STREAM] += done->call.status == 101;
        return;
    }
    if (check_revocation(done)) {
        return;
    }
    answer got = {done, sent, read_json(text), .is_exact = true};
    json error = MEMBER(got.body, "error");
    if (done->call.status >= 400 || error) {
        check_problem(done, sent, error ? error : got.body);
        return;
    }
    if (sent->op == DT_OP_EXPORT) {
        keep_export(text);
    } else if (sent->op == DT_OP_COMMITS) {
        check_search(done, got.body);
    } else if (sent->op == DT_OP_DELETE_WORLD) {
        CHECK(!done->life || sim.places[sent->world].life != done->life, KEPT,
              "the world is still on disk");
    }
    if (!MEMBER(got.body, "cursor")) {
        CHECK(dt_op_is(sent->op, DT_OP_ROUTE_ONLY) || sent->op == DT_OP_TIME,
              "answers are well formed", "there is no cursor");
        tally->ops[sent->op]++;
        return;
    }
    place_in_history(&got);
    check_clock(&got);
    if (done->by == BY_BATCH) {
        check_batch(done, &got);
    } else {
        check_content(&got);
    }
}
