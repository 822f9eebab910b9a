enable_language(CXX)
filch_add_test(cpp
    algorithms.cpp
    c_headers.cpp
    endings.cpp
    futures.cpp
    groups.cpp
    join.cpp
    lifetimes.cpp
    pools.cpp
    LIBRARIES filch::filch filch::thpool)
set_target_properties(test-cpp PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
