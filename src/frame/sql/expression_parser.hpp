#pragma once

#include <functional>

#include "frame/expr/window_term.hpp"
#include "frame/sql/tokens.hpp"

namespace faro::detail {

// Calls that stand in for what only the planner can resolve. No formula can name them.

/// The first argument of each is the number of its query. IN's second is its operand.
inline constexpr const char* kScalarSubquery = "scalar subquery";
inline constexpr const char* kExistsSubquery = "exists subquery";
inline constexpr const char* kInSubquery = "in subquery";
/// Of a function, and the name of its window.
inline constexpr const char* kNamedWindow = "named window";

/// Recursive descent, with a table of how tightly each operator binds.
class ExpressionParser {
 public:
  /// `parseSubquery` gives the number of the query that it reads. It is null outside of queries.
  ExpressionParser(Tokens& tokens, std::function<std::int64_t()> parseSubquery)
      : tokens_(tokens), parseSubquery_(std::move(parseSubquery)) {}

  Expr expression();
  /// One or more.
  std::vector<Expr> expressions();
  /// Each with its direction.
  std::vector<Expr> sortKeys();
  /// In brackets.
  WindowTerm window(const Expr& function);

 private:
  Expr operation(int level);
  Expr negation();
  Expr predicate();
  Expr testAfterIs(const Expr& left);
  std::optional<Expr> testOf(const Expr& left);
  Expr signedValue();
  Expr value();
  Expr word();
  Expr number(std::string text);
  Expr interval();
  Expr choice();
  Expr call(const std::string& name);
  std::optional<Expr> callWithKeywords(const std::string& name);
  Expr withModifiers(const Expr& function);
  Value frameEnd(bool isEnd);
  Type type();
  /// Up to and including the closing bracket.
  std::vector<Expr> arguments();
  bool isSubqueryNext() const;
  Expr subquery(const char* kind, std::vector<Expr> operands);

  Tokens& tokens_;
  std::function<std::int64_t()> parseSubquery_;
};

}  // namespace faro::detail
