// Decimals, binary, times of day and nanoseconds. The expected values are worked out by hand.

#include "support/harness.hpp"

namespace {

class ExactTypes : public FaroTest {
 protected:
  /// The value and the type of a formula, over the rows of `from`.
  std::string valueOf(const std::string& formula, const std::string& from = "range(1)") const {
    const faro::DataFrame result = ctx.sql(fmt::format("SELECT {} FROM {}", formula, from));
    return faro::toString(result.collect().at(0).at(0)) + " " + faro::nameOf(result.schema()[0].type);
  }
};

TEST_F(ExactTypes, DecimalsAreCastExactly) {
  EXPECT_EQ(valueOf("CAST('-1.005' AS decimal(4,2))"), "-1.01 decimal(4,2)");
  EXPECT_EQ(valueOf("CAST(2.675 AS decimal(4,2))"), "2.68 decimal(4,2)");
  EXPECT_EQ(valueOf("CAST(id - 1 AS decimal(38,37))"), "-1." + std::string(37, '0') + " decimal(38,37)");
  EXPECT_EQ(valueOf("CAST(-9007199254740993.9 AS long)"), "-9007199254740993 long");
  EXPECT_EQ(valueOf("abs(-123456789012345678901234567890)"), "123456789012345678901234567890 decimal(30,0)");
  EXPECT_EQ(valueOf("CAST('0.1' AS decimal(30,25)) * 2"), "0.2 double");
  EXPECT_EQ(valueOf("coalesce(CAST(nullif(id, 0) AS decimal(5,2)), 7)"), "7.00 decimal(5,2)");
  EXPECT_EQ(valueOf("try_cast('100' AS decimal(4,2))"), "NULL decimal(4,2)");
  EXPECT_THAT(errorOf([&] { valueOf("CAST(id + 100 AS decimal(4,2))"); }),
              HasSubstr("100 does not fit in a decimal(4,2)"));
  EXPECT_THAT(errorOf([&] { valueOf("CAST(id AS decimal(39,2))"); }), HasSubstr("there is no decimal(39,2)"));
}

TEST_F(ExactTypes, DecimalsCompareExactly) {
  for (const std::string type : {"decimal(18,2)", "decimal(30,2)"}) {
    const std::string prices = fmt::format("(SELECT CAST((id - 5) / 100 AS {}) AS p FROM range(11))", type);
    const std::map<std::string, long> counts = {{"p = 0.03", 1},
                                                {"p = 0.031", 0},
                                                {"p < -0.025", 3},
                                                {"0.025 <= p", 3},
                                                {"p != 0", 10},
                                                {"p IN (0.01, '-0.05', 7)", 2},
                                                {"p < 1e300", 11},
                                                {"p > 0.04999999999999999999", 1},
                                                {"p = CAST(p AS decimal(9,5))", 11}};
    for (const auto& [test, count] : counts)
      EXPECT_EQ(valueOf("count_if(" + test + ")", prices), fmt::format("{} long", count)) << test;
  }
  EXPECT_EQ(valueOf("CAST(id + 9007199254740993 AS decimal(20,1)) = id + 9007199254740992"), "false boolean");
}

TEST_F(ExactTypes, DecimalsStayExactBesideConstantsAndWhenRounded) {
  const std::string large = "(SELECT CAST(id AS string) || '100000000000000000.515' AS text FROM range(1))";
  const auto of = [&](const std::string& formula) {
    return valueOf(formula, "(SELECT CAST(text AS decimal(21,3)) AS d FROM " + large + ")");
  };
  EXPECT_EQ(of("coalesce(d, 0.0)"), "100000000000000000.515 decimal(21,3)");
  EXPECT_EQ(of("ceil(d)"), "100000000000000001 long");
  EXPECT_EQ(of("floor(-d)"), "-100000000000000001 long");
  EXPECT_EQ(of("round(d, 2)"), "100000000000000000.52 decimal(21,2)");
  EXPECT_EQ(of("d div 3"), "33333333333333333 long");
  EXPECT_EQ(of("d % 0.5"), "0.015 decimal(21,3)");
  EXPECT_EQ(of("d > sqrt(d)"), "true boolean");
  EXPECT_THAT(errorOf([&] { of("coalesce(d, sqrt(d))"); }), HasSubstr("would change beside doubles"));
}

TEST_F(ExactTypes, SumsOfDecimalsAreExact) {
  EXPECT_EQ(valueOf("sum(CAST(0.1 AS decimal(2,1)))", "range(10001)"), "1000.1 decimal(12,1)");
  EXPECT_EQ(valueOf("sum(CAST(-999999999999999999 AS decimal(18,0)))", "range(100)"),
            "-99999999999999999900 decimal(28,0)");
  EXPECT_EQ(valueOf("sum(if(id % 3 = 0, -100000000000000000000000.01, 10000000000000000000.02))", "range(3000)"),
            "-99979999999999999999999970.00 decimal(36,2)");
  EXPECT_EQ(valueOf("sum(CAST(id AS decimal(20,0))) OVER (ORDER BY id DESC)", "range(5) ORDER BY id"),
            "10 decimal(30,0)");
  EXPECT_THAT(errorOf([&] { valueOf("sum(" + std::string(38, '9') + ")", "range(4)"); }), HasSubstr("overflow"));
}

TEST_F(ExactTypes, NanosecondsAreNeverDroppedUnasked) {
  const std::string times = "(SELECT CAST('1969-12-31 23:59:59.999999999' AS timestamp_ns) AS t FROM range(1))";
  EXPECT_EQ(valueOf("unix_nanos(t)", times), "-1 long");
  EXPECT_EQ(valueOf("t + INTERVAL 1 SECOND", times), "1970-01-01 00:00:00.999999999 timestamp_ns");
  EXPECT_EQ(valueOf("CAST(t AS timestamp)", times), "1969-12-31 23:59:59.999999 timestamp");
  EXPECT_EQ(valueOf("year(t) + hour(t)", times), "1992 long");
  EXPECT_EQ(valueOf("CAST(t AS time)", times), "23:59:59.999999999 time");
  EXPECT_EQ(valueOf("t > '1969-12-31 23:59:59.999999998' AND t < date '9999-12-31'", times), "true boolean");
  EXPECT_THAT(errorOf([&] { valueOf("t - timestamp '1969-01-01'", times); }), HasSubstr("would lose its nanoseconds"));
  EXPECT_EQ(valueOf("timestampadd(HOUR, 1, t + INTERVAL 1 MONTH)", times),
            "1970-02-01 00:59:59.999999999 timestamp_ns");
  EXPECT_EQ(valueOf("from_utc_timestamp(t, 'Europe/Berlin')", times), "1970-01-01 00:59:59.999999999 timestamp_ns");
  EXPECT_EQ(valueOf("round(extract(SECOND FROM t), 9)", times), "59.999999999 double");
  EXPECT_EQ(valueOf("date_format(t, 'ss.SSS')", times), "59.999 string");
  EXPECT_THAT(errorOf([&] { valueOf("date_format(t, 'ss.SSSSSSSSS')", times); }), HasSubstr("would lose"));
  EXPECT_EQ(valueOf("minute(time '12:34:56')"), "34 long");
}

TEST_F(ExactTypes, BinaryIsTextOnlyWhereItIsUtf8) {
  EXPECT_EQ(valueOf("CAST('é' AS binary)"), R"(\xC3\xA9 binary)");
  EXPECT_EQ(valueOf("length(x'ff00') || hex(unhex('0aFf')) || hex(255) || hex('A')"), "20AFFFF41 string");
  EXPECT_THAT(errorOf([&] { valueOf("unhex('abc')"); }), HasSubstr("not pairs of hexadecimal digits"));
  EXPECT_EQ(valueOf("upper(CAST('é' AS binary))"), "É string");
  const faro::DataFrame bytes =
      ctx.range(0, 1).toDataFrame("id").select(faro::Expr(faro::Value(faro::Binary{"\xff"})).alias("b"));
  EXPECT_THAT(bytes.rdd<std::string>().collect(), ElementsAre("\xff"));
  EXPECT_THAT(errorOf([&] { bytes.select(faro::col("b").cast("string")).collect(); }), HasSubstr("not UTF-8"));
}

}  // namespace
