// Faro's side of the headline jobs.

#include "timing.hpp"

namespace {

auto table(faro::Context& ctx, const std::string& file) { return ctx.readHdf5<long, long>(file, {"key", "value"}); }

auto wordcount(faro::Context& ctx, const std::string& data) {
  return summarize(ctx.textFile(data + "/words.txt")
                       .flatMap<std::pair<std::string, long>>([](const std::string& line, auto& emit) {
                         for (const std::string_view word : faro::words(line)) emit(word, 1);
                       })
                       .reduceByKey(std::plus{})
                       .values());
}

auto reduceFew(faro::Context& ctx, const std::string& data) {
  return summarize(table(ctx, data + "/few.h5").reduceByKey(std::plus{}).values());
}

auto reduceMany(faro::Context& ctx, const std::string& data) {
  return summarize(table(ctx, data + "/many.h5").reduceByKey(std::plus{}).values());
}

auto join(faro::Context& ctx, const std::string& data) {
  const auto joined = table(ctx, data + "/many.h5").join(table(ctx, data + "/lookup.h5"));
  return summarize(joined.map([](const auto& row) { return row.second.first * row.second.second; }));
}

Fetch answerOfSort(const faro::Dataset<std::pair<long, long>>& sorted) {
  const Answer totals = summarize(sorted.values())();
  return [=] {
    const auto isMiddle = [middle = static_cast<long>(totals[0]) / 2](const auto& row) { return row.second == middle; };
    const long key = sorted.keys().zipWithIndex().filter(isMiddle).first().first;
    return Answer{totals[0], totals[1], static_cast<double>(std::abs(key) % 1000003)};
  };
}

Fetch sort(faro::Context& ctx, const std::string& data) {
  return answerOfSort(table(ctx, data + "/unsorted.h5").sortByKey());
}

auto pagerank(faro::Context& ctx, const std::string& data) {
  const auto links = ctx.readHdf5<long, long>(data + "/links.h5", {"src", "dst"}).groupByKey().cache();
  auto ranks = links.mapValues([](const auto& /*targets*/) { return 1.0; });
  for (int round = 0; round < 10; ++round) {
    ranks = links.join(ranks)
                .flatMap<std::pair<long, double>>([](const auto& page, auto& emit) {
                  const auto& [targets, rank] = page.second;
                  const double share = rank / static_cast<double>(targets.size());
                  for (const long target : targets) emit(target, share);
                })
                .reduceByKey(std::plus{})
                .mapValues([](double incoming) { return 0.15 + (0.85 * incoming); });
  }
  return summarize(ranks.values());
}

// The same jobs, and one more, through DataFrames.

Fetch reduceFrame(faro::Context& ctx, const std::string& file) {
  return summarize(ctx.readHdf5Table(file).groupBy("key").agg({faro::sum("value")}), faro::col("sum_value"));
}

Fetch frameReduceFew(faro::Context& ctx, const std::string& data) { return reduceFrame(ctx, data + "/few.h5"); }

Fetch frameReduceMany(faro::Context& ctx, const std::string& data) { return reduceFrame(ctx, data + "/many.h5"); }

Fetch frameJoin(faro::Context& ctx, const std::string& data) {
  const auto joined = ctx.readHdf5Table(data + "/many.h5").join(ctx.readHdf5Table(data + "/lookup.h5"), "key");
  return summarize(joined.withColumn("n", faro::col("value") * faro::col("value_right")), faro::col("n"));
}

Fetch frameSort(faro::Context& ctx, const std::string& data) {
  return answerOfSort(ctx.readHdf5Table(data + "/unsorted.h5").orderBy("key").rdd<long, long>({"key", "value"}));
}

Fetch csvGroupBy(faro::Context& ctx, const std::string& data) {
  const auto cities =
      ctx.readCsv(data + "/residents.csv").groupBy("city").agg({faro::mean("age"), faro::max("income")});
  const auto [count, ages, incomes] =
      cities.agg({faro::count(), faro::sum("mean_age"), faro::sum("max_income")}).rdd<double, double, double>().first();
  return ready(count, ages, incomes);
}

// Relatives of the Dataset jobs, which have no peer and are compared with those.

auto repartition(faro::Context& ctx, const std::string& data) {
  return summarize(table(ctx, data + "/many.h5").repartition(8).values());
}

auto groupByKey(faro::Context& ctx, const std::string& data) {
  return summarize(
      table(ctx, data + "/many.h5").groupByKey().map([](const auto& group) { return std::ssize(group.second); }));
}

auto distinct(faro::Context& ctx, const std::string& data) {
  return summarize(table(ctx, data + "/many.h5").distinct().values());
}

auto leftJoin(faro::Context& ctx, const std::string& data) {
  const auto joined = table(ctx, data + "/many.h5").leftOuterJoin(table(ctx, data + "/lookup.h5"));
  return summarize(joined.map([](const auto& row) { return row.second.first * row.second.second.value_or(0); }));
}

auto fullJoin(faro::Context& ctx, const std::string& data) {
  const auto joined = table(ctx, data + "/many.h5").fullOuterJoin(table(ctx, data + "/lookup.h5"));
  return summarize(
      joined.map([](const auto& row) { return row.second.first.value_or(0) * row.second.second.value_or(0); }));
}

}  // namespace

int main(int argc, char** argv) {
  return timeJobs(argc, argv,
                  {{"wordcount", wordcount},
                   {"reduce_few", reduceFew},
                   {"reduce_many", reduceMany},
                   {"join", join},
                   {"sort", sort},
                   {"pagerank", pagerank},
                   {"csv_groupby", csvGroupBy},
                   {"frame_reduce_few", frameReduceFew},
                   {"frame_reduce_many", frameReduceMany},
                   {"frame_join", frameJoin},
                   {"frame_sort", frameSort},
                   {"repartition", repartition},
                   {"group_by_key", groupByKey},
                   {"distinct", distinct},
                   {"left_join", leftJoin},
                   {"full_join", fullJoin}});
}
