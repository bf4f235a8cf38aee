# Settings and dependencies of the programs, tests and benchmarks. Users of lode::lode see none.
option(LODE_WARNINGS_AS_ERRORS "Stop at any warning in lode's own code" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
find_program(LODE_CCACHE ccache)
if(LODE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${LODE_CCACHE})
endif()
enable_testing()

add_library(lode_strict INTERFACE)
target_link_libraries(lode_strict INTERFACE lode::lode)
target_compile_options(lode_strict INTERFACE -Wall -Wextra -Wpedantic -Wconversion -Wshadow
                       $<$<BOOL:${LODE_WARNINGS_AS_ERRORS}>:-Werror>)
string(COMPARE EQUAL "${CMAKE_CXX_COMPILER_ID}" GNU gcc)
if(gcc)
  # Collecting garbage below this size takes a tenth of the compile time.
  target_compile_options(lode_strict INTERFACE --param=ggc-min-heapsize=1048576)
  # These follow the inliner, and so the processor. They are errors where the target is fixed.
  if(CMAKE_CXX_FLAGS MATCHES march=native)
    target_compile_options(lode_strict INTERFACE -Wno-error=maybe-uninitialized
      -Wno-error=array-bounds -Wno-error=stringop-overflow -Wno-error=stringop-overread)
  endif()
else()
  # Catch2 and Google Benchmark use __COUNTER__.
  target_compile_options(lode_strict INTERFACE -Wno-c2y-extensions)
endif()

# Every file would spend some seconds on these, so they are compiled once for each set of flags.
# That is for GCC alone, since clang-tidy could not read a file without its precompiled header.
function(lode_precompiled_header name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/cmake/precompiled.cpp)
  target_link_libraries(${name} PRIVATE lode_strict)
  if(gcc)
    target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp ${ARGN})
  endif()
endfunction()

function(lode_use_precompiled_header target name)
  if(gcc)
    target_precompile_headers(${target} REUSE_FROM ${name})
    target_compile_options(${target} PRIVATE -fpch-preprocess)
    target_link_libraries(${target} PRIVATE ${name})
  endif()
endfunction()

lode_header_library(lode_json PACKAGE nlohmann_json OLDEST 3.11
  TARGETS nlohmann_json::nlohmann_json INCLUDE include
  URL https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
  SHA256 4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)

# A library that needs compiling: the installed package, or the pinned release built with ours.
macro(lode_compiled_library package url sha256)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    string(TOLOWER ${package} name)
    lode_download(${name} ${url} ${sha256} source)
    add_subdirectory(${source} ${PROJECT_BINARY_DIR}/_deps/${name} EXCLUDE_FROM_ALL SYSTEM)
  endif()
endmacro()

set(ZLIB_BUILD_TESTING OFF)
set(ZLIB_BUILD_SHARED OFF)
set(ZLIB_INSTALL OFF)
lode_compiled_library(ZLIB https://gnupg.org/ftp/gcrypt/zlib/zlib-1.3.2.tar.gz
  bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16)
if(NOT TARGET ZLIB::ZLIB)
  add_library(ZLIB::ZLIB ALIAS zlibstatic)
endif()
