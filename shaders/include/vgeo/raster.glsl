// The compute rasteriser. A host needs it only for a bucket with an alpha test or wind (Scene::setRasterShader):
//
//   #include <vgeo/pixel.glsl>
//   bool covers(VgeoPixel pixel) { ... pixel.uv ... }
//   #define VGEO_COVERS(pixel) covers(pixel)
//   #include <vgeo/raster.glsl>
//   layout(local_size_x = VGEO_RASTER_THREADS) in;
//   layout(push_constant) uniform Push { uvec4 job; };
//   void main() { vgeoRasterise(job, gl_WorkGroupID.x, gl_LocalInvocationIndex); }
//
// The runtime sets the push constants, and specialisation constants 0 and 1.
// For a device without OptionalFeatures::computePath, define VGEO_DEPTH_ONLY.
//
// It runs twice. First a workgroup takes a cluster and a thread a triangle: small triangles are drawn, and the others
// are queued as tiles. Then a workgroup takes a tile, and a thread a pixel.
#ifndef VGEO_RASTER_GLSL
#define VGEO_RASTER_GLSL

#include <vgeo/raster_triangle.glsl>

// One thread draws a triangle whose box holds at most this many pixels, while its neighbours wait. On an H200, 32 is
// slower for solid meshes, and 256 leaves a few threads at work long after the rest.
#define VGEO_SMALL_PIXELS 96
// Up to this size a thread's edge functions fit 32 bits, so it can draw the triangle when the tile queue is half full.
#define VGEO_SMALL_SPAN (64 * VGEO_SUBPIXELS)

// Where a vertex lies: bits 0-3 beyond a side of the viewport, then these.
#define VGEO_BEFORE_NEAR 16u
#define VGEO_OUTSIDE_MASK 31u
#define VGEO_NEEDS_CLIPPING 32u

// Per vertex: x << 8 | where it lies, y << 8 | opacity, nearness, w.
VGEO_SHARED VgeoUint4 vgeoPoints[128];

VgeoUint4 vgeoPackPoint(VgeoFloat4 position, VgeoUint2 size, uint opacity) {
  VgeoFloat2 end = VgeoFloat2(size) * position.w;
  uint where = (position.x < 0.0 ? 1u : 0u) | (position.y < 0.0 ? 2u : 0u) | (position.x > end.x ? 4u : 0u) |
               (position.y > end.y ? 8u : 0u) | (position.z > position.w ? VGEO_BEFORE_NEAR : 0u) |
               (vgeoNeedsClipping(position, size) ? VGEO_NEEDS_CLIPPING : 0u);
  VgeoUint2 snapped = VgeoUint2(vgeoSnap(position, size)) << 8;
  return VgeoUint4(snapped.x | where, snapped.y | opacity, VGEO_AS_UINT(position.z / position.w),
                   VGEO_AS_UINT(position.w));
}

// If the queue is full, the second pass sees that and walks every triangle itself.
void vgeoQueueTiles(VgeoTarget target, uint id, VgeoBox box) {
  VgeoUint2 tiles = VgeoUint2(box.last - box.first) / VGEO_TILE_PX + 1u;
  uint count = tiles.x * tiles.y;
  uint capacity = VGEO_LOAD4(target.job, VGEO_JOB_PIXELS).w;
  // Large triangles are few, but this keeps even billions of tiles from wrapping the counter.
  if (count > 4u && vgeoPeek(target.job, VGEO_JOB_TILE_COUNT) > capacity) return;
  uint next = vgeoAtomicAdd(target.job, VGEO_JOB_TILE_COUNT, count);
  if (next < VGEO_MAX_RASTER_GROUPS) {
    vgeoAtomicMax(target.job, VGEO_JOB_TILE_GROUPS, min(next + count, VGEO_MAX_RASTER_GROUPS));
  }
  if (next + count > capacity) return;
  VgeoAddress queue = VGEO_LOAD4(target.job, VGEO_JOB_ADDRESSES).zw;
  for (uint y = uint(box.first.y); y <= uint(box.last.y); y += VGEO_TILE_PX) {
    for (uint x = uint(box.first.x); x <= uint(box.last.x); x += VGEO_TILE_PX) {
      vgeoStore(queue, next * 2u, id);
      vgeoStore(queue, next * 2u + 1u, x | (y << 16));
      ++next;
    }
  }
}

