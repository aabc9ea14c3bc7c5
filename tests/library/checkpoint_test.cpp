#include <csignal>
#include <filesystem>
#include <fstream>

#include "support/harness.hpp"

namespace {

namespace fs = std::filesystem;
using Pairs = faro::Dataset<LongPair>;

struct Modulo {
  int count;
  int numPartitions() const { return count; }
  int getPartition(long key) const { return static_cast<int>(key % count); }
  bool operator==(const Modulo&) const = default;
};

class Checkpoints : public FaroTest {
 protected:
  /// Runs a job in a Context of its own, on the first `ranks` ranks, and gives what the root says meanwhile.
  std::string run(const std::function<void(faro::Context&)>& job, int ranks = 1000) {
    MPI_Comm some = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, ctx.rank() < ranks ? 0 : MPI_UNDEFINED, 0, &some);
    computed = 0;
    testing::internal::CaptureStderr();
    if (some != MPI_COMM_NULL) {
      try {
        faro::Context own(some, {.checkpointDir = path("kept"), .progress = false, .resume = resume});
        job(own);
      } catch (const std::runtime_error& error) {
        fmt::print(stderr, "{}\n", error.what());
      }
      MPI_Comm_free(&some);
    }
    std::string said = testing::internal::GetCapturedStderr();
    computed = mostOf(computed);
    return ctx.broadcast([&] { return said; });
  }

  template <class T>
  faro::Dataset<T> counted(const faro::Dataset<T>& records) {
    return records.filter([this](const T& /*record*/) { return ++computed > 0; });
  }

  /// The files whose names start with `prefix`, however deep.
  Strings stored(const std::string& prefix) {
    return sorted(ctx.broadcast([&] {
      Strings found;
      for (const auto& entry : fs::recursive_directory_iterator(path("kept"))) {
        if (entry.path().filename().string().starts_with(prefix)) found.push_back(entry.path());
      }
      return found;
    }));
  }

  long computed = 0;
  std::optional<bool> resume = true;
};

TEST_F(Checkpoints, WithoutAFolderItRunsAtOnceAndCaches) {
  const auto numbers = counted(ctx.range(0, 50, 1)).checkpoint("numbers");
  EXPECT_EQ(mostOf(computed), 50);
  EXPECT_EQ(numbers.sum(), 1225);
  EXPECT_EQ(mostOf(computed), 50);
  EXPECT_EQ(ctx.iterate("count", 0, [](int& n) { return ++n < 4; }), 4);
}

TEST_F(Checkpoints, ALaterRunSkipsTheWorkAndKeepsPartitionsAndPartitionersOnAnyNumberOfRanks) {
  const std::vector<std::function<Pairs(const Pairs&)>> layouts = {
      [](const Pairs& rows) { return rows.coalesce(3); }, [](const Pairs& rows) { return rows.partitionBy(5); },
      [](const Pairs& rows) { return rows.sortByKey(false, 4); },
      [](const Pairs& rows) { return rows.partitionBy(Modulo{3}); }};
  for (const auto& layout : layouts) {
    const Pairs expected = layout(pairsOf(ctx, 500, 40, 4));
    const auto partitions = expected.glom().collect();
    const auto job = [&](faro::Context& own) {
      const Pairs rows = layout(counted(pairsOf(own, 500, 40, 4)));
      rows.checkpoint("../a/b");
      const long shuffles = own.metrics().shuffles;
      EXPECT_EQ(rows.glom().collect(), partitions);
      EXPECT_TRUE(rows.partitioner() == expected.partitioner());
      EXPECT_EQ(rows.reduceByKey(std::plus{}).count(), 40);
      EXPECT_EQ(own.metrics().shuffles - shuffles, rows.partitioner() ? 0 : 1);
    };
    run(job, 2);
    EXPECT_GT(computed, 0);
    for (const int ranks : {1, 1000}) {
      EXPECT_EQ(run(job, ranks), "faro: checkpoint \"../a/b\" is restored\n");
      EXPECT_EQ(computed, 0);
    }
  }
  EXPECT_THAT(filesIn(), ElementsAre("kept"));
}

