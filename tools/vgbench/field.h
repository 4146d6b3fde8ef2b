// A seeded field of instances, and a flight over it.
#pragma once

#include "bench.h"

namespace vgeo::bench {

class Field {
 public:
  struct Item {
    uint32_t model = 0;
    Transform transform;
  };

  /// Models are scaled to the diagonal of the largest, so that each counts alike.
  Field(const std::vector<Bounds>& models, const FieldOptions& options);

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] double stepMetres() const { return step_; }

  /// The flight starts at a corner and heads for the far one, so that most of the field is ahead; `returning` starts at
  /// the far one. Around a single instance it circles instead.
  [[nodiscard]] Camera cameraAt(uint32_t frame, uint32_t widthPx, uint32_t heightPx, bool returning = false) const;

 private:
  std::vector<Item> items_;
  Bounds first_;
  double step_ = 0;
  double sideMetres_ = 0;
  double eyeHeight_ = 0;
};

}  // namespace vgeo::bench
