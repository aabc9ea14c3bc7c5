#include <filesystem>
#include <random>

#include "support/harness.hpp"

namespace {

using namespace std::string_literals;
using Text = FaroTest;

/// The pieces between delimiters, each with the offset at which it starts.
std::vector<std::pair<std::size_t, std::string>> split(const std::string& text, const std::string& delimiter) {
  std::vector<std::pair<std::size_t, std::string>> pieces;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + delimiter.size()) {
    end = std::min(text.size(), text.find(delimiter, start));
    pieces.emplace_back(start, text.substr(start, end - start));
  }
  return pieces;
}

std::vector<Strings> linesByBlock(const std::string& text, std::size_t blockSize) {
  std::vector<Strings> blocks(std::max<std::size_t>(1, (text.size() + blockSize - 1) / blockSize));
  for (auto [start, line] : split(text, "\n")) {
    if (line.ends_with('\r') && start + line.size() < text.size()) line.pop_back();
    if (start == 0 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    if (text != "\xef\xbb\xbf") blocks[start / blockSize].push_back(line);
  }
  return blocks;
}

TEST_F(Text, EachLineIsReadOnceByTheBlockWhereItStarts) {
  for (const std::string& text :
       {""s, "\n"s, "no newline"s, "a\r\n\r\nb\rc\r\n\n\xff\0z\n"s, "\xef\xbb\xbfmark\nb\n"s, "\xef\xbb\xbf"s,
        "\xef\xbb\xbf\n\nx"s, "short\n" + std::string(30, 'L') + "\nend\r"}) {
    const std::string file = write("lines.txt", text);
    for (std::size_t size = 1; size <= text.size() + 1; ++size) {
      EXPECT_EQ(ctx.textFile(file, {.blockSize = static_cast<long>(size)}).glom().collect(), linesByBlock(text, size))
          << "blockSize " << size;
    }
  }
}

TEST_F(Text, LinesMayBeLongerThanBlocksAndBuffers) {
  const std::string text = "a\n" + std::string(700'000, 'x') + "\r\n" + std::string(131'071, 'y') + "\r\nb";
  EXPECT_TRUE(ctx.textFile(write("long.txt", text), {.blockSize = 50'000}).glom().collect() ==
              linesByBlock(text, 50'000));
}

TEST_F(Text, DelimitersThatOverlapSplitAsASerialReadDoes) {
  std::mt19937 random(1);
  for (const std::string delimiter : {"|", "aa", "aba", "\r\n"}) {
    std::string text;
    while (text.size() < 80)
      text += random() % 2 == 0 ? delimiter.substr(random() % delimiter.size()) : std::string(1, "ab\n"[random() % 3]);
    if (delimiter == "aa") text += std::string(1501, 'a') + "b";
    Strings expected;
    for (const auto& [start, piece] : split(text, delimiter)) expected.push_back(piece);
    const std::string file = write("records.txt", text);
    for (const long size : {1, 2, 3, 4, 5, 7, 11, 30, 700})
      EXPECT_EQ(ctx.textFile(file, {.blockSize = size, .delimiter = delimiter}).collect(), expected) << size;
  }
}

TEST_F(Text, RecordsOfSeveralLinesStayWhole) {
  const std::string file = write("reads.fastq", "@r1\r\nAC\r\n+\r\n@@\r\n@r2\nGGG\n+\n@II\n@r3\n\n+\n\n\n");
  for (long size = 1; size < 40; ++size) {
    const auto reads = ctx.textFile(file, {.blockSize = size, .linesPerRecord = 4});
    EXPECT_THAT(reads.collect(), ElementsAre("@r1\nAC\n+\n@@", "@r2\nGGG\n+\n@II", "@r3\n\n+\n"));
    EXPECT_THAT(reads.withOrigin().keys().map(&faro::Origin::row).collect(), ElementsAre(0, 1, 2));
  }
  EXPECT_THAT(errorOf([&] { ctx.textFile(write("cut.fastq", "@r1\nAC\n"), {.linesPerRecord = 4}).count(); }),
              HasSubstr("has 2 of its 4 lines"));
}

TEST_F(Text, ByDefaultEachRankGetsAnEqualShare) {
  std::string text;
  for (int line = 0; line < 420; ++line) text += "123456789\n";
  const std::string file = write("even.txt", text);
  EXPECT_EQ(ctx.textFile(file).partitionSizes(), Longs(ctx.defaultParallelism(), 420 / ctx.defaultParallelism()));
  EXPECT_EQ(ctx.textFile(file, {.minPartitions = 10}).partitionSizes(), Longs(10, 42));
  onRoot([&] { std::filesystem::resize_file(file, (128L << 20) * ctx.defaultParallelism() + 1); });
  EXPECT_EQ(ctx.textFile(file).getNumPartitions(), 2 * ctx.defaultParallelism());
}

TEST_F(Text, FoldersGlobsAndListsReadInNaturalOrder) {
  for (const std::string name :
       {"step10", "step2", "step1", "sub/deep", "_SUCCESS", ".hidden", "_temporary/x", "odd[1]"})
    write("in/" + name, name);
  write("in/empty", "");
  EXPECT_THAT(ctx.textFile(path("in")).collect(), ElementsAre("odd[1]", "step1", "step2", "step10", "sub/deep"));
  EXPECT_THAT(ctx.textFile(path("in/*[0-9S]")).collect(), ElementsAre("step1", "step2", "step10"));
  EXPECT_THAT(ctx.textFile({path("in/step2"), path("in/odd[1]"), path("in/.hidden")}).collect(),
              ElementsAre("step2", "odd[1]", ".hidden"));
  EXPECT_THAT(ctx.textFile(std::filesystem::path(path("in/sub/"))).collect(), ElementsAre("sub/deep"));
}

TEST_F(Text, SmallFilesArePackedBySize) {
  for (int file = 0; file < 42; ++file) write("many/" + std::to_string(file), "line\n");
  const Longs even(ctx.defaultParallelism(), 42 / ctx.defaultParallelism());
  EXPECT_EQ(ctx.textFile(path("many")).partitionSizes(), even);
  EXPECT_EQ(ctx.wholeTextFiles(path("many")).partitionSizes(), even);
}

TEST_F(Text, OriginsGiveTheFileAndTheLine) {
  const auto lines = ctx.textFile({write("a", "x\ny\nz\n"), write("empty", ""), write("b", "w")}, {.blockSize = 3});
  EXPECT_THAT(lines.withOrigin().keys().collect(),
              ElementsAre(faro::Origin{path("a"), 0, 0}, faro::Origin{path("a"), 0, 1}, faro::Origin{path("a"), 0, 2},
                          faro::Origin{path("b"), 2, 0}));
  EXPECT_THAT(errorOf([&] { lines.repartition(2).withOrigin(); }), HasSubstr("straight after a file reader"));
}

TEST_F(Text, BadPathsNameTheirCause) {
  write("bare/_SUCCESS", "");
  EXPECT_THAT(errorOf([&] { ctx.textFile(path("absent")); }), HasSubstr("absent: No such file"));
  EXPECT_THAT(errorOf([&] { ctx.textFile(path("*.csv")); }), HasSubstr("no file matches"));
  EXPECT_THAT(errorOf([&] { ctx.textFile(path("bare")); }), HasSubstr("holds no data files"));
  EXPECT_THAT(errorOf([&] { ctx.textFile("hdfs://name/data"); }), HasSubstr("mounted file systems"));
  EXPECT_THAT(errorOf([&] { ctx.textFile("/dev/null"); }), HasSubstr("regular files"));
  EXPECT_THAT(errorOf([&] {
                ctx.textFile(write("wide",
                                   "\xff\xfe"
                                   "a\0\n\0"s))
                    .count();
              }),
              HasSubstr("UTF-16"));
}

TEST_F(Text, AFileThatChangesIsAnError) {
  const auto lines = ctx.textFile(write("log", "a\nb\n"));
  EXPECT_EQ(lines.count(), 2);
  write("log", "a\nb\nc\n");
  EXPECT_THAT(errorOf([&] { lines.count(); }), HasSubstr("changed while the job was using it"));
}

TEST_F(Text, WholeFilesAndBinaryRecordsKeepTheirBytes) {
  using Entry = std::pair<std::string, std::string>;
  const Strings files = {write("1", "a\r\nb\0"s), write("2", ""), write("3", "HD\1\0\2\0\3\0"s)};
  EXPECT_THAT(ctx.wholeTextFiles(files, 5).collect(),
              ElementsAre(Entry(files[0], "a\r\nb\0"s), Entry(files[1], ""), Entry(files[2], "HD\1\0\2\0\3\0"s)));
  EXPECT_THAT(ctx.binaryRecords({files[1], files[2]}, 4, {.partitions = 3}).collect(),
              ElementsAre("HD\1\0"s, "\2\0\3\0"s));
  EXPECT_THAT(ctx.binaryRecords<std::int16_t>(files[2], {.headerBytes = 2}).collect(), ElementsAre(1, 2, 3));
  EXPECT_THAT(errorOf([&] { ctx.binaryRecords(files[2], 3); }), HasSubstr("2 bytes are left over"));
}

TEST_F(Text, CompressedFilesAgreeWithGzipAndZstd) {
  const auto numbers = ctx.range(0, 200'000, 3).map([](long i) { return std::to_string(i * 7919); });
  numbers.saveAsTextFile(path("gz"), {.compression = faro::Compression::gzip});
  numbers.saveAsTextFile(path("zst"), {.compression = faro::Compression::zstd});
  python(R"(
import subprocess
def shell(command): return subprocess.run(command, shell=True, check=True, capture_output=True).stdout
text = b"".join(b"%d\n" % (i * 7919) for i in range(200000))
assert shell("gzip -dc gz/part-*.gz") == text and shell("zstd -dc zst/part-*.zst") == text
shell("printf 'a\\nb' | gzip > two.gz; printf 'c\\n' | gzip >> two.gz; printf 'd\\n' | zstd > one.zst; cp two.gz misnamed; echo plain text > not.gz")
shell("head -c 9000 gz/part-00000.gz > cut.gz; head -c 9000 zst/part-00000.zst > cut.zst")
)");
  for (const char* folder : {"gz", "zst"})
    EXPECT_TRUE(ctx.textFile(path(folder), {.blockSize = 100}).glom().collect() == numbers.glom().collect());
  EXPECT_THAT(ctx.textFile({path("two.gz"), path("one.zst")}).glom().collect(),
              ElementsAre(Strings{"a", "bc"}, Strings{"d"}));
  for (const char* name : {"cut.gz", "cut.zst"})
    EXPECT_THAT(errorOf([&] { ctx.textFile(path(name)).count(); }), HasSubstr("truncated"));
  EXPECT_THAT(errorOf([&] { ctx.textFile(path("not.gz")).count(); }), HasSubstr("cannot decompress"));
  EXPECT_THAT(errorOf([&] { ctx.textFile(path("misnamed")).count(); }), HasSubstr("end its name in .gz"));
}

struct Celsius {
  double degrees;
};
std::ostream& operator<<(std::ostream& out, Celsius value) { return out << value.degrees << " C"; }

TEST_F(Text, SavingWritesPartsAsSparkDoes) {
  using Row = std::tuple<std::string, double, std::vector<int>, std::optional<bool>, Celsius>;
  ctx.parallelize({Row("a", 0.1, {1, 2}, true, {20}), Row("", 1e300, {}, std::nullopt, {-1.5})}, 3)
      .saveAsTextFile(path("new/out"));
  EXPECT_THAT(filesIn("new/out"), ElementsAre("_SUCCESS", "part-00000", "part-00001", "part-00002"));
  EXPECT_EQ(read("new/out/part-00000"), "");
  EXPECT_EQ(read("new/out/part-00001"), "(a,0.1,[1,2],true,20 C)\n");
  EXPECT_EQ(read("new/out/part-00002"), "(,1e+300,[],None,-1.5 C)\n");
}

TEST_F(Text, OverwritingReplacesThePartsAndKeepsOtherFiles) {
  ctx.range(0, 5, 5).saveAsTextFile(path("out"));
  write("out/notes.txt", "mine");
  write("out/plots/a.png", "picture");
  EXPECT_THAT(errorOf([&] { ctx.range(0, 1).saveAsTextFile(path("out")); }), HasSubstr("already exists"));
  ctx.textFile(path("out/part-0*")).coalesce(1).saveAsTextFile(path("out/"), {.overwrite = true});
  EXPECT_THAT(filesIn("out"), ElementsAre("_SUCCESS", "notes.txt", "part-00000", "plots"));
  EXPECT_EQ(read("out/part-00000") + read("out/notes.txt") + read("out/plots/a.png"), "0\n1\n2\n3\n4\nminepicture");
  EXPECT_THAT(filesIn(), ElementsAre("out"));
}

TEST_F(Text, OverwritingKeepsTheVeryFoldersAndLinksThatWereThere) {
  ctx.range(0, 1).saveAsTextFile(path("out"));
  write("out/deep/er/notes", "mine");
  python("import os; os.symlink('er', 'out/deep/link'); open('inode', 'w').write(str(os.stat('out/deep').st_ino))");
  ctx.range(0, 1).saveAsTextFile(path("out"), {.overwrite = true});
  python("import os; assert str(os.stat('out/deep').st_ino) == open('inode').read()");
  EXPECT_EQ(read("out/deep/link/notes"), "mine");
}

TEST_F(Text, AFailedSaveLeavesEarlierOutputAsItWas) {
  ctx.range(7, 8, 1).saveAsTextFile(path("out"));
  for (const int rank : {0, lastRank()}) {
    const auto failing = ctx.range(0, 70, 7).map(
        [fails = ctx.rank() == rank](long i) { return fails ? throw std::runtime_error("injected") : i; });
    EXPECT_THAT(errorOf([&] { failing.saveAsTextFile(path("out"), {.overwrite = true}); }), HasSubstr("injected"));
    EXPECT_THAT(errorOf([&] { failing.saveAsTextFile(path("fresh")); }), HasSubstr("injected"));
    const FullDisk disk(ctx.rank() == rank ? 100 : 1L << 40);
    EXPECT_THAT(errorOf([&] { ctx.range(0, 7000, 7).saveAsTextFile(path("out"), {.overwrite = true}); }),
                HasSubstr("cannot write"));
  }
  EXPECT_THAT(filesIn(), ElementsAre("out"));
  EXPECT_THAT(ctx.textFile(path("out")).collect(), ElementsAre("7"));
}

}  // namespace