TEST_F(Checkpoints, DefaultsThatFollowTheRankCountDoNotMakeItStale) {
  const std::string file = write("in.txt", "a\nbb\nccc\nbb\n");
  const auto job = [&](faro::Context& own) {
    const auto lengths =
        counted(own.textFile(file, {.minPartitions = own.size()})).keyBy(&std::string::size).partitionBy(2);
    Longs mine;
    for (long n = 6 * own.rank() / own.size(); n < 6 * (own.rank() + 1) / own.size(); ++n) mine.push_back(n);
    const auto wanted =
        own.fromLocal(mine).unionWith(own.parallelize({9L})).coalesce(3).keyBy([](long n) -> std::size_t { return n; });
    EXPECT_EQ(lengths.join(wanted).sortByKey().checkpoint("joined").count(), 4);
  };
  run(job, 1);
  run(job);
  EXPECT_EQ(computed, 0);
}

TEST_F(Checkpoints, ACustomPartitionerThatHasChangedPlacesTheRecordsAgain) {
  for (const int count : {2, 3}) {
    run([&](faro::Context& own) {
      EXPECT_EQ(counted(pairsOf(own, 12, 12, 2)).partitionBy(Modulo{count}).checkpoint("rows").partitionSizes(),
                Longs(count, 12 / count));
    });
  }
  EXPECT_EQ(computed, 0);
}

TEST_F(Checkpoints, EachKindOfChangeIsNamedAndComputedAgain) {
  Longs extra = {1};
  std::string key;
  bool doubles = false;
  long sum = 0;
  const auto job = [&](faro::Context& own) {
    auto numbers = own.textFile(path("*.txt")).map([](const std::string& line) { return std::stol(line); });
    if (doubles) numbers = numbers.map([](long n) { return 2 * n; });
    sum = numbers.unionWith(own.fromLocal(own.isRoot() ? extra : Longs())).checkpoint("numbers", key).sum();
  };
  const auto expectChange = [&](const char* reason, long expected) {
    EXPECT_THAT(run(job), HasSubstr(reason));
    EXPECT_EQ(sum, expected);
  };
  write("a.txt", "10\n");
  EXPECT_EQ(run(job), "");
  onRoot([&] {
    const auto before = fs::last_write_time(path("a.txt"));
    std::ofstream(path("a.txt")) << "20\n";
    fs::last_write_time(path("a.txt"), before + std::chrono::seconds(1));
  });
  expectChange("its input has changed", 21);
  write("b.txt", "100\n");
  expectChange("its input has changed", 121);
  extra = {2};
  expectChange("its input has changed", 122);
  doubles = true;
  expectChange("the steps before it have changed", 242);
  key = "new";
  expectChange("its key has changed", 242);
  expectChange("is restored", 242);
}

TEST_F(Checkpoints, APartOfAVirtualDatasetCountsAsAnInput) {
  python(R"(
layout = h5py.VirtualLayout((2,), "i8")
layout[:] = h5py.VirtualSource("part.h5", "x", (2,))
with h5py.File("whole.h5", "w") as f: f.create_virtual_dataset("x", layout)
with h5py.File("link.h5", "w") as f: f["x"] = h5py.ExternalLink("part.h5", "x")
)");
  for (const long value : {1, 2}) {
    python(fmt::format("with h5py.File('part.h5', 'w') as f: f['x'] = [{0}, {0}]", value));
    run([&](faro::Context& own) {
      for (const char* file : {"whole.h5", "link.h5"})
        EXPECT_EQ(own.readHdf5<long>(path(file), "x").checkpoint("x").sum(), 2 * value);
    });
  }
}

TEST_F(Checkpoints, SoDoThePartsThatAPatternNames) {
  python(R"(
from h5py import h5d, h5p, h5s, h5t
cells, properties = h5s.create_simple((0,), (h5s.UNLIMITED,)), h5p.create(h5p.DATASET_CREATE)
cells.select_hyperslab((0,), (h5s.UNLIMITED,), (2,), (2,))
properties.set_virtual(cells, b"part%b.h5", b"x", h5s.create_simple((2,)))
with h5py.File("whole.h5", "w") as f: h5d.create(f.id, b"x", h5t.NATIVE_INT64, cells, properties)
)");
  for (const auto& [part, value, total] : {std::tuple(0, 1, 2), std::tuple(0, 2, 4), std::tuple(1, 5, 14)}) {
    python(fmt::format("with h5py.File('part{0}.h5', 'w') as f: f['x'] = [{1}, {1}]", part, value));
    run([&](faro::Context& own) {
      const auto add = [&](long& sum) { return (sum = own.readHdf5<long>(path("whole.h5"), "x").sum()) < 0; };
      EXPECT_EQ(own.iterate("sum", 0L, add), total);
    });
  }
}

