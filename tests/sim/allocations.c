// Fails each allocation of a script in turn, first alone and then with all that follow it. The
// caller retries a 503. Besides every check of the simulator, the history, the answers and the
// final export must be those of a run with no failure, or with a plain restart at that step.
#include "callers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { NEVER = -1, TRIES_MAX = 20, PAUSE_MS = 100, FOLLOWERS = 4 };

// In place of an operation.
enum { CRASH = DT_OPS_COUNT, STOP };

typedef struct step {
    int64_t op;
    const char *body;
    transport by;
    int object; // Plus one, if it names one.
    int64_t actor;
} step;

#define ON(object_number) .object = ((object_number) + 1)

#define WORLD(hold) \
    "{'settings':{'clock':'manual','detection':{'coneDegrees':360}},'custom':{'map':1}," \
    "'presets':[{'id':'p0','extends':'door','holdMs':" hold ",'autoCloseMs':500}]," \
    "'meshes':[{'id':'m0','vertices':[0,0,0,0,'9',0,0,0," hold "],'triangles':[0,1,2]}]," \
    "'blockers':[{'id':'b0','center':[900,0,0],'size':[9,9,9],'object':'o3'}," \
    "{'id':'b1','center':[800,0,0],'mesh':'m0'}],'objects':[" \
    "{'id':'o0','preset':'pickup','item':'gold','respawnMs':400,'tags':['z0'],'position':[0,0,0]}" \
    "," \
    "{'id':'o1','preset':'pickup','item':'gem','mode':'destroy','claim':'queue'," \
    "'payload':{'kind':'manual'}}," \
    "{'id':'o3','preset':'p0','position':[50,0,0],'tags':['z1','g0'],'travelMs':50,'range':9999}," \
    "{'id':'o4','preset':'lever','cooldownMs':90,'cooldownPerActor':true,'effects':[" \
    "{'do':'add_tag','tag':'t0'},{'on':'changed','do':'lock','targetTag':'g0','afterMs':30}," \
    "{'do':'disable','target':'o5','command':'alt'}]}," \
    "{'id':'o5','preset':'toggle','commands':[{'id':'use','holdMs':100,'coop':{'onRelease':'keep'" \
    "}}," \
    "{'id':'alt','requires':{'tag':'t1'},'variants':[{'when':{'tag':'t0'},'taps':2}]}]}," \
    "{'id':'o6','preset':'instant','approach':{'spot':[0,9,0]},'payload':{'kind':'delay'}}" \
    ",{'id':'o9','preset':'zone','position':[9,0,0],'area':{'radius':5}," \
    "'effects':[{'on':'left','do':'add_tag','tag':'t2'}]}" \
    "],'actors':[{'id':'a3','tags':['t1']}]}"

