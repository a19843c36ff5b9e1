#include "scene/grid.h"

#include "scene/vector.h"

// Level 0 has cells of 2^-12 units, so coordinates up to DT_COORDINATE_MAX fit in 64 bits.
enum { SMALLEST_EXPONENT = -12, LEVELS = 48 };

typedef struct cell_key {
    int64_t level, x, y, z;
} cell_key;

static double cell_size(int64_t level) {
    return (double)(INT64_C(1) << level) / (1 << -SMALLEST_EXPONENT);
}

static cell_key key_at(int64_t level, dt_vector at) {
    double size = cell_size(level);
    return (cell_key){level, (int64_t)floor(at.x / size), (int64_t)floor(at.y / size),
                      (int64_t)floor(at.z / size)};
}

static dt_bytes name_of(const cell_key *key) {
    return (dt_bytes){(const char *)key, sizeof *key};
}

static dt_vector lesser(dt_vector a, dt_vector b) {
    return (dt_vector){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static dt_vector greater(dt_vector a, dt_vector b) {
    return (dt_vector){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

bool dt_grid_join(dt_grid *grid, dt_vector at, double cell_size_min, dt_member *member,
                  void *owner) {
    int64_t level = 0;
    while (level < LEVELS - 1 && cell_size(level) < cell_size_min) {
        level++;
    }
    grid->low = grid->levels ? lesser(grid->low, at) : at;
    grid->high = grid->levels ? greater(grid->high, at) : at;
    grid->levels |= UINT64_C(1) << level;
    cell_key key = key_at(level, at);
    return dt_group_join(&grid->cells, name_of(&key), member, owner);
}

typedef struct search {
    const dt_grid *grid;
    cell_key low, high;
    dt_grid_visitor *visit;
    void *context;
} search;

static bool visit_cell(const search *s, const dt_named *cell) {
    if (!cell) {
        return true;
    }
    DT_LIST_EACH (link, &DT_CONTAINER(cell, const dt_group, named)->members) {
        if (!s->visit(s->context, DT_CONTAINER(link, dt_member, link))) {
            return false;
        }
    }
    return true;
}

static bool visit_by_lookup(const search *s) {
    cell_key key = s->low;
    for (; key.x <= s->high.x; key.x++) {
        for (key.y = s->low.y; key.y <= s->high.y; key.y++) {
            for (key.z = s->low.z; key.z <= s->high.z; key.z++) {
                if (!visit_cell(s, dt_registry_find(&s->grid->cells, name_of(&key)))) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool visit_by_scan(const search *s) {
    DT_LIST_EACH (link, &s->grid->cells.list) {
        const dt_named *cell = DT_CONTAINER(link, dt_named, link);
        cell_key key;
        memcpy(&key, cell->id.data, sizeof key);
        if (key.level == s->low.level && key.x >= s->low.x && key.x <= s->high.x &&
            key.y >= s->low.y && key.y <= s->high.y && key.z >= s->low.z && key.z <= s->high.z &&
            !visit_cell(s, cell)) {
            return false;
        }
    }
    return true;
}

static bool visit_level(const dt_grid *grid, int64_t level, dt_vector low, dt_vector high,
                        dt_grid_visitor *visit, void *context) {
    search s = {grid, key_at(level, greater(low, grid->low)),
                key_at(level, lesser(high, grid->high)), visit, context};
    if (s.low.x > s.high.x || s.low.y > s.high.y || s.low.z > s.high.z) {
        return true;
    }
    double cells = (double)(s.high.x - s.low.x + 1) * (double)(s.high.y - s.low.y + 1) *
                   (double)(s.high.z - s.low.z + 1);
    return cells > (double)grid->cells.list.count ? visit_by_scan(&s) : visit_by_lookup(&s);
}

bool dt_grid_visit_around(const dt_grid *grid, dt_vector center, double radius,
                          double wide_cell_size, dt_grid_visitor *visit, void *context) {
    for (int64_t level = 0; grid->levels >> level; level++) {
        if (!(grid->levels >> level & 1)) {
            continue;
        }
        double size = cell_size(level);
        double reach = size >= wide_cell_size ? fmax(radius, size / 2) : radius;
        dt_vector corner = {reach, reach, reach};
        if (!visit_level(grid, level, dt_subtract(center, corner), dt_add(center, corner), visit,
                         context)) {
            return false;
        }
    }
    return true;
}
