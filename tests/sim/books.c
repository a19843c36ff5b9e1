// What a game's accountant would expect, from the price list and the consumer's events.
#include "market.h"

#include <inttypes.h>

#define STOCK "stock plus grants balance"
#define COINS "coins plus payments balance"

static struct {
    dt_buffer is_booked; // By the number of the run.
    int64_t purses[TRADER_COUNT][GOODS_COUNT];
    int64_t stock[LOCK];
    struct {
        bool is_paid, is_taken;
    } drops[DROPS_MAX];
} books;

void open_books(int stock, int coins) {
    memset(&books, 0, sizeof books);
    books.stock[KEY_SHELF] = books.stock[POTION_SHELF] = stock;
    for (int trader = 0; trader < TRADER_COUNT; trader++) {
        books.purses[trader][COIN] = coins;
    }
}

void close_books(void) {
    dt_buffer_free(&books.is_booked);
}

void book_gift(int trader, int coins) {
    books.purses[trader][COIN] += coins;
}

// The count under a name such as "t1" in a `cost`, `counts` or `items`.
static int64_t count_in(json list, dt_bytes key, char letter, int number) {
    EACH_ELEMENT (entry, list) {
        if (number_in(text_of(find_member(entry, key)), letter) == number) {
            return integer_of(MEMBER(entry, "count"));
        }
    }
    return 0;
}

static int64_t granted(json event, int good) {
    return count_in(MEMBER(event, "items"), DT_LITERAL("item"), 'i', good);
}

// Everyone who took part gets this many of the good.
static void credit(json event, int good, int64_t count) {
    json group = MEMBER(event, "participants");
    EACH_ELEMENT (member, group) {
        books.purses[number_in(text_of(member), 'a')][good] += count;
    }
    if (!group) {
        books.purses[number_in(text_of(MEMBER(event, "actor")), 'a')][good] += count;
    }
}

static void debit(json event, int good, int64_t price) {
    CHECK(count_in(MEMBER(event, "cost"), DT_LITERAL("tag"), 't', good) == price, COINS,
          "event %" PRId64 " does not report the price", integer_of(MEMBER(event, "seq")));
    credit(event, good, -price);
}

static void book_trade(json event, int shelf) {
    if (dt_bytes_equal(text_of(MEMBER(event, "command")), DT_LITERAL("buy"))) {
        debit(event, COIN, price_of(shelf));
        credit(event, ware_of(shelf), 1);
        books.stock[shelf] -= granted(event, ware_of(shelf));
        tally->purchases++;
    } else {
        debit(event, ware_of(shelf), 1);
        credit(event, COIN, BUYBACK_COINS);
        books.stock[shelf]++;
        tally->buybacks++;
    }
}

static void book_drop(json event, int drop) {
    if (word_of(MEMBER(event, "type"), &dt_event_type_names) == DT_EVENT_PAID) {
        CHECK(!books.drops[drop].is_paid, "a drop is made once", "o%d was paid for twice",
              FIRST_DROP + drop);
        books.drops[drop].is_paid = true;
        debit(event, KEY, 1);
    } else {
        CHECK(books.drops[drop].is_paid && !books.drops[drop].is_taken, "a drop is made once",
              "o%d gave a key that nobody had dropped", FIRST_DROP + drop);
        books.drops[drop].is_taken = true;
        credit(event, KEY, granted(event, KEY));
        tally->drops_taken++;
    }
}

void book_event(json event) {
    bool *is_booked =
        ELEMENT(books.is_booked, bool, stamp_of(MEMBER(event, "run"), DT_RUN_MARK).number);
    if (*is_booked) {
        return;
    }
    *is_booked = true;
    int object = object_named(text_of(MEMBER(event, "object")));
    if (object < LOCK) {
        book_trade(event, object);
    } else if (object == LOCK) {
        debit(event, KEY, 1);
        tally->keys_used++;
    } else {
        book_drop(event, object - FIRST_DROP);
    }
}

void balance_stock(life *world) {
    for (int shelf = KEY_SHELF; shelf < LOCK; shelf++) {
        int32_t left = standing_at(world, shelf, world->head)->state.value;
        CHECK(left == books.stock[shelf], STOCK, "o%d has %d, and the books say %" PRId64, shelf,
              left, books.stock[shelf]);
    }
    for (int drop = 0; drop < DROPS_MAX; drop++) {
        CHECK(standing_at(world, FIRST_DROP + drop, world->head)->exists ==
                  (books.drops[drop].is_paid && !books.drops[drop].is_taken),
              STOCK, "the books disagree on whether o%d lies on the ground", FIRST_DROP + drop);
    }
}

void balance_purse(int trader, json actor) {
    for (int good = 0; good < GOODS_COUNT; good++) {
        int64_t held = count_in(MEMBER(actor, "counts"), DT_LITERAL("tag"), 't', good);
        EACH_ELEMENT (tag, MEMBER(actor, "tags")) {
            held = larger(held, number_in(text_of(tag), 't') == good);
        }
        CHECK(held == books.purses[trader][good], COINS,
              "a%d has %" PRId64 " of t%d, and the books say %" PRId64, trader, held, good,
              books.purses[trader][good]);
    }
}
