// A dataset's table of sequences.
#include "dataset/csv.hpp"

#include <harness/plugin.hpp>

#include <algorithm>
#include <set>

#include "dataset/row.hpp"
#include "parser.hpp"

namespace parsers {
namespace {

using Table = std::vector<std::vector<std::string>>;

const std::vector<std::string_view> columns{
    "sequence_id", "marker_removed_dir", "alloc_camera_params_path", "camera_ids",
    "n_frames",    "calib_status",       "calib_bad_cams",           "segmentation_dir"};

Table any_table(Choices& choices) {
  Table table(1 + choices.below(4));
  for (auto& row : table) {
    row = {'<' + choices.text() + '>',
           choices.word({"videos/a", "videos\\b, c", "N/A", "s3://d"}),
           choices.word({"cameras.json", ""}),
           choices.word({"1;2;3", "1; 2;2", "1"}),
           choices.word({"198", "20,0", "1.98E+02", "1.000", "3"}),
           choices.word({"good", "Bad", ""}),
           choices.word({"", "2", "nan"}),
           choices.word({"masks", ""})};
  }
  return table;
}

std::string saved(Table table, Choices& choices) {
  const char separator = choices.among({',', ';', '\t', '|'});
  const std::string line_end = choices.word({"\n", "\r\n", "\r"});
  table.emplace(table.begin(), columns.begin(), columns.end());
  if (choices.one_in(2)) table[0][0] = "Sequence ID";
  std::string text = choices.word({"", "\ufeff"});
  if (choices.one_in(3)) text += "A title" + line_end;
  for (const auto& row : table) {
    for (const std::string& cell : row) {
      const bool is_quoted =
          cell.find_first_of({separator, '"', '\r', '\n'}) != std::string::npos ||
          choices.one_in(4);
      std::string inside;
      for (const char c : cell) inside.append(c == '"' ? 2 : 1, c);
      text += choices.word({"", "", " "});
      text += is_quoted ? '"' + inside + '"' : inside;
      text += choices.word({"", "", " "});
      if (&cell != &row.back()) text += separator;
    }
    if (&row != &table.back() || choices.one_in(2)) text += line_end;
    if (choices.one_in(5)) text += line_end;
  }
  return text;
}

std::string sample(Choices& choices) { return saved(any_table(choices), choices); }

bool check(std::string_view bytes) {
  const taco::Shape shape{.context_views = 1, .target_views = 1, .has_masks = true};
  std::vector<taco::Row> rows;
  try {
    rows = read_rows(scratch_file("table.csv", bytes), shape, taco::Calibrated::not_bad);
  } catch (const harness::Error& error) {
    expect(std::string_view(error.what()).find("table.csv") != std::string_view::npos,
           "a refusal names the file");
    return false;
  }
  std::size_t line = 1;
  for (const auto& [sequence, objection] : rows) {
    expect(std::exchange(line, sequence.line) < sequence.line, "each row is on a later line");
    const std::set cameras(sequence.cameras.begin(), sequence.cameras.end());
    expect(cameras.size() == sequence.cameras.size() && !cameras.contains(""),
           "cameras have names of their own");
    expect(objection || (sequence.frames >= shape.span() && cameras.size() >= shape.views() &&
                         !sequence.video_folder.empty() && !sequence.mask_folder.empty() &&
                         !sequence.calibration.empty()),
           "a row that is kept can give a sample");
  }
  return true;
}

void any_dialect_gives_the_same_cells(Choices& choices) {
  const Table table = any_table(choices);
  taco::Csv csv(scratch_file("table.csv", saved(table, choices)), columns);
  for (const auto& row : table) {
    expect(csv.next(), "no row is lost");
    for (std::size_t i = 0; i < row.size(); ++i)
      expect_same(csv.cell(csv.column(columns[i])), row[i]);
  }
  expect(!csv.next(), "no row is made up");
}

const bool added = add({"csv",
                        sample,
                        check,
                        {{"any_dialect_gives_the_same_cells", any_dialect_gives_the_same_cells}},
                        {}});

}  // namespace
}  // namespace parsers
