// What the runtime keeps in GPU memory, beside pages. C++, GLSL and HLSL all include this file.
// Hosts need only VgeoVisible. The rest belongs to the runtime and its shader includes, and may change in any release.
#ifndef VGEO_GPU_LAYOUT_H
#define VGEO_GPU_LAYOUT_H

#ifdef __cplusplus
#include <array>
#include <cstdint>
namespace vgeo {
using VgeoUint = uint32_t;
using VgeoAddress = uint64_t;
using VgeoFloat3 = std::array<float, 3>;
using VgeoFloat4 = std::array<float, 4>;
#else
#include <vgeo/language.glsl>
#endif

#define VGEO_NONE 0xffffffffu
#define VGEO_BLEND_STEPS 64u
#define VGEO_FAST_PATH_CLUSTERS 8u
#define VGEO_MAX_BUCKETS 32u
#define VGEO_MAX_DRAWS 64u  // Bucket * 2 + variant.
#define VGEO_CELL_INSTANCES 128u
#define VGEO_RUN_PARTS 128u
#define VGEO_PASS_THREADS 128u  // The largest workgroup that Vulkan 1.3 guarantees.
#define VGEO_HISTOGRAM_BINS 128u
// Passes loop over their lists, so that no dispatch nears the limit of 65,535. This many workgroups fill any GPU.
#define VGEO_MAX_PASS_GROUPS 2048u
#define VGEO_MAX_RASTER_GROUPS 32768u
#define VGEO_MAX_TREE_PASSES 6u  // Each descends two levels of the tree.
#define VGEO_FULL_TRIES 3u       // Then one more, for roots alone.
#define VGEO_PYRAMID_LEVELS 11u
#define VGEO_PYRAMID_LEVELS_PER_PASS 5u
#define VGEO_PATCH_LANES 16u
#define VGEO_BATCH_VIEWS 8u  // A pass runs for this many views at once, one for each z of its dispatch.
// The compute rasteriser sorts a bucket's clusters by size. A large one takes a workgroup. A medium and a small one
// take a team of so many threads, and have at most VGEO_ITEMS_PER_THREAD vertices and triangles for each.
#define VGEO_SIZES 3u
#define VGEO_MEDIUM_TEAM 16u
#define VGEO_SMALL_TEAM 8u
#define VGEO_ITEMS_PER_THREAD 4u
#define VGEO_MAX_BINS 96u  // A cut is sorted by draw, or on the compute paths by bucket and size.
// A raster workgroup is one wave of the GPU, within these bounds.
#define VGEO_FEWEST_RASTER_THREADS 32u
#define VGEO_MOST_RASTER_THREADS 64u
// A mesh-shader draw is this many workgroups wide, plus its own number, which is how its shader learns that.
#define VGEO_MESH_ROW 128u

// One cluster of a cut.
struct VgeoVisible {
  VgeoAddress header;  // Of the cluster, in its page.
  VgeoUint instance;   // For one placed mesh, and for an assembly and its parts, InstanceId::index.
  VgeoUint bits;       // Bits 0-7 the first blend step, 8-15 the end step, 16-23 triangles, 24-31 flags.
  VgeoUint materialId;
  VgeoUint draw;
  VgeoUint firstIndex;
  VgeoUint cluster;  // Into the asset's clusters, or with VGEO_VISIBLE_ASSEMBLY into those of its assembly.
};
#define VGEO_VISIBLE_WORDS 8u
#define VGEO_VISIBLE_MIRRORED 0x1000000u
#define VGEO_VISIBLE_DOUBLE_SIDED 0x2000000u
#define VGEO_VISIBLE_DITHERED 0x4000000u
#define VGEO_VISIBLE_OCCLUDES 0x8000000u
#define VGEO_VISIBLE_ASSEMBLY 0x10000000u  // It is drawn in place of parts.
#define VGEO_VISIBLE_PART 0x20000000u      // It is of a part of an assembly. Scene::copyPlacements tells which.
#define VGEO_VISIBLE_OPAQUE_STAND_IN 0x40000000u

// From mesh space to the world. The translation is the sum of two floats: the rows' last column, and `low`.
struct VgeoTransform {
  VgeoFloat4 rows[3];
  VgeoFloat3 low;
  float stretch;
};

// One record of the host's instance: a placed mesh, or an assembly with all its parts.
struct VgeoInstance {
  VgeoTransform transform;
  VgeoAddress mesh;
  VgeoUint mask;  // 0 if hidden or removed.
  VgeoUint user;
  float paddingMetres;
  VgeoUint bits;        // Bits 0-30 InstanceId::index, and VGEO_INSTANCE_MIRRORED.
  VgeoUint movedFrame;  // `previous` holds only in this frame.
  VgeoUint placement;   // VGEO_NONE for an assembly, and for a mesh that was placed alone.
  // A sphere around all records of the instance, from this one's translation. Its radius is 0 if there is no other.
  VgeoFloat4 whole;
  VgeoTransform previous;
};
#define VGEO_INSTANCE_WORDS 44u
#define VGEO_INSTANCE_MESH 16u
#define VGEO_INSTANCE_USER 19u
#define VGEO_INSTANCE_PADDING 20u
#define VGEO_INSTANCE_BITS 21u
#define VGEO_INSTANCE_MOVED_FRAME 22u
#define VGEO_INSTANCE_PLACEMENT 23u
#define VGEO_INSTANCE_PREVIOUS 28u
#define VGEO_INSTANCE_MIRRORED 0x80000000u

// What only the host's shaders read of a VgeoInstance. It lies in a buffer of its own, out of selection's way.
struct VgeoExtra {
  VgeoUint userData[4];
  VgeoFloat3 toInstance;  // From the record's translation to that of the instance's own transform.
  VgeoUint unused;
};
#define VGEO_EXTRA_WORDS 8u
#define VGEO_EXTRA_TO_INSTANCE 4u

// A placement inside an assembly. All instances share it.
struct VgeoPart {
  VgeoFloat4 rows[3];  // From its mesh's space to that of the assembly's mesh.
  VgeoAddress mesh;
  VgeoUint placement;
  VgeoUint mirrored;
  VgeoUint group;  // The assembly's group that consumes it.
  VgeoUint unused[3];
};
#define VGEO_PART_WORDS 20u
#define VGEO_PART_MESH 12u
#define VGEO_PART_PLACEMENT 14u

// A source cluster of an instance's assembly that selection has reached. Its parts are drawn in its place.
struct VgeoRun {
  VgeoUint instance;
  VgeoUint parts;  // As in VgeoMesh::runs.
  VgeoUint endStep;
  float parentErrorPx;
};

struct VgeoCell {
  VgeoFloat3 centreHigh;
  float radius;
  VgeoFloat3 centreLow;
  float largestRadius;  // Of its instances, like the next two.
  float longestDrawDistance;
  VgeoUint masks;
  VgeoUint count;
  float wholeReach;     // How far the VgeoInstance::whole of any of them reaches from its own centre.
  VgeoFloat3 halfSize;  // Of the box around them, which has the sphere's centre.
  VgeoUint unused;
  VgeoUint instances[VGEO_CELL_INSTANCES];
};

struct VgeoMesh {
  VgeoFloat4 lodBounds;
  VgeoFloat4 cullBounds;
  VgeoAddress levels;  // The mesh's own. The other tables are the asset's.
  VgeoAddress groups;
  VgeoAddress nodes;
  VgeoAddress clusters;  // One word each: page << 8 | its slot in the page.
  VgeoAddress pages;     // One address each.
  VgeoAddress materials;
  VgeoAddress parts;        // 0 unless the mesh is an assembly, like the next.
  VgeoAddress runs;         // One word for each cluster: first part << 8 | the number of parts.
  VgeoUint levelCount;      // 0 until the root pages have arrived.
  VgeoUint wholeFromLevel;  // This level and all above are wholly resident.
  float absentError;        // The largest parent error below that level, or -1.
  float drawDistance;
  VgeoUint assetIndex;
  VgeoUint assetGeneration;
  float paddingMetres;  // The most that any of its materials has, or for an assembly any of the asset's.
  VgeoUint unused;
  VgeoFloat3 origin;
  VgeoUint number;  // Into the asset's meshes. VGEO_NONE for an assembly.
};
#define VGEO_MESH_LEVELS_AND_GROUPS 8u
#define VGEO_MESH_PAGES_AND_MATERIALS 16u
#define VGEO_MESH_ASSET_INDEX 28u
#define VGEO_MESH_ORIGIN 32u
#define VGEO_MESH_NUMBER 35u

struct VgeoLevel {
  VgeoUint firstGroup;
  VgeoUint endGroup;
  VgeoUint firstCluster;
  VgeoUint endCluster;
  float minOwnError;
  float maxOwnError;
  float minParentError;
  float maxParentError;
  float reachError;  // The largest parent error of this level and all finer ones.
  VgeoUint treeRoot;
  VgeoUint triangles;
  VgeoUint runCount;  // How many of its clusters stand for parts.
};

// A node of a group tree, whose children are nodes or groups; or a group, whose children are clusters.
struct VgeoNode {
  VgeoFloat4 lodBounds;
  VgeoFloat4 cullBounds;
  float error;
  VgeoUint firstChild;
  VgeoUint bits;      // The number of children, and flags.
  VgeoUint priority;  // Of a group: the bits of the largest error in pixels that wanted it this frame.
};
#define VGEO_NODE_WORDS 12u
#define VGEO_NODE_ERROR 8u
#define VGEO_NODE_COUNT_MASK 0xfffffu
#define VGEO_NODE_LEAF 0x100000u
#define VGEO_GROUP_RESIDENT 0x200000u
#define VGEO_GROUP_PINNED 0x400000u  // In root pages, so nothing need ask for it.

struct VgeoMaterial {
  VgeoUint id;
  VgeoUint bits;  // Bits 0-7 the bucket, 24-31 the flags that it gives a VgeoVisible.
  float paddingMetres;
  VgeoUint unused;
};

// A list's length, after the indirect dispatch that walks it. The length may exceed the list's capacity.
struct VgeoList {
  VgeoUint groupsX;
  VgeoUint groupsY;
  VgeoUint groupsZ;
  VgeoUint count;
};
#define VGEO_LIST_CELLS 0u
#define VGEO_LIST_SELECTED 1u
// The queues, in the order that they fill. Those of the second round, for parts, lie VGEO_ROUND_LISTS after the
// first's.
#define VGEO_LIST_NODES 2u  // One for each tree pass, and an empty one after the last.
#define VGEO_LIST_CANDIDATES 9u
#define VGEO_LIST_RUNS 10u  // The first round's alone.
#define VGEO_ROUND_LISTS 9u
#define VGEO_LIST_COUNT 19u
// The dispatches that the views of a batch share: VGEO_LIST_COUNT for each try, and then these.
#define VGEO_DISPATCH_LAST_CUT 76u
#define VGEO_DISPATCH_SORT 77u
#define VGEO_DISPATCH_EXPAND 78u
#define VGEO_DISPATCH_COUNT 79u

// The compute rasteriser's work for one bucket, or for the occluders.
struct VgeoRasterJob {
  VgeoList clusters;
  VgeoList tiles;
  VgeoAddress visible;
  VgeoAddress tileQueue;
  VgeoAddress pixels;
  VgeoUint firstSlot;
  VgeoUint tileCapacity;
  VgeoUint largeClusters;  // They come first, then the medium ones, then the small.
  VgeoUint mediumClusters;
  VgeoUint unused[2];
};
#define VGEO_JOB_CLUSTER_GROUPS 0u
#define VGEO_JOB_CLUSTER_COUNT 3u
#define VGEO_JOB_TILE_GROUPS 4u
#define VGEO_JOB_TILE_COUNT 7u
#define VGEO_JOB_ADDRESSES 8u
#define VGEO_JOB_PIXELS 12u
#define VGEO_JOB_SIZES 16u

// VkDrawIndexedIndirectCommand, or on the mesh path VkDrawMeshTasksIndirectCommandEXT, then the sort pass's cursors.
struct VgeoDraw {
  VgeoUint indexCount;
  VgeoUint instanceCount;
  VgeoUint firstIndex;
  VgeoUint vertexOffset;
  VgeoUint firstInstance;
  VgeoUint nextSlot;
  VgeoUint nextTriangle;
  VgeoUint firstSlot;
};
#define VGEO_DRAW_WORDS 8u
#define VGEO_DRAW_NEXT_SLOT 5u
#define VGEO_DRAW_FIRST_SLOT 7u

// What the CPU tells a view each frame. Positions are relative to the camera's eye.
// Nearness is depth that is 1 at the near plane and falls toward 0, whatever the host's convention.
struct VgeoView {
  VgeoFloat4 clipRows[4];    // With jitter, like the next.
  VgeoFloat4 rasterRows[4];  // To (pixel x, pixel y, nearness, 1) * w.
  VgeoFloat3 eyeHigh;
  VgeoUint frame;
  VgeoFloat3 eyeLow;
  VgeoUint ditherFrame;
  VgeoAddress visible;
  VgeoAddress instances;
  VgeoAddress pixels;
  VgeoUint width;
  VgeoUint height;
  float depthScale;  // The host's depth is depthBias + depthScale * nearness.
  float depthBias;
  float farNearness;
  VgeoUint flags;
  // A list of clusters is followed, from this word on, by an address for each: with VGEO_VISIBLE_PART, of its VgeoPart.
  VgeoUint partsWord;
  VgeoUint maxRuns;
  VgeoAddress runs;
  VgeoAddress draws;           // VgeoState::draws.
  VgeoAddress drawnTable;      // A hash table of the first phase's clusters: see drawn.glsl.
  VgeoFloat4 previousRows[3];  // To (pixel x, pixel y, 1) * w in the view's frame before, without jitter.
  float jitterPx[2];
  VgeoAddress extras;

