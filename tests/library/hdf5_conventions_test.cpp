// HDF5 files whose values are not simply what their datasets store, or that HDF5 itself would misread.

#include <sys/resource.h>

#include "library/csv_support.hpp"

namespace {

class Hdf5Conventions : public Csv {
 protected:
  std::string table(const std::string& name, const std::string& file = "a.h5") const {
    return summary(ctx.readHdf5Table(path(file), name));
  }
  std::string tableError(const std::string& name, const std::string& file = "a.h5") const {
    return errorOf([&] { table(name, file); });
  }
};

// The fills are NC_FILL_SHORT and the others of netcdf.h.
TEST_F(Hdf5Conventions, NetcdfsDefaultFillsAreNullsInItsOwnFilesOnly) {
  python(R"(
for name in "a.h5", "plain.h5":
    with h5py.File(name, "w") as f:
        if name == "a.h5": f.attrs["_NCProperties"] = np.bytes_("version=2")
        f["n/a"], f["n/b"] = np.array([1, -32767], "i2"), np.array([2**53 + 1, -9223372036854775806], "i8")
        f["n/c"], f["n/d"], f["n/e"] = np.array([255, 0], "u1"), np.array([np.nan, 9.96921e36], "f4"), np.array([7, 2**32 - 1], "u4")
        f["own"] = np.array([-32767, 5], "i2")
        f["own"].attrs["_FillValue"] = np.int16(5)
)");
  EXPECT_EQ(table("n"), "a:long b:long c:long d:double e:long | 1 9007199254740993 255 NaN 7 | NULL NULL 0 NULL NULL");
  EXPECT_EQ(table("own"), "own:long | -32767 | NULL");
  EXPECT_EQ(table("n/a", "plain.h5"), "a:long | 1 | -32767");
  EXPECT_TRUE(std::isnan(ctx.readHdf5<double>(path("a.h5"), "n/a").collect().at(1)));
  EXPECT_THAT(ctx.readHdf5<double>(path("a.h5"), "n/a", {.raw = true}).collect(), ElementsAre(1, -32767));
}

TEST_F(Hdf5Conventions, UnsignedValuesAndValidRangesApply) {
  python(R"(
with h5py.File("a.h5", "w") as f:
    def variable(name, values, kind, **attributes):
        f.create_dataset(name, data=np.array(values, kind), compression="gzip").attrs.update(attributes)
    variable("g/bytes", [1, -56, -1], "i1", _Unsigned="true")
    variable("g/packed", [100, -25536, -1], ">i2", _Unsigned=np.bytes_("true"), scale_factor=0.5, _FillValue=np.int16(-1))
    variable("h/bytes", [1, -56, 100], "i1", valid_range=np.array([0, 255], "i2"))
    variable("h/stored", [14000, 15000, 100], "u2", scale_factor=0.5, valid_range=np.array([7500, 65535], "f4"))
    variable("g/ranged", [0, 101, -5], "i4", valid_range=np.array([0, 100], "i4"))
    variable("g/real", [0.1, 0.5, -1], "f4", valid_max=0.1)
    variable("g/unpacked", [10, 20, 21], "i2", scale_factor=0.5, valid_range=[5.0, 10.0])
    variable("g/wide", [-6, -5, 1], "i2", _Unsigned="true", valid_range=np.array([0, -6], "i2"))
)");
  EXPECT_EQ(table("g"),
            "bytes:long packed:double ranged:long real:double unpacked:double wide:long | 1 50.0 0 0.10000000149011612 "
            "5.0 65530 "
            "| 200 20000.0 NULL NULL 10.0 NULL | 255 NULL NULL -1.0 NULL 1");
  EXPECT_EQ(table("h"), "bytes:long stored:double | 1 7000.0 | 200 7500.0 | 100 NULL");
  EXPECT_THAT(ctx.readHdf5<int>(path("a.h5"), "g/bytes").collect(), ElementsAre(1, 200, 255));
}

TEST_F(Hdf5Conventions, ADimensionWithNoVariableIsNoColumn) {
  python(R"(
with h5py.File("a.h5", "w") as f:
    f.create_dataset("obs", (0,), ">f4", maxshape=(None,)).make_scale("This is a netCDF dimension but not a netCDF variable.  0")
    f["v"] = [1.5, 2.5]
)");
  EXPECT_EQ(table("/"), "v:double | 1.5 | 2.5");
  EXPECT_THAT(tableError("obs"), HasSubstr("no variable"));
}

TEST_F(Hdf5Conventions, MatlabsVectorsAreColumnsAndItsEmptyArraysHaveNoRows) {
  python(R"(
with h5py.File("a.h5", "w", userblock_size=512) as f:
    f["none"], f["v/row"] = np.array([0, 3], "u8"), np.arange(5000.0).reshape(5000, 1)
    f.create_dataset("v/column", data=np.arange(5000.0).reshape(1, 5000), chunks=(1, 700), compression="gzip")
    for name in "none", "v/row", "v/column": f[name].attrs["MATLAB_class"] = np.bytes_("double")
    f["none"].attrs["MATLAB_empty"] = np.uint8(1)
)");
  EXPECT_EQ(table("none"), "none:double");
  EXPECT_TRUE(ctx.readHdf5<std::vector<double>>(path("a.h5"), "none").isEmpty());
  EXPECT_EQ(ctx.readHdf5Table(path("a.h5"), "v").filter("row = column").count(), 5000);
  EXPECT_EQ(ctx.readHdf5<double>(path("a.h5"), "v/column").sum(), 4999 * 2500);
  EXPECT_EQ(ctx.readHdf5<std::vector<double>>(path("a.h5"), "v/column").first().size(), 5000U);
}

TEST_F(Hdf5Conventions, NoColumnVanishes) {
  python("with h5py.File('a.h5', 'w') as f: f['t/before'] = [7, 8]");
  csv("id\n1\n2\n").writeHdf5(path("a.h5"), "t");
  python(R"(
with h5py.File("a.h5", "a") as f:
    f["t/mass"], f["t/histogram"] = [5.5, 6.5], [1, 2, 3]
    f["link/id"], f["link/mass"] = [1], h5py.ExternalLink("moved.h5", "mass")
    f["hurt/id"], f["hurt/mass"] = [1], [2]
    header = h5py.h5o.get_info(f["hurt/mass"].id).addr
with open("a.h5", "r+b") as f:
    f.seek(header); f.write(b"\xff" * 8)
)");
  EXPECT_EQ(table("t"), "id:long mass:double | 1 5.5 | 2 6.5");
  for (const char* group : {"link", "hurt"})
    EXPECT_THAT(tableError(group), HasSubstr("\"mass\" is a broken link, or is damaged"));
  EXPECT_EQ(table("link/{id}"), "id:long | 1");
  // The added column does not belong to other rows.
  csv("id\n2\n1\n").writeHdf5(path("a.h5"), "t", {.overwrite = true});
  EXPECT_EQ(table("t"), "id:long | 2 | 1");
  EXPECT_EQ(table("t/mass"), "mass:double | 5.5 | 6.5");
}

TEST_F(Hdf5Conventions, TablesOfWhichOnlySomeHaveNullsReadTogether) {
  for (int file = 0; file < 10; ++file)
    csv(file == 8 ? "x,s\nNA,a\n1,\n" : "x,s\n1,b\n").writeHdf5(path(fmt::format("m{}.h5", file)));
  EXPECT_EQ(
      summary(ctx.readHdf5Table(path("m*.h5")).agg({faro::count().alias("n"), faro::count("x"), faro::count("s")})),
      "n:long count_x:long count_s:long | 11 10 10");
}

TEST_F(Hdf5Conventions, AVirtualDatasetMayHaveMorePartsThanCanBeOpen) {
  python(R"(
import os
os.mkdir("deep")
rows, across, dealt = h5py.VirtualLayout((150, 2), "i8"), h5py.VirtualLayout((2, 150), "i8"), h5py.VirtualLayout((300,), "i8")
for n in range(150):
    with h5py.File(f"deep/p{n}.h5", "w") as f: f["x"] = [n, 1000]
    rows[n] = across[:, n] = dealt[n::150] = h5py.VirtualSource(f"p{n}.h5", "x", (2,))
with h5py.File("deep/all.h5", "w") as f:
    for name, layout in ("rows", rows), ("across", across), ("dealt", dealt): f.create_virtual_dataset(name, layout)
    nested = h5py.VirtualLayout((300,), "i8")
    nested[:] = h5py.VirtualSource("all.h5", "dealt", (300,))
with h5py.File("deep/outer.h5", "w") as f: f.create_virtual_dataset("nested", nested)
with h5py.File("a.h5", "w") as f:
    for name in "rows", "across", "dealt": f[name] = h5py.ExternalLink("deep/all.h5", name)
    f["nested"] = h5py.ExternalLink("deep/outer.h5", "nested")
)");
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit low{.rlim_cur = 100, .rlim_max = limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  const auto total = [](const Longs& row) { return std::reduce(row.begin(), row.end()); };
  for (const char* name : {"rows", "across"})
    EXPECT_EQ(ctx.readHdf5<Longs>(path("a.h5"), name).map(total).sum(), 161'175);
  for (const char* name : {"dealt", "nested"}) EXPECT_EQ(ctx.readHdf5<long>(path("a.h5"), name).sum(), 161'175);
  setrlimit(RLIMIT_NOFILE, &limit);
}

TEST_F(Hdf5Conventions, AnUnwrittenDatasetAfterAUserBlockReadsAsZeros) {
  python(R"(
with h5py.File("a.h5", "w", userblock_size=512) as f:
    f["full"] = np.full(3000, 7)
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    properties.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    h5py.h5d.create(f.id, b"never", h5py.h5t.NATIVE_INT64, h5py.h5s.create_simple((3000,)), properties)
)");
  EXPECT_EQ(ctx.readHdf5<long>(path("a.h5"), "full").sum(), 21'000);
  EXPECT_EQ(ctx.readHdf5<long>(path("a.h5"), "never").collect(), Longs(3000, 0));
}

TEST_F(Hdf5Conventions, ADamagedHeapReferenceIsAnError) {
  python(R"(
import struct
text, long = h5py.string_dtype(), "x" * 77
makers = {"plain": lambda f: f.create_dataset("x", data=[long], dtype=text),
          "chunked": lambda f: f.create_dataset("x", data=[long], dtype=text, chunks=(1,)),
          "compound": lambda f: f.create_dataset("x", data=np.array([(1, long)], [("n", "i4"), ("s", text)])),
          "list": lambda f: f.create_dataset("x", (1,), h5py.vlen_dtype("i4")).__setitem__(0, np.arange(77)),
          "attribute": lambda f: f.create_dataset("x", data=[1]).attrs.create("NAME", long)}
for kind, make in makers.items():
    with h5py.File("good.h5", "w") as f: make(f)
    good = open("good.h5", "rb").read()
    at = good.index(struct.pack("<IQ", 77, good.index(b"GCOL")))
    for harm, (offset, value) in enumerate([(12, 0x7fffffff), (12, 9), (0, 1), (0, 1 << 30), (4, 96)]):
        open(f"{kind}{harm}.h5", "wb").write(good[:at + offset] + struct.pack("<I", value) + good[at + offset + 4:])
for harm in range(5):
    layout = h5py.VirtualLayout((1,), text)
    layout[:] = h5py.VirtualSource(f"plain{harm}.h5", "x", (1,))
    with h5py.File(f"virtual{harm}.h5", "w") as f: f.create_virtual_dataset("x", layout)
)");
  for (int harm = 0; harm < 5; ++harm) {
    for (const char* kind : {"plain", "chunked", "compound", "attribute", "virtual"})
      EXPECT_THAT(tableError("x", fmt::format("{}{}.h5", kind, harm)), HasSubstr("heap reference")) << kind << harm;
    EXPECT_THAT(errorOf([&] { ctx.readHdf5<Longs>(path(fmt::format("list{}.h5", harm)), "x").collect(); }),
                HasSubstr("heap reference"));
  }
}

TEST_F(Hdf5Conventions, WritingLeavesLinkedFilesAndDimensionsIntact) {
  python(R"(
with h5py.File("run.h5", "w") as f: f["old"] = [1]
with h5py.File("a.h5", "w") as f:
    f["v"], f["x"], f["run"], f["alias"] = [7, 8, 9], [0, 1, 2], h5py.ExternalLink("run.h5", "/"), h5py.SoftLink("/run")
    f["w"] = [4, 5, 6]
    f["x"].make_scale("x")
    f.create_dataset("t", data=[0, 1, 2], maxshape=(None,)).make_scale("t")
    f.create_dataset("u", data=[0, 1, 2], maxshape=(None,)).dims[0].attach_scale(f["t"])
    for name in "v", "w": f[name].dims[0].attach_scale(f["x"])
)");
  const std::string file = path("a.h5");
  for (const char* name : {"run/v", "alias/deep/v"})
    EXPECT_THAT(errorOf([&] { ctx.range(0, 3).saveAsHdf5(file, name, {.overwrite = true}); }),
                HasSubstr("external link"));
  EXPECT_THAT(errorOf([&] { csv("v\n1\n").writeHdf5(file, "run"); }), HasSubstr("external link"));
  EXPECT_THAT(errorOf([&] { ctx.range(0, 4).saveAsHdf5(file, "x", {.overwrite = true}); }),
              HasSubstr("is a dimension of"));
  EXPECT_THAT(errorOf([&] { ctx.range(0, 3).saveAsHdf5(file, "t", {.overwrite = true}); }), HasSubstr("unlimited"));
  ctx.range(10, 13).saveAsHdf5(file, "x", {.overwrite = true});
  ctx.range(20, 23).saveAsHdf5(file, "w", {.overwrite = true});
  python(R"(
f = h5py.File("a.h5")
assert list(f["v"]) == [7, 8, 9] and list(f["run"]) == ["old"] and list(f["w"]) == [20, 21, 22]
for name in "v", "w": assert f[name].dims[0][0].name == "/x" and list(f[name].dims[0][0]) == [10, 11, 12]
assert sorted(f[reference].name for reference, _ in f["x"].attrs["REFERENCE_LIST"]) == ["/v", "/w"]
)");
}

}  // namespace
