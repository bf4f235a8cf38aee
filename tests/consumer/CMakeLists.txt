# A user's project. .ci/consumers copies it out of the tree and builds it in each way.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(OWN_EIGEN)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${OWN_EIGEN})
  target_compile_definitions(Eigen3::Eigen INTERFACE PARENTS_EIGEN)
  add_compile_definitions(EXPECT_PARENTS_EIGEN)
endif()
set(flags_before "${CMAKE_CXX_FLAGS} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_STANDARD}")

if(WAY STREQUAL fetch)
  include(FetchContent)
  FetchContent_Declare(lode GIT_REPOSITORY ${LODE_URL} GIT_TAG ${LODE_TAG})
  FetchContent_MakeAvailable(lode)
elseif(WAY STREQUAL subdirectory)
  add_subdirectory(${LODE_URL} lode)
else()
  find_package(lode 0.1 REQUIRED)
endif()

# B1 and B5: one target, no folders of tests or examples, and no flags for anyone else.
if(lode_SOURCE_DIR)
  get_directory_property(targets DIRECTORY ${lode_SOURCE_DIR} BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY ${lode_SOURCE_DIR} SUBDIRECTORIES)
  if(NOT targets STREQUAL lode OR folders)
    message(FATAL_ERROR "lode added ${targets} ${folders}")
  endif()
endif()
get_target_property(options lode::lode INTERFACE_COMPILE_OPTIONS)
get_target_property(macros lode::lode INTERFACE_COMPILE_DEFINITIONS)
if(options OR macros
   OR NOT flags_before STREQUAL "${CMAKE_CXX_FLAGS} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_STANDARD}")
  message(FATAL_ERROR "lode changed the flags: ${options} ${macros}")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE lode::lode)
