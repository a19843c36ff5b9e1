// Separate processes go for the same thing at the same moment, and only as many win as it allows.
#include "blackbox.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RACERS = 64, ROUNDS = 25, SHORT_ROUNDS = 6, WON = 'W', LOST = 'L', CONFUSED = '?' };

typedef struct racer {
    pid_t pid;
    tcp line; // To the process: a byte out starts a round, and a byte back is its verdict.
} racer;

typedef struct contest {
    const char *(*request)(int racer, int round);
    const char *won, *lost; // Patterns of the answer.
} contest;

static _Noreturn void race(const client *world, const contest *rules, int number, int line) {
    // A failed check must end this process, and not run the parent's remaining tests in it.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || setenv("CMOCKA_TEST_ABORT", "1", 1) != 0) {
        _exit(EXIT_FAILURE);
    }
    tcp *connection = tcp_open(world->server);
    for (char round; read(line, &round, 1) == 1 && round;) {
        tcp_request(connection, world, "%s", rules->request(number, round));
        const answer *got = tcp_response(connection);
        char verdict = CONFUSED;
        if (matches(got, "%s", rules->won)) {
            verdict = WON;
        } else if (matches(got, "%s", rules->lost)) {
            verdict = LOST;
        }
        assert_int_equal(write(line, &verdict, 1), 1);
    }
    _exit(EXIT_SUCCESS);
}

static void enter_all(racer *racers, const client *world, const contest *rules) {
    for (int number = 0; number < RACERS; number++) {
        int ends[2];
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        pid_t pid = fork();
        assert_true(pid >= 0);
        if (pid == 0) {
            race(world, rules, number, ends[1]);
        }
        assert_int_equal(close(ends[1]), 0);
        racers[number] = (racer){pid, {ends[0]}};
    }
}

static void tell_all(racer *racers, int round) {
    for (size_t index = 0; index < RACERS; index++) {
        assert_true(tcp_send(&racers[index].line, &(char){(char)round}, 1));
    }
}

// Rounds count from 1. Returns the last of the winners, of whom there must be this many.
static int run_round(racer *racers, int round, int winner_count) {
    tell_all(racers, round);
    int winner = -1;
    for (int index = 0; index < RACERS; index++) {
        char verdict = CONFUSED;
        assert_true(tcp_read(&racers[index].line, &verdict, 1));
        if (verdict != LOST) {
            assert_int_equal(verdict, WON);
            winner_count--;
            winner = index;
        }
    }
    assert_int_equal(winner_count, 0);
    return winner;
}

static void dismiss(racer *racers) {
    tell_all(racers, 0);
    for (size_t index = 0; index < RACERS; index++) {
        int status = -1;
        assert_int_equal(waitpid(racers[index].pid, &status, 0), racers[index].pid);
        assert_int_equal(status, 0);
        tcp_close(&racers[index].line);
    }
}

static const char *press_in_turn(int number, int round) {
    return text("POST objects/%c/press {'actor':'p%d'}", "abc"[round % 3], number);
}

// The same object under each claim.
static client *world_of_three(const char *members) {
    return world_from(shared_server(),
                      "{'settings':{'clock':'manual'},'consumers':['c'],'objects':[{'id':'a',%s},"
                      "{'id':'b','claim':'shared',%s},{'id':'c','claim':'queue',%s}]}",
                      members, members, members);
}

TEST(two_players_never_hold_one_item) {
    client *world = world_of_three("'preset':'pickup','item':'ruby'");
    racer racers[RACERS];
    enter_all(racers, world,
              &(contest){press_in_turn, "{'outcome':'committed','item':'ruby'}",
                         "{'reason':'already_taken','item':null}"});
    for (int round = 1; round <= ROUNDS; round++) {
        int winner = run_round(racers, round, 1);
        const answer *grants = call(world, "GET events?types=committed&after=%s", world->cursor);
        expect(grants, "{'events':[{'actor':'p%d','item':'ruby'}]}", winner);
        world->cursor = string_at(grants, "cursor");
        advance(world, 10250);
    }
    expect(call(world, "GET stats"), "{'pickups':{'taken':%d,'alreadyTaken':%d}}", ROUNDS,
           ROUNDS * (RACERS - 1));
    dismiss(racers);
}

TEST(five_get_the_last_five_units) {
    client *world = world_of_three("'preset':'counter','initial':5,'max':5,'step':-1,'item':'ore',"
                                   "'restoreMs':1,'restoreBy':5");
    racer racers[RACERS];
    enter_all(racers, world,
              &(contest){press_in_turn, "{'item':'ore'}", "{'reason':'exhausted','item':null}"});
    for (int round = 1; round <= SHORT_ROUNDS; round++) {
        run_round(racers, round, 5);
        expect(call(world, "GET stats"), "{'backlog':%d}", 5 * round);
        advance(world, 1);
    }
    dismiss(racers);
}

static const char *buy_at_either(int number, int round) {
    (void)round;
    return text("POST objects/%c/press {'actor':'ada'}", "ab"[number % 2]);
}

TEST(one_purse_is_spent_once_at_two_shops) {
    client *world =
        world_of_three("'preset':'instant','item':'axe','cost':[{'tag':'coin','count':3}]");
    racer racers[RACERS];
    enter_all(racers, world,
              &(contest){buy_at_either, "{'item':'axe'}", "{'reason':'requirement','item':null}"});
    for (int round = 1; round <= SHORT_ROUNDS; round++) {
        set_actor(world, "ada", "'counts':[{'tag':'coin','count':11}]");
        run_round(racers, round, 3);
        expect_actor(world, "ada", "{'counts':[{'tag':'coin','count':2}]}");
        expect(call(world, "GET stats"), "{'backlog':%d}", 3 * round);
    }
    dismiss(racers);
}

static const char *use_or_drop(int number, int round) {
    return (number + round) % 2 ? "POST objects/a/press {'actor':'ada'}"
                                : text("PUT objects/drop-%d-%d {'preset':'pickup','item':'key',"
                                       "'paidBy':{'actor':'ada','cost':[{'tag':'key'}]}}",
                                       round, number);
}

TEST(a_key_is_used_or_dropped_and_never_both) {
    client *world = world_of_three("'preset':'counter','cost':[{'tag':'key'}]");
    racer racers[RACERS];
    enter_all(racers, world,
              &(contest){use_or_drop, "{'cost':[{'tag':'key'}]}", "{'reason':'requirement'}"});
    int uses = 0;
    for (int round = 1; round <= SHORT_ROUNDS; round++) {
        set_actor(world, "ada", "'tags':['key']");
        uses += (run_round(racers, round, 1) + round) % 2;
        expect_word(world, "a", uses);
        expect(call(world, "GET stats"), "{'objects':%d,'backlog':%d}", 3 + round - uses, round);
    }
    dismiss(racers);
}
