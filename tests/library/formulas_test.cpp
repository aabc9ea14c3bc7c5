// Formulas work on many rows and many bytes at a time. Here each is checked against one that takes a row at a time.

#include <charconv>
#include <random>
#include <regex>
#include <set>

#include "support/harness.hpp"

namespace {

using faro::col;
using Text = std::string;
using MaybeLong = std::optional<long>;
using MaybeBool = std::optional<bool>;

struct Row {
  Text text;
  Text part;
  MaybeLong a;
  MaybeLong b;
};

class Formulas : public FaroTest {
 protected:
  /// Its texts are of a few letters, so that they often match, and pass the lengths at which the methods change.
  Formulas() {
    std::mt19937 random(9);
    const auto textOf = [&](std::size_t length) {
      Text text(length, 'a');
      for (char& letter : text) letter = "aaab %\0"[random() % 7];
      return text;
    };
    const auto number = [&] { return random() % 4 == 0 ? MaybeLong() : MaybeLong(random() % 5); };
    for (int i = 0; i < 1500; ++i)
      rows.push_back(
          {textOf(random() % (i % 3 == 0 ? 150 : 12)), textOf(random() % (i % 5 == 0 ? 11 : 5)), number(), number()});
    frame = ctx.parallelize(rows, 3).toDataFrame({"text", "part", "a", "b"});
  }

