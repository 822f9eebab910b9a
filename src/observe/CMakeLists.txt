target_sources(filch-objects PRIVATE
    chrome.c
    delays.c
    dump.c
    dump_queues.c
    dump_worker.c
    environment.c
    gauge.c
    likeness.c
    output.c
    reel.c
    stats.c
    timeline.c
    trace.c
    track.c)