TEST_F(Checkpoints, AFrameComesBackOnAnyNumberOfRanks) {
  const auto job = [&](faro::Context& own) {
    const faro::DataFrame rows = counted(pairsOf(own, 500, 40, 4)).toDataFrame({"k", "v"});
    const faro::DataFrame named = rows.withColumn("k", faro::expr("nullif(concat('k', k), 'k0')")).cache();
    const faro::DataFrame sums = named.groupBy("k").agg({faro::sum("v")}).checkpoint("sums");
    EXPECT_EQ(sums.orderBy("k").limit(2).collect(), (std::vector<faro::Row>{{{}, 3120L}, {std::string("k1"), 3133L}}));
  };
  run(job);
  EXPECT_GT(computed, 0);
  run(job, 2);
  EXPECT_EQ(computed, 0);
}

TEST_F(Checkpoints, ALoopOverFramesGoesOnFromItsLastRound) {
  int rounds = 0;
  for (const int failsIn : {3, 0}) {
    run([&](faro::Context& own) {
      faro::DataFrame rows = pairsOf(own, 20, 20, 3).toDataFrame({"k", "v"});
      int round = 0;
      own.iterate("loop", std::tie(rows, round), [&](auto& /*state*/) {
        if (++round == failsIn) throw std::runtime_error("cut short");
        ++rounds;
        rows = rows.join(rows.select({faro::col("k"), faro::col("v").alias(fmt::format("v{}", round))}), "k");
        return round < 4;
      });
      EXPECT_THAT(rows.columns(), ElementsAre("k", "v", "v1", "v2", "v3", "v4"));
      EXPECT_EQ(rows.rdd<long>("v4").sum(), 190);
      rounds += 100;
    });
  }
  EXPECT_EQ(rounds, 104);
}

TEST_F(Checkpoints, CallsInALoopAreToldApart) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    run([&](faro::Context& own) {
      const auto numbers = counted(own.range(0, 10));
      for (const long limit : {3, 7})
        EXPECT_EQ(numbers.filter([=](long n) { return n < limit; }).checkpoint("few").count(), limit);
    });
  }
  EXPECT_EQ(computed, 0);
}

TEST_F(Checkpoints, AChangeToOneCallInALoopDoesNotGiveItsRecordsToTheNext) {
  for (const long change : {0, 1}) {
    const std::string said = run([&](faro::Context& own) {
      for (const long factor : {1, 2}) {
        const long value = factor == 1 ? 10 + change : 10;
        const auto scaled = own.parallelize({value}).map([=](long n) { return factor * n; });
        EXPECT_EQ(scaled.checkpoint("scaled").sum(), factor * value);
      }
    });
    EXPECT_THAT(said, testing::Not(HasSubstr("is restored")));
  }
}

TEST_F(Checkpoints, AValueThatTheJobTookFromAnotherInputCounts) {
  for (const long lines : {2, 3}) {
    write("limit", std::string(lines, '\n'));
    const auto expectBelow = [&](faro::Context& own, long limit) {
      EXPECT_EQ(own.range(0, 9).filter([limit](long n) { return n < limit; }).checkpoint("few").count(), lines);
    };
    run([&](faro::Context& own) { expectBelow(own, own.textFile(path("limit")).count()); });
    run([&](faro::Context& own) { expectBelow(own, own.broadcast([&] { return fs::file_size(path("limit")); })); });
  }
}

TEST_F(Checkpoints, AMovedLinkAndAFoldersSchemaCountAsInputs) {
  write("table/part-00000.csv", "x\n7\n");
  write("a", "1\n");
  write("b", "2\n");
  onRoot([&] { fs::last_write_time(path("b"), fs::last_write_time(path("a"))); });
  for (const auto& [target, line] : {std::pair("a", "1"), std::pair("b", "2")}) {
    onRoot([&] {
      fs::remove(path("link"));
      fs::create_symlink(target, path("link"));
    });
    run([&](faro::Context& own) { EXPECT_EQ(own.textFile(path("link")).checkpoint("line").first(), line); });
  }
  for (const auto& [schema, text] : {std::pair("long x\n", "7"), std::pair("double x\n", "7.0")}) {
    write("table/_schema", schema);
    run([&](faro::Context& own) {
      const auto texts = own.readCsv(path("table")).select(faro::col("x").cast("string")).rdd<std::string>();
      EXPECT_EQ(texts.checkpoint("x").first(), text);
    });
  }
}