  template <class Model>
  void expectSame(const faro::Expr& formula, Model model) const {
    const auto found = frame.select(formula).template rdd<decltype(model(rows[0]))>().collect();
    ASSERT_EQ(found.size(), rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      ASSERT_TRUE(found[i] == model(rows[i])) << formula.text() << " in row " << i;
  }

  std::vector<Row> rows;
  faro::DataFrame frame;
};

Strings partsOf(const Row& row) {
  Strings parts;
  std::size_t start = 0;
  for (std::size_t at = 0; !row.part.empty() && (at = row.text.find(row.part, start)) != Text::npos;
       start = at + row.part.size())
    parts.push_back(row.text.substr(start, at - start));
  parts.push_back(row.text.substr(start));
  return parts;
}

TEST_F(Formulas, AGroupComesFromTheLeftmostMatchWhereverThatStarts) {
  for (const Text pattern :
       {"b(a+)b", "[ b](a*)%", "(b|%a)a", "(a*)", "^a(.)|%(?:a)", R"(\Ba(b)|%a)", R"(\b(a+)\b)", "(b )$"}) {
    const std::regex model(pattern);
    expectSame(faro::Expr::call("regexp_extract", {col("text"), faro::lit(pattern), 1}), [&](const Row& row) {
      std::smatch match;
      return std::regex_search(row.text, match, model) ? match.str(1) : "";
    });
  }
}

TEST_F(Formulas, StringsCompareAndSearchAsTheirBytesDo) {
  expectSame(faro::expr("text = part"), [](const Row& row) { return row.text == row.part; });
  for (const Text constant : {"", "a", "longer than eight bytes"}) {
    expectSame(col("part") != constant, [&](const Row& row) { return row.part != constant; });
    expectSame(faro::expr(fmt::format("concat(part, '{0}') = '{0}'", constant)),
               [](const Row& row) { return row.part.empty(); });
  }
  expectSame(faro::expr("text <= part"), [](const Row& row) { return row.text <= row.part; });
  expectSame(faro::expr("part < text"), [](const Row& row) { return row.part < row.text; });
  expectSame(faro::expr("contains(text, part)"), [](const Row& row) { return row.text.contains(row.part); });
  expectSame(faro::expr("startswith(text, part)"), [](const Row& row) { return row.text.starts_with(row.part); });
  expectSame(faro::expr("endswith(text, part)"), [](const Row& row) { return row.text.ends_with(row.part); });
}

TEST_F(Formulas, AConstantIsFoundAnywhereInAStringButNotAcrossTwo) {
  for (const Text constant : {"", "b", "ab", "b b", "baab", "aab aa"}) {
    const auto model = [&](const Row& row) { return row.text.contains(constant); };
    expectSame(faro::expr(fmt::format("contains(text, '{}')", constant)), model);
    expectSame(faro::expr(fmt::format("text LIKE '%{}%'", constant)), model);
    expectSame(faro::expr(fmt::format("nullif(text, part) NOT LIKE 'a%{}%'", constant)), [&](const Row& row) {
      const bool matches = row.text.starts_with('a') && row.text.substr(1).contains(constant);
      return row.text == row.part ? MaybeBool() : !matches;
    });
  }
}

TEST_F(Formulas, DatesThatRepeatGiveEachRowItsOwnFields) {
  // From 2023-12-30, the days 0 to 4 end on 2024-01-03.
  const auto expectField = [&](const char* field, const std::array<long, 5>& values) {
    expectSame(faro::expr(fmt::format("{}(date_add(DATE '2023-12-30', a))", field)),
               [&](const Row& row) { return row.a.transform([&](long day) { return values.at(day); }); });
  };
  expectField("year", {2023, 2023, 2024, 2024, 2024});
  expectField("day", {30, 31, 1, 2, 3});
  expectField("weekofyear", {52, 52, 1, 1, 1});
}

TEST_F(Formulas, StringsAreCutAndJoined) {
  expectSame(faro::expr("concat(text, '-', part)"), [](const Row& row) { return row.text + "-" + row.part; });
  expectSame(faro::expr("replace(text, part, '<>')"), [](const Row& row) {
    Text joined;
    for (const Text& part : partsOf(row)) joined += "<>" + part;
    return joined.substr(2);
  });
  for (const int index : {1, 2, 5, -1, -3}) {
    expectSame(faro::splitPart("text", col("part"), index), [index](const Row& row) {
      const Strings parts = partsOf(row);
      const long at = index > 0 ? index - 1 : std::ssize(parts) + index;
      return at >= 0 && at < std::ssize(parts) ? parts[at] : "";
    });
  }
  expectSame(faro::expr("substr(text, 2, a)"), [](const Row& row) {
    return row.a ? std::optional(row.text.empty() ? "" : row.text.substr(1, *row.a)) : std::nullopt;
  });
}

TEST_F(Formulas, AsciiAndOtherTextChangeCaseAlike) {
  Text ascii(128, '\0');
  std::iota(ascii.begin(), ascii.end(), 0);
  Text upper = ascii;
  std::iota(upper.begin() + 'a', upper.begin() + 'z' + 1, 'A');
  Text lower = ascii;
  std::iota(lower.begin() + 'A', lower.begin() + 'Z' + 1, 'a');
  for (const auto& [small, large] : {std::pair<Text, Text>("x", "X"), {"\u00e9", "\u00c9"}}) {
    const faro::DataFrame texts = ctx.parallelize<Text>({ascii + small}).toDataFrame({"t"});
    EXPECT_EQ((texts.rdd<Text, Text, long>({faro::upper("t"), faro::lower("t"), faro::length("t")}).first()),
              std::tuple(upper + large, lower + small, 129));
  }
}

TEST_F(Formulas, LikeMatchesAsARegularExpressionWould) {
  const std::vector<std::pair<Text, Text>> patterns = {{"", ""},
                                                       {"%", ".*"},
                                                       {"aa", "aa"},
                                                       {"a%", "a.*"},
                                                       {"%ab", ".*ab"},
                                                       {"a%a", "a.*a"},
                                                       {"%a b%", ".*a b.*"},
                                                       {"%aab%ba%", ".*aab.*ba.*"},
                                                       {"a_", "a."},
                                                       {"_%b_a%", "..*b.a.*"},
                                                       {"%\\%a", ".*%a"},
                                                       {"aa%%aa", "aa.*aa"},
                                                       {"%aaaaaaaaa%", ".*aaaaaaaaa.*"}};
  for (const auto& [like, expression] : patterns) {
    const auto model = [pattern = std::regex(expression)](const Row& row) {
      return std::regex_match(row.text, pattern);
    };
    expectSame(faro::Expr::call("like", {col("text"), like}), model);
    expectSame(faro::Expr::call("like", {col("text"), faro::concat({like, ""})}), model);
  }
}

TEST_F(Formulas, InFindsJustItsValuesHoweverManyShareASlot) {
  std::vector<faro::Expr> arguments = {col("text")};
  std::set<Text> known;
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    arguments.emplace_back(rows[i].text);
    known.insert(rows[i].text);
  }
  expectSame(faro::Expr::call("in", arguments), [&](const Row& row) { return known.contains(row.text); });
  expectSame(faro::expr("a IN (1, 3, 3)"),
             [](const Row& row) { return row.a ? MaybeBool(*row.a % 2 == 1) : std::nullopt; });
  expectSame(faro::expr("-(a * 1.0) IN (0.0, -4.0)"),
             [](const Row& row) { return row.a ? MaybeBool(*row.a % 4 == 0) : std::nullopt; });
}

TEST_F(Formulas, InTakesValuesOfOtherTypesAndNulls) {
  const auto isOdd = [](const Row& row) { return row.a ? MaybeBool(*row.a % 2 == 1) : std::nullopt; };
  for (const char* formula :
       {"a IN (1.0, 2.5, '3')", "a * 1.0 IN (1, 3.0, 9007199254740993)",
        "date_add(DATE '2024-01-01', a) IN ('2024-01-02', '2024-01-03 12:00:00', DATE '2024-01-04')"})
    expectSame(faro::expr(formula), isOdd);
  expectSame(faro::expr("a IN (NULL, 1, NULL, b)"),
             [](const Row& row) { return row.a && (row.a == 1 || row.a == row.b) ? MaybeBool(true) : std::nullopt; });
  expectSame(faro::expr("9007199254740992.0 + a * 0 IN (9007199254740993, 1)"),
             [](const Row& row) { return row.a ? MaybeBool(false) : std::nullopt; });
}

TEST_F(Formulas, AnOperandThatIsUsedTwiceIsEvaluatedOnce) {
  faro::Expr number = col("a");
  faro::Expr truth = col("a") == 1;
  for (int depth = 0; depth < 60; ++depth) {
    number = faro::Expr::call("nullif", {number, depth + 3});
    truth = faro::Expr::call("in", {faro::Expr::call("<=>", {truth, true}), true, col("b") != 7});
  }
  expectSame(number, [](const Row& row) { return row.a < 3 ? row.a : std::nullopt; });
  expectSame(faro::Expr::call("coalesce", {truth, false}), [](const Row& row) { return row.a == 1; });
}

TEST_F(Formulas, ANullOfAKnownTypeKeepsIt) {
  for (const auto& [formula, type] : {std::pair("if(a > 1, CAST(NULL AS date), NULL)", faro::Type::date),
                                      std::pair("CASE WHEN a > 1 THEN CAST(NULL AS long) END", faro::Type::int64),
                                      std::pair("nullif(CAST(NULL AS boolean), true)", faro::Type::boolean),
                                      std::pair("coalesce(CAST(NULL AS double), a)", faro::Type::float64),
                                      std::pair("coalesce(if(a > 1, NULL, NULL), a)", faro::Type::int64)})
    EXPECT_EQ(frame.select(faro::expr(formula)).schema()[0].type, type) << formula;
}

TEST_F(Formulas, LogicHasThreeValuesAndSkipsTheRowsThatAreSettled) {
  expectSame(faro::expr("a != 0 AND NOT 4 / a > b"), [](const Row& row) {
    if (row.a == 0) return MaybeBool(false);
    return row.a && row.b ? MaybeBool(4 <= *row.a * *row.b) : std::nullopt;
  });
  expectSame(faro::expr("a = 0 OR b > 2"), [](const Row& row) {
    if (row.a == 0 || row.b > 2) return MaybeBool(true);
    return row.a && row.b ? MaybeBool(false) : std::nullopt;
  });
  expectSame(faro::expr("CASE WHEN a = 0 THEN b WHEN b > 1 THEN 7 % a END"), [](const Row& row) {
    if (row.a == 0) return row.b;
    return row.a && row.b > 1 ? MaybeLong(7 % *row.a) : std::nullopt;
  });
  expectSame(
      faro::expr("CASE WHEN a > 1 THEN text WHEN b IS NULL THEN NULL ELSE upper(substr(part, 1, 0)) END"),
      [](const Row& row) { return row.a > 1 || row.b ? std::optional(row.a > 1 ? row.text : "") : std::nullopt; });
  expectSame(faro::expr("coalesce(a > 2, b > 2)"),
             [](const Row& row) { return row.a || row.b ? MaybeBool((row.a ? row.a : row.b) > 2) : std::nullopt; });
}

TEST_F(Formulas, NullsFromAnyFormulaAddNothingToASum) {
  long total = 0;
  for (const Row& row : rows) total += row.a && row.b ? *row.a + *row.b + 1 : 0;
  const faro::DataFrame sums =
      frame.agg({faro::sum(faro::expr("a + b + 1")), faro::sum(faro::expr("a * 1.0 + b + 1"))});
  EXPECT_EQ((sums.rdd<long, double>().first()), std::pair(total, static_cast<double>(total)));
}

TEST_F(Formulas, CharactersOfAnyLengthChangeCaseAndCount) {
  const Text lower = "\u00e9\u044f\u2c65z\u4e2d\U0001f600\u03b1 and more than sixteen bytes \u00e0";
  const Text upper = "\u00c9\u042f\u023aZ\u4e2d\U0001f600\u0391 AND MORE THAN SIXTEEN BYTES \u00c0";
  const faro::DataFrame texts = ctx.parallelize<std::pair<Text, Text>>({{lower, upper}}).toDataFrame({"l", "u"});
  EXPECT_EQ((texts.rdd<Text, Text, long>({faro::upper("l"), faro::lower("u"), faro::length("l")}).first()),
            std::tuple(upper, lower, 37));
}

TEST_F(Formulas, AColumnThatIsNamedLikeAConstantIsNotTakenForIt) {
  const faro::DataFrame named = ctx.parallelize<LongPair>({{10, 3}, {20, 5}}).toDataFrame({"1", "x"});
  const faro::DataFrame totals = named.agg(
      {faro::count(), faro::sum("1"), faro::sum(col("x") * 1).alias("a"), faro::sum(col("x") * col("1")).alias("b")});
  EXPECT_EQ((totals.rdd<long, long, long, long>().first()), std::tuple(2, 30, 8, 130));
}

TEST_F(Formulas, DoublesPrintWithTheFewestDigitsThatReadBack) {
  std::mt19937 random(2);
  std::vector<double> values = {0.001, 0.0015, 9999999.9999, 0.1 + 0.2, 0.0, -0.0, 9999999.0, 0.001 / 0.7, 1e7 / 3};
  for (int i = 0; i < 3000; ++i)
    values.push_back(static_cast<double>(100 + (random() % 9'000'000)) / (i % 2 == 0 ? 1e4 : -1e5));
  const Strings found =
      ctx.parallelize(values).toDataFrame({"x"}).select(faro::expr("CAST(x AS string)")).rdd<Text>().collect();
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<char, 40> digits{};
    const Text shortest(digits.data(),
                        std::to_chars(digits.begin(), digits.end(), values[i], std::chars_format::fixed).ptr);
    ASSERT_EQ(found[i], shortest + (shortest.contains('.') ? "" : ".0"));
  }
}

}  // namespace
