#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <faro/faro.hpp>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

using Answer = std::vector<double>;
using Fetch = std::function<Answer()>;
/// Does the timed work on a folder of data. Its result fetches the answer.
using Job = std::function<Fetch(faro::Context&, const std::string& data)>;

template <class... Numbers>
Fetch ready(Numbers... numbers) {
  return [=] { return Answer{static_cast<double>(numbers)...}; };
}

template <class N>
struct Summary {
  long count = 0;
  N total = 0;
  N most = 0;
};

template <class N>
Fetch summarize(const faro::Dataset<N>& numbers) {
  const auto merge = [](Summary<N> a, Summary<N> b) {
    return Summary<N>{a.count + b.count, a.total + b.total, std::max(a.most, b.most)};
  };
  const Summary<N> all =
      numbers.aggregate(Summary<N>(), [=](Summary<N> so, N n) { return merge(so, {1, n, n}); }, merge);
  return ready(all.count, all.total, all.most);
}

inline Fetch summarize(const faro::DataFrame& frame, const faro::Expr& n) {
  const auto [count, total, most] =
      frame.agg({faro::count(), faro::sum(n), faro::max(n)}).rdd<double, double, double>().first();
  return ready(count, total, most);
}

/// Takes the arguments DATA RUNS JOB..., and prints a line of JSON for each job, as peers.py does.
inline int timeJobs(int argc, char** argv, const std::map<std::string, Job>& jobs) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc < 4) throw faro::Error("the arguments are: DATA RUNS JOB...");
    for (const std::string name : std::span(argv + 3, argc - 3)) {
      if (!jobs.contains(name)) throw faro::Error("there is no job called " + name);
      std::vector<double> seconds;
      Fetch answer;
      for (int run = 0; run <= std::stoi(argv[2]); ++run) {
        answer = nullptr;
        MPI_Barrier(ctx.comm());
        const auto start = std::chrono::steady_clock::now();
        answer = jobs.at(name)(ctx, argv[1]);
        if (run > 0) seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      }
      std::ranges::sort(seconds);
      ctx.println(R"({{"job": "{}", "seconds": {:.6f}, "answer": [{}]}})", name, seconds.at(seconds.size() / 2),
                  fmt::join(answer(), ", "));
    }
  });
}
