// Traders race for scarce stock, spend, drop and retry, while the store fails and the service dies.
// Now and then all comes to rest, and the books must balance.
#include "market.h"

enum { ROUNDS = 3, MOVES = 80, TRIES_MAX = 1000, PAUSE_MS = 20, REST_MS = 3000 };

static int crash_odds, allocation_odds;
static int request_count, drop_count;

static void write_shelf(dt_buffer *out, int shelf, int stock) {
    sayf(out, ",{'id':'o%d','preset':'counter','initial':%d,'max':%d", shelf, stock, stock + 2);
    say(out, ",'claim':('shared'|'shared'|'exclusive'|'queue'),'turnMs':100,'timeoutMs':400"
             "?70(,'holdMs':100|,'payload':{'kind':'delay','durationMs':100}"
             "|,'holdMs':100,'coop':{'min':1,'max':3}),'commands':[");
    sayf(out,
         "{'id':'buy','step':-1,'cost':[{'tag':'t0','count':%d}],'loot':[{'item':'i%d'},"
         "{'oneOf':[{'item':'i9','upTo':5},{'weight':2}]}],"
         "'effects':[{'do':'add_tag','tag':'t%d','amount':1?30(,'afterMs':250)}]}",
         price_of(shelf), ware_of(shelf), ware_of(shelf));
    sayf(out,
         ",{'id':'sell','cost':[{'tag':'t%d'}],"
         "'effects':[{'do':'add_tag','tag':'t0','amount':%d?30(,'afterMs':250)}]}]}",
         ware_of(shelf), BUYBACK_COINS);
}

static void write_market(dt_buffer *out, int stock, int coins) {
    say(out, "{'settings':{?50('seed':~99)},'consumers':['c0'],'objects':[");
    write_shelf(out, KEY_SHELF, stock);
    write_shelf(out, POTION_SHELF, stock);
    sayf(out,
         ",{'id':'o%d','preset':'instant','claim':'shared','cost':[{'tag':'t1'}]?50(,'holdMs':100)"
         "?50(,'payload':{'kind':'ability','name':'unlock'})}],'actors':[",
         LOCK);
    for (int trader = 0; trader < TRADER_COUNT; trader++) {
        sayf(out, ",{'id':'a%d','counts':[{'tag':'t0','count':%d}]}", trader, coins);
    }
    say(out, "]}");
}

static void make_trouble(void) {
    if (one_in(crash_odds)) {
        crash_and_restart(PICK(0, 5, 300, 400000));
    }
    if (one_in(allocation_odds)) {
        allocator.until_failure = 1 + below(50);
    }
}

// A step or two, so that calls overlap and a crash finds writes on their way to the disk.
static void let_a_moment_pass(void) {
    for (int steps = below(4); steps > 0; steps--) {
        (void)(one_in(2) ? step_loop() : one_in(2) ? step_store_thread() : finish_task());
    }
    make_trouble();
    if (one_in(4) || calls_under_way() > 12) {
        run_for(PICK(0, 30, 120));
    }
}

// Sends it until there is an answer, as a careful server does.
static json insist(request *asking) {
    for (int tries = 0; tries < TRIES_MAX; tries++) {
        int64_t crashes = tally->crashes;
        const call *sent = send_requests(&asking, 1, BY_ROUTE, NULL);
        let_a_moment_pass();
        do {
            run_for(PAUSE_MS);
        } while (asking->calls && ++tries < TRIES_MAX);
        if (sent && !asking->calls && tally->crashes == crashes && sent->call.status != 503) {
            CHECK(sent->call.status < 300, "a sound request is understood", "it got %d",
                  sent->call.status);
            return read_json(dt_buffer_bytes(&sent->call.answer));
        }
    }
    violated("the service recovers by itself", "a request is never answered");
}

static request *by_trader(dt_op op, int trader) {
    request *new = blank_request(0, op);
    add_parameter(new, "actor", "a%d", new->who.actor = trader);
    return new;
}

static void give_id(request *to) {
    to->has_receipt = true;
    add_parameter(to, "requestId", "r%d", ++request_count);
}

static void send_off(request *new) {
    send_requests(&new, 1, (transport)below(3), NULL);
}

static void press(int object, const char *body) {
    request *new = by_trader(DT_OP_PRESS, below(TRADER_COUNT));
    add_parameter(new, "object", "o%d", new->object = object);
    say(&new->body, body);
    give_id(new);
    send_off(new);
}

