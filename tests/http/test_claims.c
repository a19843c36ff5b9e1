// Who else may press meanwhile, and afterwards: claims and cooldowns, with their scopes.
#include "blackbox.h"

// The commands a and b share a point, and c has another.
static client *bench_with(const char *fields) {
    return world_with("{'id':'o','preset':'instant',%s,'points':[{'id':'p','position':[0,0,0]},"
                      "{'id':'q','position':[9,0,0]}],'commands':[{'id':'a','point':'p'},"
                      "{'id':'b','point':'p','binding':'b'},{'id':'c','point':'q'}]}",
                      fields);
}

static const char *const commands[] = {"a", "b", "c"};

TEST(a_claim_covers_its_scope) {
    static const struct {
        const char *fields;
        size_t covered;
    } rows[] = {
        {"'claim':'exclusive'", 3},
        {"'claimScope':'point'", 2},
        {"'claimScope':'command'", 1},
        {"'claim':'shared'", 0},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        for (size_t command = 0; command < COUNT(commands); command++) {
            trying("%s, then %s", rows[row].fields, commands[command]);
            client *world = bench_with(text("'holdMs':100,%s", rows[row].fields));
            expect_outcome(press(world, "o", "ada", "'command':'a'"), "started");
            expect(press(world, "o", "bob", "'command':'%s'", commands[command]), "%s",
                   command < rows[row].covered ? "{'reason':'in_use'}" : "{'outcome':'started'}");
        }
    }
}

TEST(a_cooldown_covers_its_scope) {
    static const struct {
        const char *fields;
        size_t covered_for_her;
        size_t covered_for_him;
        const char *phase;
    } rows[] = {
        {"'cooldownScope':'object'", 3, 3, "cooldown"},
        {"'cooldownScope':'point'", 2, 2, "idle"},
        {"'cooldownScope':'command'", 1, 1, "idle"},
        {"'cooldownPerActor':true", 3, 0, "idle"},
        {"'cooldownPerActor':true,'cooldownScope':'point'", 2, 0, "idle"},
        {"'cooldownPerActor':true,'cooldownScope':'command'", 1, 0, "idle"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        for (size_t probe = 0; probe < 2 * COUNT(commands); probe++) {
            bool is_her = probe % 2;
            size_t command = probe / 2;
            size_t covered = is_her ? rows[row].covered_for_her : rows[row].covered_for_him;
            trying("%s, then %s", rows[row].fields, commands[command]);
            client *world = bench_with(text("'cooldownMs':100,%s", rows[row].fields));
            expect(press(world, "o", "ada", "'command':'a'"), "{'object':{'phase':'%s'}}",
                   rows[row].phase);
            expect(press(world, "o", is_her ? "ada" : "bob", "'command':'%s'", commands[command]),
                   "%s", command < covered ? "{'reason':'cooldown'}" : "{'outcome':'committed'}");
        }
    }
}

TEST(a_cooldown_starts_at_the_commit_and_ends_on_the_dot) {
    client *world = world_with("{'id':'o','preset':'hold','cooldownMs':500}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 1499);
    expect(press(world, "o", "bob"), "{'reason':'cooldown','retryAfterMs':1}");
    advance(world, 1);
    expect_outcome(press(world, "o", "bob"), "started");
}

TEST(the_wait_is_that_of_the_longest_cooldown_that_applies) {
    client *world = world_with("{'id':'o','preset':'instant','commands':["
                               "{'id':'a','cooldownMs':900,'cooldownScope':'command'},"
                               "{'id':'b','cooldownMs':200}]}");
    expect_committed(press(world, "o", "ada", "'command':'a'"));
    expect_committed(press(world, "o", "ada", "'command':'b'"));
    expect(press(world, "o", "ada", "'command':'a'"), "{'retryAfterMs':900}");
    expect(press(world, "o", "ada", "'command':'b'"), "{'retryAfterMs':200}");
}

TEST(a_cancel_starts_the_cooldown_only_if_asked) {
    client *world =
        world_with("{'id':'a','preset':'hold','cooldownMs':500},"
                   "{'id':'b','preset':'hold','cooldownMs':500,'cooldownOnCancel':true}");
    expect_outcome(press(world, "a", "ada"), "started");
    expect_outcome(press(world, "b", "bob"), "started");
    advance(world, 100);
    expect(cancel(world, "a", "ada"), "{'object':{'phase':'idle'}}");
    expect(cancel(world, "b", "bob"), "{'object':{'phase':'cooldown','phaseEnd':600}}");
}

TEST(leaving_a_queue_starts_no_cooldown) {
    client *world = world_with("{'id':'o','preset':'hold','claim':'queue','cooldownMs':500,"
                               "'cooldownOnCancel':true,'cooldownPerActor':true}");
    expect_outcome(press(world, "o", "ada"), "started");
    expect_outcome(press(world, "o", "bob"), "queued");
    expect_outcome(cancel(world, "o", "bob"), "cancelled");
    expect_outcome(press(world, "o", "bob"), "queued");
}

TEST(shared_runs_each_commit) {
    client *world = world_with("{'id':'o','preset':'lever','positions':5,'holdMs':100,"
                               "'claim':'shared'}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 10);
    expect_outcome(press(world, "o", "bob"), "started");
    advance(world, 100);
    expect_story(world, "started:ada started:bob state:o committed:ada ended:ada "
                        "state:o committed:bob ended:bob");
    expect_word(world, "o", 2);
}

TEST(a_cooldown_that_began_meanwhile_loses_the_run) {
    client *world = world_with("{'id':'o','preset':'hold','claim':'shared','cooldownMs':500}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 10);
    const char *late = expect_started(press(world, "o", "bob"));
    advance(world, 1000);
    expect_run(world, late, "{'result':'cancelled','reason':'lost','cause':'cooldown'}");
}

TEST(one_command_serves_several_seats_when_points_are_claimed) {
    client *world =
        world_with("{'id':'o','preset':'hold','claimScope':'point','position':[0,0,0],"
                   "'points':[{'id':'l','position':[-900,0,0]},{'id':'r','position':[900,0,0]}]}");
    expect(press(world, "o", "ada", "'point':'l','pose':{'position':[-900,0,0]}"),
           "{'run':{'point':'l'}}");
    expect_refused(press(world, "o", "bob", "'point':'l'"), "in_use");
    expect_outcome(press(world, "o", "bob", "'point':'r'"), "started");
}

TEST(naming_another_point_does_not_dodge_a_commands_cooldown) {
    client *world = bench_with("'cooldownMs':100,'cooldownScope':'point'");
    expect_committed(press(world, "o", "ada", "'command':'a'"));
    expect_refused(press(world, "o", "ada", "'command':'a','point':'q'"), "not_available");
}
