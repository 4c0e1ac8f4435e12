#pragma once

#include <chrono>
#include <string>
#include <variant>
#include <vector>

namespace tightmc {

using Date = std::chrono::year_month_day;

/// Years from today, or a date when `market.date` is set.
using Time = std::variant<double, Date>;

enum class DayCount { act_365_fixed, act_360, act_act, thirty_360 };

enum class Frequency { daily, weekly, monthly };

/// From `start` to `end`, both included. `daily` is each business day; other dates roll forward to one.
struct DateRule {
  Date start{};
  Date end{};
  Frequency frequency = Frequency::daily;
  std::string calendar;  ///< One of QuantLib's, by name, such as "TARGET".
};

/// At every instant from today to expiry.
struct Continuous {};

/// When a contract observes. A count n stands for the times expiry * i / n, i = 1..n.
using Schedule = std::variant<Continuous, int, std::vector<Time>, DateRule>;

/// The date as 2027-03-31.
std::string to_string(Date date);

}  // namespace tightmc
