#include "tightmc/payoffs/script/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tightmc/payoffs/script/functions.hpp"
#include "tightmc/spelling.hpp"

namespace tightmc::script {
namespace {

// Whether the comma before a value could be that of 1,250.
bool follows_thousands_comma(const Syntax& value) {
  constexpr std::string_view kDigits = "0123456789";
  const char* start = value.text.data();
  return start[-1] == ',' && kDigits.find(start[-2]) != std::string_view::npos &&
         std::min(value.text.find_first_not_of(kDigits), value.text.size()) == 3;
}

// Among commas with spaces after them, one in 1,250 is likelier to part thousands than values.
void check_commas(std::span<const Syntax> values) {
  if (values.size() < 3) return;
  const auto later = values.subspan(1);
  const auto tight = std::find_if(later.begin(), later.end(), follows_thousands_comma);
  const auto is_spaced = [](const Syntax& value) {
    return std::string_view(value.text.data() - 2, 2) == ", ";
  };
  if (tight != later.end() && std::any_of(later.begin(), later.end(), is_spaced)) {
    throw Fault(tight->text.data() - 1,
                "this comma is ambiguous; write a number without thousands separators, or put a space "
                "between two values");
  }
}

class Resolver {
 public:
  Resolver() {
    for (const std::string_view name : kGivenNames)
      variables_.emplace(name, Variable{variables_.size(), true});
  }

  void visit(Syntax& node) {
    std::vector<Syntax>& parts = node.children;
    switch (node.kind) {
      case Kind::name:
        find(node).is_needed = true;
        return;
      case Kind::call:
        find_callee(parts[0], parts.size() - 1);
        check_commas(std::span(parts).subspan(1));
        for (Syntax& argument : std::span(parts).subspan(1)) visit(argument);
        return;
      case Kind::parameter:
      case Kind::schedule:
        if (parts.size() > 1) visit(parts[1]);
        return declare(parts[0]);
      case Kind::assignment:
        visit(parts[2]);
        if (parts[1].text != "=") find(parts[0]);
        set(parts[0]);
        return;
      case Kind::loop:
        visit(parts[parts.size() - 2]);
        for (Syntax& name : std::span(parts).first(parts.size() - 2)) set(name).is_needed = true;
        return visit(parts.back());
      default:
        if (node.kind == Kind::list) check_commas(parts);
        for (Syntax& part : parts) visit(part);
    }
  }

  Names finish() {
    for (const auto& [name, variable] : variables_) {
      if (!variable.is_fixed && !variable.is_needed)
        throw Fault(name.data(), fmt::format("{} is set and never read; is it misspelt?", quote(name)));
    }
    return {variables_.size(), std::move(parameters_)};
  }

 private:
  struct Variable {
    std::size_t slot = 0;
    bool is_fixed = false;
    bool is_needed = false;
  };

  static void find_callee(Syntax& name, std::size_t arguments) {
    try {
      name.slot = find_function(name.text, arguments);
    } catch (const InputError& error) {
      throw Fault(name.text.data(), error.what());
    }
  }

  Variable& find(Syntax& name) {
    const auto found = variables_.find(name.text);
    if (found == variables_.end()) {
      std::vector<std::string_view> known;
      for (const auto& variable : variables_) known.push_back(variable.first.substr(0, 60));
      const std::string advice = suggest(name.text, known);
      throw Fault(name.text.data(),
                  fmt::format("{} is not known here; {}", quote(name.text),
                              advice.ends_with('?') ? advice : "set it first, or declare it as a parameter"));
    }
    name.slot = found->second.slot;
    return found->second;
  }

  Variable& set(Syntax& name) {
    Variable& variable = variables_.try_emplace(name.text, Variable{variables_.size()}).first->second;
    if (variable.is_fixed)
      throw Fault(name.text.data(),
                  fmt::format("{} is a term of the trade and cannot change", quote(name.text)));
    name.slot = variable.slot;
    return variable;
  }

  void declare(Syntax& name) {
    if (variables_.contains(name.text))
      throw Fault(name.text.data(), fmt::format("the name {} is already taken", quote(name.text)));
    set(name).is_fixed = true;
    parameters_.push_back(name.text);
  }

  std::map<std::string_view, Variable> variables_;
  std::vector<std::string_view> parameters_;
};

}  // namespace

Names resolve_names(Syntax& script) {
  Resolver resolver;
  resolver.visit(script);
  return resolver.finish();
}

}  // namespace tightmc::script
