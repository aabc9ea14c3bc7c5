#include "support/harness.hpp"

namespace {

/// A compressed file is cut only from 1 MiB on, so the text is random.
constexpr const char* kTools = R"py(
import base64, csv, gzip, io, random, struct, subprocess, zlib
random.seed(1)
def noise(n): return base64.b64encode(random.randbytes(n))[:n]
def lines(count, most=2000): return b"".join(noise(random.randrange(most)) + b"\n" for _ in range(count))
def pipe(command, data): return subprocess.run(command.split(), input=data, check=True, capture_output=True).stdout
def save(name, data): open(name, "wb").write(data)
def pieces(data, size): return [data[i : i + size] for i in range(0, len(data), size)]
def bgzf(data): return pipe("bgzip -l1", data)
def sized(data): return pipe(f"zstd -1 --stream-size={len(data)}", data)
def skippable(data): return struct.pack("<II", 0x184D2A53, len(data)) + data
def saveAll(text, name):
    save(name, text)
    save(name + ".gz", pipe("gzip -1", text))
    save(name + ".bgz", bgzf(text))
    save(name + ".zst", b"".join(pipe("zstd -1", part) for part in pieces(text, 150001)))
)py";

Strings piecesOf(const std::string& text, const std::string& delimiter) {
  Strings pieces;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + delimiter.size()) {
    end = std::min(text.size(), text.find(delimiter, start));
    pieces.push_back(text.substr(start, end - start));
  }
  return pieces;
}

class CompressedText : public FaroTest {
 protected:
  CompressedText() : FaroTest({.parallelism = 5}) {}

  void make(const std::string& script) const { python(kTools + script); }

  /// Also checks whether the text had to be sent to other ranks.
  void expectLines(const std::string& name, const Strings& expected, bool isSpread) {
    SCOPED_TRACE(name);
    const auto lines = ctx.textFile(path(name));
    const std::int64_t sentBefore = ctx.metrics().bytesSent;
    EXPECT_THAT(lines.partitionSizes(), AllOf(testing::SizeIs(5), testing::Each(testing::Gt(0))));
    EXPECT_EQ(ctx.metrics().bytesSent > sentBefore, isSpread && ctx.size() > 1);
    EXPECT_TRUE(lines.collect() == expected);
  }
};

TEST_F(CompressedText, FramesAreSplitInPlace) {
  make(R"(
text = lines(1600)
saveAll(text, "a")
save("twice.bgz", bgzf(text[:700001]) + bgzf(text[700001:]))
save("sized.zst", b"".join(skippable(b"note") + sized(part) for part in pieces(text, 150001)) + skippable(b""))
)");
  const Strings expected = piecesOf(read("a"), "\n");
  for (const char* name : {"a.bgz", "twice.bgz", "a.zst", "sized.zst"}) expectLines(name, expected, false);
}

TEST_F(CompressedText, OtherFilesAreSpread) {
  make(R"(
text = lines(1600)
saveAll(text, "a")
save("one.zst", sized(text))
save("mixed.gz", bgzf(text[:500000]) + gzip.compress(text[500000:900000], 1) + bgzf(text[900000:]))
save("padded.bgz", bgzf(text) + bytes(1000))
)");
  const Strings expected = piecesOf(read("a"), "\n");
  for (const char* name : {"a.gz", "one.zst", "mixed.gz", "padded.bgz"}) expectLines(name, expected, true);
}

TEST_F(CompressedText, FramesInsideFramesAreNotBelieved) {
  make(R"(
def stored(data):
    body = struct.pack("<BHH", 1, len(data), len(data) ^ 0xFFFF) + data + struct.pack("<II", zlib.crc32(data), len(data))
    return b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 17) + body
text = b"\n" + b"".join(stored(noise(50) + b"\n") for _ in range(15000))
save("a", text)
save("a.bgz", b"".join(map(stored, pieces(text, 60000))) + bgzf(b""))
assert gzip.open("a.bgz").read() == text
decoys = skippable(sized(lines(1)) * 100)
save("a.zst", b"".join(sized(part) + decoys for part in pieces(text, 100000)))
assert pipe("zstd -d", open("a.zst", "rb").read()) == text
)");
  const Strings expected = piecesOf(read("a"), "\n");
  for (const char* name : {"a.bgz", "a.zst"})
    EXPECT_TRUE(ctx.textFile(path(name), {.delimiter = "\n"}).collect() == expected) << name;
}

TEST_F(CompressedText, RecordsCrossSplits) {
  make(R"(saveAll(lines(300) + b"\n" * 9001 + lines(298) + b"a\n" + noise(500000) + b"\n" + lines(499), "a"))");
  const std::string text = read("a");
  const Strings lines = piecesOf(text, "\n");
  Strings fours(lines.size() / 4);
  for (std::size_t i = 0; i < lines.size(); ++i) fours[i / 4] += (i % 4 == 0 ? "" : "\n") + lines[i];
  for (const char* name : {"a.gz", "a.bgz", "a.zst"}) {
    SCOPED_TRACE(name);
    for (const char* delimiter : {"\n\n", "AB"})
      EXPECT_TRUE(ctx.textFile(path(name), {.blockSize = 1, .delimiter = delimiter}).collect() ==
                  piecesOf(text, delimiter));
    Strings records;
    for (const auto& [origin, record] :
         ctx.textFile(path(name), {.minPartitions = 13, .linesPerRecord = 4}).withOrigin().collect()) {
      EXPECT_EQ(origin.row, std::ssize(records));
      records.push_back(record);
    }
    EXPECT_TRUE(records == fours);
  }
}

