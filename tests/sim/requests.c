// Making up requests. Most follow from what the ledger shows, so that runs get far and callers
// race.
#include "api/document.h"
#include "api/json.h"
#include "callers.h"

#include <stdarg.h>
#include <stdio.h>

static request requests[REQUESTS_KEPT];
static int64_t made;
static int strangers;
static dt_buffer exported;
// Each regular's last press that had an id.
static int64_t last_press[REGULARS_MAX];

request *blank_request(int world, dt_op op) {
    request *new;
    while ((new = &requests[++made % REQUESTS_KEPT])->calls) {
    }
    dt_buffer body = new->body;
    dt_buffer_clear(&body);
    memset(new, 0, offsetof(request, parameters));
    new->op = op;
    new->world = world;
    new->who = (reader){.role = DT_ROLE_SERVER, .actor = -1};
    new->object = new->consumer = -1;
    new->body = body;
    return new;
}

request *recent_request(int count) {
    int64_t number = made - below(count);
    return number > 0 && requests[number % REQUESTS_KEPT].op != DT_OP_STREAM
               ? &requests[number % REQUESTS_KEPT]
               : NULL;
}

static char *next_parameter(request *to, const char *name) {
    to->parameters[to->parameter_count].name = name;
    return to->parameters[to->parameter_count++].value;
}

void add_parameter(request *to, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(next_parameter(to, name), PARAMETER_BYTES, format, arguments);
    va_end(arguments);
}

static void add_stamp(request *to, const char *name, dt_stamp stamp, char mark) {
    char *value = next_parameter(to, name);
    value[dt_stamp_write(value, stamp, mark)] = '\0';
}

void add_cursor(request *to, const char *name, dt_stamp cursor) {
    to->after = cursor;
    add_stamp(to, name, cursor, DT_CURSOR_MARK);
}

// `letter` is 0 for a set of event types.
static void add_set(request *to, const char *name, uint64_t bits, char letter) {
    char *value = bits ? next_parameter(to, name) : NULL;
    for (int i = 0, size = 0; i < 64; i++) {
        if (has_bit(bits, i)) {
            size_t room = (size_t)(PARAMETER_BYTES - size);
            size += letter ? snprintf(value + size, room, "%s%c%d", size ? "," : "", letter, i)
                           : snprintf(value + size, room, "%s%s", size ? "," : "",
                                      dt_name(&dt_event_type_names, i));
        }
    }
}

void add_filter(request *to) {
    add_set(to, "types", to->who.types, 0);
    add_set(to, "objects", to->who.objects, 'o');
    add_set(to, "tags", to->who.zones, 'z');
}

static void add_id(request *to, const char *name, char letter, int64_t number) {
    char digits[24];
    size_t count = 0;
    do {
        digits[count++] = (char)('0' + number % 10);
    } while (number /= 10);
    char *value = next_parameter(to, name);
    for (*value++ = letter; count;) {
        *value++ = digits[--count];
    }
    *value = '\0';
}

static life *life_of(const request *new) {
    return sim.places[new->world].life;
}

// Up to `reach` before the present. Now and then it is from another world.
static dt_stamp some_cursor(const request *new, int64_t reach) {
    life *world = one_in(30) ? sim.places[below(sim.world_count)].life : life_of(new);
    return world ? (dt_stamp){latest_term(world), larger(world->head - below(reach), 0)}
                 : (dt_stamp){1, 1};
}

static bool is_server(const request *new) {
    return new->who.role == DT_ROLE_SERVER;
}

static void name_object(request *new, int object) {
    subject = new->object = object;
    add_id(new, "object", 'o', object);
}

// A few are hot, and a few are in no document.
static int some_object(void) {
    return below(one_in(2) ? LOOT_COUNT + 3 : sim.object_count + one_in(4) * 2);
}

static const run_story *run_of(const request *new, int64_t *number) {
    *number = life_of(new) ? story_of_actor(life_of(new), new->who.actor)->latest_run : 0;
    return *number ? story_of_run(life_of(new), *number) : NULL;
}

// For a server, looks for an actor who is in the middle of something.
static const run_story *find_run(request *new, int64_t *number) {
    const run_story *run = run_of(new, number);
    for (int tries = 0; tries < 3 && is_server(new) && (!run || run->ended); tries++) {
        new->who.actor = below(sim.actor_count);
        run = run_of(new, number);
    }
    return run;
}

