#include "client/query/figures.h"

#include <algorithm>
#include <set>

#include "client/query/spelling.h"
#include "client/render/alerts.h"
#include "common/text/text.h"

namespace clbench::query {
namespace {

using Words = std::vector<std::string>;

Words words_of(std::string text) {
  std::ranges::replace_if(
      text,
      [](char letter) { return std::string_view(".,:/= ").find(letter) != std::string::npos; },
      ' ');
  Words words = split(to_lower(text), ' ');
  std::erase(words, "");
  return words;
}

std::string size_word(const std::string& size) { return join(split(size_words(size), ' '), ""); }

// A headline's id has no size, so that it lasts when another profile or device measures another.
std::string id_of(const std::string& benchmark, const v1::Measurement& sample) {
  Words parts = {benchmark, sample.metric()};
  for (const auto& [name, value] : sorted(sample.labels())) {
    if (name == kSize.name) continue;
    const bool bare = parse_number<double>(value) || value == "true" || value == "false";
    parts.push_back(bare ? name + "_" + value : value);
  }
  if (!sample.headline()) {
    if (sample.clock() == v1::CLOCK_DEVICE) parts.emplace_back("device_clock");
    add_once(parts, size_word(label(sample.labels(), kSize.name)));
  }
  return clean_text(join(parts, "."));
}

v1::TableColumn column_of(const std::string& benchmark, const render::Row& row) {
  const v1::Measurement& sample =
      **std::ranges::find_if(row.cells, [](const auto* cell) { return cell != nullptr; });
  v1::TableColumn column;
  column.set_id(id_of(benchmark, sample));
  column.set_benchmark(benchmark);
  column.set_metric(sample.metric());
  *column.mutable_labels() = sample.labels();
  if (!row.size.empty()) (*column.mutable_labels())[kSize.name] = row.size;
  column.set_title(row.group.empty() ? row.name
                                     : render::describe_series({.metric = sample.metric(),
                                                                .labels = sorted(sample.labels()),
                                                                .clock = sample.clock()}));
  column.set_unit(sample.unit());
  column.set_better(sample.better());
  return column;
}

Words names_in(const v1::TableColumn& column) {
  std::string text = column.id() + " " + labels_key(sorted(column.labels()));
  text += " " + size_word(label(column.labels(), kSize.name));
  return words_of(text);
}

bool has_all(const Words& words, const Words& wanted) {
  return std::ranges::all_of(
      wanted, [&](const std::string& word) { return std::ranges::count(words, word) > 0; });
}

}  // namespace

std::vector<Figure> figures_of(const render::Columns& devices) {
  std::vector<Figure> figures;
  std::set<std::string> ids;
  for (render::Section& section : render::sections_of(devices, render::Detail::kHeadlines)) {
    for (render::Row& row : section.rows) {
      v1::TableColumn column = column_of(section.benchmark, row);
      const std::string id = column.id();
      for (int n = 2; !ids.insert(column.id()).second; ++n) {
        column.set_id(id + "." + std::to_string(n));
      }
      figures.push_back({std::move(column), std::move(row)});
    }
  }
  return figures;
}

std::vector<const Figure*> figures_named(const std::string& name,
                                         const std::vector<Figure>& figures) {
  const Words wanted = words_of(name);
  if (wanted.empty()) return {};
  std::vector<const Figure*> by_name;
  std::vector<const Figure*> by_title;
  for (const Figure& figure : figures) {
    const Words title = words_of(figure.column.title());
    if (wanted == words_of(figure.column.id()) || wanted == title) return {&figure};
    if (has_all(names_in(figure.column), wanted)) by_name.push_back(&figure);
    if (has_all(title, wanted)) by_title.push_back(&figure);
  }
  return by_name.empty() ? by_title : by_name;
}

std::string unknown_figure(const std::string& name, const std::vector<Figure>& figures) {
  Words ids;
  Words guesses;
  for (const Figure& figure : figures) {
    const std::string& id = figure.column.id();
    add_once(ids, id);
    guesses.insert(guesses.end(), {figure.column.metric(), id, id.substr(id.find('.') + 1)});
  }
  if (closest_word(name, guesses)) return unknown_name("figure", name, guesses);
  return unknown_name("figure", name, {}) + ". The table has: " + render::list_words(ids, 40);
}

}  // namespace clbench::query
