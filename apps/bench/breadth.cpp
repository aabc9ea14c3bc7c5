// Faro's side of breadth.py. A job is named OPERATION/SHAPE, and works on a folder's `table` and `lookup`.

#include <filesystem>

#include "timing.hpp"

namespace {

struct Cell {
  int x;
  int y;
  int z;
};

class Label {
 public:
  Label() = default;
  Label(long number, std::string text) : number_(number), text_(std::move(text)) {}
  bool operator<(const Label& other) const { return std::tie(number_, text_) < std::tie(other.number_, other.text_); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & number_ & text_;
  }

 private:
  long number_ = 0;
  std::string text_;
};

template <class K>
faro::Dataset<std::pair<K, long>> rowsIn(faro::Context& ctx, const std::string& file) {
  if constexpr (std::is_same_v<K, Cell>) {
    return ctx.readHdf5<int, int, int, long>(file, {"k0", "k1", "k2", "value"}).map([](const auto& row) {
      const auto [x, y, z, value] = row;
      return std::pair(Cell{x, y, z}, value);
    });
  } else if constexpr (std::is_constructible_v<K, long, std::string>) {
    return ctx.readHdf5<long, std::string, long>(file, {"k0", "k1", "value"}).map([](auto row) {
      auto& [number, text, value] = row;
      return std::pair(K(number, std::move(text)), value);
    });
  } else {
    return ctx.readHdf5<K, long>(file, {"k0", "value"});
  }
}

template <class Joined>
Fetch summarizeProducts(const Joined& joined) {
  return summarize(joined.map([](const auto& row) { return row.second.first * row.second.second; }));
}

template <class K>
Fetch joinBroadcast(faro::Context& ctx, const std::string& data) {
  const auto lookup = faro::broadcast(rowsIn<K>(ctx, data + "/lookup.h5"));
  return summarizeProducts(rowsIn<K>(ctx, data + "/table.h5").join(lookup));
}

Fetch reduceCompound(faro::Context& ctx, const std::string& data) {
  return summarize(
      ctx.readHdf5<std::pair<std::string, long>>(data + "/table.h5", "rows").reduceByKey(std::plus{}).values());
}

template <class K>
void addJobs(std::map<std::string, Job>& jobs, const std::string& shape) {
  jobs["reduce/" + shape] = [](faro::Context& ctx, const std::string& data) {
    return summarize(rowsIn<K>(ctx, data + "/table.h5").reduceByKey(std::plus{}).values());
  };
  jobs["sort/" + shape] = [](faro::Context& ctx, const std::string& data) {
    return summarize(rowsIn<K>(ctx, data + "/table.h5").sortByKey().values());
  };
  jobs["join/" + shape] = [](faro::Context& ctx, const std::string& data) {
    return summarizeProducts(rowsIn<K>(ctx, data + "/table.h5").join(rowsIn<K>(ctx, data + "/lookup.h5")));
  };
}

Fetch sortWide(faro::Context& ctx, const std::string& data) {
  const auto rows = ctx.readHdf5<long, long, std::array<double, 15>>(data + "/table.h5", {"k0", "value", "extra"});
  return summarize(rows.sortBy([](const auto& row) { return std::get<0>(row); }).map([](const auto& row) {
    return std::get<1>(row);
  }));
}

/// Counts particles in the cells of a grid, as the density example does.
Fetch grid(faro::Context& ctx, const std::string& data) {
  const auto cells = ctx.readHdf5<std::array<double, 3>>(data + "/table.h5", "extra").map([](const auto& position) {
    long cell = 0;
    for (const double along : position) cell = (64 * cell) + static_cast<long>(64 * along);
    return std::pair(cell, 1L);
  });
  return summarize(cells.reduceByKey(std::plus{}).values());
}

faro::DataFrame frameIn(faro::Context& ctx, const std::string& stem) {
  return std::filesystem::exists(stem + ".h5") ? ctx.readHdf5Table(stem + ".h5") : ctx.readCsv(stem + "*.csv");
}

std::vector<std::string> keysOf(const faro::DataFrame& frame) {
  std::vector<std::string> keys = frame.columns();
  std::erase_if(keys, [](const std::string& name) { return !name.starts_with('k'); });
  return keys;
}

Fetch reduceFrame(faro::Context& ctx, const std::string& data) {
  const faro::DataFrame table = frameIn(ctx, data + "/table");
  return summarize(table.groupBy(keysOf(table)).agg({faro::sum("value")}), faro::col("sum_value"));
}

/// The cache keeps every column, as the peers' results do.
Fetch sortFrame(faro::Context& ctx, const std::string& data) {
  const faro::DataFrame table = frameIn(ctx, data + "/table");
  return summarize(table.orderBy(keysOf(table)).cache(), faro::col("value"));
}

Fetch joinFrame(faro::Context& ctx, const std::string& data) {
  const faro::DataFrame table = frameIn(ctx, data + "/table");
  return summarize(table.join(frameIn(ctx, data + "/lookup"), keysOf(table)),
                   faro::col("value") * faro::col("value_right"));
}

Fetch distinctFrame(faro::Context& ctx, const std::string& data) {
  return summarize(frameIn(ctx, data + "/table").distinct(), faro::col("value"));
}

Fetch scanFrame(faro::Context& ctx, const std::string& data) {
  const faro::DataFrame table = frameIn(ctx, data + "/table");
  faro::Expr total = faro::col("value");
  for (const std::string& name : table.columns()) {
    if (name.starts_with("extra")) total = total + faro::col(name);
  }
  return summarize(table.filter("value < 900"), total);
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string, Job> jobs = {{"sort/wide", sortWide},
                                     {"grid/particles", grid},
                                     {"reduce/frame", reduceFrame},
                                     {"sort/frame", sortFrame},
                                     {"join/frame", joinFrame},
                                     {"distinct/frame", distinctFrame},
                                     {"scan/frame", scanFrame},
                                     {"reduce/compound", reduceCompound},
                                     {"broadcast/integer", joinBroadcast<long>},
                                     {"broadcast/string", joinBroadcast<std::string>}};
  addJobs<long>(jobs, "integer");
  addJobs<std::string>(jobs, "string");
  addJobs<std::pair<long, std::string>>(jobs, "composite");
  addJobs<Cell>(jobs, "struct");
  addJobs<Label>(jobs, "class");
  return timeJobs(argc, argv, jobs);
}
