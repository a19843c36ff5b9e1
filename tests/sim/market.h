// A market that is played through faults, and books that are kept from its consumer alone.
#ifndef SIM_MARKET_H
#define SIM_MARKET_H

#include "callers.h"

// Each shelf sells its ware, which is a tag, for coins, and buys it back. The lock uses a key up.
// Keys are dropped under the ids from FIRST_DROP on.
enum { KEY_SHELF = LOOT_COUNT, POTION_SHELF, LOCK, FIRST_DROP, DROPS_MAX = 40 };
enum { COIN, KEY, POTION, GOODS_COUNT, TRADER_COUNT = 4, BUYBACK_COINS = 2 };

static inline int ware_of(int shelf) {
    return shelf == KEY_SHELF ? KEY : POTION;
}

static inline int price_of(int shelf) {
    return shelf == KEY_SHELF ? 3 : 7;
}

// books.c

void open_books(int stock, int coins);
void close_books(void);
// The game's server has given the trader these.
void book_gift(int trader, int coins);
// Each event that the consumer reads, however often.
void book_event(json event);
// These hold once the market is at rest and the consumer has read all.
void balance_stock(life *world);
void balance_purse(int trader, json actor);

// market.c

// Plays one market from its seed. Returns a digest of everything that the service said.
uint64_t play_market(uint64_t seed);

#endif
