enable_language(CXX)
filch_add_test(cpp
    algorithms.cpp
    c_headers.cpp
    composing.cpp
    coroutines.cpp
    endings.cpp
    futures.cpp
    graphs.cpp
    groups.cpp
    join.cpp
    lifetimes.cpp
    pools.cpp
    shown.cpp
    LIBRARIES filch::filch filch::thpool)
# Reading the standard headers takes longer than compiling most of these files does.
set_target_properties(test-cpp PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(test-cpp PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

# Compiling it is the test.
add_library(test-cpp17 OBJECT cpp17.cpp)
target_link_libraries(test-cpp17 PRIVATE filch::filch)
target_compile_options(test-cpp17 PRIVATE -O0)
set_target_properties(test-cpp17 PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
filch_warnings(test-cpp17)
add_dependencies(test-cpp test-cpp17)
