"""Reads what netCDF4, xarray, pandas and h5py write, and has them read what the command writes."""

import io
import itertools
import os
import unittest

import numpy as np
from support import BUILD, ProgramTest

try:
    import cftime
    import h5py
    import hdf5plugin
    import netCDF4
    import pandas as pd
    import xarray as xr
    from scipy import sparse, spatial
except ImportError:
    raise unittest.SkipTest("it needs xarray, netCDF4, pandas, PyTables, hdf5plugin and scipy") from None


class PeerTest(ProgramTest):
    def faro(self, *arguments, ranks=3, **options):
        return self.mpirun(ranks, "bin/faro", *arguments, **options)

    def table(self, *arguments, **options):
        text = io.StringIO(self.faro(*arguments, **options).stdout)
        return pd.read_csv(text, float_precision="round_trip", skip_blank_lines=False)

    def refuses(self, words, *arguments):
        self.assertIn(words, self.faro(*arguments, succeeds=False).stderr)

    def assert_same(self, ours, theirs):
        self.assertEqual(sorted(ours.columns), sorted(theirs.columns))
        for name, column in theirs.items():
            if column.dtype.kind == "M":
                np.testing.assert_array_equal(pd.to_datetime(ours[name], format="ISO8601"), column, name)
            elif column.dtype.kind == "f":
                np.testing.assert_allclose(ours[name].astype(float), column, rtol=1e-6, err_msg=name)
            else:
                self.assertEqual(list(ours[name]), list(column), name)


def weather(start="2020-01-01", days=70, shape=(7, 9), seed=1):
    random = np.random.default_rng(seed)
    tas = random.normal(280, 10, (days, *shape)).astype("f4")
    tas[random.random(tas.shape) < 0.1] = np.nan
    return xr.Dataset(
        {
            "tas": (("time", "lat", "lon"), tas, {"units": "K", "level": np.float32(2)}),
            "count": (("time", "lat", "lon"), random.integers(0, 100, tas.shape, "i2")),
            "area": (("lon", "lat"), random.random(shape[::-1])),
        },
        {
            "time": pd.date_range(start, periods=days, freq="25h"),
            "lat": ("lat", np.linspace(60, -30, shape[0]), {"units": "degrees_north"}),
            "lon": np.arange(shape[1], dtype="f4") * 2.5,
        },
    )


def rows_of(grid):
    return grid.to_dataframe(["time", "lat", "lon"]).reset_index()


