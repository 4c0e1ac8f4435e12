#pragma once

#include "tightmc/io/commands.hpp"

namespace tightmc {

/// As Book::run on the engine's threads. On a GPU the entries are read a batch at a time, and those of a
/// batch are worked on together, so that they share launches.
Tally run_in_batches(Book& book, const Invocation& invocation, const Book::Job& job);

}  // namespace tightmc
