#include "observe/gauge.h"

void gauge_flush(struct gauge *gauge, struct chrome *chrome)
{
    if (gauge->is_written)
        return;
    chrome_event(chrome, "C", 0, nullptr);
    put_quoted(chrome->out, gauge->name, strlen(gauge->name));
    chrome_instant(chrome, gauge->changed_at);
    for (size_t i = 0; i < GAUGE_SERIES && gauge->series[i]; i++)
        chrome_number_argument(chrome, gauge->series[i],
                               gauge->values[i] > 0 ? (uint64_t)gauge->values[i] : 0);
    chrome_end(chrome);
    gauge->is_written = true;
}

void gauge_add(struct gauge *gauge, struct chrome *chrome, int64_t time, size_t series,
               int64_t amount)
{
    if (time > gauge->changed_at && time >= gauge->next_at) {
        gauge_flush(gauge, chrome);
        gauge->next_at = time + gauge->interval;
    }
    gauge->values[series] += amount;
    gauge->changed_at = time;
    gauge->is_written = false;
}
