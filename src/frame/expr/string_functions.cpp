#include <algorithm>

#include "frame/column/text_search.hpp"
#include "frame/expr/kernels.hpp"
#include "frame/text/cell_text.hpp"
#include "frame/text/like_pattern.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

using Text = std::string_view;
using Long = std::int64_t;

template <auto Test>
BoundExpr testOfTexts(Arguments& x) {
  return infallible<Text, Text>(Type::boolean, kInlined<Test>, asText(x[0]), asText(x[1]));
}

/// How to count characters, in a column that is all ASCII or in any other.
template <bool IsAscii>
struct Alphabet {
  static Long length(Text text) { return static_cast<Long>(IsAscii ? text.size() : lengthOfCell(text)); }
  static std::size_t bytesOf(Text text, std::size_t count) {
    return IsAscii ? std::min(text.size(), count) : bytesOfFirst(text, count);
  }
};

/// Like `strict`, for a function `f(alphabet, text, numbers...)`. The Alphabet is chosen for each chunk.
template <class F, class... Numbers>
BoundExpr ofCharacters(Type type, F f, const BoundExpr& text, const Numbers&... numbers) {
  return {{type, (text.nullable || ... || numbers.nullable)}, [=](const Scope& scope) {
            const ColumnPtr column = text.evaluate(scope);
            const auto apply = [&](auto alphabet) {
              const auto inAlphabet = [=](Text cell, std::conditional_t<true, Long, Numbers>... more) {
                return f(alphabet, cell, more...);
              };
              return applyToRows<Text, std::conditional_t<true, Long, Numbers>...>(type, inAlphabet, scope, column,
                                                                                   numbers.evaluate(scope)...);
            };
            return isAscii(column->text()) ? apply(Alphabet<true>()) : apply(Alphabet<false>());
          }};
}

/// Positions count from 1, or back from the end if they are negative.
constexpr auto kSubstring = [](auto alphabet, Text text, Long position, Long count) {
  Long start = position < 0 ? alphabet.length(text) + position : std::max<Long>(0, position - 1);
  if (start < 0) count = std::max<Long>(0, count) + std::exchange(start, 0);
  text.remove_prefix(alphabet.bytesOf(text, start));
  return Text(text.data(), count > 0 ? alphabet.bytesOf(text, count) : 0);
};

/// upper and lower. ASCII keeps its length, so an all-ASCII column is converted as a single buffer.
BoundExpr inCase(const BoundExpr& text, bool upper) {
  return {{Type::string, text.nullable}, [=](const Scope& scope) {
            const ColumnPtr column = text.evaluate(scope);
            if (!isAscii(column->text())) {
              const auto change = [upper](Bytes& out, Text cell) { changeCase(out, cell, upper); };
              return applyToRows<Text>(Type::string, change, scope, column);
            }
            Column out(Type::string);
            out.fillText(
                column->size(), column->text().size(),
                [cellAt = cellsOf<Text>(*column)](std::size_t row, char* /*to*/) { return cellAt(row).size(); });
            changeAsciiCase(column->text(), out.cells<char>(), upper);
            RowSet::presentIn(*column).markPresent(out);
            return share(std::move(out));
          }};
}

/// An empty separator is found nowhere.
std::size_t findSeparator(Text text, Text separator) {
  return separator.empty() ? Text::npos : findInCell(text, separator);
}

constexpr auto kReplace = [](Bytes& out, Text text, Text from, Text to) {
  for (std::size_t at = 0; (at = findSeparator(text, from)) != Text::npos; text.remove_prefix(at + from.size())) {
    out.appendPart({text.data(), at});
    out.appendPart(to);
  }
  out.appendPart(text);
};

Text partOf(Text text, Text separator, Long part) {
  if (part == 0) fail("split_part counts from 1, or back from -1");
  const auto skipPart = [separator](Text& rest) {
    const std::size_t at = findSeparator(rest, separator);
    if (at != Text::npos) rest.remove_prefix(at + separator.size());
    return at != Text::npos;
  };
  if (part < 0) {
    part += 2;
    for (Text rest = text; skipPart(rest);) ++part;
  }
  while (part > 1 && skipPart(text)) --part;
  return part == 1 ? text.substr(0, findSeparator(text, separator)) : Text();
}

