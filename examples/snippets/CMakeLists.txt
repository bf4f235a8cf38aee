# The README's example is a program of its own.
add_executable(snippet-first first.cpp)
target_link_libraries(snippet-first PRIVATE lode_strict)
target_compile_options(snippet-first PRIVATE -O0)
add_test(NAME snippet.first COMMAND snippet-first)

# The rest compile as one file, since most of the time goes on headers. tests/ runs ranks.cpp under MPI.
file(GLOB snippets CONFIGURE_DEPENDS *.cpp)
list(FILTER snippets EXCLUDE REGEX "/(first|ranks).cpp")
foreach(snippet IN LISTS snippets)
  cmake_path(GET snippet STEM name)
  string(APPEND includes "#define main snippet_${name}\n#include \"${snippet}\"\n#undef main\n")
  string(APPEND calls "  if (std::string_view(arguments[1]) == \"${name}\") return snippet_${name}();\n")
  add_test(NAME snippet.${name} COMMAND snippets ${name})
endforeach()
file(CONFIGURE OUTPUT snippets.cpp CONTENT "// NOLINTBEGIN
#include <lode/lode.hpp>\n${includes}
int main(int, char** arguments) {\n${calls}  return 1;\n}
// NOLINTEND\n")
add_library(snippet-objects OBJECT ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
target_link_libraries(snippet-objects PUBLIC lode_strict)
target_compile_options(snippet-objects PRIVATE -O0)
add_executable(snippets)
target_link_libraries(snippets PRIVATE snippet-objects)
