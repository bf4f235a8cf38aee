// An entry point for harness.py: its arguments are pointers, 64-bit integers and doubles.
#pragma once

#define LODE_RACE_ENTRY extern "C" [[gnu::visibility("default")]] double
