target_sources(filch-objects PRIVATE
    chrome.c
    dump.c
    dump_queues.c
    dump_threads.c
    environment.c
    event_merger.c
    gauge.c
    output.c
    queue_delays.c
    stats.c
    timeline.c
    trace.c
    track.c)
