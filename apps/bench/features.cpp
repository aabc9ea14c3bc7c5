// Faro's side of features.py. A job is a feature's name and an interface, or a formula, on a folder's tables.

#include <numeric>

#include "timing.hpp"

namespace {

using faro::col;
using Pairs = faro::Dataset<std::pair<long, long>>;

struct Tables {
  faro::DataFrame sales() const { return ctx.readHdf5Table(data + "/sales.h5"); }
  faro::DataFrame products() const { return ctx.readHdf5Table(data + "/products.h5"); }
  template <class... Columns>
  auto read(const faro::Names& columns) const {
    return ctx.readHdf5<Columns...>(data + "/sales.h5", columns);
  }
  Pairs customers() const { return read<long, long>({"customer", "amount"}); }
  Pairs visits() const { return read<long, long>({"visitor", "amount"}); }

  faro::Context& ctx;
  std::string data;
};

using Features = std::map<std::string, std::function<Fetch(const Tables&)>>;

Fetch grouped(const Tables& tables, const faro::Columns& keys, const faro::Expr& result) {
  return summarize(tables.sales().groupBy(keys).agg({result.alias("n")}), col("n"));
}

void addFrameFeatures(Features& features) {
  const faro::Expr spread = faro::mean("price") + faro::stddev("price") + faro::min("amount") + faro::max("amount");
  const auto group = [&](const std::string& name, const faro::Columns& keys, const faro::Expr& result) {
    features[name + "/frame"] = [=](const Tables& tables) { return grouped(tables, keys, result); };
  };
  group("statistics by store", "store", spread);
  group("statistics by product", "product", spread);
  group("distinct count", "store", faro::countDistinct("customer"));
  group("least string", "store", faro::length(faro::min("product")));
  group("nullable key", "coupon", faro::sum("amount"));
  group("double key", "price", faro::sum("amount"));
  group("two keys", {"store", "amount"}, faro::count());
  group("by month", {faro::year("time"), faro::month("time")}, faro::sum("amount"));
  for (const std::string how : {"inner", "left", "full"}) {
    features[how + " join/frame"] = [how](const Tables& tables) {
      return summarize(tables.sales().join(tables.products(), "product", how),
                       faro::expr("coalesce(amount, 0) + coalesce(length(maker), 0)"));
    };
  }
  for (const std::string how : {"semi", "anti"}) {
    features[how + " join/frame"] = [how](const Tables& tables) {
      return summarize(tables.sales().join(tables.products(), "product", how), col("amount"));
    };
  }
  features["top/frame"] = [](const Tables& tables) {
    return summarize(tables.sales().orderBy(faro::desc("id")).limit(100), col("id"));
  };
  features["distinct/frame"] = [](const Tables& tables) {
    return summarize(tables.sales().select("customer").distinct(), col("customer"));
  };
  features["intersection/frame"] = [](const Tables& tables) {
    const faro::DataFrame sales = tables.sales();
    return summarize(sales.select("customer").intersect(sales.select(col("visitor").alias("customer"))),
                     col("customer"));
  };
  features["filter/frame"] = [](const Tables& tables) {
    return summarize(tables.sales().filter("store < 500 AND price > 20 AND product >= 'd'"),
                     faro::expr("amount + length(note)"));
  };
}

void addDatasetFeatures(Features& features) {
  features["top/dataset"] = [](const Tables& tables) {
    return summarize(tables.ctx.parallelize(tables.read<long>("id").top(100)));
  };
  features["distinct/dataset"] = [](const Tables& tables) {
    return summarize(tables.read<long>("customer").distinct());
  };
  features["intersection/dataset"] = [](const Tables& tables) {
    return summarize(tables.read<long>("customer").intersection(tables.read<long>("visitor")));
  };
  features["subtraction/dataset"] = [](const Tables& tables) {
    return summarize(tables.customers().subtractByKey(tables.visits()).values());
  };
  features["lists/dataset"] = [](const Tables& tables) {
    return summarize(
        tables.customers().groupByKey().map([](const auto& group) { return long{std::ssize(group.second)}; }));
  };
  features["counts/dataset"] = [](const Tables& tables) {
    std::vector<long> counts;
    for (const auto& [store, count] : tables.read<long>("store").countByValue()) counts.push_back(count);
    return summarize(tables.ctx.parallelize(counts));
  };
  features["deviation/dataset"] = [](const Tables& tables) {
    const double deviation = tables.read<double>("price").stats().sampleStdev;
    return ready(1, deviation, deviation);
  };
  features["histogram/dataset"] = [](const Tables& tables) {
    std::vector<double> edges(101);
    std::iota(edges.begin(), edges.end(), 0);
    return summarize(tables.ctx.parallelize(tables.read<double>("price").histogram(edges)));
  };
}

/// Each file holds the same product, amount and price, stored in its own way.
void addStorageFeatures(Features& features) {
  for (const std::string file :
       {"padded compound", "compound with text", "big-endian", "small chunks", "small files"}) {
    features[file + "/frame"] = [file](const Tables& tables) {
      return summarize(tables.ctx.readHdf5Table(tables.data + "/" + file + "*.h5"),
                       faro::expr("length(product) + amount * price"));
    };
  }
}

}  // namespace

int main(int argc, char** argv) {
  Features features;
  addFrameFeatures(features);
  addDatasetFeatures(features);
  addStorageFeatures(features);
  std::map<std::string, Job> jobs;
  for (const std::string name : std::span(argv, argc)) {
    jobs[name] = [&features, name](faro::Context& ctx, const std::string& data) {
      const Tables tables{.ctx = ctx, .data = data};
      return features.contains(name) ? features.at(name)(tables) : summarize(tables.sales(), faro::expr(name));
    };
  }
  return timeJobs(argc, argv, jobs);
}