// With no request id, and an id that may have been used: `paidBy` alone must make it safe.
static void drop_a_key(void) {
    drop_count += drop_count < DROPS_MAX;
    request *new = blank_request(0, DT_OP_SPAWN);
    new->object = FIRST_DROP + (one_in(2) ? below(drop_count) : drop_count - 1);
    add_parameter(new, "object", "o%d", new->object);
    sayf(&new->body,
         "{'preset':'pickup','mode':'destroy','item':'i1','graceMs':40,'effects':[{'do':'add_tag',"
         "'tag':'t1','amount':1}],'paidBy':{'actor':'a~%d','cost':[{'tag':'t1'}]}}",
         TRADER_COUNT);
    send_off(new);
}

static void pick_a_key_up(void) {
    life *world = sim.places[0].life;
    int object = FIRST_DROP + drop_count;
    while (object > FIRST_DROP && !standing_at(world, object, world->head)->exists) {
        object--;
    }
    press(object, "{}");
}

static void give_coins(void) {
    request *gift = by_trader(DT_OP_ACTOR, below(TRADER_COUNT));
    int trader = gift->who.actor;
    int coins = 1 + below(20);
    sayf(&gift->body, "{'addCounts':[{'tag':'t0','count':%d}]}", coins);
    give_id(gift);
    insist(gift);
    book_gift(trader, coins);
}

static request *to_consumer(dt_op op) {
    request *new = blank_request(0, op);
    add_parameter(new, "consumer", "c%d", new->consumer = 0);
    return new;
}

// Returns whether there was anything to book.
static bool read_consumer(void) {
    json events = MEMBER(insist(to_consumer(DT_OP_READ_CONSUMER)), "events");
    bool has_any = events->count > 1;
    EACH_ELEMENT (event, events) {
        book_event(event);
    }
    request *ack = to_consumer(DT_OP_ACK);
    add_cursor(ack, "cursor", sim.places[0].consumed);
    // An acknowledgement may be lost, and then the same events come again.
    if (!one_in(4)) {
        insist(ack);
    }
    return has_any;
}

static void make_a_move(void) {
    int move = below(20);
    request *again = NULL;
    if (move < 10) {
        press(KEY_SHELF + one_in(3), move < 7 ? "{'command':'buy'}" : "{'command':'sell'}");
    } else if (move < 11) {
        press(LOCK, "{}");
    } else if (move < 13) {
        drop_a_key();
    } else if (move < 15) {
        pick_a_key_up();
    } else if (move < 16) {
        one_in(2) ? give_coins() : (void)read_consumer();
    } else if (move < 18) {
        retry_one();
    } else if ((again = recent_request(30)) && !dt_op_is(again->op, DT_OP_ROUTE_ONLY)) {
        send_off(again);
    }
    let_a_moment_pass();
}

static void choose_faults(void) {
    sim.store_fault_odds = (int)PICK(0, 20, 100);
    crash_odds = (int)PICK(0, 20, 60);
    allocation_odds = (int)PICK(0, 0, 50);
}

static void reckon(void) {
    TRACE("reckoning");
    sim.store_fault_odds = crash_odds = allocation_odds = 0;
    allocator.until_failure = 0;
    insist(blank_request(0, DT_OP_GET_WORLD));
    run_for(REST_MS);
    while (read_consumer()) {
    }
    balance_stock(sim.places[0].life);
    for (int trader = 0; trader < TRADER_COUNT; trader++) {
        balance_purse(trader, MEMBER(insist(by_trader(DT_OP_GET_ACTOR, trader)), "actor"));
    }
    tally->reckonings++;
}

uint64_t play_market(uint64_t seed) {
    begin_simulation(seed);
    sim.limits.checkpoint_bytes = PICK(256, 16000);
    crash_odds = allocation_odds = request_count = drop_count = 0;
    int stock = (int)PICK(2, 5, 30);
    int coins = (int)PICK(7, 20, 70);
    open_books(stock, coins);
    crash_and_restart(0);
    request *apply = blank_request(0, DT_OP_APPLY);
    write_market(&apply->body, stock, coins);
    insist(apply);
    for (int round = 0; round < ROUNDS; round++) {
        choose_faults();
        for (int move = 0; move < MOVES; move++) {
            make_a_move();
        }
        reckon();
    }
    CHECK(audit(0) >= 0, "the service makes progress", "the world is not served");
    uint64_t digest = sim.digest;
    close_books();
    end_simulation();
    return digest;
}