class ReadingTest(PeerTest):
    def test_every_format_and_storage_gives_the_rows_that_xarray_does(self):
        packed = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32768}
        storages = [("NETCDF3_CLASSIC", {}), ("NETCDF3_64BIT", packed), ("NETCDF4", {"_FillValue": 1e20})]
        storages += [("NETCDF4", {"zlib": True, "chunksizes": chunk}) for chunk in ((1, 7, 9), (16, 3, 4))]
        storages += [
            ("NETCDF4_CLASSIC", packed | {"zlib": True, "fletcher32": True}),
            ("NETCDF4", {"chunksizes": (5, 2, 9)}),
        ]
        for index, (kind, encoding) in enumerate(storages):
            with self.subTest(kind=kind, encoding=encoding):
                path = self.folder / f"{index}.nc"
                weather().to_netcdf(path, format=kind, encoding={"tas": encoding}, unlimited_dims=["time"][: index % 2])
                self.assert_same(self.table("convert", path), rows_of(xr.load_dataset(path)))

    def write_series(self, **encoding):
        parts = [weather(f"{year}-02-03", 300, (30, 40), year) for year in (2019, 2020, 2021)]
        for index, part in enumerate(parts):
            part.to_netcdf(self.folder / f"t{index}.nc", encoding={"tas": encoding})
        return rows_of(xr.concat(parts, "time", data_vars="all"))

    def test_a_series_with_different_epochs_groups_as_pandas_does(self):
        rows = self.write_series()
        groups = rows.groupby([rows.time.dt.month.rename("month"), "lat", "lon"]).tas
        query = "SELECT month(time) AS month, lat, lon, avg(tas) AS mean, percentile(tas, 0.95) AS high FROM 't*.nc'"
        theirs = pd.DataFrame({"mean": groups.mean(), "high": groups.quantile(0.95)}).reset_index()
        for memory in "1M", "1G":
            self.assert_same(
                self.table("sql", query + " GROUP BY 1, 2, 3 ORDER BY 1, 2, 3", "--memory", memory), theirs
            )

    def test_filters_on_coordinates_skip_cells_and_lose_none(self):
        rows = self.write_series(zlib=True, chunksizes=(100, 8, 40))
        cases = {
            "time >= '2020-03-01' AND time < '2020-04-01' AND lat > 50": (rows.time >= "2020-03-01")
            & (rows.time < "2020-04-01")
            & (rows.lat > 50),
            "month(time) IN (2, 7) AND lon IN (5, 20)": rows.time.dt.month.isin([2, 7]) & rows.lon.isin([5, 20]),
            "(lat = 60 OR lon = 0) AND year(time) = 2021": ((rows.lat == 60) | (rows.lon == 0))
            & (rows.time.dt.year == 2021),
            "lat > 100": rows.lat > 100,
        }
        for condition, kept in cases.items():
            ours = self.table("sort", "t*.nc", "--where", condition, "--by", "time,lat:desc,lon")
            self.assert_same(ours, rows[kept])
            plan = self.faro("convert", "t*.nc", "--where", condition, "--explain").stdout
            self.assertRegex(plan, rf", \d{{1,6}} of {len(rows)} cells")

    def test_coordinates_join_sort_and_aggregate_as_plain_values_do(self):
        weather().to_netcdf(self.folder / "a.nc")
        weather("2020-01-26", shape=(4, 5)).to_netcdf(self.folder / "b.nc")
        for name in "ab":
            self.faro("convert", f"{name}.nc", "-o", f"{name}.h5")
        for query in (
            "SELECT a.time, a.lat, a.lon, a.tas - b.tas AS d FROM 'a.{0}' a JOIN 'b.{0}' b USING (time, lat, lon)",
            "SELECT lat, count(*) AS n FROM (SELECT lat FROM 'a.{0}' UNION ALL SELECT lat FROM 'b.{0}') GROUP BY lat",
            "SELECT lon, min(time) AS a, max(lat) AS b, count(DISTINCT lat) AS c, median(lat) AS d "
            "FROM 'a.{0}' GROUP BY lon",
            "SELECT time, lag(time) OVER (PARTITION BY lat, lon ORDER BY time) AS t, lat * 2 AS x FROM 'b.{0}'",
            "SELECT a.lat, b.lat AS other, count(*) AS n "
            "FROM 'a.{0}' a FULL JOIN 'b.{0}' b USING (time, lon) GROUP BY 1, 2",
        ):
            ours, plain = (sorted(self.faro("sql", query.format(kind)).stdout.splitlines()) for kind in ("nc", "h5"))
            self.assertGreater(len(plain), 3)
            self.assertEqual(ours, plain)

    def write_times(self, name, values, units, calendar=None, kind="f8"):
        with netCDF4.Dataset(self.folder / name, "w") as file:
            file.createDimension("time", None)
            file.createDimension("x", 1)
            time = file.createVariable("time", kind, "time")
            time.setncatts({"units": units} | ({"calendar": calendar} if calendar else {}))
            time[:] = values
            file.createVariable("v", "i4", ("time", "x"))[:] = np.arange(len(values))

    def test_times_are_those_of_cftime_in_every_calendar(self):
        values = np.arange(0, 4000) * 37.25 + 700_000
        fields = ", ".join(f"{name}(time) AS {name}" for name in ("year", "month", "day", "hour", "dayofyear"))
        for calendar in "standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day":
            with self.subTest(calendar):
                self.write_times("a.nc", values, "days since 1-1-1 00:00:0.0", calendar)
                times = cftime.num2date(values, "days since 0001-01-01", calendar)
                theirs = [[time.year, time.month, time.day, time.hour, time.dayofyr] for time in times]
                self.assertEqual(
                    self.table("sql", f"SELECT {fields} FROM 'a.nc' ORDER BY time").values.tolist(), theirs
                )
                self.faro("convert", "a.nc", "-o", "b.nc", "--dims", "time,x", "--overwrite")
                with netCDF4.Dataset(self.folder / "b.nc") as file:
                    again = cftime.num2date(file["time"][:], file["time"].units, file["time"].calendar)
                self.assertEqual([str(time) for time in again], [str(time) for time in times])

    def test_zones_and_inexact_fractions_of_days(self):
        self.write_times("a.nc", [0, 1], "hours since 1992-10-8 15:15:42.5 -6:00")
        self.assertEqual(list(self.table("convert", "a.nc").time), ["1992-10-08 21:15:42.5", "1992-10-08 22:15:42.5"])
        for kind, start in ("f8", 60000), ("f4", 300):
            self.write_times("a.nc", start + np.arange(48) / 24, "days since 1850-01-01T00:00:00Z", kind=kind)
            theirs = pd.date_range(pd.Timestamp("1850-01-01") + pd.Timedelta(days=start), periods=48, freq="h")
            self.assertEqual(list(pd.to_datetime(self.table("convert", "a.nc").time)), list(theirs))

    def test_a_model_calendar_is_never_taken_for_the_real_one(self):
        self.write_times("a.nc", [58, 59, 60], "days since 2000-01-01", "360_day")
        query = "SELECT date_trunc('month', time) AS m, datediff(time, '2000-01-01') AS d FROM 'a.nc'"
        query += " WHERE time >= '2000-02-30'"
        self.assertEqual(self.faro("sql", query).stdout, 'm,d\n"2000-02-01",59\n"2000-03-01",60\n')
        self.refuses("360_day calendar", "sql", "SELECT dayofweek(time) FROM 'a.nc'")
        self.refuses("2000-02-30", "sql", "SELECT CAST(time AS DATE) FROM 'a.nc'")
        self.write_times("b.nc", [0], "days since 2000-01-01", "noleap")
        self.refuses("calendars differ", "convert", "*.nc")

    def test_a_model_calendar_lasts_through_formulas_and_any_spelling_of_a_time(self):
        self.write_times("a.nc", [58, 59, 59.5, 365], "days since 2000-01-01", "noleap")
        days = "datediff(max(time), min(time)) AS a, dayofyear(greatest(min(time), '2000-3-1')) AS b"
        query = f"SELECT {days}, max(dayofyear(if(v = 1, time, NULL))) AS c FROM 'a.nc'"
        self.assertEqual(self.table("sql", query).values.tolist(), [[307, 60, 60]])
        query = "SELECT dayofyear(max(time) OVER (ORDER BY v)) AS d FROM 'a.nc' ORDER BY v"
        self.assertEqual(list(self.table("sql", query).d), [59, 60, 60, 1])
        cases = {"= '2000-03-01 00:00:00'": [1], "IN ('2000-03-01 12:00')": [2], ">= '2000-3-1T06:00:00'": [2, 3]}
        for condition, rows in cases.items():
            self.assertEqual(list(self.table("convert", "a.nc", "--where", "time " + condition).v), rows)
        self.refuses("noleap calendar", "convert", "a.nc", "--where", "time < '2000-02-29'")
        self.write_times("b.nc", [0], "days since 2000-01-01", "360_day")
        self.refuses("do not go together", "sql", "SELECT time FROM 'a.nc' UNION ALL SELECT time FROM 'b.nc'")
        self.refuses("do not go together", "sql", "SELECT time FROM 'a.nc' UNION ALL SELECT DATE '2000-03-01'")

    def test_a_classic_file_of_profiles(self):
        for name, units in ("a", "K"), ("b", "degC"):
            with netCDF4.Dataset(self.folder / f"{name}.nc", "w", format="NETCDF3_CLASSIC") as file:
                for dimension in "time", "depth", "ends":
                    file.createDimension(dimension, 2)
                time = file.createVariable("time", "f4", "time")
                time.setncatts({"units": "seconds since 1970-01-01", "bounds": "limits"})
                time[:] = [0, 1_600_000_000]
                file.createVariable("limits", "f8", ("time", "ends"))[:] = [[0, 60], [60, 120]]
                file.createVariable("depth", "f4", "depth")[:] = [45.1, 20.3]
                file.createVariable("temp", "f4", ("time", "depth")).units = units
                file.createVariable("flag", "S1", ("time", "depth"))[:] = [["1", "4"], ["1", "2"]]
        ours = self.table("convert", "a.nc:/{flag}", "--where", "depth = 20.3")
        self.assertEqual(ours.values.tolist(), [["1970-01-01 00:00:00", 20.3, 4], ["2020-09-13 12:26:40", 20.3, 2]])
        self.assertEqual(self.table("convert", "a.nc:/limits").limits[3], "1970-01-01 00:02:00")
        self.assertAlmostEqual(self.table("sql", "SELECT median(depth) AS m FROM 'a.nc'").m[0], 32.7)
        self.faro("sql", "SELECT depth, 1 AS x FROM 'a.nc:/depth'", "-o", "c.nc4", "--dims", "depth")
        np.testing.assert_array_equal(xr.load_dataset(self.folder / "c.nc4").depth, np.float32([45.1, 20.3]))
        self.refuses('no variable "/typo"', "convert", "a.nc:/typo")
        self.refuses('"K" and "degC"', "convert", "*.nc")

    def test_times_with_no_clear_meaning_fail_only_when_used(self):
        for units, words in ("months since 2000-01-01", "differ in length"), ("days since 1500-01-01", "1582"):
            self.write_times("a.nc", [0, 1], units)
            self.refuses(words, "convert", "a.nc")
            self.assertEqual(list(self.table("convert", "a.nc", "--select", "v").v), [0, 1])
            self.assertEqual(list(self.table("convert", "a.nc", "--raw-times").time), [0, 1])
        self.write_times("b.nc", [0, 1], "days since 2000-01-01")
        self.refuses("days since 2000", "convert", "*.nc", "--raw-times")
        for name in "ab":
            os.rename(self.folder / f"{name}.nc", self.folder / f"{name}.h5")
        self.refuses("days since 2000", "convert", "*.h5:/{time,v}")

    def test_groups_strings_scalars_and_axes_without_coordinates(self):
        for index in range(2):
            with netCDF4.Dataset(self.folder / f"{index}.nc", "w") as file:
                for name, length in ("step", None), ("site", 2), ("letters", 4), ("other", 3):
                    file.createDimension(name, length)
                file.createVariable("site", str, "site")[:] = np.array(["Zürich", "Ayr"], object)
                file.createVariable("run", "i4", ())[:] = 10 + index
                group = file.createGroup("g")
                group.createVariable("code", "S1", ("site", "letters"))[:] = np.array(
                    [list("ab\0\0"), list("wxyz")], "S1"
                )
                group.createVariable("id", "i8", ("step", "site"), fill_value=-1)[:] = [[2**62 + 1, -1]]
                group["id"].coordinates = "run"
                file.createVariable("u", "f4", "other")
                file.createVariable("w", "f4", "site")
        rows = [
            f"{i},{site},{10 + i},{rest}"
            for i in range(2)
            for site, rest in (("Zürich", f"ab,{2**62 + 1}"), ("Ayr", "wxyz,"))
        ]
        self.assertEqual(self.faro("convert", "*.nc:/g").stdout.split(), ["step,site,run,code,id", *rows])
        self.assertEqual(self.faro("convert", "0.nc:/u").stdout, "other,u\n0,\n1,\n2,\n")
        self.refuses("different grids", "convert", "0.nc")
        self.refuses('"/g/id"', "convert", "0.nc:/{u,nothing}")

    def test_a_file_that_was_cut_short_is_named(self):
        for kind, unlimited in itertools.product(("NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA", "NETCDF4"), ([], ["time"])):
            weather(days=3).to_netcdf(self.folder / "a.nc", format=kind, engine="netcdf4", unlimited_dims=unlimited)
            self.assertEqual(len(self.table("convert", "a.nc", ranks=1)), 3 * 7 * 9)
            os.truncate(self.folder / "a.nc", (self.folder / "a.nc").stat().st_size - 4)
            self.refuses("a.nc is truncated", "convert", "a.nc")

    def test_a_file_system_without_locks(self):
        weather(days=3).to_netcdf(self.folder / "a.nc", encoding={"tas": {"zlib": True}})
        env = {"LD_PRELOAD": str(BUILD / "tests/libno_locks.so"), "LOCK_ERROR": "524"}
        self.assert_same(self.table("convert", "a.nc", env=env), rows_of(weather(days=3)))


