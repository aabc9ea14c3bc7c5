// Files that are not quite CSV: each is read as its writer meant it, or refused with the option that settles it.

#include "library/csv_support.hpp"

namespace {

using faro::CsvOptions;
using faro::Quote;
using namespace std::string_literals;

class CsvDialects : public Csv {
 protected:
  /// In one block, and in tiny ones.
  void expectRows(const std::string& text, const std::string& rows, CsvOptions options = {}) const {
    for (const long size : {0L, 5 + (std::ssize(text) / 9)}) {
      options.blockSize = size;
      EXPECT_EQ(summary(text, options), rows) << text.substr(0, 300);
    }
  }

  /// More than the start of a file that is looked at.
  static std::string manyRows(char delimiter) {
    std::string text;
    for (int row = 0; row < 300; ++row) text += fmt::format("{0}{1}plain{1}{0}\n", row, delimiter);
    return text;
  }
};

TEST_F(CsvDialects, CommentsMayHoldAnything) {
  const std::string clean = "t:long x:double | 1 9.5 | 2 10.5";
  for (const char* text :
       {"# site: Oslo, Norway\n# units: s, m\nt,x\n1,9.5\n2,10.5\n", "#a,b\n#c,d\nt,x\n1,9.5\n2,10.5\n",
        "# a 5\" disk,\"open\n#\n\nt,x\n1,9.5\n2,10.5\n", "# a; b; c\n# t,x\n1,9.5\n2,10.5\n",
        "# t, x\n1,9.5\n2,10.5\n", "t,x\n# s, m\n1,9.5\n# a restart, at noon\n#more\n2,10.5\n# the end\n"}) {
    expectRows(text, clean);
  }
  expectRows("# made: today, by hand\n1,9.5\n2,10.5\n", "_c0:long _c1:double | 1 9.5 | 2 10.5");
  expectRows("# by Ann, in Oslo\nname,city\nAl,Rome\n", "name:string city:string | Al Rome");
  expectRows("# one: column\n# x\n1.5\n# more\n2.5\n", "x:double | 1.5 | 2.5");
  expectRows("# shades\ncolour,n\n#ff0000,1\nblue,2\n", "colour:string n:long | #ff0000 1 | blue 2");
  expectRows("x,y\n1,2\n#N/A,3\n", "x:long y:long | 1 2 | NULL 3");
  expectRows("##format=VCF\n#CHROM\tPOS\nchr1\t5\n", "#CHROM:string POS:long | chr1 5");
}

TEST_F(CsvDialects, ALineWithAHashThatCouldBeEitherIsRefused) {
  for (const std::string text : {"#name,score\nann,absent\nbob,5\ncy,6\n", "# name,score\nann,absent\nbob,5\ncy,6\n",
                                 "# survey\nitem,n\nbeds,2\n# of wards,3\nlifts,4\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr(".comments")) << text;
    EXPECT_EQ(csv(text, {.comments = true}).count(), 2) << text;
  }
  EXPECT_EQ(csv("#name,score\nann,absent\nbob,5\ncy,6\n", {.comments = false}).count(), 3);
}

TEST_F(CsvDialects, BlanksPartColumnsAsSimulationCodesWriteThem) {
  const std::string clean = "step:long energy:double | 0 -12.5 | 100 11.25";
  for (const std::string& text :
       {"step energy\n0 -12.5\n100 11.25\n"s, "# a run\nstep   energy\n   0  -12.50  \r\n\n 100   11.25"s,
        "# step energy\n0 -1.250000000000000000e+01\n#restart here\n100 1.125000000000000000e+01\n"s,
        "#  step  energy\n\t0 \t -12.5\n\t100\t 11.25\n"s, "step energy\n0 -12,5\n100 11,25\n"s,
        "step energy\n" + std::string(130, ' ') + "0" + std::string(70, ' ') + "-12.5\n100 11.25\n"}) {
    expectRows(text, clean);
  }
  expectRows("1 2 3\n4 5 6\n", "_c0:long _c1:long _c2:long | 1 2 3 | 4 5 6");
  expectRows("name     age\n\"Ann B\"   12\nBo         7\n", "name:string age:long | Ann B 12 | Bo 7");
  EXPECT_EQ(summary(ctx.readCsv(write("atoms.txt", "kind x\nAr 1.5\nNe 2.5\n"))),
            "kind:string x:double | Ar 1.5 | Ne 2.5");
  expectRows("x y z\n1  3\n4 5 6\n", "x:long y:long z:long | 1 NULL 3 | 4 5 6", {.delimiter = ' '});
  EXPECT_THAT(refusal("a b c\n1 2 3\n4 5 6\n7 8\n1 2 3\n"), HasSubstr("line 4"));
  EXPECT_THAT(refusal("name    a     b\nann     1.5\nbob           2.5\ncy      3.5   4.5\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal("city      pop\nOslo      0.7\nNew York  8.5\nLima      9.0\nSan Jose  1.0\n"),
              HasSubstr("line 3"));
  EXPECT_THAT(refusal("100 300.15\n200 301.25\n"), HasSubstr(".delimiter"));
  expectRows("100 300.15\n200 301.25\n", "_c0:long _c1:double | 100 300.15 | 200 301.25", {.delimiter = ' '});
}

TEST_F(CsvDialects, TheErrorNamesTheFirstOfManyMalformedRows) {
  // Ranks whose splits lie further on meet a bad row long before the rank that has the first one.
  std::string text = "a,b\n";
  for (int line = 2; line < 200'000; ++line) text += line >= 65'000 && line % 1000 == 0 ? "1,2,3\n" : "1,2\n";
  EXPECT_THAT(refusal(text), HasSubstr("line 65000:"));
}

TEST_F(CsvDialects, NoRowIsLostToAHashOrAQuote) {
  for (const char* text : {"#name, city\nann,Oslo\nbob,Lima\n", "#gene\tGO: term\nTP53\tapoptosis\nBRCA1\trepair\n",
                           "#1,Issue: crash,5\n#2,slow,6\n#3,ugly,7\nx,y,8\n", "t,x\n1,2\n# a,\"b\n3,4\n# c\"\n5,6\n"})
    EXPECT_THAT(refusal(text), HasSubstr(".comments")) << text;
  expectRows("n x\n1 2.5\n#N/A 3.5\n3 4.5\n", "n:long x:double | 1 2.5 | NULL 3.5 | 3 4.5");
  expectRows("# 1.0 2.0\n1.5 2.0\n3.0 4.0\n", "_c0:double _c1:double | 1.5 2.0 | 3.0 4.0");
  for (const char* text :
       {"\"1\"\n", "\"id\",\"2020\",\"2020\",\"1700\"\n\"A\",\"9.5\",\"1\",\"2\"\n\"B\",\"9.5\",\"1\",\"2\"\n",
        "id,2021,2020,2019\nA,9.5,1,2\nB,10.5,2,3\n"})
    EXPECT_THAT(refusal(text), HasSubstr(".header")) << text;
}

TEST_F(CsvDialects, TablesAreReadAsFortranRAndPandasPrintThem) {
  expectRows("  1.0D+00  2.5D-01\n  1.0D+01  3.5d-01\n", "_c0:double _c1:double | 1.0 0.25 | 10.0 0.35");
  expectRows("\"x\" \"y\"\n\"1\" \"p\" \"a\"\n\"2\" \"q\" \"c\"\n", "_c0:long x:string y:string | 1 p a | 2 q c");
  expectRows("     a    b\n0  1.5  2.5\n1  3.5  4.5\n", "_c0:long a:double b:double | 0 1.5 2.5 | 1 3.5 4.5");
  expectRows("# step n\n1 200\n2 300\n", "step:long n:long | 1 200 | 2 300");
}

TEST_F(CsvDialects, AGrandTotalIsDoubtedBelowSubtotalsAndInAnyColumn) {
  for (const char* text : {"area,n\nN,1\nTotal,1\nS,3\nTotal,3\nGrand Total,4\n",
                           "a,b,c,d,n\np,q,r,s,1\nt,u,v,w,2\n,,,Total,3\n", "area,n\nN,1\nS,2\nTotal (all),3\n"})
    EXPECT_THAT(refusal(text), HasSubstr(".skipFooter")) << text;
}

TEST_F(CsvDialects, AMillionColumnsAreTheLimit) {
  EXPECT_THAT(refusal(std::string(1'000'000, ',') + "\n"), HasSubstr("limit of 1000000 cells"));
  EXPECT_EQ(csv('"' + std::string(1'000'000, ',') + "\",b\n1,2\n").count(), 1);
}

TEST_F(CsvDialects, OneColumnMayHoldSpaces) {
  EXPECT_THAT(csv("Postal code\n114 55\n211 20\n").columns(), testing::ElementsAre("Postal code"));
  EXPECT_THAT(csv("Card number\n4111 1111 1111\n5500 0000 0004\n").columns(), testing::ElementsAre("Card number"));
  expectRows("home city\nNew York\nSan Jose\n", "home city:string | New York | San Jose");
  expectRows("room name\nRoom 12\nRoom 14\n", "room name:string | Room 12 | Room 14");
  expectRows("people\n1 234\n5 678\n", "people:long | 1234 | 5678");
  expectRows("the first day\n1 Feb 2024\n2 Feb 2024\n", "the first day:date | 2024-02-01 | 2024-02-02");
}

TEST_F(CsvDialects, NullMarkersMayBePadded) {
  expectRows("k,v\na,   9.5\nb, -9999 \nc,   \\N\nd,1\n", "k:string v:double | a 9.5 | b NULL | c NULL | d 1.0",
             {.nullValues = "-9999"});
}

TEST_F(CsvDialects, ANumericNullMarkerMatchesInAnyNotation) {
  expectRows("k,n,x\na,-9999.0,-9.999E+03\nb,-99990,-9999.5\nc,-9999,\"-9999.00\"\nd,9999,1e20\n",
             "k:string n:long x:double | a NULL NULL | b -99990 -9999.5 | c NULL NULL | d 9999 NULL",
             {.nullValues = {"-9999", "1.0E+20"}});
  expectRows("k;x\na;-99,90\nb;1,5\n", "k:string x:double | a NULL | b 1.5", {.nullValues = "-99.9"});
  expectRows("k;x\na;12,5\nb;999,500\nc;999.500\n", "k:string x:double | a 12.5 | b NULL | c 999500.0",
             {.nullValues = "999.5"});
  expectRows("code,day\n007,1900-01-01\n7,2024-02-01\n", "code:string day:date | 007 NULL | NULL 2024-02-01",
             {.nullValues = {"7", "1900-01-01"}});
}

TEST_F(CsvDialects, RsRowNamesAreAColumn) {
  for (const char* text :
       {"\"x\"\t\"y\"\n\"r1\"\t10\t20\n\"r2\"\t30\t40\n", "\"x\" \"y\"\n\"r1\" 10 20\n\"r2\" 30 40\n",
        "\"x\",\"y\"\n\"r1\",10,20\n\"r2\",30,40\n", "x\ty\nr1\t10\t20\nr2\t30\t40\n", "x y\nr1 10 20\nr2 30 40\n"}) {
    EXPECT_EQ(summary(ctx.readCsv(write("r.txt", text))), "_c0:string x:long y:long | r1 10 20 | r2 30 40") << text;
  }
  EXPECT_EQ(summary(ctx.readCsv(write("r.txt", "\"x\"\n\"1\" 10\n\"2\" 30\n"))), "_c0:string x:long | 1 10 | 2 30");
  EXPECT_THAT(refusal("name,amount\nAl,1,234\nBo,2,345\n"), HasSubstr("line 2"));
}

TEST_F(CsvDialects, QuotesMayBeEscapedByBackslashesOrBePlainText) {
  expectRows("a,b\n\"say \\\"hi\\\", C:\\dir\n\\\\\",1\n\"\",2\n", "a:string b:long | say \"hi\", C:\\dir\n\\ 1 |  2",
             {.quote = Quote::backslash});
  EXPECT_THAT(refusal("a,b\n\"say \\\"hi\\\"\",1\n"), HasSubstr(".quote"));
  expectRows("a,b\n\"x,1\n\"y\",2\n", "a:string b:long | \"x 1 | \"y\" 2", {.quote = Quote::none});
}

TEST_F(CsvDialects, TheWholeFileDecidesWhetherTabsAndPipesAreQuoted) {
  for (const char d : {'\t', '|'}) {
    for (const std::string& before : {""s, manyRows(d)}) {
      const auto titles = [&](const std::string& first, const std::string& second, const CsvOptions& options = {}) {
        const std::string text = fmt::format("id{0}title{0}n\n{1}1{0}{2}{0}1\n2{0}{3}{0}2\n", d, before, first, second);
        return csv(text, options).filter("title <> 'plain'").rdd<std::string>("title").collect();
      };
      for (const long size : {0, 700}) {
        EXPECT_THAT(titles("\"Open", "x", {.blockSize = size}), ElementsAre("\"Open", "x"));
        EXPECT_THAT(titles("\"Weird\" Al", "\"y\"", {.blockSize = size}), ElementsAre("\"Weird\" Al", "\"y\""));
        EXPECT_THAT(titles("\"a\nb\"", "\"y\"", {.blockSize = size}), ElementsAre("a\nb", "y"));
        EXPECT_THAT(errorOf([&] { titles("\"Open", "Disc 12\"", {.blockSize = size}); }), HasSubstr(".quote"));
      }
      EXPECT_EQ(titles("\"Open", "Disc 12\"", {.quote = Quote::doubled}).size(), 1U);
    }
  }
}

TEST_F(CsvDialects, AHeaderOfYearsIsNeverTakenForData) {
  for (const char* text : {"\"Country\",\"2020\",\"2021\"\n\"A\",\"9.5\",\"1.5\"\n\"B\",\"10.5\",\"3.5\"\n",
                           "\"Country\",\"2021\",\"2020\"\n\"A\",\"9\",\"1\"\n\"B\",\"10\",\"3\"\n",
                           "\"Country\",\"2020\"\n\"A\",\"9\"\n\"B\",\"10\"\n", "Country,2020\nA,9.5\nB,10.5\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr(".header")) << text;
    EXPECT_EQ(csv(text, {.header = true}).filter("`2020` > 0").count(), 2);
  }
  expectRows("\"1\",\"7\"\n\"3\",\"4\"\n", "_c0:long _c1:long | 1 7 | 3 4");
}

TEST_F(CsvDialects, ALastRowOfTotalsIsNeitherCountedNorDroppedByAGuess) {
  const std::string rows = "id,kind,n\n" + manyRows(',');
  for (const auto& [footer, lines] : {std::pair("Total,,12\n", 1), std::pair(",TOTAL:,12\r\n\r\n,,\r\n", 1),
                                      std::pair("Sum,,12\n\nSource: us,,", 3)}) {
    for (const long size : {0L, std::ssize(rows) - 8}) {
      EXPECT_THAT(errorOf([&] { csv(rows + footer, {.blockSize = size}).count(); }),
                  AllOf(HasSubstr("line 302"), HasSubstr(fmt::format("{{.skipFooter}} to {}", lines))));
      EXPECT_EQ(summary(csv(rows + footer, {.blockSize = size, .skipFooter = lines}).agg({faro::sum("id")})),
                "sum_id:long | 44850");
    }
  }
  EXPECT_THAT(refusal("\"k\",\"n\"\n\"a\",1\n\"b\",2\n\"Total\",3\n"), HasSubstr(".skipFooter"));
  expectRows("k,n\na,1\nTotal,1\n", "k:string n:long | a 1 | Total 1", {.skipFooter = 0});
  expectRows("k,n\na,1\n2 rows\n", "k:string n:long | a 1", {.encoding = "latin1", .skipFooter = 1});
  EXPECT_EQ(csv("sex,n\nf,1\nTotal,1\nf,2\nTotal,2\n").count(), 4);
  EXPECT_EQ(csv("firm,n\nShell,1\nTotal,2\nBP,3\n").count(), 3);
}

TEST_F(CsvDialects, AnEncodingThatHoldsALetterBackGivesItAtTheEnd) {
  expectRows("id,city\n1,Hue\n2,Hanoi", "id:long city:string | 1 Hue | 2 Hanoi", {.encoding = "windows-1258"});
}

TEST_F(CsvDialects, ArchivesMayBePaddedButNotCutShort) {
  python(R"(
import gzip, struct, zlib
def block(text):
    packer = zlib.compressobj(6, 8, -15)
    body = packer.compress(text) + packer.flush()
    head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 25)
    return head + body + struct.pack("<II", zlib.crc32(text), len(text))
rows = gzip.compress(b"n\n1\n")
for name, data in {"padded.gz": rows + bytes(300000), "hole.gz": rows + bytes(99) + rows,
                   "whole.bgz": block(b"n\n") + block(b"1\n") + block(b""), "cut.bgz": block(b"n\n1\n")}.items():
    open(name, "wb").write(data)
)");
  for (const char* name : {"padded.gz", "whole.bgz"}) EXPECT_EQ(summary(ctx.readCsv(path(name))), "n:long | 1");
  EXPECT_THAT(errorOf([&] { ctx.textFile(path("hole.gz")).count(); }), HasSubstr("zeros"));
  EXPECT_THAT(errorOf([&] { ctx.textFile(path("cut.bgz")).count(); }), HasSubstr("truncated"));
}

TEST_F(CsvDialects, BinaryFilesAndJsonAreNamedAsSuch) {
  python(
      "np.save('a.npy', np.arange(9)); np.random.default_rng(1).random(500).tofile('a.raw'); "
      "np.arange(99).tofile('b.raw')");
  for (const char* name : {"a.npy", "a.raw", "b.raw"})
    EXPECT_THAT(errorOf([&] { ctx.readCsv(path(name)); }), HasSubstr("binary"));
  for (const char* text : {"{\"a\": 1, \"b\": 2}\n{\"a\": 3, \"b\": 4}\n", "[\n  {\"a\": 1},\n  {\"a\": 2}\n]\n",
                           "[[1,2],[3,4]]", "[1, 2, 3]\n"})
    EXPECT_THAT(refusal(text), HasSubstr("JSON")) << text;
  expectRows("[Fe/H],n\n0.5,1\n", "[Fe/H]:double n:long | 0.5 1");
}

}  // namespace
