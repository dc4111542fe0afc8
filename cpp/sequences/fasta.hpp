// A streaming FASTA parser: one pass, and no memory beyond the chunk of text that it is given.
//
// A line is a header (">"), a comment (";" or "#") or letters. Among letters, white space and
// position numbers are dropped, and gaps ("-", ".") and stops ("*") are kept.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace randcore::sequences {

class FastaSink {
 public:
  virtual ~FastaSink() = default;

  // Starts a record. The description is the whole header, and the name its first word.
  virtual void header(std::string_view name, std::string_view description) = 0;

  // Continues the current record.
  virtual void letters(std::string_view letters) = 0;

  // Tells where a letter other than ACGTN first occurs in the file, so that an alphabet that
  // refuses it later can name the line.
  virtual void first_sighting(char letter, std::int64_t line) = 0;
};

// Throws std::invalid_argument, with a message that starts "line N: ", on text that is not FASTA.
class FastaParser {
 public:
  explicit FastaParser(FastaSink& sink) : sink_(sink) {}

  // Takes the next chunk of UTF-8 text, with any kind of line end.
  void feed(std::string_view text);

  void finish();

 private:
  void shorten_unfinished_line();
  void parse_lines(std::string_view text);
  void parse_line(std::string_view line);
  void start_record(std::string_view header);
  void add_untidy_line(std::string_view line);
  void add_letters(std::string_view letters);
  void check_record() const;
  void flush();
  [[noreturn]] static void fail(std::int64_t line, const std::string& problem);

  FastaSink& sink_;
  std::array<std::uint8_t, 256> sighted_{};
  std::string unfinished_;  // the start of a line that the next chunk continues
  std::string pending_;     // letters that the sink has not had yet
  std::int64_t line_ = 1;
  std::int64_t title_line_ = 0;   // the first line of text above the first header
  std::int64_t number_line_ = 0;  // the last line of this record that had a number
  bool in_record_ = false;
  bool has_letters_ = false;
};

}  // namespace randcore::sequences
