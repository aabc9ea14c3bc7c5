// Cached frames hold packed numbers and dictionary codes. No result may depend on that.

#include <climits>
#include <cmath>

#include "support/harness.hpp"

namespace {

using faro::col;
using faro::DataFrame;
using MaybeLong = std::optional<long>;
using MaybeText = std::optional<std::string>;

class Encodings : public FaroTest {
 protected:
  /// NaN is the greatest number.
  template <class Number, class Constant>
  void expectComparisons(const std::vector<std::optional<Number>>& values,
                         const std::vector<Constant>& constants) const {
    const DataFrame flat = ctx.parallelize(values, 1).toDataFrame("x");
    std::vector<faro::Expr> tests;
    std::vector<faro::Row> expected(values.size());
    for (const Constant constant : constants) {
      for (const faro::Expr& test : {col("x") < constant, col("x") == constant, constant < col("x"),
                                     col("x") >= constant, col("x") != constant, col("x") <= constant})
        tests.push_back(test.alias(std::to_string(tests.size())));
      for (std::size_t row = 0; row < values.size(); ++row) {
        const auto rank = [](long double number) {
          return std::pair(std::isnan(number), std::isnan(number) ? 0 : number);
        };
        const auto order = rank(values[row].value_or(0)) <=> rank(constant);
        for (const bool holds :
             {is_lt(order), is_eq(order), is_gt(order), is_gteq(order), is_neq(order), is_lteq(order)})
          expected[row].push_back(values[row] ? faro::Value(holds) : faro::Value());
      }
    }
    EXPECT_TRUE(flat.select(tests).collect() == expected) << values[0].value();
    EXPECT_TRUE(flat.cache().select(tests).collect() == expected) << values[0].value();
  }

  DataFrame words(long rows, long distinct, long first = 0) const {
    const auto draw = [=](long i) {
      return std::pair(i % 11 == 0 ? MaybeText() : fmt::format("w{}", first + (i * 7 % distinct)), i);
    };
    return ctx.range(0, rows, 3).map(draw).toDataFrame({"word", "n"});
  }
};

TEST_F(Encodings, NumbersCompareWithConstantsExactly) {
  const std::vector<double> reals = {-HUGE_VAL, -0x1p63, -0.5, -0.0, 0.25, 3, 254.5, 0x1p53, 0x1p63, HUGE_VAL, NAN};
  const Longs longs = {LONG_MIN, -1, 0, 3, 255, 70'000, (1L << 53) + 1, LONG_MAX};
  for (const std::vector<MaybeLong>& values : std::vector<std::vector<MaybeLong>>{{0, 3, 254, {}},
                                                                                  {-1, 70'000, 3},
                                                                                  {LONG_MIN, LONG_MIN + 1, {}},
                                                                                  {LONG_MAX, LONG_MAX - 300},
                                                                                  {1L << 53, LONG_MIN, {}}}) {
    expectComparisons(values, reals);
    expectComparisons(values, longs);
  }
  expectComparisons<double>({0.0, -0.0, 3, 0x1p53, NAN, -HUGE_VAL, {}}, reals);
  expectComparisons<double>({0.25, 3, 0x1p53, 0x1p63}, longs);
}

TEST_F(Encodings, ArithmeticIsExactOnEitherSideOf32Bits) {
  for (const long x : {(1L << 31) - 1, 1L << 31, -(1L << 31), -(1L << 31) - 1, 3'000'000'000L}) {
    const DataFrame one = ctx.parallelize(Longs{x}).toDataFrame("x");
    for (const DataFrame& frame : {one, one.cache()}) {
      EXPECT_EQ(
          (frame.rdd<long, long, long, double>({col("x") * col("x"), -col("x"), col("x") + col("x"), col("x") / 1})
               .first()),
          std::tuple(x * x, -x, 2 * x, static_cast<double>(x)));
    }
  }
}

TEST_F(Encodings, CodesOfDifferentDictionariesMeetAsTheirStringsDo) {
  const std::vector<std::function<DataFrame(const DataFrame&, const DataFrame&)>> queries = {
      [](const DataFrame& a, const DataFrame& b) { return a.unionWith(b).groupBy("word").count(); },
      [](const DataFrame& a, const DataFrame& b) { return a.join(b.dropDuplicates("word"), "word", "full"); },
      [](const DataFrame& a, const DataFrame& b) { return a.select("word").intersect(b.select("word")); },
      [](const DataFrame& a, const DataFrame& b) {
        return a.unionWith(b).orderBy({faro::desc("word"), "n"}).limit(900);
      },
      [](const DataFrame& a, const DataFrame& b) {
        return a.repartition(4, "word").join(b.repartition(4, "word"), "word", "anti").cache();
      },
      [](const DataFrame& a, const DataFrame& /*b*/) {
        return a.filter("word LIKE '%1' OR word > 'w7'").agg({faro::min("word"), faro::sum(faro::length(col("word")))});
      }};
  const DataFrame a = words(3000, 200);
  const DataFrame b = words(500, 300, 150);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const std::vector<faro::Row> expected = sorted(queries[i](a, b).collect());
    EXPECT_TRUE(sorted(queries[i](a.cache(), b.cache()).collect()) == expected) << i;
    EXPECT_TRUE(sorted(queries[i](a.cache(), b).collect()) == expected) << i;
  }
}

TEST_F(Encodings, AFormulaDoesNotFailOnAStringThatNoRowStillHas) {
  const DataFrame cells = ctx.parallelize(Strings{"1", "2", "many", "1"}).toDataFrame("cell").cache();
  EXPECT_EQ(cells.filter("cell <> 'many'").rdd<long>(col("cell").cast("long")).sum(), 4);
}

}  // namespace
