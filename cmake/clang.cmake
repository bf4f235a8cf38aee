# Clang 22 on the standard library of the default g++. Left alone, it may take an older one.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
cmake_path(NORMAL_PATH gcc_folder)
set(CMAKE_CXX_COMPILER clang++-22 --gcc-install-dir=${gcc_folder})