void vgeoDrawOrQueue(VgeoTarget target, VgeoCluster cluster, uint slot, uint number) {
  VgeoSurface surface;
  surface.id = (slot << 7) | number;
  surface.numbers = vgeoLoadTriangle(cluster, number);
  VgeoUint4 a = vgeoPoints[surface.numbers.x];
  VgeoUint4 b = vgeoPoints[surface.numbers.y];
  VgeoUint4 c = vgeoPoints[surface.numbers.z];
  if ((a.x & b.x & c.x & VGEO_OUTSIDE_MASK) != 0u) return;

  VgeoTriangle shape;
  shape.a = VgeoInt2(a.xy) >> 8;
  shape.b = VgeoInt2(b.xy) >> 8;
  shape.c = VgeoInt2(c.xy) >> 8;
  shape.nearness = VGEO_AS_FLOAT(VgeoUint3(a.z, b.z, c.z));
  uint anywhere = a.x | b.x | c.x;
  VgeoBox box = vgeoBoxOf(shape, target.size);
  if ((anywhere & VGEO_BEFORE_NEAR) != 0u) box = vgeoWholeBox(target.size);
  if (vgeoIsEmpty(box)) return;

  VgeoInt2 span = max(shape.a, max(shape.b, shape.c)) - min(shape.a, min(shape.b, shape.c));
  VgeoInt2 pixels = box.last - box.first + 1;
  bool clipped = (anywhere & VGEO_NEEDS_CLIPPING) != 0u;
  surface.corners.a = vgeoSnappedCorner(shape.a, VGEO_AS_FLOAT(a.w));
  surface.corners.b = vgeoSnappedCorner(shape.b, VGEO_AS_FLOAT(b.w));
  surface.corners.c = vgeoSnappedCorner(shape.c, VGEO_AS_FLOAT(c.w));
  surface.opacity = VgeoFloat3(VgeoUint3(a.y, b.y, c.y) & 255u) / 255.0;
  if (!clipped && !vgeoOrient(target, cluster, shape)) return;
  bool queues = clipped || max(span.x, span.y) > VGEO_SMALL_SPAN;
  if (!queues && pixels.x * pixels.y > VGEO_SMALL_PIXELS) {
    queues = vgeoPeek(target.job, VGEO_JOB_TILE_COUNT) < VGEO_LOAD4(target.job, VGEO_JOB_PIXELS).w / 2u;
  }
  if (queues) {
    vgeoQueueTiles(target, surface.id, box);
  } else {
    vgeoDrawSmall(target, cluster, surface, shape, box);
  }
}

void vgeoRasteriseClusters(VgeoTarget target, uint group, uint groupCount, uint lane) {
  for (uint item = group; item < target.clusterCount; item += groupCount) {
    uint slot = target.firstSlot + vgeoClampIndex(item, target.clusterCount);
    VgeoCluster cluster = vgeoLoadListedCluster(target.view, target.visible, slot);
    for (uint v = lane; v < cluster.vertexCount; v += VGEO_RASTER_THREADS) {
      vgeoPoints[v] = vgeoPackPoint(vgeoRasterPosition(cluster, v), target.size, vgeoOpacityCode(cluster, v));
    }
    VGEO_BARRIER();
    for (uint t = lane; t < cluster.triangleCount; t += VGEO_RASTER_THREADS) vgeoDrawOrQueue(target, cluster, slot, t);
    VGEO_BARRIER();
  }
}

// Positive inside the near plane (0) or a side of the guard band (1 to 4).
float vgeoClipDistance(VgeoFloat4 position, uint plane, VgeoUint2 size) {
  if (plane == 0u) return position.w - position.z;
  float along = (plane & 1u) != 0u ? position.x : position.y;
  float end = float((plane & 1u) != 0u ? size.x : size.y) + VGEO_GUARD_PX;
  precise float inside = plane <= 2u ? along + VGEO_GUARD_PX * position.w : end * position.w - along;
  return inside;
}

// Five planes add at most five corners.
#define VGEO_MAX_CORNERS 8u

// Each new corner is found from the edge's inner end, so that both triangles of an edge get the same one.
uint vgeoClipPolygon(inout VgeoFloat4 polygon[VGEO_MAX_CORNERS], VgeoUint2 size) {
  uint count = 3u;
  for (uint plane = 0u; plane < 5u; ++plane) {
    VgeoFloat4 source[VGEO_MAX_CORNERS] = polygon;
    uint kept = 0u;
    for (uint i = 0u; i < count; ++i) {
      VgeoFloat4 here = source[i];
      VgeoFloat4 next = source[i + 1u == count ? 0u : i + 1u];
      float hereDistance = vgeoClipDistance(here, plane, size);
      float nextDistance = vgeoClipDistance(next, plane, size);
      bool hereInside = hereDistance >= 0.0;
      if (hereInside && kept < VGEO_MAX_CORNERS) polygon[kept++] = here;
      if (hereInside == (nextDistance >= 0.0) || kept == VGEO_MAX_CORNERS) continue;
      VgeoFloat4 inner = hereInside ? here : next;
      VgeoFloat4 outer = hereInside ? next : here;
      precise float share = max(hereDistance, nextDistance) / abs(hereDistance - nextDistance);
      precise VgeoFloat4 crossing = inner + (outer - inner) * share;
      // Rounding along a long edge must not leave the corner off the near plane.
      if (plane == 0u) crossing.w = crossing.z;
      polygon[kept++] = crossing;
    }
    count = kept;
  }
  return count;
}

