#pragma once

#include "tightmc/graph/octave_table.hpp"

// Each row is one polynomial of degree 7.
namespace tightmc {

/// The size of the normal quantile of p, from 2^-54 to 1/2.
const OctaveTable& quantile_table();

/// The upper tail beyond x, times exp(x^2 / 2), as a function of x + 2, for x from 0 to 62.
const OctaveTable& tail_table();

}  // namespace tightmc
