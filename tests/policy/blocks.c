/* The default blocks of a reduce, and the default tiles. */
#include "policy/blocks.h"
#include "support/test.h"

static size_t usual_blocks(size_t count, size_t size)
{
    return divide_up(count, usual_block_length(count, size));
}

TEST(block_counts_are_those_in_the_manual)
{
    REQUIRE_EQ(usual_blocks(5, sizeof(double)), 5);
    REQUIRE_EQ(usual_blocks(1024, sizeof(double)), 16);
    REQUIRE_EQ(usual_blocks(8192, sizeof(double)), 256);
    for (size_t count = 1; count < SIZE_MAX / 2; count += count / 8 + 1)
        REQUIRE_LE(usual_blocks(count, 1), 4097);
}

TEST(large_values_get_few_blocks)
{
    REQUIRE_LE(usual_blocks(1000000000, 1 << 20), 17);
}

TEST(scan_window_grows_with_the_threads_and_not_the_range)
{
    REQUIRE_EQ(scan_window_blocks(4096, 8), 8 * scan_window_blocks(4096, 1));
    REQUIRE_EQ(scan_window_blocks(1 << 28, 1), 64);
}

TEST(small_rectangle_has_enough_tiles_and_a_huge_one_not_too_many)
{
    REQUIRE_EQ(shrunk_tile_side(100, USUAL_TILE_ROWS, 1), 1);
    REQUIRE_EQ(shrunk_tile_side(1024, USUAL_TILE_ROWS, 2), 8);
    REQUIRE_EQ(shrunk_tile_side(100000, USUAL_TILE_ROWS, 1), USUAL_TILE_ROWS);
    REQUIRE_LE(divide_up(1 << 30, usual_tile_side(1 << 30, USUAL_TILE_ROWS)), 1024);
}
