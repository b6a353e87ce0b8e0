#pragma once

#include <list>
#include <utility>

#include "upscale/band.h"
#include "upscale/inference_queue.h"
#include "upscale/tile_plan.h"

namespace kakudai {

// Runs one network over the tiles under a part of its output, and writes that part's rows to a sink.
class Pass {
 public:
  // With a picture it reads that; without, its `input` must be written the rows of `inputRect`.
  Pass(const PassSetup& setup, Rect output, const Picture* picture, Workers& workers, RowSink& sink);

  [[nodiscard]] Rect inputRect() const;
  [[nodiscard]] RowSink& input() { return input_; }
  void listen(TileListener listener) { listener_ = std::move(listener); }

  [[nodiscard]] bool done() const { return pasted_ == tileCount() && !band_.hasFinishedRows(); }
  [[nodiscard]] bool canStep() const;
  // Queues an inference, or writes some rows and returns null.
  Inference* step(InferenceQueue& queue);

  // In input pixels.
  [[nodiscard]] double work() const;
  [[nodiscard]] double workDone() const { return workDone_; }

 private:
  [[nodiscard]] std::size_t tileCount() const { return plan_.columns.size() * plan_.rows.size(); }
  [[nodiscard]] bool isRequesting() const { return !tiles_.empty() && !tiles_.back().requestedAll(); }
  [[nodiscard]] Rect rectOf(std::size_t tile) const;
  [[nodiscard]] Span withHalo(Span first, Span last) const;
  [[nodiscard]] Placement place(const std::vector<Span>& spans, std::size_t index) const;
  [[nodiscard]] GridPlace gridPlaceOf(std::size_t tile, Plane plane) const;
  void cutTile();
  void pasteTile();

  const PassSetup& setup_;
  Workers& workers_;
  RowSink& sink_;
  TilePlan plan_;
  PassInput input_;
  Band band_;
  TileListener listener_;
  // Tiles are counted row by row. Those that are cut and not yet pasted are held, and then used again.
  std::size_t cut_ = 0;
  std::size_t pasted_ = 0;
  std::list<Tile> tiles_;
  std::list<Tile> spareTiles_;
  // The planes have networks and gates of their own, so each is a grid.
  int colourGrid_;
  int alphaGrid_;
  double workDone_ = 0;
};

}  // namespace kakudai
