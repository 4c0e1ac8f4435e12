// Any bytes as a price history. Every fault must be an InputError, and all that is read a dated number.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "tightmc/errors.hpp"
#include "tightmc/io/history.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tightmc;
  try {
    for (const PriceHistory& history : read_histories(Text::of(std::string(data, data + size), "history"))) {
      for (const auto& [date, price] : *history.prices) {
        if (!date.ok() || !std::isfinite(price)) std::abort();
      }
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
