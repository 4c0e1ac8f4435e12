#include "tightmc/io/cells.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

#include "refusal.hpp"
#include "tightmc/io/history.hpp"

namespace tightmc {
namespace {

using namespace std::chrono_literals;

constexpr Notation kPoints{.decimal_mark = DecimalMark::point, .mark_is_inferred = true};
constexpr Notation kCommas{.decimal_mark = DecimalMark::comma, .mark_is_inferred = true};

TEST(Cells, numbers_read_as_people_write_them) {
  EXPECT_EQ(read_number("15.2%", kPoints, "x"), 0.152);
  EXPECT_EQ(read_number("15,2 %", kCommas, "x"), 0.152);
  EXPECT_EQ(read_number("\u22122.5E-03", kPoints, "x"), -0.0025);
  EXPECT_EQ(read_number("(2500)", kPoints, "x"), -2500);
  EXPECT_EQ(read_number("1\u00A0234,5", kCommas, "x"), 1234.5);
  EXPECT_EQ(read_number("+.5", kPoints, "x"), 0.5);
  EXPECT_EQ(read_number("1,234.5", kPoints, "x"), 1234.5);
  EXPECT_EQ(read_number("1,000,000", kPoints, "x"), 1e6);
  EXPECT_EQ(read_number("1.234,5", kCommas, "x"), 1234.5);
  EXPECT_EQ(read_number("1,085", kCommas, "x"), 1.085);
  for (const char* text : {"", "-", ".", "%", "nan", "inf", "1e999", "0x10", "1e", "--1", "5-", "(-5)", "(5",
                           "1,2,3", "12abc"}) {
    EXPECT_EQ(read_number(text, kPoints, "x"), std::nullopt) << text;
  }
}

TEST(Cells, a_number_with_two_readings_is_refused_until_the_mark_is_stated) {
  EXPECT_TRUE(refuses([] { return read_number("1,250", kPoints, "strike"); },
                      {"strike", "1250 or 1.25", "--decimal-mark"}));
  EXPECT_TRUE(refuses([] { return read_number("1.250", kCommas, "strike"); }, {"ambiguous"}));
  EXPECT_TRUE(refuses([] { return read_number("1.250", {}, "strike"); }, {"ambiguous"}));
  EXPECT_TRUE(refuses([] { return read_number("1,2", kPoints, "fixings"); }, {"decimal mark"}));
  EXPECT_EQ(read_number("1,250", {.decimal_mark = DecimalMark::point}, "x"), 1250);
  EXPECT_EQ(read_number("100,101,102", kPoints, "x", Thousands::refused), std::nullopt);
}

TEST(Cells, every_double_survives_either_decimal_mark) {
  EXPECT_TRUE(rc::check([](int digits) {
    const double number = std::ldexp(digits / 7.0, *rc::gen::inRange(-200, 200));
    std::string text = fmt::format("{}", number);
    RC_ASSERT(read_number(text, kPoints, "x").value_or(NAN) == number);
    std::replace(text.begin(), text.end(), '.', ',');
    RC_ASSERT(read_number(text, kCommas, "x").value_or(NAN) == number);
  }));
}

TEST(Cells, dates_with_one_reading_are_read) {
  for (const char* text : {"2027-03-31", "2027/3/31", "2027-03-31 00:00:00", "31/03/2027", "3/31/2027",
                           "31.03.2027", "31 Mar 2027", "31-MAR-2027", "March 31, 2027"}) {
    EXPECT_EQ(read_date(text, DateOrder::unknown, "x"), 2027y / 3 / 31) << text;
  }
  EXPECT_EQ(read_date("1 2 2027", DateOrder::day_first, "x"), std::nullopt);
}

TEST(Cells, a_date_with_two_readings_is_refused_until_the_order_is_stated) {
  EXPECT_TRUE(refuses([] { return read_date("03/04/2027", DateOrder::unknown, "expiry"); },
                      {"expiry", "ambiguous", "--date-order"}));
  EXPECT_TRUE(refuses([] { return read_date("13/04/27", DateOrder::day_first, "expiry"); }, {"year"}));
  EXPECT_TRUE(refuses([] { return read_iso_date("2027-02-29", "expiry"); }, {"no such date"}));
  EXPECT_EQ(read_date("03/04/2027", DateOrder::day_first, "x"), 2027y / 4 / 3);
  EXPECT_EQ(read_date("03/04/2027", DateOrder::month_first, "x"), 2027y / 3 / 4);
}

TEST(Cells, dots_put_the_day_first_unless_the_other_order_is_stated) {
  EXPECT_EQ(read_date("03.04.2027", DateOrder::unknown, "x"), 2027y / 4 / 3);
  EXPECT_EQ(read_date("03.04.2027", DateOrder::month_first, "x"), 2027y / 3 / 4);
  EXPECT_EQ(read_date("3 Apr 2027", DateOrder::month_first, "x"), 2027y / 4 / 3);
}

DatedFixings history_of(const std::string& text, const std::string& column = {}) {
  return read_history(Text::of(text, "prices.csv"), column);
}

TEST(History, reads_the_close_of_a_vendors_file_in_any_order_of_dates) {
  const DatedFixings expected{{1999y / 1 / 4, 12.5}, {1999y / 1 / 13, -3}};
  EXPECT_EQ(
      history_of("Date,Open,Close,Adj Close\r\n1/4/1999,1,12.5,2\r\n1/5/1999,1,,2\r\n1/13/1999,1,-3,2\r\n"),
      expected);
  EXPECT_EQ(
      history_of("Prices\nDate;1999-02-01\n\nDATE;WTI\n13.01.1999;-3\n05.01.1999;#N/A\n04.01.1999;12,5\n"),
      expected);
  EXPECT_EQ(history_of("date,open,close\n1999-01-04,12.5,1\n1999-01-13,-3,1\n", "OPEN"), expected);
}

TEST(History, only_a_number_over_12_settles_the_order_of_other_dates) {
  EXPECT_TRUE(refuses([] { return history_of("date,price\nJan 3 2020,1\n01/06/2020,2\n"); }, {"ambiguous"}));
  EXPECT_TRUE(history_of("date,price\n01.06.2020,1\n01.13.2020,2\n").contains(2020y / 1 / 6));
}

TEST(History, each_column_of_a_wide_file_is_an_underlying) {
  const std::string text = "date,WTI,BRENT\n2027-01-04,70,74\n";
  const std::vector<PriceHistory> histories = read_histories(Text::of(text, "prices.csv"));
  ASSERT_EQ(histories.size(), 2U);
  EXPECT_EQ(histories[1].underlying, "BRENT");
  EXPECT_EQ(histories[1].prices->at(2027y / 1 / 4), 74);
  EXPECT_TRUE(refuses([&] { return history_of(text); }, {"--column"}));
}

TEST(History, refusals_give_the_line) {
  EXPECT_TRUE(refuses([] { return history_of("date,price\n1/4/1999,1\n"); }, {"prices.csv:2:", "ambiguous"}));
  EXPECT_TRUE(refuses([] { return history_of("date,price\n1999-01-04,1\n1999-01-04,2\n"); },
                      {"prices.csv:3:", "second price"}));
  EXPECT_TRUE(refuses([] { return history_of("date,price\n1999-01-04,high\n"); },
                      {"prices.csv:2:", "price", "high"}));
  EXPECT_TRUE(
      refuses([] { return history_of("date,price\n1999-01-04,1,250\n"); }, {"prices.csv:2:", "3 cells"}));
  EXPECT_TRUE(
      refuses([] { return history_of("date,close\n1999-01-04,1\n", "clsoe"); }, {"did you mean close?"}));
  EXPECT_TRUE(refuses([] { return history_of("1999-01-04,1\n"); }, {"no header"}));
}

}  // namespace
}  // namespace tightmc
