// The tuned numbers of the plan stage.
#pragma once

#include <cstddef>
#include <cstdint>

namespace vgeo {

struct PlanTuning {
  struct Grid {
    /// Snapping then moves no vertex by a ten-thousandth of the mesh's diagonal.
    double minStepsAlongDiagonal = 16384;
    double stepsPerMedianEdge = 16;  ///< Keeps the shapes of ordinary triangles.
    double stepsPerShortEdge = 2;    ///< Keeps small details.
    size_t shortEdgeRank = 10;       ///< One edge in this many is shorter than a short one.
    /// Between two layers. Each moves by up to 0.87 steps when it is snapped, so a gap is left.
    double stepsPerGap = 4;
    /// A grid is made finer when it turns this share of the triangles into copies of others. A scan with noise has a
    /// few such triangles, and a stack of sheets has many.
    double fusedShare = 0.02;
    /// A mesh that is too wide for the grid that it needs gets a warning if that is this many times finer. Up to there,
    /// an ordinary edge still spans four steps.
    double toleratedCoarsening = 4;
  } grid;

  /// A face that is repeated this often is kept once. Fewer copies cost little, and full detail stays as it came.
  uint32_t minDroppedStack = 4;

  struct Foliage {
    uint32_t minPieces = 6;              ///< Fewer can't be thinned in pairs.
    size_t maxTrianglesPerPiece = 4096;  ///< A scan with some specks around it needs no closer look.
    /// Of the mesh's area. Cut-out cards need little to make a plant, since a trunk can have more area than its leaves.
    float minCutOutShare = 0.1F;
    /// Opaque pieces are foliage if they hold this share of the area, and pass the next three tests.
    float minOpaqueShare = 0.4F;
    double minOpaquePieces = 48;    ///< Counted as if all were alike in size: a machine's area lies in a few pieces.
    float maxAlignedShare = 0.35F;  ///< That faces along six axes: planks, tiles and windows face few ways.
    float minFill = 0.1F;           ///< Their area over that of their box's three sides.
    /// A piece stays solid among foliage whose diagonal is less than these multiples of its length and its thickness.
    /// A thinner one is below a pixel wherever a stand-in could be drawn.
    float solidUpToLengths = 5;
    float solidUpToThicknesses = 160;
    float minLeafClearShare = 0.15F;    ///< A leaf card has at least this much clear, and a frayed sail has less.
    float ropeLengthPerThickness = 15;  ///< A round piece that is longer is a rope or a twig, and no leaf.
  } foliage;

  struct Plants {
    /// More than one plant ever has. Larger sets are scenes, and comparing their meshes would take time and memory.
    size_t maxMeshes = 32;
    size_t maxTriangles = 2000000;
    float minOverlap = 0.6F;  ///< With the crown, of the smaller one's width along each axis.
    /// Wood comes this close to a leaf, in diagonals of the crown. Artists often leave out the last twigs.
    float maxLeafGap = 0.05F;
    float maxLean = 0.15F;  ///< How far beside the wood the crown's middle may lie, in widths of the crown.
  } plants;

  /// Vertex alpha is taken for data if it would cut away this share of what a texture shows. A masked material has
  /// no use for a fade. A blended one has, as at the tips of hair, but not over most of its area.
  struct VertexAlpha {
    float maxMaskedLoss = 0.1F;
    float maxBlendedLoss = 0.5F;
  } vertexAlpha;

  struct Layers {
    /// A sheet is an overlay if the surface beneath is nearer than this share of its width. A farther one sinks only
    /// in pictures where it is a few pixels wide.
    float maxGapPerWidth = 1.F / 12;
    float minCosine = 0.9F;  ///< Between the two normals.
    /// Of the sheet's area. It is under a half, since the back of a thin plate faces the other way.
    float minCoveredShare = 0.4F;
    /// The points at which an overlay is held above its base: a few for each of its triangles, within these bounds.
    size_t minContacts = 24;
    size_t maxContacts = 16384;
    size_t maxSceneContacts = 500000;  ///< Bounds the time and memory of a level with very many decals.
  } layers;
};

inline constexpr PlanTuning kPlanTuning;

}  // namespace vgeo