static const step script[] = {
    {DT_OP_APPLY, WORLD("200")},
    {DT_OP_ACK},
    {DT_OP_PRESS, "{'pose':{'position':[9,0,0]}}", ON(0)},
    {DT_OP_PRESS, "{}", BY_SOCKET, ON(0), .actor = 1},
    {DT_OP_PRESS, "{}", BY_BATCH, ON(1), .actor = 1},
    {DT_OP_PRESS, "{}", ON(1), .actor = 2},
    {DT_OP_RENEW, "{}", ON(1), .actor = 1},
    {DT_OP_PRESS, "{'tags':['t2'],'override':{'cooldownMs':70}}", ON(4)},
    {DT_OP_FOCUS, "{'explain':true}"},
    {DT_OP_PRESS, "{}", ON(3)},
    {DT_OP_ADVANCE, "{'advanceMs':300}"},
    {CRASH},
    {DT_OP_COMMIT, "{}", BY_SOCKET, ON(1), .actor = 1},
    {DT_OP_PRESS, "{}", ON(5)},
    {DT_OP_PRESS, "{}", ON(5), .actor = 3},
    {DT_OP_ADVANCE, "{'advanceMs':50}"},
    {DT_OP_CANCEL, "{}", ON(5), .actor = 3},
    {DT_OP_PRESS, "{}", ON(5), .actor = 4},
    {DT_OP_PRESS, "{}", ON(6), .actor = 5},
    {DT_OP_ARRIVE, "{}", ON(6), .actor = 5},
    {DT_OP_ADVANCE, "{'advanceMs':600}"},
    {DT_OP_READ_CONSUMER},
    {DT_OP_EVENTS},
    {DT_OP_ACK},
    {DT_OP_SPAWN,
     "{'preset':'p0','tags':['z0','z2'],'range':1,'custom':[1],'position':[1,2,3],'points':["
     "{'id':'left','position':[1,2,3]},{'id':'right','position':[4,5,6]}],'commands':["
     "{'id':'use','approach':{'spot':[1,2,3],'facing':[0,1,0]},'requires':{'object':'o4'}},"
     "{'id':'alt','payload':{'kind':'montage','durationMs':9},'effects':[{'do':'open',"
     "'target':'o3'},{'do':'set','value':3,'target':'o7'}]}]}",
     ON(7)},
    {DT_OP_SPAWN, "{'preset':'pickup','item':'key','state':{'value':1}}", BY_SOCKET, ON(7)},
    {DT_OP_SET, "{'locked':false,'open':true}", ON(3)},
    {DT_OP_ACTOR, "{'addTags':['t1','t2'],'pose':{'position':[1,1,1]}}", .actor = 1},
    {DT_OP_GET, NULL, ON(5)},
    {DT_OP_GET_ACTOR, .actor = 1},
    {DT_OP_LIST},
    {DT_OP_REMOVE_BLOCKER},
    {DT_OP_PUT_BLOCKER, "{'mesh':'m0','center':[700,0,0],'object':'none'}"},
    {DT_OP_GET_MESH},
    {DT_OP_CHECK, WORLD("-1")},
    {DT_OP_APPLY, WORLD("300")},
    {DT_OP_REMOVE, NULL, ON(4)},
    {DT_OP_DISCONNECT, .actor = 1},
    {DT_OP_LEAVE, .actor = 1},
    {DT_OP_TOKENS},
    {DT_OP_GET_WORLD},
    {DT_OP_STATS},
    {DT_OP_WORLDS},
    {STOP},
    {DT_OP_ADVANCE, "{'advanceMs':1000}"},
    {DT_OP_SPAWN,
     "{'preset':'door','payload':{'kind':'manual'},'cooldownMs':9,'cooldownOnCancel':true,"
     "'effects':[{'on':'cancelled','do':'lock'},{'on':'cancelled','do':'add_tag','tag':'t0'}]}",
     ON(2)},
    {DT_OP_PRESS, "{'pose':{'position':[9,0,0]}}", ON(2), .actor = 2},
    {DT_OP_ACTOR, "{'counts':[{'tag':'t2','count':5}]}", .actor = 6},
    {DT_OP_SPAWN,
     "{'preset':'counter','cost':[{'tag':'t2','count':2}],'loot':[{'item':'gem'}],'effects':["
     "{'do':'fire'},{'on':'fired','do':'remove','pick':1}],"
     "'paidBy':{'actor':'a6','cost':[{'tag':'t2','count':2}]}}",
     ON(4)},
    {DT_OP_PRESS, "{}", ON(4), .actor = 6},
    {DT_OP_SPAWN,
     "{'preset':'toggle','tags':['z0','z1'],'position':[1,2,3],'points':["
     "{'id':'left','position':[1,2,3]},{'id':'right','position':[4,5,6]}]}",
     ON(7)},
    {DT_OP_ACTOR, "{'pose':{'position':[0,0,0]}}", .actor = 7},
    {DT_OP_MOVE, "{'carrier':'a7'}", ON(7)},
    {DT_OP_MOVE, "{'position':[50,0,0]}", ON(7)},
    {DT_OP_EXPORT},
    {DT_OP_DELETE_WORLD},
};

enum { STEP_COUNT = DT_COUNT(script) };

static int64_t failures_before;

// Memory comes back once the service has had to do without.
static void wait_a_little(void) {
    run_for(PAUSE_MS);
    if (tally->failed_allocations > failures_before) {
        allocator.until_failure = 0;
    }
}

static request *request_for(const step *next) {
    request *new = blank_request(0, (dt_op)next->op);
    const dt_shape shape = *dt_request_shape(new->op);
    say(&new->body, next->body ? next->body : "");
    new->who.actor = (int)next->actor;
    new->is_forced = new->op == DT_OP_DELETE_WORLD;
    if (next->object) {
        add_parameter(new, "object", "o%d", new->object = next->object - 1);
    }
    // Where there may be a view, an actor would be its centre.
    if (dt_shape_has(&shape, &shape.fields[DT_REQUEST_ACTOR - 1]) &&
        !dt_shape_has(&shape, &shape.fields[DT_REQUEST_WITHIN - 1])) {
        add_parameter(new, "actor", "a%d", new->who.actor);
    }
    if (dt_shape_has(&shape, &shape.fields[DT_REQUEST_BLOCKER - 1])) {
        add_parameter(new, "blocker", "b0");
    } else if (new->op == DT_OP_GET_MESH) {
        add_parameter(new, "mesh", "m0");
    }
    if (new->op == DT_OP_ACK || new->op == DT_OP_READ_CONSUMER) {
        add_parameter(new, "consumer", "c%d", new->consumer = 0);
    }
    if (new->op == DT_OP_ACK && sim.places[0].consumed.term) {
        add_cursor(new, "cursor", sim.places[0].consumed);
    } else if (new->op == DT_OP_EVENTS) {
        add_cursor(new, "after", (dt_stamp){latest_term(sim.places[0].life), 0});
    } else if (new->op == DT_OP_APPLY || new->is_forced) {
        add_parameter(new, new->is_forced ? "force" : "prune", "true");
    }
    add_parameter(new, "requestId", "r%d", (int)(next - script));
    return new;
}