  VgeoFloat4 planes[6];
  VgeoFloat4 sweepPlanes[6];
  VgeoFloat3 sweep;
  float minInstancePx;
  VgeoFloat3 levelEye;
  float levelScale;
  float levelNear;
  float ownScale;  // The projScale of the camera itself.
  float thresholdPx;
  float blend;
  VgeoUint triangleBudget;
  VgeoUint mask;
  VgeoUint cellCount;
  VgeoUint bucketCount;
  VgeoUint maxTriangles;
  VgeoUint maxClusters;
  VgeoUint maxCandidates;
  VgeoUint maxNodes;
  VgeoUint maxTiles;
  VgeoUint drawnMask;  // The size of drawnTable, less one.
  VgeoAddress cells;
  VgeoAddress visibleCells;
  VgeoAddress nodes;  // Two lists of maxNodes, used in turn.
  VgeoAddress candidates;
  VgeoAddress selected;
  VgeoAddress indices;
  VgeoAddress tileQueue;
  VgeoAddress pyramid;
  VgeoAddress wants;
  VgeoAddress figures;
  VgeoUint pyramidOffsets[14];  // In words. VGEO_PYRAMID_LEVELS are used.
};
#define VGEO_VIEW_CLIP_ROWS 0u
#define VGEO_VIEW_RASTER_ROWS 16u
#define VGEO_VIEW_EYE_HIGH 32u
#define VGEO_VIEW_FRAME 35u
#define VGEO_VIEW_EYE_LOW 36u
#define VGEO_VIEW_DITHER_FRAME 39u
#define VGEO_VIEW_LISTS 40u
#define VGEO_VIEW_PIXELS 44u
#define VGEO_VIEW_DEPTH 48u
#define VGEO_VIEW_PARTS_WORD 52u
#define VGEO_VIEW_DRAWS 56u
#define VGEO_VIEW_PREVIOUS_ROWS 60u
#define VGEO_VIEW_JITTER_AND_EXTRAS 72u
#define VGEO_VIEW_SWEEP_FAR_PLANE 120u
#define VGEO_VIEW_LEVEL_EYE 128u
#define VGEO_VIEW_SCALES 132u

#define VGEO_VIEW_DEPTH_ONLY 1u  // Its pixels are one word each, not two.
#define VGEO_VIEW_FLIPS_WINDING 2u
#define VGEO_VIEW_LEVELS_ORTHOGRAPHIC 4u
#define VGEO_VIEW_SWEEPS 8u
#define VGEO_VIEW_OCCLUSION 16u
#define VGEO_VIEW_TWO_PHASES 32u    // Without VGEO_VIEW_OCCLUSION, the first is empty and is left out.
#define VGEO_VIEW_HAS_LAST_CUT 64u  // Only with VGEO_VIEW_OCCLUSION, like the next.
#define VGEO_VIEW_HOST_DEPTH 128u   // It is in the pyramid's first level before that is reduced.
#define VGEO_VIEW_COMPUTE 256u      // The compute rasteriser draws it.
#define VGEO_VIEW_MESH 512u
#define VGEO_VIEW_RESIZED 1024u  // Its lists are new, so an overflow of the old ones no longer counts.
#define VGEO_VIEW_CENTRES 2048u  // What covers the centre of no pixel may be culled.
#define VGEO_VIEW_ORTHOGRAPHIC 4096u

// What the passes count and decide. It lies after the VgeoView, and lasts from frame to frame.
struct VgeoState {
  VgeoList dispatches[VGEO_DISPATCH_COUNT];  // Those of a batch's first view serve all its views.
  VgeoRasterJob jobs[VGEO_MAX_BUCKETS];
  VgeoRasterJob occluderJob;
  VgeoDraw draws[2u * VGEO_MAX_DRAWS];  // Half for each phase. The compute paths have one for each bin instead.
  VgeoUint binClusters[VGEO_MAX_BINS];
  VgeoUint binTriangles[VGEO_MAX_BINS];
  VgeoUint trianglesByError[VGEO_HISTOGRAM_BINS];  // Of the cut, by the parent's error in pixels.
  VgeoUint rootClustersBySize[VGEO_HISTOGRAM_BINS];
  VgeoUint rootTrianglesBySize[VGEO_HISTOGRAM_BINS];
  VgeoUint counts[VGEO_LIST_COUNT];  // They may exceed the lists' capacities.
  VgeoUint selectedCount;            // The length of the selected list, until the next phase or frame has read it.
  VgeoUint visibleCount;             // Likewise of the cut.
  VgeoUint firstClusters;            // What the first of two phases has put in the cut.
  VgeoUint firstTriangles;
  VgeoUint wantsAbsent;
  float clusterDemand;  // Of the first try, as shares of the capacities.
  float triangleDemand;
  float thresholdPx;
  float blend;
  VgeoUint retries;
  VgeoUint fits;
  VgeoUint overflowed;
  VgeoUint instances;
  VgeoUint droppedInstances;
  VgeoUint smallestSizeBin;
  float usage;  // Of the fullest list.
  float capacityFloorPx;
  float budgetFloorPx;
  float tooFinePx;  // A threshold that overflowed lately.
  VgeoUint holdFrames;
  VgeoUint unused;
};

// A view's frame, as the CPU reads it back.
struct VgeoFigures {
  VgeoUint triangles;
  VgeoUint clusters;
  VgeoUint instances;
  VgeoUint droppedInstances;
  float thresholdPx;
  float blend;
  VgeoUint retries;
  VgeoUint thresholdMoving;
  VgeoUint wantsAbsent;
  float neededClusters;  // The capacities that the first try would just have filled.
  float neededTriangles;
  VgeoUint unused;
};

// What Scene::pick found. It follows the frame's VgeoFigures.
struct VgeoPick {
  VgeoFloat3 position;
  VgeoUint instance;  // InstanceId::index, or VGEO_NONE.
  VgeoUint placement;
  VgeoUint mesh;
  VgeoUint materialId;
  VgeoUint unused;
};
#define VGEO_FIGURES_BYTES 48u

// What the frame's views wanted: this, then an array of VgeoWant. In the CPU's copy the urgent ones start the array,
// and the others end it.
struct VgeoWantCounts {
  VgeoUint all;
  VgeoUint absent;
  VgeoUint urgent;
  VgeoUint others;
};
// About 200 million triangles. Any beyond wait for a later frame.
#define VGEO_MAX_WANTS 131072u
// A resident group is urgent once in so many frames, which keeps the order of last use.
#define VGEO_FRAMES_PER_REPORT 128u

// On the GPU the first two words are the address of the VgeoMesh.
struct VgeoWant {
  VgeoUint assetIndex;
  VgeoUint assetGeneration;
  VgeoUint group;
  float priority;
};

// A small write from staging memory to a table.
struct VgeoPatch {
  VgeoAddress target;
  VgeoUint firstWord;
  VgeoUint wordCount;
};

#ifdef __cplusplus
}  // namespace vgeo
#endif

#endif