/// A job whose function uses a factor that Faro cannot see.
class HiddenSettings : public Checkpoints {
 protected:
  ~HiddenSettings() override { inSlurmJob("", ""); }

  static void inSlurmJob(const char* job, const char* restarts) {
    setenv("SLURM_JOB_ID", job, 1);
    setenv("SLURM_RESTART_COUNT", restarts, 1);
  }

  /// Each of five rounds adds the factor to a total that starts as the factor.
  std::string runWith(long factor, int failsIn = 0) {
    total = 0;
    return run([&](faro::Context& own) {
      long sum = own.range(1, 2).map([=](long n) { return n * factor; }).checkpoint("start").sum();
      int round = 0;
      long added = 0;
      own.iterate("loop", std::tie(added, round), [&](auto& /*state*/) {
        if (++round == failsIn) throw std::runtime_error("cut short");
        added += factor;
        return round < 5;
      });
      total = sum + added;
    });
  }

  long total = 0;
};

TEST_F(HiddenSettings, AJobStartsAfreshBesideEarlierRunsUnlessAskedToResumeTheFurthest) {
  resume.reset();
  EXPECT_EQ(runWith(1, 2), "cut short\n");
  EXPECT_THAT(runWith(10, 4), HasSubstr("FARO_RESUME=1"));
  runWith(100, 3);
  EXPECT_EQ(stored("manifest").size(), 6U);
  resume = true;
  EXPECT_THAT(runWith(1000), HasSubstr("is restored after round 3"));
  EXPECT_EQ(total, 10 + 30 + 2000);
  resume.reset();
  runWith(7);
  EXPECT_EQ(total, 42);
  EXPECT_EQ(stored("manifest").size(), 8U);
}

TEST_F(HiddenSettings, OnlyARequeueOfTheSameJobResumesUnasked) {
  resume.reset();
  inSlurmJob("41", "");
  runWith(10, 3);
  inSlurmJob("42", "1");
  runWith(100);
  EXPECT_EQ(total, 600);
  inSlurmJob("41", "1");
  EXPECT_THAT(runWith(10), HasSubstr("is restored after round"));
  EXPECT_EQ(total, 60);
  resume = false;
  inSlurmJob("41", "2");
  EXPECT_THAT(runWith(1), HasSubstr("starts afresh"));
}

TEST_F(HiddenSettings, AScriptThatSkipsItsFinishedStartsGetsNoneOfTheirCheckpoints) {
  resume.reset();
  inSlurmJob("41", "");
  runWith(1);
  runWith(10, 3);
  inSlurmJob("41", "1");
  EXPECT_THAT(runWith(10), HasSubstr("starts afresh"));
  EXPECT_EQ(total, 60);
}

TEST_F(HiddenSettings, WhatAJobOnAnotherNodeIsWritingStays) {
  runWith(1, 3);
  const fs::path series = stored("loop-").at(0);
  for (const char* name : {".partial-0123456789abcdef-1-live", ".partial-0123456789abcdef-2-dead"})
    write(fs::relative(series, path()) / name / "part-00000", "rows");
  onRoot([&] {
    const fs::path dead = series / ".partial-0123456789abcdef-2-dead";
    for (const fs::path& old : {dead / "part-00000", dead})
      fs::last_write_time(old, fs::last_write_time(old) - std::chrono::hours(25));
  });
  runWith(1);
  EXPECT_THAT(stored(".partial"), ElementsAre(testing::EndsWith("live")));
}

TEST_F(Checkpoints, WhatASkippedLoopDidWithAFrameDoesNotMatter) {
  const auto job = [&](faro::Context& own) {
    const auto pairs = counted(own.range(0, 20)).map([](long n) { return LongPair(n, -n); });
    const faro::DataFrame ordered = pairs.toDataFrame({"a", "b"}).select({"b", "a"}).orderBy("a");
    own.iterate("look", 0, [&](int& /*state*/) { return ordered.rdd<long>("b").sum() > 0; });
    EXPECT_EQ(ordered.limit(4).rdd<long>("a").checkpoint("first").sum(), 6);
  };
  EXPECT_EQ(run(job), "");
  EXPECT_THAT(run(job), HasSubstr("\"first\" is restored"));
  EXPECT_EQ(computed, 0);
}