TEST_F(CompressedText, FilesThatAreAFairShareStayWhole) {
  make(R"(
packed = gzip.compress(lines(1600), 1)
for i in range(5): save(f"{i}.gz", packed)
)");
  EXPECT_THAT(ctx.textFile(path()).partitionSizes(), ElementsAre(1600, 1600, 1600, 1600, 1600));
  EXPECT_THAT(ctx.textFile(path("0.gz"), {.blockSize = 1 << 30}).partitionSizes(), ElementsAre(1600));
  EXPECT_EQ(ctx.metrics().bytesSent, 0);
  const auto two = ctx.textFile({path("0.gz"), path("1.gz")});
  EXPECT_THAT(two.partitionSizes(), testing::Each(testing::Lt(800)));
  EXPECT_EQ(two.count(), 3200);
}

TEST_F(CompressedText, DamageIsAnError) {
  make(R"(
saveAll(lines(1600), "a")
for ending in "gz", "bgz", "zst":
    data = open("a." + ending, "rb").read()
    save("cut." + ending, data[:-100])
    save("flipped." + ending, data[:600000] + bytes([data[600000] ^ 4]) + data[600001:])
    save("hole." + ending, data + bytes(99) + data)
data = open("a.bgz", "rb").read()
save("unended.bgz", data[:-28])
first = struct.unpack_from("<H", data, 16)[0] + 1
save("long.bgz", data[:16] + struct.pack("<H", first + 28 - 1) + data[18:first] + data[-28:] + data[first:])
)");
  const auto errorIn = [&](const std::string& name) {
    SCOPED_TRACE(name);
    return errorOf([&] { ctx.textFile(path(name)).count(); });
  };
  for (const std::string ending : {"gz", "bgz", "zst"}) {
    EXPECT_THAT(errorIn("cut." + ending), HasSubstr("truncated"));
    EXPECT_THAT(errorIn("flipped." + ending), HasSubstr("cannot decompress"));
    EXPECT_THAT(errorIn("hole." + ending), HasSubstr("zeros"));
  }
  EXPECT_THAT(errorIn("unended.bgz"), HasSubstr("lacks the empty block"));
  EXPECT_THAT(errorIn("long.bgz"), HasSubstr("wrong length"));
}

TEST_F(CompressedText, AGzipHeaderMayCrossTheEndOfARead) {
  make(R"(
header = b"\x1f\x8b\x08\x1e\0\0\0\0\0\x03\x04\0XY\0\0name\0note\0"
second = header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + gzip.compress(b"b\n")[10:]
for i in range(45):
    first = gzip.compress(b"a\n")
    first = first[:3] + b"\x08" + first[4:10] + b"x" * (131072 + 10 - i - len(first) - 1) + b"\0" + first[10:]
    save(f"{i}.gz", first + second)
    assert pipe("gzip -d", first + second) == b"a\nb\n"
)");
  EXPECT_THAT(ctx.textFile(path()).glom().collect(), testing::Each(Strings{"a", "b"}));
}

TEST_F(CompressedText, QuotedCellsCrossSplits) {
  make(R"(
cells = [lines(random.randrange(1, 5), 800).decode() + '"7",x\n' for _ in range(1300)]
cells[700] = lines(300).decode()
out = io.StringIO()
csv.writer(out).writerows([("n", "text", "code"), *((i, cell, "***" if i == 1200 else i) for i, cell in enumerate(cells))])
saveAll(out.getvalue().encode() + b"end of the table\n", "a.csv")
save("cells", "|".join(cells).encode())
save("line", b"line %d," % (out.getvalue().count("\n", 0, out.getvalue().index("\n1200,")) + 2))
)");
  const Strings cells = piecesOf(read("cells"), "|");
  for (const char* name : {"a.csv.gz", "a.csv.bgz", "a.csv.zst"}) {
    SCOPED_TRACE(name);
    const faro::DataFrame table = ctx.readCsv(path(name), {.skipFooter = 1});
    const auto texts = table.select({"text"}).rdd<std::string>();
    EXPECT_THAT(texts.partitionSizes(), testing::SizeIs(5));
    EXPECT_TRUE(texts.collect() == cells);
    EXPECT_THAT(errorOf([&] { table.orderBy({"code"}).collect(); }), HasSubstr(read("line")));
  }
}

using UnsplitFiles = FaroTest;

TEST_F(UnsplitFiles, GiveAShuffleTheDefaultParallelism) {
  python(R"(import gzip; open("a.csv.gz", "wb").write(gzip.compress(b"k\na\nb\na\n")))");
  const auto pairs = ctx.textFile(path("a.csv.gz")).map([](const std::string& line) { return std::pair(line, 1); });
  EXPECT_EQ(pairs.getNumPartitions(), 1);
  EXPECT_EQ(pairs.reduceByKey(std::plus{}).getNumPartitions(), ctx.defaultParallelism());
  EXPECT_EQ(pairs.sortByKey().getNumPartitions(), ctx.defaultParallelism());
  EXPECT_EQ(pairs.unionWith(pairs).groupByKey().getNumPartitions(), ctx.defaultParallelism());
  EXPECT_EQ(pairs.reduceByKey(std::plus{}, 1).getNumPartitions(), 1);
  const auto sorted = ctx.readCsv(path("a.csv.gz")).orderBy({"k"}).rdd<std::string>();
  EXPECT_EQ(sorted.getNumPartitions(), ctx.defaultParallelism());
}

}  // namespace
