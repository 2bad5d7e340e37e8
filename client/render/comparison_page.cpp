#include "client/render/comparison_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "client/render/change_words.h"
#include "client/render/comparison.h"
#include "client/render/comparison_curves.h"
#include "common/text/text.h"

namespace clbench::render {
namespace {

// A device takes about 20 kB.
constexpr std::size_t kMostDevices = 100;
constexpr std::size_t kMostUnfolded = 5;

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif;
  --better: #116329; --worse: #b3261e; --a: #6b7280; --b: #0b5fd0 }
@media (prefers-color-scheme: dark) {
  :root { --better: #6fdd8b; --worse: #ff9a90; --a: #a8b0bd; --b: #79b8ff } }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
.table { overflow-x: auto; margin: .75rem 0 }
table { border-collapse: collapse }
th, td { padding: .25rem .75rem; text-align: left; border-bottom: 1px solid #8884 }
@media (max-width: 40rem) { th, td { padding: .25rem; font-size: .85rem } }
.number { text-align: right; font-variant-numeric: tabular-nums }
td.number { white-space: nowrap }
.better td:nth-last-child(-n+2) { color: var(--better); background: #2da44e1f }
.worse td:nth-last-child(-n+2) { color: var(--worse); background: #e5484d1f }
details { border-top: 1px solid #8884; padding: .5rem 0 }
summary { cursor: pointer; font-weight: 600 }
.curves { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1rem }
figure { margin: 0 }
figcaption { font-size: .85rem }
svg text { fill: currentColor; font-size: 11px }
.rule { stroke: #8886 }
g.a { stroke: var(--a); fill: var(--a) }
g.b { stroke: var(--b); fill: var(--b) }
polyline { fill: none; stroke-width: 2 }
g.a polyline { stroke-dasharray: 5 4 }
.key span { margin-right: 1rem }
.key span::before { content: ""; display: inline-block; width: 2em; margin-right: .4em;
  vertical-align: middle; border-top: 2px dashed var(--a) }
.key .b::before { border-top: 2px solid var(--b) }
</style>
)";

struct Sides {
  std::string baseline;
  std::string candidate;
};

std::string element(std::string_view tag, std::string_view text, std::string_view attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, html_text(text));
}

// In a table of figures, a row's last field is its verdict.
std::string row_class(const Grid& grid, const Fields& row) {
  for (const v1::Verdict verdict : {v1::VERDICT_BETTER, v1::VERDICT_WORSE}) {
    const std::string word = verdict_words(verdict);
    if (grid.sections && row.back().starts_with(word)) return " class=\"" + word + "\"";
  }
  return "";
}

std::string table_html(const Grid& grid, const Sides& sides) {
  const auto cells = [&](std::string_view tag, const Fields& row) {
    std::string html;
    for (std::size_t i = 0; i < row.size(); ++i)
      html += element(tag, row[i], grid.numeric.contains(i) ? R"( class="number")" : "");
    return html;
  };
  Fields header = grid.header;
  for (std::string& field : header) {
    if (field == "A" || field == "B")
      field += ": " + (field == "A" ? sides.baseline : sides.candidate);
  }
  std::string html = "<div class=\"table\"><table>\n<tr>" + cells("th", header) + "</tr>\n";
  for (const Fields& row : grid.rows) {
    html += row.size() == 1
                ? "<tr>" + element("th", row[0], fmt::format(" colspan=\"{}\"", header.size()))
                : "<tr" + row_class(grid, row) + ">" + cells("td", row);
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string blocks_html(const Document& document, const Sides& sides) {
  std::string html;
  bool in_list = false;
  for (const Block& block : document) {
    const bool is_item = block.kind == Block::kItem;
    if (is_item != in_list) html += is_item ? "<ul>\n" : "</ul>\n";
    in_list = is_item;
    if (block.kind == Block::kTable) {
      html += table_html(block.grid, sides);
    } else if (block.kind <= Block::kSubheading) {
      html += element(block.kind == Block::kHeading ? "h2" : "h3", block.text) + "\n";
    } else {
      html += element(is_item ? "li" : "p", block.text) + "\n";
    }
  }
  return html + (in_list ? "</ul>\n" : "");
}

// By what tells them apart: the run, the host or the device.
Sides sides_of(const v1::DevicePair& pair) {
  const auto name = [](const v1::ComparedDevice& own, const v1::ComparedDevice& other) {
    std::vector<std::string> parts;
    if (own.input() != other.input()) parts.push_back(own.input());
    if (own.host() != other.host()) parts.push_back(own.host());
    if (own.name() != other.name()) parts.push_back(own.name());
    return parts.empty() ? own.device_id() : join(parts, ", ");
  };
  return {name(pair.baseline(), pair.candidate()), name(pair.candidate(), pair.baseline())};
}

std::string pair_html(const v1::DevicePair& pair, std::string_view remark, bool unfolded,
                      Detail detail) {
  Document document = pair_document(pair, detail);
  const std::string heading = document.front().text + std::string(remark);
  document.erase(document.begin());
  const Sides sides = sides_of(pair);
  return fmt::format("<details{}>{}\n{}{}</details>\n", unfolded ? " open" : "",
                     element("summary", heading), blocks_html(document, sides),
                     curves_html(pair, sides.baseline, sides.candidate, detail));
}

std::string devices_html(const Compared& compared, Detail detail) {
  const bool judged = !compared.movements.empty();
  const auto moved = [&](std::size_t pair) {
    return judged && !compared.movements[pair].moves.empty();
  };
  std::vector<std::size_t> order(compared.report.pairs_size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, moved);
  const bool few = order.size() <= kMostUnfolded;
  const std::size_t shown =
      judged && detail != Detail::kAll ? std::min(order.size(), kMostDevices) : order.size();
  std::string html;
  if (judged) {
    html = element("h2", "Each device") +
           element("p",
                   "These verdicts rest on the two runs' own intervals, which are narrower "
                   "than the spread from run to run. Devices that moved beyond that come first.");
  }
  for (std::size_t i = 0; i < shown; ++i) {
    html += pair_html(compared.report.pairs(static_cast<int>(order[i])),
                      moved(order[i]) ? ": moved" : "",
                      few || (i < kMostUnfolded && (!judged || moved(order[i]))), detail);
  }
  if (shown < order.size())
    html += element("p", "--all adds " + counted(order.size() - shown, "more device") + ".");
  return html;
}

}  // namespace

std::string comparison_page(const Compared& compared, Detail detail) {
  const std::vector<std::string> names = collect(compared.inputs, &compare::Input::name);
  const std::string title = names.size() == 1 ? "The devices of " + names.front()
                                              : list_words({names.begin() + 1, names.end()}) +
                                                    " against " + names.front();
  std::string body;
  if (compared.movements.empty()) {
    Document runs;
    for (const compare::Input& input : compared.inputs)
      runs.push_back({Block::kItem, input_words(input)});
    body = blocks_html(runs, {});
  }
  for (std::size_t input = 1; !compared.movements.empty() && input < names.size(); ++input)
    body += blocks_html(comparison_summary(compared, input, detail), {names.front(), names[input]});
  body += devices_html(compared, detail);
  if (compared.movements.empty()) body += blocks_html(unpaired_document(compared.report), {});
  return std::string(kHead) + element("title", "clbench: " + title) + "</head><body>\n" +
         element("h1", title) + "\n" + body + "</body></html>\n";
}

}  // namespace clbench::render
