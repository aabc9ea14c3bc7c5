#include <sys/resource.h>

#include <climits>
#include <cmath>
#include <filesystem>

#include "support/harness.hpp"

namespace {

using testing::DoubleEq;
using testing::IsNan;
using Doubles = std::vector<double>;

class Hdf5Reading : public FaroTest {
 protected:
  template <class T>
  std::vector<T> rows(const std::string& dataset, const faro::Hdf5Options& options = {}) const {
    return ctx.readHdf5<T>(path("in.h5"), dataset, options).collect();
  }
  template <class T>
  std::string refusal(const std::string& dataset, const faro::Hdf5Options& options = {}) const {
    return errorOf([&] { rows<T>(dataset, options); });
  }
  /// The script has the open file as `f`.
  void make(const std::string& script) const { python("f = h5py.File('in.h5', 'w')\n" + script + "\nf.close()\n"); }
};

TEST_F(Hdf5Reading, EveryNumericTypeReadsInEitherByteOrder) {
  make(R"(
for kind in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split():
    for order in "<>":
        f[order + kind] = np.array([0, 1, 100], order + kind)
f["long"] = np.array([0, 1, 100], np.longdouble)
f["bool"] = [True, False]
f["complex"] = [1 + 2j]
f["scalar"] = 42
f.create_dataset("none", data=h5py.Empty("f8"))
f.create_dataset("enum", data=[42, 0], dtype=h5py.enum_dtype({"RED": 0, "BLUE": 42}, ">i2"))
)");
  const auto files = ctx.hdf5Info(path("in.h5"));
  for (const auto& [name, object] : files[0].objects) {
    if (object.shape != Longs{3}) continue;
    EXPECT_THAT(rows<long>(name), ElementsAre(0, 1, 100)) << name;
    EXPECT_THAT(rows<float>(name), ElementsAre(0, 1, 100)) << name;
  }
  EXPECT_EQ(files[0].objects.size(), 29);
  enum class Colour : std::uint8_t { red = 0, blue = 42 };
  EXPECT_THAT(rows<Colour>("enum"), ElementsAre(Colour::blue, Colour::red));
  EXPECT_THAT(rows<std::string>("enum"), ElementsAre("BLUE", "RED"));
  EXPECT_THAT(rows<bool>("bool"), ElementsAre(true, false));
  EXPECT_THAT(rows<std::complex<double>>("complex"), ElementsAre(std::complex(1.0, 2.0)));
  EXPECT_THAT(rows<long>("scalar"), ElementsAre(42));
  EXPECT_THAT(rows<double>("none"), IsEmpty());
}

TEST_F(Hdf5Reading, AConversionThatWouldChangeAValueIsRefused) {
  make(R"(
f["wide"] = np.array([1, 300], ">i4")
f["negative"] = [-1]
f["half"] = [1.0, 2.5]
f["nan"] = [np.nan]
f["edge"] = [2.0**63]
f["huge"] = [1e300]
f["odd"] = [2**53 + 1]
f["most"] = np.array([2**64 - 1], "u8")
f["tenth"] = [0.1, np.inf]
)");
  EXPECT_THAT(refusal<std::uint8_t>("wide"),
              AllOf(HasSubstr("\"wide\""), HasSubstr("row 1"), HasSubstr("300"), HasSubstr("uint8")));
  EXPECT_THAT(refusal<bool>("wide"), HasSubstr("300"));
  EXPECT_THAT(refusal<std::uint8_t>("negative"), HasSubstr("-1"));
  EXPECT_THAT(refusal<long>("half"), HasSubstr("2.5"));
  for (const char* name : {"nan", "edge", "most"}) EXPECT_THAT(refusal<long>(name), HasSubstr("would change"));
  for (const char* name : {"odd", "most"}) EXPECT_THAT(refusal<double>(name), HasSubstr("would change"));
  EXPECT_THAT(refusal<float>("huge"), HasSubstr("would change"));
  EXPECT_THAT(rows<float>("tenth"), ElementsAre(0.1F, INFINITY));
  EXPECT_THAT(refusal<std::string>("half"), HasSubstr("its rows are float64, which cannot be read as string"));
}

TEST_F(Hdf5Reading, StringsOfFixedAndVaryingLengthRead) {
  make(R"(
f["fixed"] = np.array([b"", b"ab", b"a\0cd"], "S4")
f["varying"] = ["", "caf\u00e9", "x" * 70000]
f.create_dataset("unwritten", (2,), h5py.string_dtype())
f["letters"] = np.array([[b"h", b"i", b""]], "S1")
spaced = h5py.h5t.FORTRAN_S1.copy()
spaced.set_size(4)
h5py.h5d.create(f.id, b"fortran", spaced, h5py.h5s.create_simple((1,))).write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([b"ab  "]), spaced)
)");
  EXPECT_THAT(rows<std::string>("fixed"), ElementsAre("", "ab", std::string("a\0cd", 4)));
  EXPECT_THAT(rows<std::string>("varying"), ElementsAre("", "caf\u00e9", std::string(70'000, 'x')));
  EXPECT_THAT(rows<std::string>("unwritten"), ElementsAre("", ""));
  EXPECT_THAT(rows<std::string>("letters"), ElementsAre("hi"));
  EXPECT_THAT(rows<std::string>("fortran"), ElementsAre("ab"));
  EXPECT_THAT((refusal<std::array<char, 3>>("fixed")), HasSubstr("does not fit in char[3]"));
}

TEST_F(Hdf5Reading, FixedStringsOfAnyWidthLoseOnlyTheirTrailingZeros) {
  make(R"(
for width in 2, 15, 16, 17, 32, 33, 200:
    texts = [b"x" * n for n in range(width + 1)] + [b"\0" * n + b"y" for n in range(width)]
    f[f"{width}/text"] = np.array(texts, f"S{width}")
    f[f"rows{width}"] = np.array([(1, (text, b"z")) for text in texts], [("n", "i1"), ("texts", f"S{width}", 2)])
)");
  for (const std::size_t width : {2, 15, 16, 17, 32, 33, 200}) {
    Strings texts;
    for (std::size_t n = 0; n <= width; ++n) texts.emplace_back(n, 'x');
    for (std::size_t n = 0; n < width; ++n) texts.push_back(std::string(n, '\0') + "y");
    const std::string name = std::to_string(width);
    EXPECT_EQ(rows<std::string>(name + "/text"), texts);
    EXPECT_EQ(ctx.readHdf5Table(path("in.h5"), name).rdd<std::string>().collect(), texts);
    EXPECT_EQ(ctx.readHdf5Table(path("in.h5"), "rows" + name).select("texts_0").rdd<std::string>().collect(), texts);
    std::vector<std::pair<int, Strings>> nested;
    nested.reserve(texts.size());
    for (const std::string& text : texts) nested.emplace_back(1, Strings{text, "z"});
    EXPECT_EQ((rows<std::pair<int, Strings>>("rows" + name)), nested);
  }
}

struct Star {
  std::string name;
  double position[2];
  long id;
  bool operator==(const Star&) const = default;
};

TEST_F(Hdf5Reading, CompoundMembersAreMatchedByName) {
  make(R"(
kind = np.dtype([("id", ">i2"), ("skip", "V3"), ("pos", "f4", 2), ("name", h5py.string_dtype())], align=True)
f["stars"] = np.array([(7, b"abc", (1, 2), "Vega"), (8, b"def", (3, 4), "Deneb")], kind)
f["name"], f["pos"], f["id"], f["short"] = ["Vega", "Deneb"], [[1, 2], [3, 4]], [7, 8], [1]
)");
  const std::vector<Star> stars = {{"Vega", {1, 2}, 7}, {"Deneb", {3, 4}, 8}};
  EXPECT_EQ(rows<Star>("stars", {.fields = {"name", "pos", "id"}}), stars);
  EXPECT_THAT(rows<long>("stars", {.fields = "id"}), ElementsAre(7, 8));
  EXPECT_EQ(ctx.readHdf5<Star>(path("in.h5"), {"name", "pos", "id"}).collect(), stars);
  EXPECT_THAT((ctx.readHdf5<long, long>(path("in.h5"), {"id", "id"}).collect()),
              ElementsAre(LongPair(7, 7), LongPair(8, 8)));
  EXPECT_THAT(refusal<Star>("stars"), HasSubstr(".fields"));
  EXPECT_THAT(refusal<long>("stars", {.fields = "mass"}),
              AllOf(HasSubstr("no field \"mass\""), HasSubstr("pos: float32[2]")));
  EXPECT_THAT(errorOf([&] { ctx.readHdf5<long, long>(path("in.h5"), {"id", "short"}); }),
              HasSubstr("\"id\" has 2 rows, and \"short\" has 1"));
  EXPECT_THAT(errorOf([&] { ctx.readHdf5<long, long>(path("in.h5"), "id"); }),
              HasSubstr("1 dataset name(s) were given for 2"));
}

TEST_F(Hdf5Reading, MembersArePickedFromCompoundsHoweverTheyAreStored) {
  make(R"(
inner = np.dtype([("a", "i1"), ("b", ">f8")], align=True)
kind = np.dtype([("id", ">i4"), ("on", "?"), ("tag", "S5"), ("pos", "f4", 2), ("inner", inner), ("mass", "f8")], align=True)
rows = np.array([(i, i % 3 == 0, b"t%d" % (i % 1000), (i, -i), (1, i / 2), i / 4) for i in range(20_000)], kind)
f["plain"] = rows
f.create_dataset("packed", data=rows, chunks=(700,), compression="gzip", shuffle=True)
f["table"] = np.array(rows[["id", "on", "tag", "pos", "mass"]])
f["grid"] = np.array(rows[["id", "mass"]][:4]).reshape(2, 2)
f.create_dataset("unwritten", (2,), kind)
terminated = h5py.h5t.C_S1.copy()
terminated.set_size(4)
stored = h5py.h5t.create(h5py.h5t.COMPOUND, 6)
stored.insert(b"tag", 2, terminated)
h5py.h5d.create(f.id, b"c", stored, h5py.h5s.create_simple((1,))).write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([b"??ab\0x"]), stored)
)");
  using Row = std::tuple<double, std::string, std::pair<int, double>, bool, long>;
  std::vector<Row> expected;
  std::vector<std::tuple<long, std::string, double, double>> cells;
  for (int i = 0; i < 20'000; ++i) {
    expected.emplace_back(i / 4.0, "t" + std::to_string(i % 1000), std::pair(1, i / 2.0), i % 3 == 0, i);
    if (i % 3 == 0) cells.emplace_back(i, "t" + std::to_string(i % 1000), -i, i / 4.0);
  }
  const faro::Hdf5Options options{.fields = {"mass", "tag", "inner", "on", "id"}};
  EXPECT_TRUE(rows<Row>("plain", options) == expected);
  EXPECT_TRUE(rows<Row>("packed", options) == expected);
  EXPECT_THAT(rows<Row>("unwritten", options), ElementsAre(Row(), Row()));
  EXPECT_THAT(rows<std::string>("c"), ElementsAre("ab"));
  const faro::DataFrame table = ctx.readHdf5Table(path("in.h5"), "table").filter(faro::col("on"));
  EXPECT_TRUE((table.rdd<long, std::string, double, double>({"id", "tag", "pos_1", "mass"}).collect() == cells));
  EXPECT_THAT((ctx.readHdf5Table(path("in.h5"), "grid").rdd<long, double>({"id_1", "mass_0"}).collect()),
              ElementsAre(std::pair(1, 0.0), std::pair(3, 0.5)));
}

TEST_F(Hdf5Reading, CompoundsWithSeveralStringsRead) {
  make(R"(
text = h5py.string_dtype()
kind = np.dtype({"names": ["b", "id", "a", "x"], "formats": [text, ">i2", text, "f8"], "offsets": [24, 0, 8, 32], "itemsize": 48})
rows = np.array([("b" * (i % 40), i, str(i), i / 2) for i in range(9000)], kind)
f["plain"] = rows
f.create_dataset("packed", data=rows, chunks=(700,), compression="gzip")
f.create_dataset("partly", (9000,), kind, chunks=(700,))[:1400] = rows[:1400]
)");
  using Row = std::tuple<std::string, long, std::string, double>;
  std::vector<Row> expected(9000);
  for (int i = 0; i < 9000; ++i) expected[i] = {std::string(i % 40, 'b'), i, std::to_string(i), i / 2.0};
  const faro::Hdf5Options options{.fields = {"b", "id", "a", "x"}};
  for (const char* name : {"plain", "packed"}) {
    EXPECT_TRUE(rows<Row>(name, options) == expected) << name;
    EXPECT_TRUE(ctx.readHdf5Table(path("in.h5"), name).rdd<Row>({"b", "id", "a", "x"}).collect() == expected) << name;
    EXPECT_EQ(ctx.readHdf5<double>(path("in.h5"), name, {.fields = "x"}).sum(), 8999.0 * 9000 / 4) << name;
  }
  std::fill(expected.begin() + 1400, expected.end(), Row());
  EXPECT_TRUE(rows<Row>("partly", options) == expected);
}

TEST_F(Hdf5Reading, ATableOfMoreLinkedFilesThanCanBeOpenLosesNoColumnInSilence) {
  make(R"(
for i in range(300):
    h5py.File(f"part{i}.h5", "w")["x"] = [i]
    f[f"c{i}"] = h5py.ExternalLink(f"part{i}.h5", "x")
)");
  EXPECT_EQ(ctx.readHdf5Table(path("in.h5")).columns().size(), 300);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit low{.rlim_cur = 200, .rlim_max = limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  EXPECT_THAT(errorOf([&] { ctx.readHdf5Table(path("in.h5")); }), HasSubstr("in.h5"));
  setrlimit(RLIMIT_NOFILE, &limit);
}

TEST_F(Hdf5Reading, RowsOfSeveralAxesReadAsArraysOrVectors) {
  make(R"(
f["cube"] = np.arange(12).reshape(2, 2, 3)
f["column"] = [[5], [6]]
f.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))[0] = [1, 2, 3]
)");
  using Nested = std::array<std::array<long, 3>, 2>;
  EXPECT_EQ(rows<Nested>("cube").at(1), (Nested{{{6, 7, 8}, {9, 10, 11}}}));
  EXPECT_EQ(rows<Doubles>("cube").at(1), (Doubles{6, 7, 8, 9, 10, 11}));
  EXPECT_EQ(rows<std::vector<Doubles>>("cube").at(0), (std::vector<Doubles>{{0, 1, 2}, {3, 4, 5}}));
  EXPECT_THAT(rows<long>("column"), ElementsAre(5, 6));
  EXPECT_THAT(rows<Doubles>("ragged"), ElementsAre(Doubles{1, 2, 3}, Doubles{}));
  EXPECT_THAT(refusal<long>("cube"), HasSubstr("its rows are int64[2][3]"));
}

TEST_F(Hdf5Reading, PartitionsFollowChunks) {
  make(
      R"(f.create_dataset("x", data=np.arange(100000), chunks=(7000,), compression="gzip", shuffle=True, fletcher32=True))");
  const auto numbers = ctx.readHdf5<long>(path("in.h5"), "x", {.partitions = 4});
  EXPECT_THAT(numbers.partitionSizes(), ElementsAre(28'000, 21'000, 28'000, 23'000));
  EXPECT_EQ(numbers.collect(), ctx.range(0, 100'000).collect());
  EXPECT_THAT(ctx.readHdf5<long>(path("in.h5"), "x", {.partitions = 2, .rows = {6000, 20'000}}).partitionSizes(),
              ElementsAre(8000, 6000));
}

TEST_F(Hdf5Reading, CompressedChunksOfAnyShapeGiveWhatWasWritten) {
  make(R"(
cube = np.arange(35 * 7 * 5).reshape(35, 7, 5)
for kind in "i2 i4 f8 >i8".split():
    for index, chunks in enumerate([(8, 7, 5), (35, 1, 1), (4, 3, 2), (50, 9, 5)]):
        f.create_dataset(f"{kind}-{index}", data=cube.astype(kind), chunks=chunks, maxshape=(50, None, 5),
                         compression="gzip", shuffle=index != 1)
)");
  for (const char* kind : {"i2", "i4", "f8", ">i8"}) {
    for (int index = 0; index < 4; ++index) {
      const std::string name = fmt::format("{}-{}", kind, index);
      const auto rows = ctx.readHdf5<Longs>(path("in.h5"), name, {.rows = {3, 34}});
      EXPECT_EQ(rows.flatMap([](const Longs& row) { return row; }).collect(), ctx.range(3 * 35, 34 * 35).collect())
          << name;
    }
  }
}

TEST_F(Hdf5Reading, ChunksThatAreUnwrittenUnfilteredOrDamagedAreNotMistaken) {
  make(R"(
import zlib
def dataset(name):
    return f.create_dataset(name, (6,), "i8", chunks=(2,), compression="gzip", shuffle=True, fillvalue=-1)
gaps = dataset("gaps")
gaps[4:] = [4, 5]
gaps.id.write_direct_chunk((0,), zlib.compress(np.array([0, 1]).tobytes()), filter_mask=1)
dataset("damaged").id.write_direct_chunk((0,), zlib.compress(bytes(16))[:-1] + b"?")
f.create_dataset("text", data=np.array([b"thirteen long", b"", b"x"]), compression="gzip", shuffle=True)
)");
  EXPECT_THAT(rows<long>("gaps"), ElementsAre(0, 1, -1, -1, 4, 5));
  EXPECT_THAT(refusal<long>("damaged"), AllOf(HasSubstr("\"damaged\""), HasSubstr("filter")));
  EXPECT_THAT(rows<std::string>("text"), ElementsAre("thirteen long", "", "x"));
}

TEST_F(Hdf5Reading, VaryingStringsReadHoweverTheyAreStored) {
  python(R"(
texts = np.array([str(i) * (i % 9) for i in range(6000)], object)
kind = h5py.string_dtype()
with h5py.File("other.h5", "w", userblock_size=1024, libver="latest") as f:
    f["x"] = texts
with h5py.File("in.h5", "w") as f:
    f["plain"], f["linked"], f["pairs"] = texts, h5py.ExternalLink("other.h5", "x"), texts.reshape(-1, 2)
    f.create_dataset("chunked", data=texts, dtype=kind, chunks=(700,))
    f.create_dataset("gzip", data=texts, dtype=kind, compression="gzip")
    f.create_dataset("shuffled", data=texts, dtype=kind, compression="gzip", shuffle=True)
    edited = f.create_dataset("edited", data=texts[::-1], dtype=kind)
    for first in np.random.default_rng(1).permutation(200) * 30:
        edited[first : first + 30] = texts[first : first + 30]
    f["large"] = ["a", "b" * 3000000, "c"]
    f.create_dataset("gaps", (6000,), kind, chunks=(100,))[5999] = "last"
)");
  Strings texts(6000);
  for (int i = 0; i < 6000; ++i) {
    for (int copy = 0; copy < i % 9; ++copy) texts[i] += std::to_string(i);
  }
  for (const char* name : {"plain", "linked", "chunked", "gzip", "shuffled", "edited"})
    EXPECT_TRUE(rows<std::string>(name) == texts) << name;
  const auto pairs = ctx.readHdf5<Strings>(path("in.h5"), "pairs");
  EXPECT_TRUE(pairs.flatMap([](const Strings& row) { return row; }).collect() == texts);
  EXPECT_TRUE(rows<std::string>("large") == (Strings{"a", std::string(3'000'000, 'b'), "c"}));
  Strings gaps(6000);
  gaps.back() = "last";
  EXPECT_TRUE(rows<std::string>("gaps") == gaps);
}

TEST_F(Hdf5Reading, ColumnsOfStringsShareTheirFilesDescriptor) {
  make(R"(for i in range(100): f[f"c{i:02}"] = [f"{i} {row}" for row in range(50)])");
  const auto descriptors = [] { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd")); };
  const long before = descriptors();
  const faro::DataFrame table = ctx.readHdf5Table(path("in.h5"));
  EXPECT_EQ(faro::toString(table.collect().at(49).at(99)), "99 49");
  const auto lasts = table.select(faro::concat(faro::Columns(table.columns()))).rdd<std::string>();
  EXPECT_LT(lasts.map([&](const std::string&) { return descriptors() - before; }).max(), 10);
}

TEST_F(Hdf5Reading, ADamagedHeapOfStringsIsAnError) {
  make(R"(f["x"] = ["one", "two"])");
  python(R"(
whole = open("in.h5", "rb").read()
open("in.h5", "wb").write(whole.replace(b"GCOL", b"LOST"))
)");
  EXPECT_THAT(refusal<std::string>("x"), AllOf(HasSubstr("\"x\""), HasSubstr("heap")));
}

TEST_F(Hdf5Reading, AGlobReadsAsOneDataset) {
  python(R"(
for step in (10, 2, 1, 3):
    with h5py.File(f"step{step}.h5", "w") as f:
        f["other" if step == 3 else "x"] = [step * 10, step * 10 + 1]
        f.attrs.update({"time": step / 4, "name": "run", "grid": [1, 2], "ref": f.ref})
)");
  const std::string glob = path("step*.h5");
  EXPECT_THAT(errorOf([&] { ctx.readHdf5<long>(glob, "x"); }),
              HasSubstr("step3.h5 has no dataset \"x\"; it has: \"/other\""));
  EXPECT_THAT(errorOf([&] { ctx.readHdf5<long>(glob, "typo", {.skipMissing = true}); }),
              HasSubstr("no dataset \"typo\""));
  EXPECT_THAT(ctx.readHdf5<long>(glob, "x", {.skipMissing = true}).collect(), ElementsAre(10, 11, 20, 21, 100, 101));
  EXPECT_THAT(errorOf([&] { ctx.readHdf5<long>(glob, "x", {.rows = {0, 7}, .skipMissing = true}); }),
              HasSubstr("only 6"));

  const auto origins =
      ctx.readHdf5<long>(glob, "x", {.rows = {3, 5}, .skipMissing = true}).withOrigin().keys().collect();
  EXPECT_THAT(origins, ElementsAre(faro::Origin{path("step2.h5"), 1, 1}, faro::Origin{path("step10.h5"), 3, 0}));
  const faro::Hdf5File info = ctx.hdf5Info(glob).at(3);
  EXPECT_EQ(info.at("/").attributes, (faro::Attributes{{"time", 2.5}, {"name", "run"}, {"grid", Longs{1, 2}}}));
  EXPECT_EQ(info.at("x").type, "int64");
  EXPECT_THAT(errorOf([&] { info.at("/").attribute("mass"); }), HasSubstr("there are: \"grid\", \"name\", \"time\""));
}

TEST_F(Hdf5Reading, NetCdfPackingAppliesToFloatingPointUnlessRaw) {
  make(R"(
f["t"] = np.array([0, 10, -999], "i2")
f["t"].attrs.update({"scale_factor": [0.5], "add_offset": 100.0, "_FillValue": np.int16(-999)})
f["wide"] = [5, -9223372036854775806]
f["wide"].attrs["_FillValue"] = -9223372036854775806
)");
  EXPECT_THAT(rows<double>("t"), ElementsAre(DoubleEq(100), DoubleEq(105), IsNan()));
  EXPECT_THAT(rows<double>("wide"), ElementsAre(DoubleEq(5), IsNan()));
  EXPECT_THAT(rows<double>("t", {.raw = true}), ElementsAre(0, 10, -999));
  EXPECT_THAT(rows<long>("t"), ElementsAre(0, 10, -999));
}

TEST_F(Hdf5Reading, AVirtualDatasetNeedsAllItsParts) {
  make(R"(
layout = h5py.VirtualLayout((4,), "i8")
for part in (0, 1):
    with h5py.File(f"part{part}.h5", "w") as source:
        source["x"] = [part + 1, part + 5]
    layout[2 * part : 2 * part + 2] = h5py.VirtualSource(f"part{part}.h5", "x", (2,))
f.create_virtual_dataset("all", layout)
)");
  const auto all = ctx.readHdf5<long>(path("in.h5"), "all");
  EXPECT_THAT(all.collect(), ElementsAre(1, 5, 2, 6));
  onRoot([&] { std::remove(path("part1.h5").c_str()); });
  EXPECT_THAT(refusal<long>("all"), HasSubstr("part1.h5 is missing"));
  EXPECT_THAT(errorOf([&] { all.collect(); }), HasSubstr("part1.h5 is missing"));
}

TEST_F(Hdf5Reading, UnreadableFilesNameTheirCause) {
  make(R"(
f["group/x"] = np.arange(5000)
f.create_dataset("odd", (10,), "i8", compression=32123, allow_unknown_filter=True)
f["broken"] = h5py.ExternalLink("gone.h5", "x")
)");
  EXPECT_THAT(refusal<long>("odd"), HasSubstr("number 32123"));
  EXPECT_THAT(refusal<long>("group"), AllOf(HasSubstr("that is a group"), HasSubstr("\"/group/x\"")));
  EXPECT_THAT(refusal<long>("broken"), HasSubstr("broken link"));
  write("in.h5", read("in.h5").substr(0, 20'000));
  EXPECT_THAT(refusal<long>("group/x"), HasSubstr("is truncated"));
  write("in.h5", "CDF\1" + std::string(2000, '\0'));
  EXPECT_THAT(refusal<long>("x"), HasSubstr("netCDF-3"));
  write("in.h5", "just text");
  EXPECT_THAT(refusal<long>("x"), HasSubstr("not an HDF5 file"));
}

class Samples : public FaroTest {
 protected:
  void SetUp() override {
    if (samplesFolder().empty()) GTEST_SKIP() << "these need --samples=FOLDER";
  }
  static std::string sample(const std::string& name) { return samplesFolder() + "/hdf5/" + name; }
};

TEST_F(Samples, EveryNumericDatasetEqualsWhatH5pyReads) {
  const auto files = ctx.hdf5Info(sample("*"));
  int count = 0;
  for (const faro::Hdf5File& file : files) {
    for (const auto& [name, object] : file.objects) {
      if (object.type.find("int") > 1 && !object.type.starts_with("float")) continue;
      using Exact = long double;
      const auto values =
          object.shape.size() < 2
              ? ctx.readHdf5<Exact>(file.path, name, {.raw = true})
              : ctx.readHdf5<std::vector<Exact>>(file.path, name, {.raw = true}).flatMap(std::identity());
      values.saveAsHdf5(path("copies.h5"), std::to_string(count++),
                        {.attributes = {{"file", file.path}, {"name", name}}});
    }
  }
  EXPECT_GT(count, 40);
  python(R"(
for copy in h5py.File("copies.h5").values():
    original = h5py.File(copy.attrs["file"])[copy.attrs["name"]]
    np.testing.assert_array_equal(copy[()], np.ravel(original[()]), original.name)
)");
}

TEST_F(Samples, CompoundsEnumsAndStringsEqualWhatH5pyReads) {
  using Wide = std::tuple<std::string, int, std::array<std::array<short, 10>, 5>, Doubles>;
  ctx.readHdf5<Wide>(sample("smpl_compound_chunked.h5"), "CompoundChunked",
                     {.fields = {"c_name", "a_name", "d_name", "f_name"}})
      .saveAsHdf5(path("out.h5"), {"c_name", "a_name", "d_name", "f_name"});
  ctx.readHdf5<std::pair<long, Doubles>>(sample("pandas_energy.h5"), "building1/elec/meter1/table",
                                         {.fields = {"index", "values_block_0"}})
      .saveAsHdf5(path("out.h5"), {"index", "values_block_0"});
  ctx.readHdf5<std::string>(sample("vlen_string_s390x.h5"), "DSvariable").saveAsHdf5(path("out.h5"), "text");
  EXPECT_THAT(ctx.readHdf5<std::string>(sample("smpl_enum.h5"), "EnumTest").take(3),
              ElementsAre("RED", "GREEN", "BLUE"));
  python(fmt::format(R"(
out, folder = h5py.File("out.h5"), {:?}
for file, table, fields in [("smpl_compound_chunked.h5", "CompoundChunked", ["c_name", "a_name", "d_name", "f_name"]),
                            ("pandas_energy.h5", "building1/elec/meter1/table", ["index", "values_block_0"])]:
    for field in fields:
        assert out[field][()].tolist() == h5py.File(folder + file)[table][()][field].tolist(), field
assert out["text"][()].tolist() == h5py.File(folder + "vlen_string_s390x.h5")["DSvariable"][()].tolist()
)",
                     sample("")));
}

}  // namespace