static void name_actor(request *new) {
    if (is_server(new) || one_in(4)) {
        add_id(new, "actor", 'a', new->who.actor);
    }
}

static void make_press(request *new) {
    int64_t number;
    const run_story *run = run_of(new, &number);
    if (is_server(new) && one_in(6)) {
        new->who.actor = REGULARS_MAX + strangers++;
        new->has_receipt = true;
        run = NULL;
    } else if (new->has_receipt) {
        last_press[new->who.actor] = made;
    }
    name_object(new, run && !run->ended && !one_in(4) ? run->object : some_object());
    name_actor(new);
    say(&new->body, is_server(new) ? "?20(,'pose':<pose>)" : "?90(,'pose':<pose>)");
    say(&new->body, "?30(,'input':~2)");
    if (one_in(4)) {
        say(&new->body,
            is_server(new) && one_in(2)
                ? "(,'tags':['t~3']|,'tags':['t~3']|,'blocked':[<self>]|,'override':{<other>})"
                : "(,'command':('use'|'use'|'alt')|,'point':('left'|'right')"
                  "|,'ifSerial':1~9|?20(,'layout':'old'))");
    }
}

static void make_run_call(request *new) {
    int64_t number;
    const run_story *run = find_run(new, &number);
    name_object(new, run ? run->object : some_object());
    if (run && one_in(3)) {
        add_stamp(new, "run", (dt_stamp){run->term, number}, DT_RUN_MARK);
    } else if (new->op == DT_OP_CANCEL && one_in(4)) {
        add_id(new, "press", 'r', one_in(4) ? made + 1 : last_press[new->who.actor]);
    }
    name_actor(new);
    say(&new->body, "?10(,'pose':<pose>)");
    if (new->op == DT_OP_CANCEL) {
        say(&new->body, "?40(,'reason':('released'|'interrupted'|'cancelled_by_ability'"
                        "|'approach_superseded'))");
    }
}

static void make_get_run(request *new) {
    int64_t number;
    const run_story *run = find_run(new, &number);
    add_stamp(new, "run", (dt_stamp){run ? run->term : 1, run ? number : 1}, DT_RUN_MARK);
}

static void make_object_call(request *new) {
    name_object(new, new->op == DT_OP_REMOVE ? below(sim.object_count + 2) : some_object());
    // Bringing back what has gone keeps the world from emptying.
    for (int tries = 0; new->op == DT_OP_SPAWN &&life_of(new) && tries < 4; tries++) {
        if (standing_at(life_of(new), new->object, INT64_MAX)->exists) {
            new->parameter_count = 0;
            name_object(new, some_object());
        }
    }
}

static void make_surface_call(request *new) {
    name_object(new, some_object());
    name_actor(new);
}

static void make_actor_call(request *new) {
    int64_t number;
    const run_story *run = run_of(new, &number);
    subject = run && !run->ended ? run->object : some_object();
    add_id(new, "actor", 'a', new->who.actor);
    if (new->op == DT_OP_ACTOR && is_server(new) && one_in(3)) {
        say(&new->body, "(,'tags':[?70('t~3')]|,'addTags':['t~3','t~3']|,'removeTags':['t~3']"
                        "|,('counts'|'addCounts'):[{'tag':'t~3','count':~70}])");
    } else if (new->op == DT_OP_ACTOR) {
        say(&new->body, ",'pose':<pose>");
        new->has_receipt = false;
    } else if (new->op == DT_OP_FOCUS && is_server(new)) {
        say(&new->body, "?20(,'explain':true|,'profile':<profile>|,'blocked':[<self>])");
    }
}

static void make_consumer_call(request *new) {
    new->consumer = new->op == DT_OP_DELETE_CONSUMER || one_in(4);
    add_id(new, "consumer", 'c', new->consumer);
    dt_stamp consumed = sim.places[new->world].consumed;
    if (new->op == DT_OP_ACK && !one_in(8)) {
        add_cursor(new, "cursor", consumed.term && !one_in(10) ? consumed : some_cursor(new, 50));
    } else if (new->op == DT_OP_READ_CONSUMER) {
        new->who.only_grants = true;
        add_parameter(new, "waitMs", "%d", (int)PICK(0, 0, 500));
        add_parameter(new, "limit", "%d", (int)PICK(1, 3, 50));
    } else if (new->op == DT_OP_DELETE_CONSUMER && one_in(2)) {
        add_parameter(new, "force", "true");
    }
}

