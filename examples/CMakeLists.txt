lode_header_library(cli11 PACKAGE CLI11 OLDEST 2.1 TARGETS CLI11::CLI11 INCLUDE include
  URL https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
  SHA256 46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)

lode_precompiled_header(lode_program_header <lode/io/table_reader.hpp> <lode/io/lines.hpp>)
file(GLOB common_sources CONFIGURE_DEPENDS programs/common/*.cpp)
add_library(lode_program_common STATIC ${common_sources})
target_include_directories(lode_program_common PUBLIC programs)
target_link_libraries(lode_program_common PUBLIC lode_strict PRIVATE ${cli11} ${lode_json} ZLIB::ZLIB)
lode_use_precompiled_header(lode_program_common lode_program_header)
# A folder compiles as one file, since its files instantiate the same templates.
set_target_properties(lode_program_common PROPERTIES UNITY_BUILD ON)
# Parsing the command line takes no time to run and long to optimise. This keeps it apart, too.
set_source_files_properties(programs/common/command.cpp PROPERTIES COMPILE_OPTIONS -O0
                            SKIP_PRECOMPILE_HEADERS ON)

add_custom_target(lode-programs)
# They compile in this order: the demo's first, and then the slow ones early.
set(families cluster infer factor graph sketch topology learn wavelet)
if(TARGET lode::mpi)
  list(APPEND families mpi)
endif()
foreach(family IN LISTS families)
  file(GLOB sources CONFIGURE_DEPENDS programs/${family}/*.cpp)
  add_executable(lode-${family} ${sources})
  target_link_libraries(lode-${family} PRIVATE lode_program_common $<$<STREQUAL:${family},mpi>:lode::mpi>)
  set_target_properties(lode-${family} PROPERTIES UNITY_BUILD ON)
  lode_use_precompiled_header(lode-${family} lode_program_header)
  add_dependencies(lode-programs lode-${family})
  if(LODE_INSTALL)
    install(TARGETS lode-${family})
  endif()
endforeach()

add_executable(make-points make_points.cpp)
target_link_libraries(make-points PRIVATE lode_strict)
