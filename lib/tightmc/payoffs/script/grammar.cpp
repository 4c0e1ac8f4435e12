#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

#include "tightmc/payoffs/script/syntax.hpp"

namespace tightmc::script {
namespace {
namespace grammar {

using namespace tao::pegtl;

struct Builder {
  std::vector<Syntax> finished;  // Those that have no parent yet.
  int depth = 0;
  bool pays = false;
};

double read_literal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) throw Fault(text.data(), "this number is out of range");
  return end != text.data() + text.size() && *end == '%' ? value / 100 : value;
}

// Makes a parent of all that was finished from `first` on. An absent operator leaves its operand.
void adopt(Builder& builder, Kind kind, std::string_view text, std::size_t first) {
  std::vector<Syntax>& finished = builder.finished;
  const bool is_operator = kind >= Kind::range && kind <= Kind::entry;
  if (is_operator && finished.size() == first + 1) return;
  const auto begin = finished.begin() + static_cast<std::ptrdiff_t>(first);
  Syntax node{kind, text, {std::make_move_iterator(begin), std::make_move_iterator(finished.end())}};
  if (kind == Kind::number) node.number = read_literal(text);
  builder.pays = builder.pays || kind == Kind::pay;
  finished.resize(first);
  finished.push_back(std::move(node));
}

// The three rules below act as they match. The grammar never goes back over a rule that has made a node.

template <Kind kKind, class... Rules>
struct Tree : seq<Rules...> {
  template <apply_mode A, rewind_mode, template <class...> class Action, template <class...> class Control,
            class Input>
  static bool match(Input& in, Builder& builder) {
    const char* start = in.current();
    const std::size_t first = builder.finished.size();
    if (!seq<Rules...>::template match<A, rewind_mode::required, Action, Control>(in, builder)) return false;
    adopt(builder, kKind, {start, static_cast<std::size_t>(in.current() - start)}, first);
    return true;
  }
};

template <class Rule>
struct Nested : seq<Rule> {
  template <apply_mode A, rewind_mode M, template <class...> class Action, template <class...> class Control,
            class Input>
  static bool match(Input& in, Builder& builder) {
    if (++builder.depth > kMostDepth)
      throw Fault(in.current(),
                  fmt::format("this is nested over {} deep; name some of its parts", kMostDepth));
    const bool matched = seq<Rule>::template match<A, M, Action, Control>(in, builder);
    --builder.depth;
    return matched;
  }
};

template <class Rule>
struct Need : seq<Rule> {
  template <apply_mode A, rewind_mode, template <class...> class Action, template <class...> class Control,
            class Input>
  static bool match(Input& in, Builder& builder) {
    if (seq<Rule>::template match<A, rewind_mode::required, Action, Control>(in, builder)) return true;
    throw Fault(in.current(), fmt::format("expected {}", Rule::kWanted));
  }
};

// clang-format off
using Wanted = const std::string_view;

using NoBreakSpace = string<'\xC2', '\xA0'>;
struct Gap : star<sor<space, NoBreakSpace, seq<one<'#'>, star<not_one<'\n'>>>>> {};
template <class Rule> using Token = seq<Rule, Gap>;
template <char... kLetters> using Word = Token<keyword<kLetters...>>;
template <class... Rules> using Symbol = Token<Tree<Kind::symbol, sor<Rules...>>>;

using And = keyword<'a', 'n', 'd'>;
using Or = keyword<'o', 'r'>;
using Not = keyword<'n', 'o', 't'>;
using At = Word<'a', 't'>;
using For = Word<'f', 'o', 'r'>;
using If = Word<'i', 'f'>;
using To = Word<'t', 'o'>;
using PayWord = Word<'p', 'a', 'y'>;
using StopWord = Word<'s', 't', 'o', 'p'>;
using ParameterWord = Word<'p', 'a', 'r', 'a', 'm', 'e', 't', 'e', 'r'>;
using ScheduleWord = Word<'s', 'c', 'h', 'e', 'd', 'u', 'l', 'e'>;
using ElseWord = keyword<'e', 'l', 's', 'e'>;
using Comma = Token<one<','>>;
struct In : Word<'i', 'n'> { static constexpr Wanted kWanted = "`in`"; };
struct Then : Word<'t', 'h', 'e', 'n'> { static constexpr Wanted kWanted = "`then`"; };
struct Else : Token<ElseWord> { static constexpr Wanted kWanted = "`else`"; };
struct End : Word<'e', 'n', 'd'> { static constexpr Wanted kWanted = "a statement or `end`"; };
struct Close : Token<one<')'>> { static constexpr Wanted kWanted = "`)`"; };
struct CloseList : Token<one<']'>> { static constexpr Wanted kWanted = "`]`"; };
struct Reserved : sor<And, Or, Not, At, For, If, To, PayWord, StopWord, ParameterWord, ScheduleWord, In, Then,
                      Else, End> {};
struct Name : seq<not_at<Reserved>, Token<Tree<Kind::name, identifier>>> {
  static constexpr Wanted kWanted = "a name that is not a word of the language";
};

// A date with too few digits must not pass for a subtraction, nor 1,000 for two numbers.
using Digits = plus<digit>;
struct DateLiteral : Token<Tree<Kind::date, rep<4, digit>, rep<2, one<'-'>, Digits>>> {};
struct NumberLiteral : Token<Tree<Kind::number, not_at<one<'0'>, digit>,
                                  sor<seq<Digits, opt<one<'.'>, star<digit>>>, seq<one<'.'>, Digits>>,
                                  opt<one<'e', 'E'>, opt<one<'+', '-'>>, Digits>, not_at<identifier_other>,
                                  opt<one<'%'>>>> {};

struct Expression;
struct Signed;
struct Negation;
struct Values : opt<Expression, star<Comma, Need<Expression>>> {};
struct Call : Tree<Kind::call, at<identifier, star<blank>, one<'('>>, Name, Token<one<'('>>, Values, Need<Close>> {};
struct ListLiteral : Tree<Kind::list, Token<one<'['>>, Values, Need<CloseList>> {};
struct Atom : sor<DateLiteral, NumberLiteral, Call, Name, ListLiteral,
                  seq<Token<one<'('>>, Need<Expression>, Need<Close>>> {};
struct Entry : Tree<Kind::entry, Atom, opt<Token<one<'['>>, Need<Expression>, Need<CloseList>>> {};

template <class Rule> struct Operand : Rule { static constexpr Wanted kWanted = "a value"; };
template <Kind kKind, class Rule, class... Symbols>
using Infix = Operand<Tree<kKind, Rule, star<Symbol<Symbols...>, Need<Rule>>>>;
template <class Rule> struct Deeper : Nested<Rule> { static constexpr Wanted kWanted = "a value"; };

struct Power : Tree<Kind::chain, Entry, opt<Symbol<one<'^'>>, Need<Deeper<Signed>>>> {};
struct Signed : Operand<sor<Tree<Kind::prefix, Symbol<one<'-', '+'>>, Need<Deeper<Signed>>>, Power>> {};
struct Multiplication : Infix<Kind::chain, Signed, one<'*', '/'>> {};
struct Addition : Infix<Kind::chain, Multiplication, one<'+', '-'>> {};
struct Comparison : Infix<Kind::ordering, Addition, seq<one<'<', '>', '=', '!'>, one<'='>>, one<'<', '>'>> {};
struct Negation : Operand<sor<Tree<Kind::prefix, Symbol<Not>, Need<Deeper<Negation>>>, Comparison>> {};
struct Conjunction : Infix<Kind::logic, Negation, And> {};
struct Disjunction : Infix<Kind::logic, Conjunction, Or> {};
struct Choice : Tree<Kind::choice, If, Need<Expression>, Need<Then>, Need<Expression>, Need<Else>, Need<Expression>> {};
struct Expression : Deeper<sor<Choice, Disjunction>> {};

struct Block;
struct Becomes : Symbol<seq<opt<one<'+', '-', '*', '/'>>, one<'='>>> {
  static constexpr Wanted kWanted = "`=`, `+=`, `-=`, `*=` or `/=`";
};
struct Assignment : Tree<Kind::assignment, Name, Need<Becomes>, Need<Expression>> {};
struct Loop : Tree<Kind::loop, For, Need<Name>, opt<Comma, Need<Name>>, Need<In>,
                   Tree<Kind::range, Need<Expression>, opt<To, Need<Expression>>>, Nested<Block>, Need<End>> {};
// `else if` on one line shares the `end` of the first `if`.
struct Branch : Tree<Kind::branch, If, Need<Expression>, Need<Then>, Nested<Block>,
                     sor<seq<ElseWord, plus<blank>, at<If>, Nested<Branch>>,
                         seq<opt<Else, Nested<Block>>, Need<End>>>> {};
struct Pay : Tree<Kind::pay, PayWord, Need<Expression>, opt<At, Need<Expression>>> {};
struct Statement : sor<Loop, Branch, Pay, Tree<Kind::stop, StopWord>, Assignment, Token<one<';'>>> {};
struct Block : Tree<Kind::block, star<Statement>> {};

template <Kind kKind, class Keyword>
using Declaration = Tree<kKind, Keyword, Need<Name>, opt<Token<one<'='>>, Need<Expression>>>;
struct Finish : eof { static constexpr Wanted kWanted = "a statement"; };
struct Whole : Tree<Kind::block, Gap, star<sor<Declaration<Kind::parameter, ParameterWord>,
                                               Declaration<Kind::schedule, ScheduleWord>, Statement>>,
                    Need<Finish>> {};
// clang-format on

}  // namespace grammar
}  // namespace

Syntax parse(std::string_view source) {
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy, tao::pegtl::eol::lf, const char*> input(
      source.data(), source.size(), "");
  grammar::Builder builder;
  tao::pegtl::parse<grammar::Whole>(input, builder);
  if (!builder.pays) throw Fault(source.data(), "the script pays nothing; add a `pay` statement");
  return std::move(builder.finished.front());
}

}  // namespace tightmc::script
