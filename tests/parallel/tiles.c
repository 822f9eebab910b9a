#include "common.h"

typedef struct {
    size_t top, left, rows, columns;
    filch_for_2d_options options;
    unsigned char *visits;
} rectangle;

static void check_side(size_t lo, size_t hi, size_t begin, size_t count, size_t tile)
{
    REQUIRE(begin <= lo && lo < hi && hi - begin <= count);
    if (tile)
        REQUIRE((lo - begin) % tile == 0 &&
                (hi - lo == tile || (hi - lo < tile && hi - begin == count)));
}

static void visit(void *ctx, size_t row_lo, size_t row_hi, size_t column_lo, size_t column_hi)
{
    const rectangle *area = ctx;
    check_side(row_lo, row_hi, area->top, area->rows, area->options.tile_rows);
    check_side(column_lo, column_hi, area->left, area->columns, area->options.tile_columns);
    for (size_t row = row_lo; row < row_hi; row++)
        for (size_t column = column_lo; column < column_hi; column++)
            area->visits[(row - area->top) * area->columns + (column - area->left)]++;
}

TEST_EACH(tiles_cover_each_cell_once, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(500); round++) {
        rectangle area = {.rows = random_size(&seed, 9), .columns = random_size(&seed, 12)};
        area.top = round % 2 ? SIZE_MAX - area.rows : 3;
        area.left = round % 3 ? 7 : SIZE_MAX - area.columns;
        area.options.tile_rows = random_size(&seed, 6);
        area.options.tile_columns = random_size(&seed, 6);
        area.visits = zeroed(area.rows * area.columns, 1);
        REQUIRE_OK((filch_for_2d_with)(pool, area.top, area.top + area.rows, area.left,
                                       area.left + area.columns, visit, &area, &area.options));
        for (size_t i = 0; i < area.rows * area.columns; i++)
            REQUIRE_EQ(area.visits[i], 1);
        free(area.visits);
    }
    filch_pool_destroy(pool);
}

static void add_area(void *total, size_t row_lo, size_t row_hi, size_t column_lo, size_t column_hi)
{
    atomic_fetch_add((atomic_size_t *)total, (row_hi - row_lo) * (column_hi - column_lo));
}

TEST(the_widest_rectangle_works_unless_its_tiles_cannot_be_counted)
{
    atomic_size_t total = 0;
    REQUIRE_OK(filch_for_2d(nullptr, 0, SIZE_MAX, 0, SIZE_MAX, add_area, &total));
    REQUIRE(atomic_load(&total) == SIZE_MAX * SIZE_MAX);
    filch_for_2d_options cells = {.tile_rows = 1, .tile_columns = 1};
    REQUIRE_EQ(filch_for_2d_with(nullptr, 0, SIZE_MAX, 0, 2, add_area, &total, &cells), -EINVAL);
    REQUIRE_EQ(filch_for_2d(nullptr, 1, 0, 0, 1, add_area, &total), -EINVAL);
    REQUIRE_EQ(filch_for_2d(nullptr, 0, 1, 1, 0, add_area, &total), -EINVAL);
    REQUIRE_EQ(filch_for_2d(nullptr, 0, 1, 0, 1, nullptr, nullptr), -EINVAL);
}

static void meet_others(void *arrived, size_t row_lo, size_t row_hi, size_t column_lo,
                        size_t column_hi)
{
    (void)row_lo, (void)row_hi, (void)column_lo, (void)column_hi;
    meet(arrived);
}

TEST(four_slow_cells_run_at_once)
{
    filch_pool *pool = fixed_pool(4);
    meeting arrived = {.expected = 4};
    REQUIRE_OK(filch_for_2d(pool, 0, 2, 0, 2, meet_others, &arrived));
    filch_pool_destroy(pool);
}

static void cancel(void *group, size_t row_lo, size_t row_hi, size_t column_lo, size_t column_hi)
{
    (void)row_lo, (void)row_hi, (void)column_lo, (void)column_hi;
    filch_group_cancel(group);
}

TEST(a_group_stops_a_tiled_loop)
{
    filch_for_2d_options options = {.tile_rows = 1, .group = group_of(nullptr)};
    REQUIRE_EQ(filch_for_2d_with(nullptr, 0, SIZE_MAX, 0, 1, cancel, options.group, &options),
               -ECANCELED);
    filch_group_destroy(options.group);
}
