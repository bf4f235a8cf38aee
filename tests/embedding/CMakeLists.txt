# Programs that use lode in awkward surroundings. Each passes by linking and returning 0.
function(lode_embedding_test name)
  add_executable(embedding-${name} ${ARGN})
  target_link_libraries(embedding-${name} PRIVATE lode_strict)
  add_test(NAME embedding.${name} COMMAND embedding-${name})
endfunction()

lode_embedding_test(xxhash xxhash_before.cpp xxhash_after.cpp own_xxhash.cpp)
target_compile_options(embedding-xxhash PRIVATE -O0)

get_directory_property(test_objects DIRECTORY .. LODE_TEST_OBJECTS)
add_test(NAME embedding.symbols COMMAND_EXPAND_LISTS
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.sh ${CMAKE_NM} ${test_objects})

lode_embedding_test(no-allocation no_allocation.cpp)
target_compile_options(embedding-no-allocation PRIVATE -O0)

lode_embedding_test(fast-math fast_math.cpp)
target_compile_options(embedding-fast-math PRIVATE -O1 -ffast-math)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  foreach(level x86-64 x86-64-v3)
    add_library(embedding-${level} OBJECT mixed_flags.cpp)
    target_link_libraries(embedding-${level} PRIVATE lode_strict)
    target_compile_options(embedding-${level} PRIVATE -O0 -march=${level})
  endforeach()
  add_test(NAME embedding.mixed-flags
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/share_no_lode_symbol.sh ${CMAKE_NM}
                   $<TARGET_OBJECTS:embedding-x86-64> $<TARGET_OBJECTS:embedding-x86-64-v3>)
endif()