TEST_F(Checkpoints, TheArgumentsOfAFramesStepsCount) {
  faro::Expr order = faro::col("a");
  std::string how = "semi";
  std::string key = "a";
  long rows = 1;
  const auto expectSum = [&](long expected) {
    for (const bool inLoop : {false, true}) {
      run([&](faro::Context& own) {
        const auto table =
            own.parallelize(std::vector<LongPair>{{1, 8}, {2, 4}, {4, 2}, {8, 1}}).toDataFrame({"a", "b"});
        const faro::DataFrame frame =
            table.join(table.filter("a < 4"), faro::col("a") == faro::col(key), how).orderBy(order).limit(rows);
        const auto add = [&](long& sum) { return (sum = frame.rdd<long>("a").sum()) < 0; };
        EXPECT_EQ(inLoop ? own.iterate("sum", 0L, add) : frame.rdd<long>("a").checkpoint("a").sum(), expected);
      });
    }
  };
  expectSum(1);
  order = faro::col("b");
  expectSum(2);
  rows = 2;
  expectSum(3);
  how = "anti";
  expectSum(12);
  key = "b";
  expectSum(3);
}

TEST_F(Checkpoints, AnyDamageIsFoundAndMended) {
  const auto job = [&](faro::Context& own) {
    EXPECT_EQ(counted(own.range(0, 20, 2)).checkpoint("numbers").sum(), 190);
  };
  const auto flip = [](long at) {
    return [at](const std::string& file) {
      std::fstream stream(file);
      const int byte = stream.seekg(at).get();
      stream.seekp(at).put(static_cast<char>(byte ^ 0x40));
    };
  };
  const std::vector<std::function<void(const std::string&)>> harms = {
      flip(0),
      flip(15),
      flip(30),
      flip(70),
      [](const std::string& file) { fs::resize_file(file, 40); },
      [](const std::string& file) { fs::remove(file); }};
  run(job);
  for (const char* name : {"part-00000", "manifest"}) {
    for (const auto& harm : harms) {
      onRoot([&, file = stored(name).at(0)] { harm(file); });
      EXPECT_THAT(run(job), HasSubstr("is computed again, because it is damaged"));
      EXPECT_GT(computed, 0);
    }
  }
  onRoot([&, file = stored("manifest").at(0)] { flip(8)(file); });
  EXPECT_THAT(run(job), HasSubstr("has format 65, and this version of Faro reads format 1"));
  EXPECT_THAT(run(job), HasSubstr("is restored"));
}

TEST_F(Checkpoints, AFullDiskIsAnErrorAndLeavesNothing) {
  EXPECT_THAT(run([](faro::Context& own) {
                const auto numbers = own.range(0, 500, 1).cache();
                numbers.count();
                const FullDisk full(1000);
                numbers.checkpoint("numbers");
              }),
              HasSubstr("cannot write"));
  EXPECT_THAT(stored("part"), IsEmpty());
}

struct State {
  Pairs totals;
  std::vector<faro::Dataset<std::string>> notes;
  std::map<std::string, long> sums;
  int round = 0;
};

TEST_F(Checkpoints, ALoopResumesWithItsValuesAndKeepsOnlyItsLastRound) {
  int failsIn = 0;
  Longs rounds;
  const auto job = [&](faro::Context& own) {
    rounds.clear();
    State state{.totals = pairsOf(own, 6, 3, 2), .notes = {}, .sums = {}};
    own.iterate("loop", state, [&](State& now) {
      rounds.push_back(++now.round);
      now.totals = now.totals.mapValues([by = now.round](long n) { return n + by; })
                       .checkpoint("inner")
                       .reduceByKey(std::plus{});
      if (now.round == failsIn) throw std::runtime_error("cut short");
      now.notes.push_back(own.parallelize({std::to_string(now.round)}));
      now.sums[std::to_string(now.round)] = now.totals.values().sum();
      return now.round < 4;
    });
    EXPECT_EQ(state.sums, (std::map<std::string, long>{{"1", 21}, {"2", 27}, {"3", 36}, {"4", 48}}));
    EXPECT_EQ(state.notes.at(1).first() + state.notes.at(3).first(), "24");
    EXPECT_EQ(state.totals.partitioner().kind(), "hash");
    EXPECT_EQ(counted(state.totals).checkpoint("after").values().sum(), 48);
  };
  failsIn = 3;
  EXPECT_THAT(run(job, 2), HasSubstr("cut short"));
  failsIn = 0;
  EXPECT_THAT(run(job), AllOf(HasSubstr("\"loop\" is restored after round 2"), HasSubstr("\"inner\" is restored")));
  EXPECT_THAT(rounds, ElementsAre(3, 4));
  EXPECT_EQ(stored("manifest").size(), 2U);
  run(job);
  EXPECT_THAT(rounds, IsEmpty());
  EXPECT_EQ(computed, 0);
}

