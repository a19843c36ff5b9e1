// Closing and opening a world, and revoking an actor's tokens.
#include "rules/handlers.h"
#include "rules/transaction.h"
#include "state/areas.h"
#include "state/collections.h"

// Those who stand in an area were refused while the world was closed.
static void offer_touches(dt_world *world) {
    DT_LIST_EACH (link, &world->occupants.list) {
        const dt_object *object = DT_CONTAINER(link, dt_occupant, named.link)->area->object;
        if (dt_design_of(object)->has_touch) {
            dt_review_area(world, object, DT_AREA_IS_FREE);
        }
    }
}

bool dt_decide_closure(dt_world *world, const dt_request *request, dt_result *result,
                       dt_problem *problem) {
    (void)result, (void)problem;
    bool closes = request->op == DT_OP_CLOSE;
    if (closes != world->is_closed) {
        dt_put(world, DT_RECORD_CLOSURE, &(dt_closure_record){closes});
        dt_emit_event(world, &(dt_event){.type = DT_EVENT_WORLD});
        if (!closes) {
            offer_touches(world);
        }
    }
    return true;
}

// A token that was minted since the last revocation bears a later millisecond than that, even if
// the clock has not moved. So this one is later too.
bool dt_decide_revoke(dt_world *world, const dt_request *request, dt_result *result,
                      dt_problem *problem) {
    dt_bytes actor = request->fields.actor;
    int64_t last_ms = dt_world_revoked_ms(world, actor);
    if (!last_ms && (int64_t)world->revocations.list.count >= world->limits->actors) {
        return dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                       "The world has already revoked %lld actors (--max-actors).",
                       (long long)world->limits->actors);
    }
    if (!dt_decide_disconnect(world, request, result, problem)) {
        return false;
    }
    dt_revocation_record record = {actor, last_ms + 1};
    dt_raise(&record.unix_ms, world->commons->unix_ms);
    dt_put(world, DT_RECORD_REVOCATION, &record);
    return true;
}
