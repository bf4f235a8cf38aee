set(LODE_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Public data sets, read in place. Tests tagged [data] are skipped without them")

set(LODE_TEST_FLAGS "" CACHE STRING "More flags for the tests, which take longer to optimise than to run")

lode_compiled_library(Catch2 https://github.com/catchorg/Catch2/archive/v3.16.0.tar.gz
  0957cae5821b17ce07f0833aaa52b5137643a8382203221f363a8303c109af34)

add_library(lode_test_support STATIC support/files.cpp)
target_include_directories(lode_test_support PUBLIC .)
target_link_libraries(lode_test_support PUBLIC lode_strict Catch2::Catch2 ${lode_json} PRIVATE ZLIB::ZLIB)
target_compile_definitions(lode_test_support PRIVATE
  LODE_DATA_DIR="${LODE_DATA_DIR}" LODE_FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  LODE_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
if(TARGET Catch2::Catch2WithMain AND NOT CMAKE_CROSSCOMPILING)
  target_link_libraries(lode_test_support PUBLIC Catch2::Catch2WithMain)
else()
  target_sources(lode_test_support PRIVATE support/main.cpp)
  set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

lode_precompiled_header(lode_test_header support/catch.hpp)
target_link_libraries(lode_test_header PRIVATE Catch2::Catch2)
target_compile_options(lode_test_header PRIVATE ${LODE_TEST_FLAGS})

# One executable a family, from the folder of that name and the docs' snippets. They compile as one
# file, since they instantiate the same templates. An emulator is some 35 times slower, so it skips
# what is [long].
function(lode_test_family family)
  cmake_parse_arguments(PARSE_ARGV 1 arg "WITH_DATA" "LABEL" "SNIPPETS")
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*_test.cpp)
  foreach(snippet IN LISTS arg_SNIPPETS)
    configure_file(support/snippet.cpp.in snippets/${snippet}.cpp @ONLY)
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/snippets/${snippet}.cpp)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY LODE_SNIPPETS ${arg_SNIPPETS})
  add_executable(test-${family} ${sources})
  set_property(DIRECTORY APPEND PROPERTY LODE_TEST_OBJECTS $<TARGET_OBJECTS:test-${family}>)
  set_target_properties(test-${family} PROPERTIES UNITY_BUILD ON)
  target_link_libraries(test-${family} PRIVATE lode_test_support)
  target_compile_options(test-${family} PRIVATE ${LODE_TEST_FLAGS})
  lode_use_precompiled_header(test-${family} lode_test_header)
  add_test(NAME ${family} COMMAND test-${family} "~[data]$<$<BOOL:${CMAKE_CROSSCOMPILING}>:~[long]>")
  # LLVM's OpenMP runtime leaks when a cached team changes size, which LeakSanitizer would report.
  set_tests_properties(${family} PROPERTIES LABELS ${arg_LABEL} ENVIRONMENT KMP_HOT_TEAMS_MAX_LEVEL=0)
  if(arg_WITH_DATA AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME ${family}.data COMMAND sh -c [[test -d "$0" || exit 77; exec "$1" "[data]"]]
             ${LODE_DATA_DIR} $<TARGET_FILE:test-${family}>)
    set_tests_properties(${family}.data PROPERTIES SKIP_RETURN_CODE 77 LABELS ${arg_LABEL})
  endif()
endfunction()

lode_test_family(core LABEL kernels)
lode_test_family(linalg LABEL kernels)
lode_test_family(sketch LABEL kernels WITH_DATA SNIPPETS hyperloglog sketches)
lode_test_family(cluster LABEL kernels WITH_DATA SNIPPETS clustering extending scale)
lode_test_family(graph LABEL kernels WITH_DATA SNIPPETS graphs)
lode_test_family(sat LABEL plain WITH_DATA)
lode_test_family(learn LABEL kernels WITH_DATA SNIPPETS learning text)
lode_test_family(graphical LABEL kernels WITH_DATA SNIPPETS graphical)
lode_test_family(factor LABEL kernels WITH_DATA SNIPPETS factorisations)
lode_test_family(wavelet LABEL kernels WITH_DATA SNIPPETS wavelets)
lode_test_family(topology LABEL kernels WITH_DATA SNIPPETS topology)
lode_test_family(text LABEL plain)
lode_test_family(io LABEL kernels WITH_DATA)
if(LODE_BUILD_PROGRAMS)
  lode_test_family(programs LABEL programs WITH_DATA)
  target_compile_options(test-programs PRIVATE -O0)
  set_target_properties(test-programs PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  add_dependencies(test-programs lode-programs)
endif()

if(TARGET lode::mpi)
  add_executable(test-mpi mpi/ranks_test.cpp)
  target_link_libraries(test-mpi PRIVATE lode_test_support lode::mpi)
  target_compile_options(test-mpi PRIVATE -O0)
  foreach(ranks 1 2 4)
    add_test(NAME mpi.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test-mpi>)
    list(APPEND mpi_tests mpi.${ranks})
  endforeach()
  if(LODE_BUILD_PROGRAMS)
    add_executable(snippet-ranks ../examples/snippets/ranks.cpp)
    target_link_libraries(snippet-ranks PRIVATE lode_strict lode::mpi)
    target_compile_options(snippet-ranks PRIVATE -O0)
    add_test(NAME mpi.snippet COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:snippet-ranks>)
    add_test(NAME mpi.program COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/mpi/program_test.sh
             ${MPIEXEC_EXECUTABLE} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    list(APPEND mpi_tests mpi.snippet mpi.program)
  endif()
  # Open MPI then runs in a container, on this machine alone, with more ranks than cores.
  set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated
      OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1 OMP_NUM_THREADS=1)
  set_tests_properties(${mpi_tests} PROPERTIES ENVIRONMENT "${open_mpi}" TIMEOUT 300 RUN_SERIAL ON)
endif()

# The README's example is a program of its own.
add_executable(snippet-first ../examples/snippets/first.cpp)
target_link_libraries(snippet-first PRIVATE lode_strict)
target_compile_options(snippet-first PRIVATE -O0)
add_test(NAME snippet.first COMMAND snippet-first)

get_directory_property(snippets LODE_SNIPPETS)
add_test(NAME docs.snippets
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DSNIPPETS=first;ranks;${snippets}"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/docs_match_snippets.cmake)

add_subdirectory(embedding)