class WritingTest(PeerTest):
    def test_a_grid_comes_back_with_its_coordinates_types_and_attributes(self):
        grid = weather(days=400, shape=(20, 30)).drop_vars("area")
        grid.to_netcdf(self.folder / "a.nc")
        for options in [], ["--compress", "--memory", "1M"]:
            self.faro("sort", "a.nc", "--by", "tas", "-o", "b.nc", "--dims", "time,lat,lon", "--overwrite", *options)
            again = xr.load_dataset(self.folder / "b.nc")
            xr.testing.assert_identical(again, grid.assign_attrs(Conventions="CF-1.9"))
            self.assertEqual([again[name].dtype for name in ("tas", "count", "lon")], ["f4", "i2", "f4"])
        header = self.call("ncdump", "-t", "-v", "time", "b.nc").stdout
        for line in "lat = 20 ;", "float tas(time, lat, lon) ;", '\ttas:units = "K" ;', '"2020-01-02 01"':
            self.assertIn(line, header)
        with netCDF4.Dataset(self.folder / "b.nc", "a") as file:
            file.createVariable("more", "f4", ("lat", "lon"))[:] = 1
        self.refuses("--overwrite", "convert", "a.nc", "-o", "b.nc", "--dims", "time,lat,lon")

    def test_unpacked_values_are_not_unpacked_again(self):
        encoding = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -1}
        weather().to_netcdf(self.folder / "a.nc", encoding={"tas": encoding})
        theirs = xr.load_dataset(self.folder / "a.nc").tas
        self.faro("convert", "a.nc:/tas", "-o", "b.nc", "--dims", "time,lat,lon")
        xr.testing.assert_allclose(xr.load_dataset(self.folder / "b.nc").tas, theirs)
        self.faro("convert", "a.nc:/tas", "-o", "b.h5")
        np.testing.assert_allclose(self.table("convert", "b.h5").tas, theirs.values.ravel())

    def test_missing_cells_are_filled_in_every_type(self):
        text = "site,day,n,x,at,note,ok\nb,2020-01-02,5,1.5,2020-01-01 10:00:00.25,é,true\na,2020-01-01,,2.5,,z,false\n"
        (self.folder / "a.csv").write_text(text)
        self.faro("convert", "a.csv", "-o", "a.nc", "--dims", "day,site")
        grid = xr.load_dataset(self.folder / "a.nc")
        self.assertEqual((list(grid.site), grid.day[1]), (["a", "b"], np.datetime64("2020-01-02")))
        nan = np.nan
        for name, cells in ("n", [nan, nan, nan, 5]), ("x", [2.5, nan, nan, 1.5]), ("ok", [0, nan, nan, 1]):
            np.testing.assert_array_equal(grid[name].values.ravel(), cells)
        np.testing.assert_array_equal(
            grid["at"].values.ravel(), np.array(["NaT"] * 3 + ["2020-01-01T10:00:00.25"], "M8[ms]")
        )
        self.assertEqual(grid.note.to_series().fillna("-").tolist(), ["z", "-", "-", "é"])
        self.assertEqual(self.table("sql", "SELECT count(note) AS n FROM 'a.nc'").n[0], 2)

    def test_a_value_that_equals_the_fill_is_kept(self):
        with h5py.File(self.folder / "a.h5", "w") as file:
            file.update(x=[0, 1], y=[0, 1], level=np.array([255, 0], "u1"), depth=np.array([-32767, 3], "i2"))
        self.faro("convert", "a.h5", "-o", "a.nc", "--dims", "x,y")
        with netCDF4.Dataset(self.folder / "a.nc") as file:
            self.assertEqual(file["level"][:].tolist(), [[255, None], [None, 0]])
            self.assertEqual(file["depth"][:].tolist(), [[-32767, None], [None, 3]])

    def test_no_rows_make_an_empty_grid(self):
        weather().to_netcdf(self.folder / "a.nc")
        self.faro("convert", "a.nc:/tas", "--where", "lat > 90", "-o", "b.nc", "--dims", "time,lat,lon")
        self.assertEqual(xr.load_dataset(self.folder / "b.nc").tas.shape, (0, 0, 0))
        self.assertEqual(self.faro("convert", "b.nc").stdout, "time,lat,lon,tas\n")

    def test_what_is_no_grid_is_refused_and_leaves_no_file(self):
        (self.folder / "a.csv").write_text("x,y,v\n1,2,3\n1,2,4\n5,,6\n")
        convert = ["convert", "a.csv", "-o", "a.nc"]
        self.refuses("x = 1, y = 2 is given twice", *convert, "--dims", "x,y", "--where", "x = 1")
        self.refuses('"y" has a null', *convert, "--dims", "v,y")
        self.refuses("--dims", *convert)
        self.refuses("a/b", *convert, "--dims", "v", "--select", "v, x AS `a/b`")
        self.refuses(
            "nearly all empty", "sql", "SELECT id, -id AS b, 1 AS v FROM range(100000)", "-o", "a.nc", "--dims", "id,b"
        )
        self.assertEqual(os.listdir(self.folder), ["a.csv"])


