#include <random>

#include "support/harness.hpp"

namespace {

using Spot = std::array<double, 3>;
using Numbered = std::pair<long, Spot>;
using Boxes = FaroTest;

/// Half of them are in a clump at a corner, and some lie outside the box from 0 to 10.
std::vector<Numbered> clumpedSpots(long count) {
  std::mt19937 random(1);
  std::vector<Numbered> spots;
  for (long i = 0; i < count; ++i) {
    Spot spot;
    for (double& along : spot)
      along =
          i % 2 == 0 ? std::normal_distribution(0.0, 0.5)(random) : std::uniform_real_distribution(-1.0, 11.0)(random);
    spots.emplace_back(i, spot);
  }
  return spots;
}

double distanceBetween(const Spot& a, const Spot& b, const faro::Periodic& periodic) {
  Spot gaps;
  for (int axis = 0; axis < 3; ++axis)
    gaps[axis] = periodic.axes[axis] ? std::remainder(a[axis] - b[axis], 10) : a[axis] - b[axis];
  return std::hypot(gaps[0], gaps[1], gaps[2]);
}

TEST_F(Boxes, GhostsGiveEachRecordAllItsNeighboursInOneShuffle) {
  const std::vector<Numbered> spots = clumpedSpots(300);
  const auto dataset = ctx.parallelize(spots, 5);
  for (const faro::Periodic periodic :
       {faro::Periodic(false), faro::Periodic(true), faro::Periodic(true, false, true)}) {
    for (const auto& [partitions, radius] : {std::pair(1, 0.8), {2, 4.0}, {13, 0.8}, {6, 30.0}}) {
      std::vector<LongPair> expected;
      for (const auto& [a, here] : spots) {
        for (const auto& [b, there] : spots) {
          if (a != b && distanceBetween(here, there, periodic) <= radius) expected.emplace_back(a, b);
        }
      }
      const faro::Box space{.high = {10, 10, 10}, .periodic = periodic};
      const auto boxes = partitions == 6 ? faro::BoxPartitioner(partitions, space)
                                         : faro::BoxPartitioner(partitions, space, dataset, &Numbered::second);
      const auto pairs = dataset.withGhosts(&Numbered::second, boxes, radius)
                             .glom()
                             .flatMap<LongPair>([=](const auto& near, auto& emit) {
                               boxes.forEachPair(near, &Numbered::second, radius, [&](std::size_t i, std::size_t j) {
                                 if (!near[i].isGhost) emit(near[i].record.first, near[j].record.first);
                                 if (!near[j].isGhost) emit(near[j].record.first, near[i].record.first);
                               });
                             });
      EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(sorted(pairs.collect()), expected); }), 1);
    }
  }
}

TEST_F(Boxes, OnlyRecordsNearAFaceAreCopied) {
  const faro::BoxPartitioner slabs(4, {.high = {8}, .periodic = true});
  EXPECT_THAT(slabs.box(1).low, ElementsAre(2));
  EXPECT_THAT(slabs.box(1).high, ElementsAre(4));
  EXPECT_EQ(slabs.distance(0.5, 7.0), 1.5);
  const auto parts = ctx.parallelize({0.25, 3.0, 4.5, -1.0}, 3)
                         .withGhosts(std::identity(), slabs, 0.5)
                         .map([](const auto& near) { return std::pair(near.record, near.isGhost); })
                         .glom()
                         .collect();
  using Part = std::vector<std::pair<double, bool>>;
  EXPECT_THAT(parts, ElementsAre(Part{{0.25, false}}, Part{{3, false}, {4.5, true}}, Part{{4.5, false}},
                                 Part{{0.25, true}, {-1, false}}));
}

TEST_F(Boxes, ASampleBalancesClumpsAndSheets) {
  for (const double thickness : {1.0, 0.0}) {
    const auto spots = ctx.parallelize(clumpedSpots(40'000), 6).values().map([=](Spot spot) {
      return Spot{spot[0] * thickness, spot[1], spot[2]};
    });
    const faro::BoxPartitioner boxes(11, {.low = {-3, -3, -3}, .high = {11, 11, 11}}, spots, std::identity());
    const auto placed = spots.keyBy(std::identity()).partitionBy(boxes);
    EXPECT_LT(std::ranges::max(placed.glom().map([](const auto& part) { return part.size(); }).collect()),
              1.15 * 40'000 / 11);
    EXPECT_EQ(shufflesOf([&] { placed.partitionBy(boxes).count(); }), 0);
  }
}

TEST_F(Boxes, WhatIsNoSpaceIsRefused) {
  const faro::BoxPartitioner boxes(4, {.high = {1, 1}});
  const auto ghosted = [&](auto position) {
    ctx.parallelize({position}).withGhosts(std::identity(), boxes, 0.1).count();
  };
  EXPECT_THAT(errorOf([&] { ghosted(std::array<double, 2>{0, NAN}); }), HasSubstr("coordinate nan"));
  EXPECT_THAT(errorOf([&] { ghosted(Spot()); }), HasSubstr("3 coordinate(s)"));
  EXPECT_THAT(errorOf([&] { ctx.range(0, 1).withGhosts(std::identity(), boxes, -1); }), HasSubstr("radius"));
  EXPECT_THAT(errorOf([] { faro::BoxPartitioner(2, {.low = {1}, .high = {1}}); }), HasSubstr("must be above"));
}

}  // namespace
