// What vgeo::tracing keeps in GPU memory. C++, GLSL and HLSL all include this file. Hosts need none of it, and it may
// change in any release.
#ifndef VGEO_TRACING_LAYOUT_H
#define VGEO_TRACING_LAYOUT_H

#include <vgeo/gpu_layout.h>

#ifdef __cplusplus
namespace vgeo {
#endif

// The custom index of a top-level instance is this bit with the number of its VgeoTracedRecord.
#define VGEO_TRACED_BIT 0x800000u
// The thresholds that are tried: the one asked for, then steps of half an octave, and last the roots alone.
#define VGEO_TRACING_TRIES 32u

// It follows a VgeoView, which serves the functions of a cluster.
//
// Traced record number i is VgeoInstance i, with the first chunk of its level. The other chunks and the parts are its
// extras, and follow the records of all instances.
struct VgeoTracing {
  VgeoAddress topLevel;
  VgeoAddress tables;  // By AssetId::index: the address of the asset's VgeoTracedMesh array, or 0.
  VgeoAddress records;
  float thresholdPx;     // In effect.
  VgeoUint placedCount;  // Of VgeoInstances.
  // Room for a VkAccelerationStructureInstanceKHR for each record. The active ones come first, since lavapipe loses
  // those that follow an inactive one.
  VgeoAddress instances;
  VgeoAddress jobs;
  VgeoAddress scales;  // For each mesh, the bits of the most pixels that a metre of its error covers in any instance.
  VgeoUint extraCapacity;
  VgeoUint hitGroup;
  VgeoUint extraCount;
  VgeoUint jobCount;
  VgeoUint overflowedTries;  // A bit for each whose count has passed what it can hold.
  VgeoUint tracedInstances;
  VgeoUint instanceCount;  // Of active top-level instances.
  VgeoUint unused[3];
  VgeoUint extrasByTry[VGEO_TRACING_TRIES];
};
#define VGEO_VIEW_WORDS 180u
#define VGEO_TRACING_TOP_LEVEL_AND_TABLES VGEO_VIEW_WORDS
#define VGEO_TRACING_RECORDS_AND_THRESHOLD (VGEO_VIEW_WORDS + 4u)

struct VgeoTracedMesh {
  VgeoUint usableLevels;    // Counted from the root.
  VgeoUint firstLevelWord;  // From the start of the array, like the levels that follow it.
  VgeoUint scaleNumber;
  VgeoUint unused;
};
#define VGEO_TRACED_MESH_WORDS 4u

// A cut with one error everywhere.
struct VgeoTracedLevel {
  float error;
  VgeoUint chunkCount;
  VgeoUint entryCount;
  VgeoUint unused;
  VgeoAddress chunks;
  VgeoAddress entries;  // For each chunk that a part of the level may have, the part's number and the chunk's.
};
#define VGEO_TRACED_LEVEL_WORDS 8u

// One bottom-level structure. Its first geometry is opaque, and its second is not.
//
// Its data are a word in which decoding counts, a word for each triangle, and a copy of each cluster. A triangle's word
// is its cluster's first word << 7 | its own number in that.
struct VgeoTracedChunk {
  VgeoAddress structure;
  VgeoAddress data;
  VgeoUint opaqueTriangles;
  VgeoUint instanceFlags;
};
#define VGEO_CHUNK_TRIANGLES_WORD 1u

// What a hit needs to know of its top-level instance.
struct VgeoTracedRecord {
  VgeoAddress data;
  VgeoAddress part;
  VgeoUint instance;
  VgeoUint bits;  // The flags of a VgeoVisible that don't come from its material.
  VgeoUint opaqueTriangles;
  float errorMetres;  // Of its level, in the world.
};
#define VGEO_TRACED_RECORD_WORDS 8u

// Up to VGEO_PASS_THREADS of an instance's extras.
struct VgeoExtrasJob {
  VgeoUint instance;
  VgeoUint levelWord;
  VgeoUint firstExtra;  // Of the instance's.
  VgeoUint firstRecord;
};

// One cluster on its way from the pool to a build.
struct VgeoDecodeJob {
  VgeoAddress mesh;
  VgeoAddress data;       // Of its chunk, like the next two.
  VgeoAddress positions;  // Three floats a vertex.
  VgeoAddress indices;
  VgeoUint cluster;
  VgeoUint firstVertex;
  VgeoUint firstTriangle;
  VgeoUint unused;
};

#ifdef __cplusplus
}  // namespace vgeo
#endif

#endif