class Hdf5Test(PeerTest):
    def test_lzf_zstd_and_blosc_need_no_plugin(self):
        values = np.arange(50_000) % 251
        filters = [{"compression": "lzf"}, {"compression": "lzf", "shuffle": True}, hdf5plugin.Zstd()]
        filters += [hdf5plugin.Blosc(name) for name in ("blosclz", "lz4", "zstd", "zlib")]
        with h5py.File(self.folder / "a.h5", "w") as file:
            for index, options in enumerate(filters):
                self.assertLess(
                    file.create_dataset(f"v{index}", data=values, chunks=(7000,), **options).id.get_storage_size(),
                    200_000,
                )
            chunks = [file[name].id.get_chunk_info(1) for name in ("v0", "v2", "v3")]
        env = {"HDF5_PLUGIN_PATH": str(self.folder / "none")}
        np.testing.assert_array_equal(self.table("convert", "a.h5", env=env).T, [values] * len(filters))
        self.assertEqual(self.faro("groupby", "a.h5", "--agg", "sum:v2", env=env).stdout.split()[1], str(values.sum()))
        for name, chunk in zip(("v0", "v2", "v3"), chunks):
            with open(self.folder / "a.h5", "r+b") as file:
                file.seek(chunk.byte_offset)
                file.write(b"\xff" * 16)
            self.refuses("a.h5", "convert", f"a.h5:/{name}")

    def test_pandas_default_layout_has_its_real_names(self):
        frame = pd.DataFrame(
            {
                "mass": [1.5, np.nan],
                "id": [1, 2],
                "temp": [3.0, 4.0],
                "ok": [True, False],
                "größe": np.array([5, 6], "f4"),
            }
        )
        for unit in "s", "us", "ns":
            frame[unit] = pd.to_datetime(["2020-01-01 10:00", None]).as_unit(unit)
        frame.index = pd.Index(["a", "b"], name="star")
        frame.to_hdf(self.folder / "a.h5", key="df")
        ours = self.table("convert", "a.h5:/df")
        self.assertEqual(list(ours.columns), ["star", *frame.columns])
        self.assert_same(ours, frame.reset_index())
        frame.temp.to_hdf(self.folder / "a.h5", key="series")
        self.assertEqual(self.faro("convert", "a.h5:/series").stdout, "star,temp\na,3.0\nb,4.0\n")
        frame[["mass", "temp"]].reset_index(drop=True).iloc[:0].to_hdf(self.folder / "a.h5", key="empty")
        self.assertEqual(self.faro("convert", "a.h5:/empty").stdout, "index,mass,temp\n")
        frame[["temp", "id", "mass"]].to_hdf(self.folder / "b.h5", key="df")
        self.refuses("other columns", "convert", "*.h5:/df")

    def test_what_pandas_pickles_is_refused(self):
        frame = pd.DataFrame({"mass": [1.5, 2.5], "name": ["x", "y"]})
        frame.to_hdf(self.folder / "a.h5", key="fixed")
        self.refuses('"name" was pickled', "convert", "a.h5:/fixed")
        self.assertEqual(list(self.table("convert", "a.h5:/fixed", "--select", "mass").mass), [1.5, 2.5])
        frame.to_hdf(self.folder / "a.h5", key="df", format="table")
        for table in "df", "df/table":
            self.refuses('pandas\' "table" layout', "convert", f"a.h5:/{table}")

    def test_files_that_lack_a_group_can_be_left_out(self):
        for index in range(14):
            with h5py.File(self.folder / f"snap.{index}.hdf5", "w") as file:
                if index in (7, 12):
                    file["PartType4/ParticleIDs"] = [index]
                elif index % 2:
                    file.create_group("PartType4")
        self.refuses("--skip-missing", "convert", "snap.*.hdf5:/PartType4")
        self.assertEqual(list(self.table("convert", "snap.*.hdf5:/PartType4", "--skip-missing").ParticleIDs), [7, 12])
        self.refuses("none of the 14", "convert", "snap.*.hdf5:/PartType9", "--skip-missing")

    def test_integers_with_a_fill_stay_exact_and_dates_get_units(self):
        with h5py.File(self.folder / "a.h5", "w") as file:
            file.create_dataset("id", data=[2**62 + 1, -1]).attrs["_FillValue"] = -1
        query = "SELECT id, DATE '1970-01-03' AS day FROM 'a.h5'"
        self.assertEqual(self.faro("sql", query).stdout, f"id,day\n{2**62 + 1},1970-01-03\n,1970-01-03\n")
        self.faro("sql", query, "-o", "b.h5")
        with h5py.File(self.folder / "b.h5") as file:
            self.assertEqual((file["day"][0], file["day"].attrs["units"]), (2, "days since 1970-01-01"))


class FriendsTest(PeerTest):
    def test_the_groups_are_those_of_scipy(self):
        random = np.random.default_rng(1)
        clumps = random.random((40, 1, 3)) * 10 + random.normal(0, 0.3, (40, 300, 3))
        thread = np.stack([np.linspace(0, 10, 200, endpoint=False)] * 3, axis=1)
        points = random.permutation(np.concatenate([clumps.reshape(-1, 3), thread]) % 10)
        with h5py.File(self.folder / "snap.hdf5", "w") as file:
            file.create_group("Header").attrs["BoxSize"] = 10.0
            file.update({"PartType1/Coordinates": points, "PartType1/ParticleIDs": np.arange(len(points), dtype="u8")})
        pairs = spatial.KDTree(points, boxsize=10).query_pairs(0.12, output_type="ndarray")
        links = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(points),) * 2)
        _, labels = sparse.csgraph.connected_components(links, directed=False)
        _, least = np.unique(labels, return_index=True)
        for ranks in 1, 7:
            self.mpirun(ranks, "apps/friends", "snap.hdf5", 0.12, "groups.h5")
            with h5py.File(self.folder / "groups.h5") as file:
                np.testing.assert_array_equal(file["group"][:][np.argsort(file["id"])], least[labels])
