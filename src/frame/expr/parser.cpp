#include <algorithm>
#include <cctype>
#include <set>

#include "faro/frame/functions.hpp"
#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"

// SQL expressions, by recursive descent from the loosest operator to the tightest.

namespace faro {
namespace {

using detail::fail;

bool isInName(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

class Parser {
 public:
  explicit Parser(std::string_view sql) : sql_(sql), rest_(sql) {}

  Expr whole() {
    Expr parsed = disjunction();
    if (accept("as")) parsed = parsed.alias(name());
    skipSpace();
    if (!rest_.empty()) expected("an operator or the end (a name with spaces goes in `backticks`)");
    return parsed;
  }

 private:
  static constexpr int kMostNesting = 200;

  [[noreturn]] void expected(std::string_view what) const {
    fail("cannot parse {:?}: expected {} {}", sql_, what, rest_.empty() ? "at the end" : fmt::format("at {:?}", rest_));
  }

  void skipSpace() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n"))); }

  std::string_view wordAhead() {
    skipSpace();
    return rest_.substr(0, std::ranges::find_if_not(rest_, isInName) - rest_.begin());
  }

  /// A symbol, or a keyword in any case.
  bool accept(std::string_view token) {
    const std::string_view word = wordAhead();
    if (isInName(token[0]) ? detail::lowerCase(word) != token : !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) expected(detail::upperCase(token));
  }

  /// A quote stands for itself when it is doubled.
  std::string quoted() {
    const char quote = rest_[0];
    std::string text;
    while (true) {
      const std::size_t end = rest_.find(quote, 1);
      if (end == std::string_view::npos) expected("a closing quote for the text");
      text += rest_.substr(1, end - 1);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with(quote)) return text;
      text += quote;
    }
  }

  std::string name() {
    const std::string_view word = wordAhead();
    if (rest_.starts_with('`')) return quoted();
    if (word.empty()) expected("a value or a column's name");
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  /// Operators that group from the left. Each is {token, function}.
  Expr chain(Expr (Parser::*operand)(), std::initializer_list<std::pair<const char*, const char*>> operators) {
    Expr left = (this->*operand)();
    while (true) {
      const auto* found = std::ranges::find_if(operators, [&](const auto& entry) { return accept(entry.first); });
      if (found == operators.end()) return left;
      left = Expr::call(found->second, {left, (this->*operand)()});
    }
  }

  Expr nested(Expr (Parser::*parse)()) {
    if (++nesting_ > kMostNesting) fail("an expression is nested more than {} deep", kMostNesting);
    Expr parsed = (this->*parse)();
    --nesting_;
    return parsed;
  }

  Expr disjunction() { return chain(&Parser::conjunction, {{"or", "or"}}); }
  Expr conjunction() { return chain(&Parser::negation, {{"and", "and"}, {"&&", "and"}}); }
  Expr negation() { return accept("not") ? !nested(&Parser::negation) : predicate(); }

  Expr predicate() {
    const Expr left = chain(&Parser::sum, {{"<=>", "<=>"},
                                           {"<=", "<="},
                                           {">=", ">="},
                                           {"<>", "!="},
                                           {"!=", "!="},
                                           {"==", "="},
                                           {"=", "="},
                                           {"<", "<"},
                                           {">", ">"}});
    const bool is = accept("is");
    const bool negated = accept("not");
    std::optional<Expr> test;
    if (is) {
      expect("null");
      test = left.isNull();
    } else if (accept("in")) {
      expect("(");
      test = left.isin(arguments());
    } else if (accept("between")) {
      const Expr least = sum();
      expect("and");
      test = left.between(least, sum());
    } else if (accept("like")) {
      test = left.like(sum());
    } else if (negated) {
      expected("IN, BETWEEN or LIKE");
    }
    return negated ? !*test : test.value_or(left);
  }

  Expr sum() { return chain(&Parser::product, {{"+", "+"}, {"-", "-"}, {"||", "||"}}); }
  Expr product() { return chain(&Parser::signedValue, {{"*", "*"}, {"/", "/"}, {"%", "%"}, {"div", "div"}}); }

  Expr signedValue() {
    if (!accept("-")) return accept("+") ? nested(&Parser::signedValue) : value();
    return !rest_.empty() && detail::isDigit(rest_[0]) ? number("-") : -nested(&Parser::signedValue);
  }

  Expr number(std::string text) {
    const std::string_view start = rest_;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const bool inExponent = (rest_[0] == '-' || rest_[0] == '+') && (text.ends_with('e') || text.ends_with('E'));
      if (!isInName(rest_[0]) && rest_[0] != '.' && !inExponent) break;
      text += rest_[0];
    }
    if (text.ends_with('L')) text.pop_back();
    const std::optional<detail::Number> parsed = detail::readNumber(text);
    if (const auto large = parsed && !parsed->integer ? detail::readUnsigned(text) : std::nullopt) return *large;
    if (!parsed || (parsed->isWhole && !parsed->integer) ||
        (parsed->isWhole && text.size() == 4 && looksLikeRestOfDate())) {
      rest_ = start;
      expected("a number that fits in 64 bits (dates and text go in 'quotes')");
    }
    return parsed->integer ? Expr(*parsed->integer) : Expr(parsed->real);
  }

  /// 2024-01-31 would otherwise be a subtraction.
  bool looksLikeRestOfDate() const {
    return rest_.size() >= 6 && rest_[0] == '-' && detail::isDigit(rest_[1]) && rest_[3] == '-' &&
           detail::isDigit(rest_[4]);
  }

  /// After the opening bracket.
  std::vector<Expr> arguments() {
    std::vector<Expr> list;
    while (!accept(")")) {
      if (!list.empty()) expect(",");
      list.push_back(nested(&Parser::disjunction));
    }
    return list;
  }

  Expr choice() {
    std::vector<Expr> parts;
    do {
      if (parts.empty()) expect("when");
      parts.push_back(nested(&Parser::disjunction));
      expect("then");
      parts.push_back(nested(&Parser::disjunction));
    } while (accept("when"));
    if (accept("else")) parts.push_back(nested(&Parser::disjunction));
    expect("end");
    return Expr::call("case", std::move(parts));
  }

  Expr functionCall(const std::string& function) {
    if (function == "count" && accept("*")) return expect(")"), count();
    if (function == "count" && accept("distinct")) return Expr::call("count_distinct", arguments());
    if (function != "cast") return Expr::call(function == "avg" ? "mean" : function, arguments());
    const Expr operand = nested(&Parser::disjunction);
    expect("as");
    const Type type = typeNamed(name());
    expect(")");
    return operand.cast(type);
  }

  Expr value() {
    if (accept("(")) {
      Expr inner = nested(&Parser::disjunction);
      expect(")");
      return inner;
    }
    if (rest_.starts_with('\'')) return quoted();
    if (rest_.starts_with('"')) {
      const std::string text = quoted();
      return Expr(Expr::Term{.name = text, .value = text});
    }
    if (rest_.starts_with('`')) return col(quoted());
    if (!rest_.empty() && (detail::isDigit(rest_[0]) || rest_[0] == '.')) return number("");
    if (accept("null")) return std::nullopt;
    if (accept("true")) return true;
    if (accept("false")) return false;
    if (accept("case")) return choice();
    const std::string word = name();
    const std::string keyword = detail::lowerCase(word);
    if (accept("(")) return functionCall(keyword);
    if ((keyword == "date" || keyword == "timestamp") && rest_.starts_with('\''))
      return Expr(quoted()).cast(typeNamed(keyword));
    return col(word);
  }

  std::string_view sql_;
  std::string_view rest_;
  int nesting_ = 0;
};

}  // namespace

Expr expr(const std::string& sql) { return Parser(sql).whole(); }

}  // namespace faro
