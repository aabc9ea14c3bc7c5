// A column that passes from HDF5 to HDF5 unchanged keeps its type, shape and attributes.

#include "library/csv_support.hpp"

namespace {

using faro::col;

class StoredForms : public Csv {
 protected:
  StoredForms() {
    python(R"(
for name, kind, unit in ("a.h5", "f4", "kpc"), ("other.h5", "f8", "Mpc"):
    with h5py.File(name, "w") as f:
        f["p/id"], f["p/flag"] = np.array([3, 2**32 - 1, 1], "u4"), np.array([-128, 0, 127], "i1")
        f["p/x"] = (np.arange(9).reshape(3, 3) / 10).astype(kind)
        f["p/stress"] = np.arange(12, dtype=">i2").reshape(3, 2, 2)
        f["p/x"].attrs.update(units=unit, factors=[1.5, 2.0])
        f["p/t"] = np.array([1, 2, 3], "i2")
        f["p/t"].attrs.update(scale_factor=0.1, units="K")
)");
  }

  faro::DataFrame particles() const { return ctx.readHdf5Table(path("a.h5"), "p"); }
  void expectWritten(const faro::DataFrame& frame, const std::string& checks) const {
    frame.writeHdf5(path("b.h5"), "p", {.overwrite = true});
    python("a, b = h5py.File('a.h5')['p'], h5py.File('b.h5')['p']\n" + checks);
    EXPECT_EQ(summary(ctx.readHdf5Table(path("b.h5"), "p")), summary(frame));
  }
};

TEST_F(StoredForms, SurviveFiltersCachesJoinsAndSorts) {
  const faro::DataFrame wanted = ctx.range(0, 4).toDataFrame("id");
  expectWritten(particles().filter(col("flag") != 0).cache().join(wanted, "id", "semi").orderBy("id"), R"(
assert sorted(b) == sorted(a), list(b)
for name in "id", "flag", "x", "stress":
    assert b[name].dtype == a[name].dtype.newbyteorder("=") and np.array_equal(b[name], a[name][:][[2, 0]]), name
assert b["x"].attrs["units"] == "kpc" and b["x"].attrs["factors"].tolist() == [1.5, 2]
assert b["t"].dtype == "f8" and dict(b["t"].attrs) == {"units": "K"} and np.allclose(b["t"], [0.3, 0.1])
)");
}

TEST_F(StoredForms, AColumnThatChangesLosesThem) {
  expectWritten(particles().withColumn("x_1", col("x_1") / 3).withColumn("flag", col("flag") * 1000), R"(
assert "x" not in b and b["x_0"].dtype == "f4" and b["x_2"].attrs["units"] == "kpc"
assert b["x_1"].dtype == "f8" and not b["x_1"].attrs and b["flag"][:].tolist() == [-128000, 0, 127000]
)");
  expectWritten(particles().select({col("x_1").alias("x_0"), col("x_0").alias("x_1"), col("x_2")}),
                "assert sorted(b) == ['x_0', 'x_1', 'x_2'], list(b)");
  expectWritten(particles().withColumn("x", 1), "assert b['x'].shape == b['x_0'].shape == (3,)");
}

TEST_F(StoredForms, NullsFromAJoinKeepTheType) {
  expectWritten(ctx.range(1, 3).toDataFrame("id").join(particles(), "id", "left").orderBy("id"), R"(
assert b["x_0"].dtype == "f4" and np.isnan(b["x_0"][1]) and b["_nulls/flag"][:].tolist() == [False, True]
)");
}

TEST_F(StoredForms, SeveralSourcesKeepWhatTheyShare) {
  const char* const checks = R"(
assert b["x"].dtype == "f8" and b["x"].shape == (6, 3) and b["x"][3, 1] == 0.1 and list(b["x"].attrs) == ["factors"]
assert b["id"].dtype == "u4"
)";
  expectWritten(ctx.readHdf5Table({path("a.h5"), path("other.h5")}, "p"), checks);
  expectWritten(particles().unionWith(ctx.readHdf5Table(path("other.h5"), "p")), checks);
}

TEST_F(StoredForms, AttributesKeepTheirOwnTypesAndShapes) {
  python(R"(
with h5py.File("a.h5", "a") as f:
    f["p/id"].attrs.update(most=np.uint64(2**64 - 1), turn=np.eye(2, dtype=">f4"), flag=True, wave=1 + 2j, _own=np.bytes_("x"),
                           labels=[["a", ""], ["c", "d"]], link=f["p/x"].ref, nothing=h5py.Empty("f4"))
)");
  expectWritten(particles(), R"(
ours, theirs = b["id"].attrs, a["id"].attrs
assert set(theirs) - set(ours) == {"link", "nothing"}
for name in ours: assert ours.get_id(name).dtype == theirs.get_id(name).dtype and np.array_equal(ours[name], theirs[name]), name
)");
}

TEST_F(StoredForms, TheCallersAttributesComeFirst) {
  particles().writeHdf5(path("b.h5"), "p", {.attributes = {{"units", "cm"}}});
  python("assert h5py.File('b.h5')['p/x'].attrs['units'] == 'cm'");
}

}  // namespace
