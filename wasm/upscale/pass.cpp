#include "upscale/pass.h"

namespace kakudai {
namespace {

// Passes are made on one thread.
int newGridNumber() {
  static int last = 0;
  return ++last;
}

Rect inputUnder(Rect output, int scale) {
  const int left = floorTo(output.x, scale) / scale;
  const int top = floorTo(output.y, scale) / scale;
  return {left, top, ceilTo(output.right(), scale) / scale - left,
          ceilTo(output.bottom(), scale) / scale - top};
}

double totalLength(const std::vector<Span>& spans) {
  double total = 0;
  for (const Span& span : spans) total += span.length();
  return total;
}

}  // namespace

Pass::Pass(const PassSetup& setup, Rect output, const Picture* picture, Workers& workers, RowSink& sink)
    : setup_(setup),
      workers_(workers),
      sink_(sink),
      plan_(planTiles(setup, inputUnder(output, setup.geometry.scale))),
      input_(picture != nullptr ? PassInput(*picture, setup.borders)
                                : PassInput(setup.inputSize, setup.borders, inputRect())),
      band_(output),
      colourGrid_(newGridNumber()),
      alphaGrid_(newGridNumber()) {}

Span Pass::withHalo(Span first, Span last) const {
  return {first.start - setup_.halo(), last.end + setup_.halo()};
}

Rect Pass::inputRect() const {
  const Span columns = withHalo(plan_.columns.front(), plan_.columns.back());
  const Span rows = withHalo(plan_.rows.front(), plan_.rows.back());
  return resolve(setup_.borders, Rect{columns.start, rows.start, columns.length(), rows.length()},
                 setup_.inputSize);
}

Placement Pass::place(const std::vector<Span>& spans, std::size_t index) const {
  const int scale = setup_.geometry.scale;
  const Span span = spans[index];
  return {{span.start * scale, span.end * scale},
          index > 0 ? (spans[index - 1].end - span.start) * scale : 0,
          index + 1 < spans.size() ? (span.end - spans[index + 1].start) * scale : 0,
          setup_.geometry.padsItself && setup_.geometry.margin == 0};
}

Rect Pass::rectOf(std::size_t tile) const {
  const Span across = plan_.columns[tile % plan_.columns.size()];
  const Span down = plan_.rows[tile / plan_.columns.size()];
  const auto [width, height] = setup_.filledSize();
  const auto lengthOf = [&](Span span, Border border, int end) {
    return (setup_.stops(border) ? std::min(span.end, end) : span.end) - span.start;
  };
  return {across.start, down.start, lengthOf(across, setup_.borders.across, width),
          lengthOf(down, setup_.borders.down, height)};
}

bool Pass::canStep() const {
  if (band_.hasFinishedRows() || isRequesting()) return true;
  if (cut_ == tileCount()) return false;
  const Span rows = plan_.rows[cut_ / plan_.columns.size()];
  return input_.holds(withHalo(rows, rows));
}

Inference* Pass::step(InferenceQueue& queue) {
  if (band_.hasFinishedRows()) {
    band_.writeSome(sink_);
    return nullptr;
  }
  if (!isRequesting()) cutTile();
  Tile& tile = tiles_.back();
  const Rect rect = rectOf(cut_ - 1);
  const double work = static_cast<double>(rect.width) * rect.height / tile.inferences();
  Inference& inference = queue.push(work, [this, &tile, work](Inference& finished) {
    tile.accept(finished);
    workDone_ += work;
    if (tile.done()) pasteTile();
  });
  const Plane plane = tile.request(inference);
  inference.place = gridPlaceOf(cut_ - 1, plane);
  return &inference;
}

GridPlace Pass::gridPlaceOf(std::size_t tile, Plane plane) const {
  const int columns = static_cast<int>(plan_.columns.size());
  return {.grid = plane == Plane::Colour ? colourGrid_ : alphaGrid_,
          .column = static_cast<int>(tile) % columns,
          .row = static_cast<int>(tile) / columns,
          .columns = columns,
          .rows = static_cast<int>(plan_.rows.size()),
          .handsAcross = setup_.handsAcross,
          .handsDown = setup_.handsDown,
          .inferencesPerTile = tiles_.back().inferences()};
}

void Pass::cutTile() {
  if (spareTiles_.empty()) spareTiles_.emplace_back(setup_);
  tiles_.splice(tiles_.end(), spareTiles_, spareTiles_.begin());
  tiles_.back().cut(input_, rectOf(cut_++));
}

void Pass::pasteTile() {
  const std::size_t row = pasted_ / plan_.columns.size();
  const Placement down = place(plan_.rows, row);
  band_.paste(tiles_.front(), place(plan_.columns, pasted_ % plan_.columns.size()), down, workers_,
              listener_);
  spareTiles_.splice(spareTiles_.begin(), tiles_, tiles_.begin());
  if (++pasted_ % plan_.columns.size() > 0) return;
  band_.finishAbove(down.span.end - down.rampOut);
  if (pasted_ < tileCount()) input_.keepOnly(withHalo(plan_.rows[row + 1], plan_.rows.back()));
}

double Pass::work() const { return totalLength(plan_.columns) * totalLength(plan_.rows); }

}  // namespace kakudai
