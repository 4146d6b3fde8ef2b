#include "foliage/cards.h"

#include <algorithm>

#include "foliage/card.h"
#include "geometry/bisect.h"
#include "geometry/pieces.h"
#include "geometry/simplify.h"

namespace vgeo {
namespace {

// Fewer triangles than these no longer show a card's texture, or hold a tube's or a clump's shape from all sides.
constexpr size_t kFlatTriangles = 2;
constexpr size_t kRoundTriangles = 8;
// A simplified piece whose area changed by more than this factor has lost its shape, and is thinned instead.
constexpr float kMaxAreaChange = 2.5F;
// So has a flat one whose mean normal moved this far. A thin ribbon is soon twisted by its collapses.
constexpr float kMaxFacingChange = 0.15F;
// A card seeks its partner among this many neighbours. Raising it finds better pairs, and takes longer.
constexpr size_t kPairingRun = 96;
// Cards whose choice was taken choose again. Raising it leaves fewer of them single.
constexpr int kPairingRounds = 3;
// Pairs that cost more than this many times the median stay apart: their one survivor would leave a hole.
constexpr float kMaxCostOverMedian = 2.5F;

constexpr float kCannotPair = kLargestFloat;

struct Card {
  Patch patch;
  CardShape shape;
  float standsForArea = 0;  ///< 0 once a neighbour has taken its place.
  glm::vec3 shift{0};
};

/// The triangles of each free piece, and last those of all pieces that have a locked vertex.
std::vector<std::vector<uint32_t>> splitPieces(const Patch& patch, std::span<const uint8_t> locked) {
  const Pieces pieces = findPieces(patch, patch.places());
  std::vector<uint8_t> anchored(pieces.count);
  for (size_t v = 0; v < locked.size(); ++v) anchored[pieces.ofVertex[v]] |= locked[v];
  std::vector<std::vector<uint32_t>> triangles(pieces.count + 1);
  for (uint32_t t = 0; t < patch.triangleCount(); ++t) {
    const uint32_t piece = pieces.ofTriangle(patch, t);
    triangles[anchored[piece] != 0 ? pieces.count : piece].push_back(t);
  }
  return triangles;
}

Patch simplifyAnchored(const Patch& patch, std::span<const uint8_t> locked, std::span<const uint32_t> triangles,
                       std::span<const MaterialTraits> traits, bool hasBacks) {
  // Pieces that a group's border cuts are mostly border, and forcing them to half would crush the rest.
  constexpr size_t kMinAnchoredTriangles = 24;
  Patch anchored = extract(patch, triangles);
  std::vector<std::array<int32_t, 3>> points;
  for (size_t v = 0; v < locked.size(); ++v) {
    if (locked[v] != 0) points.push_back({patch.point(v).x, patch.point(v).y, patch.point(v).z});
  }
  std::ranges::sort(points);
  std::vector<uint8_t> flags(anchored.vertexCount());
  for (size_t v = 0; v < flags.size(); ++v) {
    const glm::ivec3 point = anchored.point(v);
    flags[v] = std::ranges::binary_search(points, std::array{point.x, point.y, point.z}) ? 1 : 0;
  }
  const size_t target = anchored.triangleCount() / 2 + static_cast<size_t>(std::ranges::count(flags, 1));
  if (target + kMinAnchoredTriangles > anchored.triangleCount()) return anchored;
  return collapseEdges(anchored, flags, traits, {.targetTriangles = target, .hasBacks = hasBacks});
}

/// Returns whether the card had triangles to spare.
bool simplify(Card& card, const MaterialSampler& sampler, std::span<const MaterialTraits> traits, bool hasBacks) {
  const size_t triangles = card.patch.triangleCount();
  const size_t least = card.shape.isFlat() ? kFlatTriangles : kRoundTriangles;
  // Up to one and a half times the least, too few triangles could go.
  if (2 * triangles <= 3 * least) return false;
  const size_t target = std::max(least, (triangles + 1) / 2);
  const std::vector<uint8_t> free(card.patch.vertexCount());
  for (const bool crossSeams : {false, true}) {
    Patch simple = collapseEdges(card.patch, free, traits,
                                 {.targetTriangles = target, .crossSeams = crossSeams, .hasBacks = hasBacks});
    const bool lostAQuarter = 4 * simple.triangleCount() <= 3 * triangles;
    if (simple.triangleCount() < kFlatTriangles || !lostAQuarter) continue;
    const CardShape shape = shapeOf(simple, sampler);
    const float change = shape.opaqueArea / card.shape.opaqueArea;
    if (!(change < kMaxAreaChange && change > 1 / kMaxAreaChange)) continue;
    if (card.shape.isFlat() && glm::distance(shape.facing, card.shape.facing) > kMaxFacingChange) continue;
    card.shift = card.shape.centre - shape.centre;
    card.patch = std::move(simple);
    card.shape = shape;
    return true;
  }
  return false;
}

/// About how far the coverage moves if one card stands for both.
float pairCost(const Card& a, const Card& b) {
  // Raising either pairs cards that are more alike in that way, and farther apart.
  constexpr float kShapeWeight = 2;
  constexpr float kColourWeight = 4;
  constexpr float kDarkest = 0.01F;  // Keeps the ratio of two black cards finite.
  if (a.patch.materials[0] != b.patch.materials[0]) return kCannotPair;
  const CardShape& s = a.shape;
  const CardShape& t = b.shape;
  const float turnedAxis =
      glm::length(glm::cross(s.axis, t.axis)) * std::max(std::min(s.length, t.length) - s.width, 0.F);
  const float turnedFace = std::min(glm::distance(s.facing, t.facing), glm::distance(s.facing, -t.facing));
  const float recoloured =
      glm::distance(s.colour, t.colour) / (glm::length(s.colour) + glm::length(t.colour) + kDarkest);
  return glm::distance(s.centre, t.centre) + kShapeWeight * (turnedAxis + std::abs(s.length - t.length)) +
         (s.width + t.width) * (turnedFace + kColourWeight * recoloured);
}

struct Pair {
  float cost;
  uint32_t a, b;
};

/// Greedy matching: each card names its cheapest partner, and the cheapest pairs go first.
void pairRun(std::span<const Card> cards, std::vector<uint32_t> single, std::vector<Pair>& pairs) {
  for (int round = 0; round < kPairingRounds && single.size() > 1; ++round) {
    std::vector<Pair> wishes(single.size(), Pair{.cost = kCannotPair});
    std::vector<glm::vec3> centres(single.size());
    std::ranges::transform(single, centres.begin(), [&](uint32_t card) { return cards[card].shape.centre; });
    for (uint32_t i = 0; i < single.size(); ++i) {
      // The cost is at least the distance. Cards close by in the list come first, which rules out most of the others.
      for (uint32_t j = i; j-- > 0;) {
        if (glm::distance(centres[i], centres[j]) >= std::max(wishes[i].cost, wishes[j].cost)) continue;
        const float cost = pairCost(cards[single[i]], cards[single[j]]);
        if (cost < wishes[i].cost) wishes[i] = {cost, i, j};
        if (cost < wishes[j].cost) wishes[j] = {cost, i, j};
      }
    }
    std::ranges::stable_sort(wishes, {}, &Pair::cost);
    for (const Pair& wish : wishes) {
      if (wish.cost == kCannotPair || single[wish.a] == kNone || single[wish.b] == kNone) continue;
      pairs.push_back({wish.cost, single[wish.a], single[wish.b]});
      single[wish.a] = kNone;
      single[wish.b] = kNone;
    }
    std::erase(single, kNone);
  }
}

void thinInPairs(std::span<Card> cards, std::vector<Item> candidates) {
  std::vector<Pair> pairs;
  for (const Range& run : splitIntoRuns(candidates, kPairingRun)) {
    std::vector<uint32_t> single;
    for (uint32_t i = run.first; i < run.end(); ++i) single.push_back(candidates[i].id);
    pairRun(cards, std::move(single), pairs);
  }
  std::ranges::stable_sort(pairs, {}, &Pair::cost);
  for (const Pair& pair : pairs) {
    if (pair.cost > kMaxCostOverMedian * pairs[pairs.size() / 2].cost) break;
    const bool keepA = cards[pair.a].standsForArea >= cards[pair.b].standsForArea;
    Card& kept = cards[keepA ? pair.a : pair.b];
    Card& gone = cards[keepA ? pair.b : pair.a];
    kept.standsForArea += gone.standsForArea;
    kept.shift = (gone.shape.centre - kept.shape.centre) * (gone.standsForArea / kept.standsForArea);
    gone.standsForArea = 0;
  }
}

}  // namespace

Patch thinCards(const Patch& patch, std::span<const uint8_t> locked, const MaterialSampler& sampler,
                std::span<const MaterialTraits> traits, const CardOptions& options) {
  const auto pieces = splitPieces(patch, locked);
  std::vector<Card> cards;
  std::vector<Item> candidates;
  for (const auto& triangles : std::span(pieces).first(pieces.size() - 1)) {
    if (triangles.empty()) continue;
    Card card{extract(patch, triangles)};
    card.shape = shapeOf(card.patch, sampler);
    card.standsForArea = card.shape.opaqueArea;
    if (card.standsForArea == 0) continue;
    if (!simplify(card, sampler, traits, options.hasBacks))
      candidates.push_back({card.shape.centre, static_cast<uint32_t>(cards.size())});
    cards.push_back(std::move(card));
  }
  thinInPairs(cards, std::move(candidates));

  PatchBuilder builder(patch.format, patch.baked(), patch.vertexCount());
  if (!pieces.back().empty()) builder.add(simplifyAnchored(patch, locked, pieces.back(), traits, options.hasBacks));
  for (Card& card : cards) {
    if (card.standsForArea == 0) continue;
    widen(card.patch, card.shape, options.gain * card.standsForArea / card.shape.opaqueArea, card.shift);
    builder.add(card.patch);
  }
  Patch thinned = std::move(builder).finish();
  if (thinned.indices.empty()) return patch;
  return thinned;
}

}  // namespace vgeo
