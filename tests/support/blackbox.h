// Everything that a cmocka test of the real binary needs.
//
//     TEST(a_press_opens_a_door) {
//         client *world = world_with("{'id':'door','preset':'door'}");
//         expect(press(world, "door", "ada"), "{'outcome':'committed','object':{'value':1}}");
//         expect_problem(call(world, "GET objects/gate"), 404, "unknown_object");
//     }
//
// A helper that cannot do its job fails the test, so no result needs checking, and what a helper
// returns lasts until the program ends, so nothing needs freeing. None of it is thread-safe.
#ifndef DT_TESTS_BLACKBOX_H
#define DT_TESTS_BLACKBOX_H

#include "basics.h"
#include "client.h"
#include "match.h"
#include "play.h"
#include "server.h"
#include "suite.h"
#include "tcp.h"
#include "websocket.h"

// For a program with a main of its own. cmocka ignores a group teardown that fails, so the servers'
// exits are judged here.
#define RUN_TESTS(tests) servers_finish(cmocka_run_group_tests(tests, NULL, NULL))

#endif