static void make_poll(request *new) {
    choose_filter(&new->who);
    new->who.types &= ~(1U << DT_EVENT_REFUSED);
    add_filter(new);
    add_cursor(new, "after", some_cursor(new, PICK(1, 1, 10, 10, 1000)));
    add_parameter(new, "waitMs", "%d", (int)PICK(0, 0, 50, 2000));
    add_parameter(new, "limit", "%d", (int)PICK(1, 5, 20));
}

void choose_way_to_apply(request *apply) {
    if (one_in(4)) {
        add_parameter(apply, "requestId", DT_FILE_REQUEST_ID);
    } else if (one_in(2)) {
        add_parameter(apply, "prune", "true");
    }
}

static void make_document(request *new) {
    dt_buffer_clear(&new->body);
    if (!life_of(new) && exported.size && !one_in(4)) {
        dt_buffer_add_bytes(&new->body, dt_buffer_bytes(&exported));
        tally->exports_sent++;
    } else {
        sim.edition = one_in(3) ? draw() : sim.edition;
        say(&new->body, life_of(new) && !one_in(10) ? "<revision>" : "<document>");
    }
    if (new->op == DT_OP_APPLY) {
        choose_way_to_apply(new);
    }
}

static void make_advance(request *new) {
    new->advance_ms = below(PICK(1, 100, 100, 400, 2000));
    dt_json_integer(DT_KEY(&new->body, "advanceMs"), new->advance_ms);
}

static void make_deletion(request *new) {
    if ((new->is_forced = one_in(2))) {
        add_parameter(new, "force", "true");
    }
}

static void make_blocker_call(request *new) {
    add_id(new, "blocker", 'b', below(4));
}

static void make_mesh_call(request *new) {
    add_id(new, "mesh", 'm', below(2));
}

static void make_search(request *new) {
    if (one_in(2)) {
        name_object(new, some_object());
    } else {
        add_id(new, "actor", 'a', new->who.actor);
    }
    add_parameter(new, "limit", "%d", (int)PICK(1, 5, 50));
}

// Apart from a stream there is no filter to change.
static void make_stray_filter(request *new) {
    new->is_wrong = true;
}

typedef struct habit {
    int weight; // In 10,000.
    bool writes;
    void (*make)(request *new);
    const char *members;
} habit;

static const habit habits[DT_OPS_COUNT] = {
    [DT_OP_PRESS] = {4560, true, make_press},
    [DT_OP_CANCEL] = {500, true, make_run_call},
    [DT_OP_COMMIT] = {650, true, make_run_call},
    [DT_OP_ARRIVE] = {350, true, make_run_call},
    [DT_OP_RENEW] = {150, true, make_run_call},
    [DT_OP_SET] = {500, true, make_object_call,
                   "(,'enabled':true|,'enabled':true,'value':0|,'value':<value>|,'locked':false"
                   "|,'open':true,'locked':true|,'enabled':(true|false))?5(,'ifSerial':1~9)"},
    [DT_OP_GET] = {150, false, make_object_call},
    [DT_OP_LIST] = {30, false, NULL, "?50(,'tag':'z~3')?50(,'after':<any>),'limit':(1|5|20)"},
    [DT_OP_SPAWN] = {80, true, make_object_call,
                     ",<definition>?20(,'once':true|,'paidBy':{'actor':'a~3','cost':<cost>})"},
    [DT_OP_REMOVE] = {25, true, make_object_call},
    [DT_OP_GET_ACTOR] = {100, false, make_actor_call},
    [DT_OP_ACTOR] = {900, true, make_actor_call},
    [DT_OP_LEAVE] = {50, true, make_actor_call},
    [DT_OP_FOCUS] = {200, false, make_actor_call,
                     "?80(,'pose':<pose>)?10(,'page':2|,'candidates':[<self>,<any>])"},
    [DT_OP_GET_RUN] = {150, false, make_get_run},
    [DT_OP_ACK] = {200, true, make_consumer_call},
    [DT_OP_ADVANCE] = {500, true, make_advance},
    [DT_OP_TIME] = {50},
    [DT_OP_READ_CONSUMER] = {200, false, make_consumer_call},
    [DT_OP_DELETE_CONSUMER] = {15, false, make_consumer_call},
    [DT_OP_GET_WORLD] = {20},
    [DT_OP_APPLY] = {10, false, make_document},
    [DT_OP_DELETE_WORLD] = {3, false, make_deletion},
    [DT_OP_EXPORT] = {15},
    [DT_OP_EVENTS] = {130, false, make_poll},
    [DT_OP_TOKENS] = {10, false, NULL, "(,'role':'viewer'|,'actor':'a0')?50(,'ttlMs':<ms>)"},
    [DT_OP_STATS] = {10},
    [DT_OP_WORLDS] = {10},
    [DT_OP_CHECK] = {2, false, make_document},
    [DT_OP_DISCONNECT] = {50, true, make_actor_call},
    [DT_OP_PUT_BLOCKER] = {40, true, make_blocker_call, "<blocker>"},
    [DT_OP_REMOVE_BLOCKER] = {20, true, make_blocker_call},
    [DT_OP_GET_MESH] = {15, false, make_mesh_call},
    [DT_OP_FIRE] = {20, true, make_object_call, "?50(,'actor':'a~3')"},
    [DT_OP_FILTER] = {5, false, make_stray_filter},
    [DT_OP_MOVE] = {150, true, make_object_call,
                    "(<destination><ownParent>|<destination><ownParent>|<ownParent>"
                    "|,'detach':true|,'carrier':'a~2')"},
    [DT_OP_CLOSE] = {5, true},
    [DT_OP_OPEN] = {70, true},
    [DT_OP_REVOKE] = {10, true, make_actor_call},
    [DT_OP_COMMITS] = {20, false, make_search},
    [DT_OP_ALL_COMMITS] = {5, false, make_search},
    [DT_OP_SURFACE] = {20, false, make_surface_call, "?20(,'page':2)"},
};

