# Clang 22 for AArch64, on conda-forge's standard library and linker. Tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(triple aarch64-conda-linux-gnu)
cmake_path(SET tools NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/aarch64-tools)
file(GLOB gcc_folder ${tools}/lib/gcc/${triple}/*.*)
# The header-only libraries come from this machine's /usr/include, after the target's own headers.
set(CMAKE_CXX_COMPILER clang++-22 --target=${triple} --sysroot=${tools}/${triple}/sysroot
    --gcc-install-dir=${gcc_folder} -idirafter/usr/include)
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-pthread -static-libstdc++ -static-libgcc --ld-path=${tools}/bin/${triple}-ld")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${tools}/${triple}/sysroot)
set(ZLIB_ROOT ${CMAKE_CURRENT_LIST_DIR}/../build/aarch64-zlib)
set(ZLIB_USE_STATIC_LIBS ON)
