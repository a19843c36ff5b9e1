// The order of refusals. One press has every fault, and they are mended one at a time.
#include "blackbox.h"

typedef enum fault {
    CANCELLED_EARLY,
    COMMAND_DISABLED,
    PAYLOAD_INCOMPLETE,
    ACTOR_BUSY,
    NO_POSE,
    FAR,
    BLOCKED,
    LOCKED,
    UNQUALIFIED,
    COOLING,
    STALE,
    BACKLOG_FULL,
    CLAIMED,
    FAULT_COUNT,
} fault;

static const char *const refusals[FAULT_COUNT][2] = {
    {"already_cancelled", "Cancelled"},
    {"not_available", "Not available"},
    {"invalid_setup", "Not available"},
    {"actor_busy", "Busy"},
    {"no_pose", "Too far"},
    {"out_of_range", "Too far"},
    {"no_line_of_sight", "Blocked"},
    {"locked", "Locked"},
    {"requirement", "Not allowed"},
    {"cooldown", "Not ready"},
    {"stale", "Changed"},
    {"backlog_full", "Not available"},
    {"in_use", "In use"},
};

// Each fault from `first` on is present.
#define IF(fault, present, mended) (first <= (fault) ? (present) : (mended))

static client *world_with_faults(server *host, fault first) {
    client *world = world_from(
        host,
        "{'settings':{'clock':'manual','requirePose':true},'objects':["
        "{'id':'o','preset':'door','item':'i','position':[0,0,0],'locked':%s,'commands':["
        "{'id':'use','enabled':%s,'payload':{'kind':'%s'},'requires':{'tag':'ok'}},"
        "{'id':'lean','operates':false,'holdMs':9000}]},"
        "{'id':'valve','preset':'hold'},{'id':'coin','preset':'instant','item':'coin'},"
        "{'id':'chill','preset':'instant','effects':[{'do':'cooldown','ms':700,'target':'o'}]}]}",
        IF(LOCKED, "true", "false"), IF(COMMAND_DISABLED, "false", "true"),
        IF(PAYLOAD_INCOMPLETE, "montage", "none"));
    set_actor(world, "bob", "'pose':{'position':[0,0,0]}");
    expect(call(world, "PUT consumers/bank"), "{}");
    if (first <= CLAIMED) {
        expect_outcome(press(world, "o", "bob", "'command':'lean'"), "started");
    }
    if (first <= BACKLOG_FULL) {
        expect_committed(press(world, "coin", "cy"));
    }
    if (first <= COOLING) {
        expect_committed(press(world, "chill", "cy"));
    }
    if (first <= ACTOR_BUSY) {
        expect_outcome(press(world, "valve", "ada"), "started");
    }
    if (first <= CANCELLED_EARLY) {
        expect_refused(cancel(world, "o", "ada", "'press':'p'"), "no_run");
    }
    new_events(world);
    return world;
}

static const answer *press_with_faults(const client *world, fault first) {
    const char *pose = text(",'pose':{'position':[%s,0,0]}", IF(FAR, "999", "50"));
    return press(world, "o", "ada", "'command':'use','requestId':'p'%s%s%s%s",
                 IF(NO_POSE, "", pose), IF(BLOCKED, ",'blocked':['o']", ""),
                 IF(UNQUALIFIED, "", ",'tags':['ok']"), IF(STALE, ",'ifSerial':99", ""));
}

TEST(the_first_fault_wins_and_the_press_changes_nothing) {
    server *host = server_start(.flags = "--max-backlog 1");
    for (fault first = 0; first < FAULT_COUNT; first++) {
        trying("the faults from %s on", refusals[first][0]);
        client *world = world_with_faults(host, first);
        expect_status(press_with_faults(world, first), 200,
                      "{'outcome':'refused','reason':'%s','text':'%s','retryAfterMs':%s,"
                      "'item':null,'now':0,'cursor':'%s'}",
                      refusals[first][0], refusals[first][1], first == COOLING ? "700" : "null",
                      world->cursor);
        expect_story(world, "");
    }
    trying("no faults");
    expect_committed(press_with_faults(world_with_faults(host, FAULT_COUNT), FAULT_COUNT));
}

TEST(one_actor_cannot_work_two_machines) {
    client *world = world_with("{'id':'a','preset':'hold'},{'id':'b','preset':'hold'},"
                               "{'id':'c','preset':'instant'}");
    const char *run = expect_started(press(world, "a", "ada"));
    expect_refused(press(world, "b", "ada"), "actor_busy");
    expect_refused(press(world, "c", "ada"), "actor_busy");
    expect_stage(world, run, "input");
    advance(world, 1000);
    expect_outcome(press(world, "b", "ada"), "started");
}

TEST(a_disabled_object_is_not_available) {
    client *world = world_with("{'id':'o','preset':'door','locked':true,'enabled':false}");
    expect(press(world, "o", "ada"), "{'reason':'not_available','object':{'phase':'disabled'}}");
}

TEST(a_layout_from_before_a_redefinition_is_stale) {
    client *world = world_with("{'id':'o','preset':'instant','position':[100,0,0]}");
    const char *layout = string_at(
        call(world, "POST actors/ada/focus {'pose':{'position':[0,0,0]}}"), "surface.layout");
    expect_committed(press(world, "o", "ada", "'layout':'%s'", layout));
    expect(call(world, "PUT objects/o {'preset':'instant','position':[100,0,0],"
                       "'commands':[{'id':'detonate'}]}"),
           "{}");
    expect_refused(press(world, "o", "ada", "'layout':'%s'", layout), "stale");
}