/// Binds a test that only strings that contain `part` can pass, and runs it on few others.
template <class Test>
BoundExpr testOfTextsWith(std::string part, const Test& test, const BoundExpr& text) {
  BoundExpr call = infallible<Text>(Type::boolean, test, text);
  if (part.empty()) return call;
  call.evaluate = [part = std::move(part), test, read = text.evaluate](const Scope& scope) {
    const ColumnPtr column = read(scope);
    const RowSet candidates = scope.wanted() & rowsThatMayContain(*column, part);
    return applyToRows<Text>(Type::boolean, test, {scope.chunk, &candidates}, column);
  };
  return call;
}

BoundExpr likeness(Arguments& x) {
  const BoundExpr given = asText(x[1]);
  const auto* constant = given.constantOf<std::string>();
  if (constant == nullptr) return testOfTexts<isLike>(x);
  const auto pattern = std::make_shared<const LikePattern>(*constant);
  const auto matches = [pattern](Text text) { return pattern->matches(text); };
  return testOfTextsWith(std::string(pattern->longestInnerLiteral()), matches, asText(x[0]));
}

BoundExpr concatenated(Arguments& parts) {
  const bool areLists = std::ranges::any_of(parts, isList, &BoundExpr::type);
  if (areLists) unify(pointersTo(parts));
  for (BoundExpr& part : parts) part = areLists ? part : asText(part);
  const Type type = parts[0].type;
  return {{type, std::ranges::any_of(parts, &BoundExpr::nullable)}, [parts, type](const Scope& scope) {
            std::vector<ColumnPtr> columns;
            std::vector<decltype(cellsOf<Text>(*columns[0]))> cells;
            RowSet present = RowSet::all(scope.chunk.rows);
            for (const BoundExpr& part : parts) {
              cells.push_back(cellsOf<Text>(*columns.emplace_back(part.evaluate(scope))));
              present &= RowSet::presentIn(*columns.back());
            }
            Column out(type);
            writeActiveTexts(out, scope.chunk.rows, scope.wanted() & present,
                             [all = std::span(cells)](std::size_t row, Bytes& text) {
                               for (const auto& cellAt : all) text.appendPart(cellAt(row));
                             });
            present.markPresent(out);
            return share(std::move(out));
          }};
}

bool containsText(Text text, Text part) { return findInCell(text, part) != Text::npos; }

BoundExpr containment(Arguments& x) {
  const BoundExpr given = asText(x[1]);
  const auto* constant = given.constantOf<std::string>();
  if (constant == nullptr) return testOfTexts<containsText>(x);
  const auto contains = [part = repeated(Type::string, *constant, 1)](Text text) {
    return containsText(text, part->get<Text>(0));
  };
  return testOfTextsWith(*constant, contains, asText(x[0]));
}

}  // namespace

void addStringFunctions(Functions& functions) {
  functions["length"] = {
      1, 1, [](Arguments& x) {
        return ofCharacters(Type::int64, [](auto alphabet, Text text) { return alphabet.length(text); }, asText(x[0]));
      }};
  functions["lower"] = {1, 1, [](Arguments& x) { return inCase(asText(x[0]), false); }};
  functions["upper"] = {1, 1, [](Arguments& x) { return inCase(asText(x[0]), true); }};
  functions["trim"] = {1, 1, [](Arguments& x) { return strict<Text>(Type::string, kInlined<trimmed>, asText(x[0])); }};
  functions["contains"] = {2, 2, containment};
  functions["startswith"] = {2, 2, testOfTexts<cellStartsWith>};
  functions["endswith"] = {2, 2, testOfTexts<cellEndsWith>};
  functions["like"] = {2, 2, likeness};
  functions["concat"] = {1, kAnyNumber, concatenated};
  functions["||"] = {2, 2, [](Arguments& x) {
                       if (x[0].type == Type::boolean || x[1].type == Type::boolean)
                         fail("in SQL, || joins text: write OR for conditions");
                       return concatenated(x);
                     }};
  functions["substr"] = functions["substring"] = {
      2, 3, [](Arguments& x) {
        const BoundExpr count = x.size() == 3 ? asWhole(x[2]) : boundConstant(std::numeric_limits<Long>::max());
        return ofCharacters(Type::string, kSubstring, asText(x[0]), asWhole(x[1]), count);
      }};
  functions["replace"] = {3, 3, [](Arguments& x) {
                            return strict<Text, Text, Text>(Type::string, kReplace, asText(x[0]), asText(x[1]),
                                                            asText(x[2]));
                          }};
  functions["split_part"] = {3, 3, [](Arguments& x) {
                               return strict<Text, Text, Long>(Type::string, kInlined<partOf>, asText(x[0]),
                                                               asText(x[1]), asWhole(x[2]));
                             }};
}

}  // namespace faro::detail
