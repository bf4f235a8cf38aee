set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
lode_compiled_library(benchmark https://github.com/google/benchmark/archive/v1.9.5.tar.gz
  9631341c82bac4a288bef951f8b26b41f69021794184ece969f8473977eaa340)

file(GLOB benchmarks CONFIGURE_DEPENDS *_bench.cpp)
add_executable(lode-bench ${benchmarks})
target_link_libraries(lode-bench PRIVATE lode_strict benchmark::benchmark_main)

# lode's side of the races, which bench/race/*.py call on the same arrays as the peers.
file(GLOB entries CONFIGURE_DEPENDS race/*.cpp)
add_library(lode-race MODULE ${entries})
target_link_libraries(lode-race PRIVATE lode_strict)
set_target_properties(lode-race PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
