/* How the simulator's programs give up. */
#ifndef FILCH_SIMULATE_COMPLAIN_H
#define FILCH_SIMULATE_COMPLAIN_H

[[noreturn]] __attribute__((format(printf, 2, 3))) void give_up(int status, const char *format,
                                                                ...);

/* For a wrong answer, a deadlock or a failed call. */
#define fail(...) give_up(1, __VA_ARGS__)
/* For bad arguments. */
#define refuse(...) give_up(2, __VA_ARGS__)

/* Refuses any text but such a number. */
double number_between(const char *name, const char *text, double least, double most);

#define MUST(call)                                                                                 \
    do {                                                                                           \
        int error_ = (call);                                                                       \
        if (error_)                                                                                \
            fail("%s returned %d", #call, error_);                                                 \
    } while (0)

#endif