void vgeoDrawRegion(VgeoTarget target, uint id, VgeoBox region, uint lane) {
  VgeoCluster cluster = vgeoLoadListedCluster(target.view, target.visible, id >> 7);
  if ((id & 127u) >= cluster.triangleCount) return;
  VgeoSurface surface;
  surface.id = id;
  surface.numbers = vgeoLoadTriangle(cluster, id & 127u);
  VgeoFloat4 a = vgeoRasterPosition(cluster, surface.numbers.x);
  VgeoFloat4 b = vgeoRasterPosition(cluster, surface.numbers.y);
  VgeoFloat4 c = vgeoRasterPosition(cluster, surface.numbers.z);
  surface.corners.a = vgeoCorner(a, target.size);
  surface.corners.b = vgeoCorner(b, target.size);
  surface.corners.c = vgeoCorner(c, target.size);
  surface.opacity =
      VgeoFloat3(float(vgeoOpacityCode(cluster, surface.numbers.x)), float(vgeoOpacityCode(cluster, surface.numbers.y)),
                 float(vgeoOpacityCode(cluster, surface.numbers.z))) /
      255.0;

  VgeoFloat4 polygon[VGEO_MAX_CORNERS];
  uint count = 3u;
  bool clipped =
      vgeoNeedsClipping(a, target.size) || vgeoNeedsClipping(b, target.size) || vgeoNeedsClipping(c, target.size);
  if (clipped) {
    for (uint i = 0u; i < VGEO_MAX_CORNERS; ++i) polygon[i] = i == 0u ? a : (i == 1u ? b : c);
    count = vgeoClipPolygon(polygon, target.size);
  }
  for (uint last = 2u; last < count; ++last) {
    if (clipped) {
      a = polygon[0];
      b = polygon[last - 1u];
      c = polygon[last];
    }
    VgeoTriangle shape;
    shape.a = vgeoSnap(a, target.size);
    shape.b = vgeoSnap(b, target.size);
    shape.c = vgeoSnap(c, target.size);
    shape.nearness = VgeoFloat3(a.z / a.w, b.z / b.w, c.z / c.w);
    VgeoBox box = vgeoBoxOf(shape, target.size);
    box.first = max(box.first, region.first);
    box.last = min(box.last, region.last);
    if (!vgeoIsEmpty(box) && vgeoOrient(target, cluster, shape)) {
      vgeoDrawLarge(target, cluster, surface, shape, box, lane);
    }
  }
}

void vgeoRasteriseTiles(VgeoTarget target, uint group, uint groupCount, uint lane) {
  VgeoAddress queue = VGEO_LOAD4(target.job, VGEO_JOB_ADDRESSES).zw;
  uint queued = VGEO_LOAD(target.job, VGEO_JOB_TILE_COUNT);
  bool overflowed = queued > VGEO_LOAD4(target.job, VGEO_JOB_PIXELS).w;
  uint count = overflowed ? target.clusterCount << 7 : queued;
  for (uint next = group; next < count; next += groupCount) {
    uint item = vgeoClampIndex(next, count);
    uint id = (target.firstSlot << 7) + item;
    VgeoBox region = vgeoWholeBox(target.size);
    if (!overflowed) {
      id = VGEO_LOAD(queue, item * 2u);
      uint corner = VGEO_LOAD(queue, item * 2u + 1u);
      region.first = VgeoInt2(int(corner & 0xffffu), int(corner >> 16));
      region.last = region.first + int(VGEO_TILE_PX - 1u);
    }
    vgeoDrawRegion(target, id, region, lane);
  }
}

void vgeoRasterise(VgeoUint4 job, uint group, uint lane) {
  VgeoTarget target = vgeoLoadTarget(job.xy, job.zw);
  if (vgeoTilePass) {
    vgeoRasteriseTiles(target, group, VGEO_LOAD(target.job, VGEO_JOB_TILE_GROUPS), lane);
  } else {
    vgeoRasteriseClusters(target, group, VGEO_LOAD(target.job, VGEO_JOB_CLUSTER_GROUPS), lane);
  }
}

#endif
