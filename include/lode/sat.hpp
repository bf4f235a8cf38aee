// Random formulas, and a small solver.
#pragma once

#include <lode/sat/dpll.hpp>
#include <lode/sat/formula.hpp>
