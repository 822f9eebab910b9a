#include "scheduler/board.h"

#include "scheduler/loop.h"
#include "scheduler/worker.h"

static struct board *follow(const _Atomic(struct board *) *link)
{
    /* Pairs with the release in board_prepare. */
    return atomic_load_explicit(link, memory_order_acquire);
}

static size_t board_size(unsigned seats)
{
    return sizeof(struct board) + seats * sizeof(struct seat);
}

struct board *board_prepare(struct worker *owner, unsigned seats)
{
    struct board *outer = owner->local.board;
    _Atomic(struct board *) *link = outer ? &outer->inner : &owner->boards.first;
    struct board *next = follow(link);
    if (likely(next && next->shares.seat_count >= seats))
        return next;

    /* A board that is too small moves one level in. Doubling bounds how often that happens. */
    unsigned count = 2;
    while (count < seats)
        count *= 2;
    struct board *board =
        memory_allocate_zeroed(&owner->scheduler->options.allocator, board_size(count));
    if (!board)
        return nullptr;
    board->shares.seats = board->seats;
    board->shares.seat_count = count;
    board->owner = owner;
    atomic_init(&board->inner, next);
    /* Publishes the board; pairs with the acquire in follow. */
    atomic_store_explicit(link, board, memory_order_release);
    return board;
}

static void count_open(struct boards *boards, unsigned change)
{
    atomic_store_explicit(&boards->open, boards_open(boards) + change, memory_order_relaxed);
}

void board_post(struct board *board)
{
    struct worker *owner = board->owner;
    /* It is published with the edition. */
    if (atomic_load_explicit(&board->within, memory_order_relaxed) != owner->local.borrowed)
        atomic_store_explicit(&board->within, owner->local.borrowed, memory_order_relaxed);
    board->outer = owner->local.board;
    owner->local.board = board;
    count_open(&owner->boards, 1);
}

void board_withdraw(struct board *board)
{
    board->owner->local.board = board->outer;
    count_open(&board->owner->boards, -1U);
}

void boards_destroy(struct worker *owner)
{
    for (struct board *board = follow(&owner->boards.first), *inner; board; board = inner) {
        inner = follow(&board->inner);
        memory_release(&owner->scheduler->options.allocator, board,
                       board_size(board->shares.seat_count));
    }
}

unsigned board_seats(const struct board *board, edition loop)
{
    return loop & LOOP_SEATED ? edition_shares(loop) : board->shares.seat_count;
}

static bool has_free_seat(const struct board *board, edition loop)
{
    for (unsigned seat = 1; seat < board_seats(board, loop); seat++)
        if (!atomic_load_explicit(&board->seats[seat].is_taken, memory_order_relaxed))
            return true;
    return false;
}

static bool offers_work(const struct board *board, edition loop)
{
    return (!(loop & LOOP_SEATED) || has_free_seat(board, loop)) &&
           shares_have_units(&board->shares, loop);
}

struct board *boards_search(const struct boards *boards, const struct board *except)
{
    struct board *board = follow(&boards->first);
    for (unsigned left = boards_open(boards); board && left; left--, board = follow(&board->inner))
        if (board != except && offers_work(board, shares_edition(&board->shares)))
            return board;
    return nullptr;
}

bool boards_offer_work_until(const struct boards *boards, int64_t deadline)
{
    struct board *board = follow(&boards->first);
    for (unsigned left = boards_open(boards); board && left; left--, board = follow(&board->inner))
        for (edition loop = shares_edition(&board->shares); offers_work(board, loop); cpu_relax())
            if (clock_now() >= deadline)
                return true;
    return false;
}

/* `within` may already be a later loop's, but then the edition has no units left to take. */
struct board *board_within(const struct table *workers, const filch_impl_slot *awaited,
                           edition *loop)
{
    uint64_t theft = fork_slot_theft(awaited);
    if (theft == 0 || theft == FORK_DONE)
        return nullptr;
    const struct worker *thief = table_at(workers, (unsigned)(theft >> 32) - 1);
    struct board *board = follow(&thief->boards.first);
    for (unsigned left = boards_open(&thief->boards); board && left;
         left--, board = follow(&board->inner)) {
        *loop = shares_edition(&board->shares);
        if (atomic_load_explicit(&board->within, memory_order_relaxed) == awaited &&
            offers_work(board, *loop))
            return board;
    }
    return nullptr;
}
