// Separate processes press one pickup at the same moment, and exactly one gets it.
#include "blackbox.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RACERS = 64, ROUNDS = 25, WON = 'W', LOST = 'L', CONFUSED = '?' };

typedef struct racer {
    pid_t pid;
    tcp line; // To the process: a byte out starts a round, and a byte back is its verdict.
} racer;

static _Noreturn void race(const client *world, int number, int line) {
    // A failed check must end this process, and not run the parent's remaining tests in it.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || setenv("CMOCKA_TEST_ABORT", "1", 1) != 0) {
        _exit(EXIT_FAILURE);
    }
    tcp *connection = tcp_open(world->server);
    for (char object; read(line, &object, 1) == 1 && object;) {
        tcp_request(connection, world, "POST objects/%c/press {'actor':'p%d'}", object, number);
        const answer *got = tcp_response(connection);
        char verdict = CONFUSED;
        if (matches(got, "{'outcome':'committed','item':'ruby'}")) {
            verdict = WON;
        } else if (matches(got, "{'reason':'already_taken','item':null}")) {
            verdict = LOST;
        }
        assert_int_equal(write(line, &verdict, 1), 1);
    }
    _exit(EXIT_SUCCESS);
}

static racer enter(const client *world, int number) {
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0) {
        race(world, number, ends[1]);
    }
    assert_int_equal(close(ends[1]), 0);
    return (racer){pid, {ends[0]}};
}

static void tell_all(racer *racers, char object) {
    for (size_t index = 0; index < RACERS; index++) {
        assert_true(tcp_send(&racers[index].line, &object, 1));
    }
}

static int await_winner(racer *racers) {
    int winner = -1;
    for (int index = 0; index < RACERS; index++) {
        char verdict = CONFUSED;
        assert_true(tcp_read(&racers[index].line, &verdict, 1));
        if (verdict != LOST) {
            assert_int_equal(verdict, WON);
            assert_int_equal(winner, -1);
            winner = index;
        }
    }
    return winner;
}

TEST(two_players_never_hold_one_item) {
    client *world = world_with("{'id':'a','preset':'pickup','item':'ruby'},"
                               "{'id':'b','preset':'pickup','item':'ruby','claim':'shared'},"
                               "{'id':'c','preset':'pickup','item':'ruby','claim':'queue'}");
    racer racers[RACERS];
    for (int index = 0; index < RACERS; index++) {
        racers[index] = enter(world, index);
    }
    for (int round = 0; round < ROUNDS; round++) {
        tell_all(racers, "abc"[round % 3]);
        int winner = await_winner(racers);
        const answer *grants = call(world, "GET events?types=committed&after=%s", world->cursor);
        expect(grants, "{'events':[{'actor':'p%d','item':'ruby'}]}", winner);
        world->cursor = string_at(grants, "cursor");
        advance(world, 10250);
    }
    expect(call(world, "GET stats"), "{'pickups':{'taken':%d,'alreadyTaken':%d}}", ROUNDS,
           ROUNDS * (RACERS - 1));
    tell_all(racers, 0);
    for (size_t index = 0; index < RACERS; index++) {
        int status = -1;
        assert_int_equal(waitpid(racers[index].pid, &status, 0), racers[index].pid);
        assert_int_equal(status, 0);
        tcp_close(&racers[index].line);
    }
}
