// Tables as RFC 4180 has them, and as spreadsheets save them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace taco {

class Csv {
 public:
  // The header is the first row that has the `required` columns, under whichever separator gives
  // it them. Every function throws harness::Error, which names the file and the line.
  Csv(std::filesystem::path file, const std::vector<std::string_view>& required);

  // Letter case and punctuation don't count, so "Sequence ID" is sequence_id.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  // Goes to the next row that isn't blank or the header again. False at the end.
  bool next();

  // Without the space around it. Empty for a column that the table or this row lacks.
  [[nodiscard]] std::string_view cell(std::optional<std::size_t> column) const;
  [[nodiscard]] std::size_t line() const { return row_line_; }

  // Throws about this row.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  bool find_header(const std::vector<std::string_view>& required,
                   std::vector<std::string_view>& fewest_missing);
  bool read_row();
  void read_cell(std::string& cell);

  std::filesystem::path file_;
  std::string text_;
  char separator_ = ',';
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::size_t row_line_ = 1;
  bool has_open_quote_ = false;
  std::vector<std::string> header_;
  std::vector<std::string> cells_;  // only ever grows, so that its strings are reused
  std::size_t width_ = 0;           // up to the row's last cell that isn't empty
};

}  // namespace taco
