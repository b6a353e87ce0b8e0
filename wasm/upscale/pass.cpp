#include "upscale/pass.h"

namespace kakudai {
namespace {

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
      tile_(setup, setup.handsOver && plan_.columns.size() > 1),
      source_(picture != nullptr ? Source(*picture, setup.border)
                                 : Source(setup.inputSize, setup.border, inputRect())),
      band_(output) {}

Span Pass::withSurround(Span first, Span last) const {
  return {first.start - tile_.surround(), last.end + tile_.surround()};
}

Rect Pass::inputRect() const {
  const Span columns = withSurround(plan_.columns.front(), plan_.columns.back());
  const Span rows = withSurround(plan_.rows.front(), plan_.rows.back());
  return resolve(setup_.border, Rect{columns.start, rows.start, columns.length(), rows.length()},
                 setup_.inputSize);
}

Placement Pass::place(const std::vector<Span>& spans, std::size_t index) const {
  const int scale = setup_.geometry.scale;
  const Span span = spans[index];
  return {{span.start * scale, span.end * scale},
          index > 0 ? (spans[index - 1].end - span.start) * scale : 0,
          index + 1 < spans.size() ? (span.end - spans[index + 1].start) * scale : 0};
}

bool Pass::canStep() const {
  return band_.hasFinishedRows() ||
         (hasTilesLeft() && source_.holds(withSurround(plan_.rows[row_], plan_.rows[row_])));
}

bool Pass::step(Exchange& exchange) {
  if (band_.hasFinishedRows()) {
    band_.writeSome(sink_);
    return false;
  }
  if (tile_.done()) {
    const Span across = plan_.columns[column_];
    const Span down = plan_.rows[row_];
    tile_.cut(source_, {across.start, down.start, across.length(), down.length()});
  }
  tile_.request(exchange);
  return true;
}

void Pass::accept(Exchange& exchange) {
  tile_.accept(exchange);
  if (!tile_.done()) return;
  const Placement down = place(plan_.rows, row_);
  band_.paste(tile_, place(plan_.columns, column_), down, workers_, listener_);
  pastedWork_ += static_cast<double>(plan_.columns[column_].length()) * plan_.rows[row_].length();
  if (++column_ < plan_.columns.size()) return;
  column_ = 0;
  tile_.endRow();
  ++row_;
  band_.finishAbove(down.span.end - down.rampOut);
  if (hasTilesLeft()) source_.keepOnly(withSurround(plan_.rows[row_], plan_.rows.back()));
}

double Pass::work() const { return totalLength(plan_.columns) * totalLength(plan_.rows); }

double Pass::workDone(double ofPendingRequest) const {
  if (tile_.done()) return pastedWork_;
  return pastedWork_ +
         tile_.progress(ofPendingRequest) * plan_.columns[column_].length() * plan_.rows[row_].length();
}

}  // namespace kakudai