static dt_bytes word_after(dt_bytes text, dt_bytes key) {
    const char *at = memmem(text.data, text.size, key.data, key.size);
    return at ? (dt_bytes){at + key.size, strcspn(at + key.size, "\"")} : (dt_bytes){0};
}

// Returns what of the answer every run must agree on.
static dt_bytes perform(const step *next) {
    request *asking = request_for(next);
    for (int tries = 0; tries < TRIES_MAX; tries++) {
        const dt_call *sent = &send_requests(&asking, 1, next->by, NULL)->call;
        for (int waits = 0; !waits || asking->calls; waits++) {
            CHECK(waits < TRIES_MAX, "a call is answered once", "one never was");
            wait_a_little();
        }
        dt_bytes text = dt_buffer_bytes(&sent->answer);
        dt_bytes code = text.size ? word_after(text, DT_LITERAL("urn:detent:error:")) : text;
        if (sent->status == 503 || dt_bytes_equal(code, DT_LITERAL("unavailable"))) {
            continue;
        }
        if (asking->is_forced || asking->op == DT_OP_EXPORT || asking->op == DT_OP_CHECK) {
            return asking->is_forced ? (dt_bytes){0} : text;
        }
        return code.size ? code : word_after(text, DT_LITERAL("\"outcome\":\""));
    }
    violated("the service recovers by itself", "step %d is always refused", (int)(next - script));
}

typedef struct result {
    uint64_t digest;
    int failed_step;
    int64_t allocations;
} result;

static void look_around(void) {
    for (int i = 0; i < FOLLOWERS; i++) {
        hurry_follower(i);
    }
    wait_a_little();
}

// With `failing` 0, it counts the allocations.
static result play(int64_t failing, bool stays_empty, int restart_before) {
    result got = {.failed_step = NEVER};
    begin_simulation(1);
    sim.object_count = 8;
    sim.actor_count = 2;
    sim.limits.checkpoint_bytes = 256;
    sim.limits.retry_window_ms = 100;
    failures_before = tally->failed_allocations;
    allocator.until_failure = failing ? failing : INT64_MAX;
    allocator.stays_empty = stays_empty;
    crash_and_restart(0);
    const life *world = NULL;
    for (int i = 0; i < STEP_COUNT; i++) {
        TRACE("step %d", i);
        if (i == restart_before) {
            crash_and_restart(0);
        }
        world = world ? world : sim.places[0].life;
        if (script[i].op < CRASH) {
            got.digest = dt_hash(perform(&script[i]), got.digest);
        } else {
            (script[i].op == CRASH ? crash_and_restart : stop_and_restart)(0);
        }
        look_around();
        if (got.failed_step == NEVER && tally->failed_allocations > failures_before) {
            got.failed_step = i;
            look_around();
            check_followers_are_level();
            CHECK(audit(0) >= 0, "the service recovers by itself", "the world is not served");
        }
    }
    CHECK(world && !sim.places[0].life, "nothing acknowledged is undone", "the world was deleted");
    got.digest += world->digest;
    got.allocations = INT64_MAX - allocator.until_failure;
    end_simulation();
    return got;
}

int main(int argc, char **argv) {
    result plain = play(0, false, NEVER);
    CHECK(tally->checkpoints && tally->binary_changes && tally->pushed_events && tally->resumes &&
              tally->grants_read && tally->group_commits,
          "simulator", "the script has stopped reaching a part of the service");
    uint64_t restarted[STEP_COUNT + 1];
    for (int i = 0; i <= STEP_COUNT; i++) {
        restarted[i] = play(0, false, i).digest;
    }
    // With a number, it traces that one case.
    is_tracing = argc > 1;
    int64_t first = is_tracing ? strtoll(argv[1], NULL, 10) : 0;
    for (int64_t index = first; index < (is_tracing ? first + 1 : plain.allocations * 2); index++) {
        (void)snprintf(replay_hint, sizeof replay_hint, "To replay: %s %" PRId64, argv[0], index);
        result got = play(index / 2 + 1, index % 2, NEVER);
        CHECK(got.failed_step != NEVER, "simulator", "the allocation was not reached");
        CHECK(got.digest == plain.digest || got.digest == restarted[got.failed_step] ||
                  got.digest == restarted[got.failed_step + 1],
              "a request is whole or absent", "a failure in step %d changed the outcome",
              got.failed_step);
    }
    printf("Each of %" PRId64 " allocations in %d steps was failed, in both ways. No violation.\n",
           plain.allocations, STEP_COUNT);
    return 0;
}