static dt_op choose_op(int world, const request *like) {
    const life *present = sim.places[world].life;
    if (!like && !present && one_in(8)) {
        return DT_OP_APPLY;
    }
    for (;;) {
        dt_op op = 0;
        for (int left = below(10000); (left -= habits[op].weight) >= 0 && op + 1 < DT_OPS_COUNT;) {
            op++;
        }
        bool is_costly = habits[op].make == make_document && !one_in(sim.object_count / 16 + 1);
        bool is_futile = op == DT_OP_ADVANCE && present && !present->is_manual && !one_in(50);
        if (!is_costly && !is_futile && (!like || !dt_op_is(op, DT_OP_ROUTE_ONLY))) {
            return op;
        }
    }
}

static void choose_caller(request *new, const request *like) {
    new->who.actor = below(sim.actor_count);
    dt_role role = (dt_role)PICK(DT_ROLE_PLAYER, DT_ROLE_PLAYER, DT_ROLE_VIEWER);
    if (like) {
        new->who.role = like->who.role;
        new->who.actor = is_server(new) ? new->who.actor : like->who.actor;
    } else if (one_in(has_bit(dt_operations[new->op].roles, role) ? 3 : 200)) {
        new->who.role = role;
    }
}

request *random_request(int world, const request *like) {
    request *new = blank_request(world, choose_op(world, like));
    const habit *usual = &habits[new->op];
    choose_caller(new, like);
    new->has_receipt = usual->writes &&one_in(2);
    say(&new->body, "{");
    if (usual->make) {
        usual->make(new);
    }
    if (usual->make == make_document) {
        return new;
    }
    if (usual->members) {
        say(&new->body, usual->members);
    }
    if (new->has_receipt) {
        add_id(new, "requestId", 'r', made);
    }
    if (one_in(300)) {
        new->is_wrong = true;
        say(&new->body, "(,'colour':1|,'pose':7|,'limit':-1)");
    }
    say(&new->body, "}");
    return new;
}

void keep_export(dt_bytes document) {
    dt_buffer_clear(&exported);
    dt_buffer_add_bytes(&exported, document);
}

dt_bytes last_export(void) {
    return dt_buffer_bytes(&exported);
}

void free_requests(void) {
    for (size_t i = 0; i < REQUESTS_KEPT; i++) {
        dt_buffer_free(&requests[i].body);
    }
    dt_buffer_free(&exported);
    memset(requests, 0, sizeof requests);
    memset(last_press, 0, sizeof last_press);
    made = strangers = 0;
}