TEST_F(Checkpoints, ALoopStartsAgainWhenAFileThatItCapturedOrReadHasChanged) {
  long total = 0;
  const auto job = [&](faro::Context& own) {
    const auto captured = own.textFile(path("captured"));
    int round = 0;
    total = 0;
    own.iterate("loop", std::tie(total, round), [&](auto& /*state*/) {
      total += captured.count() + own.textFile(path(fmt::format("step{}", round))).count();
      return ++round < 2;
    });
  };
  for (const char* name : {"captured", "step0", "step1"}) write(name, "a\n");
  run(job);
  write("step0", "a\nb\n");
  EXPECT_THAT(run(job), HasSubstr("step0, which has changed"));
  EXPECT_EQ(total, 5);
  write("captured", "a\nb\n");
  EXPECT_THAT(run(job), HasSubstr("its input has changed"));
  EXPECT_EQ(total, 7);
}

TEST_F(Checkpoints, ALoopStartsAgainWhenTheStepsOfACapturedDatasetHaveChanged) {
  for (const double fraction : {0.0, 1.0}) {
    run([&](faro::Context& own) {
      const auto captured = own.range(0, 10).sample(fraction, 1);
      EXPECT_EQ(own.iterate("loop", 0L, [&](long& total) { return (total = captured.count()) < 0; }), 10 * fraction);
    });
  }
}

TEST_F(Checkpoints, OneInsideARoundDependsOnWhatTheRoundStartsFrom) {
  for (const long lines : {1, 2}) {
    write("in", std::string(lines, '\n'));
    run([&](faro::Context& own) {
      own.iterate("loop", 0L, [&](long& limit) {
        if (limit == 0) return (limit = own.textFile(path("in")).count()) > 0;
        EXPECT_EQ(own.range(0, 9).filter([limit](long n) { return n < limit; }).checkpoint("few").count(), lines);
        throw std::runtime_error("cut short");
      });
    });
  }
}

TEST_F(Checkpoints, OneThatCannotBeReadJustNowIsKept) {
  const auto job = [&](faro::Context& own) { own.range(0, 20, 1).checkpoint("numbers"); };
  run(job);
  const std::string part = stored("part").at(0);
  onRoot([&] {
    fs::rename(part, path("aside"));
    fs::create_directory(part);
  });
  EXPECT_THAT(run(job), HasSubstr("cannot read"));
  onRoot([&] {
    fs::remove(part);
    fs::rename(path("aside"), part);
  });
  EXPECT_THAT(run(job), HasSubstr("is restored"));
}

TEST_F(Checkpoints, AWarningOnOneRankStopsAllAfterTheRound) {
  const auto job = [](faro::Context& own) {
    const int rounds = own.iterate("loop", 0, [&](int& round) {
      if (++round == 2 && own.rank() == own.size() - 1) std::raise(SIGUSR1);
      return round < 5;
    });
    EXPECT_EQ(rounds, 5);
  };
  EXPECT_THAT(run(job), HasSubstr("stopped by a warning signal after round 2"));
  EXPECT_EQ(run(job), "faro: checkpoint \"loop\" is restored after round 2\n");
}

TEST_F(Checkpoints, AStateThatDiffersBetweenRanksIsRefused) {
  if (ctx.size() == 1) GTEST_SKIP() << "one rank cannot disagree";
  const auto step = [&](int& value) { return (value = ctx.rank()) < 0; };
  EXPECT_THAT(errorOf([&] { ctx.iterate("loop", 0, step); }), HasSubstr("the ranks disagree"));
}

}  // namespace
