#include "document/history/times.hpp"

#include <aunar/document/timeline.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace aunar {
namespace detail {
namespace {

bool is_decimal_digit(char c) noexcept { return c >= '0' && c <= '9'; }

/// Takes the fields of an RFC 3339 time from its front.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) noexcept : text_(text), rest_(text) {}

  Time read() {
    const int year = number(4, 9999);
    const auto month = static_cast<unsigned>(after("-", 12));
    const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                           std::chrono::day(static_cast<unsigned>(after("-", 31)))};
    if (!date.ok()) refuse("the calendar has no such day");
    Time time = std::chrono::sys_days(date);
    if (rest_.empty()) return time;
    time += hours_and_minutes("Tt ");
    time += std::chrono::seconds(after(":", 60));
    if (take(".")) time += fraction();
    if (rest_.empty()) refuse("it must end in Z, or in an offset such as +01:00");
    if (const bool is_ahead = rest_.front() == '+'; !take("Zz")) time -= (is_ahead ? 1 : -1) * hours_and_minutes("+-");
    if (!rest_.empty()) refuse_form();
    return time;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(ErrorCode::invalid_input, "'" + std::string(text_) + "' is not a time: " + cause);
  }
  [[noreturn]] void refuse_form() const { refuse("write it as 2027-01-31, or as 2027-01-31T09:30:00Z"); }

  bool take(std::string_view any) noexcept {
    const bool found = !rest_.empty() && any.find(rest_.front()) != std::string_view::npos;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  int number(int digits, int greatest) {
    int value = 0;
    for (; digits > 0; --digits, rest_.remove_prefix(1)) {
      if (rest_.empty() || !is_decimal_digit(rest_.front())) refuse_form();
      value = (10 * value) + (rest_.front() - '0');
    }
    if (value > greatest) refuse(std::to_string(value) + " is out of range");
    return value;
  }

  int after(std::string_view separator, int greatest) {
    if (!take(separator)) refuse_form();
    return number(2, greatest);
  }

  std::chrono::minutes hours_and_minutes(std::string_view separator) {
    const std::chrono::hours hours(after(separator, 23));
    return hours + std::chrono::minutes(after(":", 59));
  }

  std::chrono::milliseconds fraction() {
    int thousandths = 100 * number(1, 9);
    for (int worth = 10; !rest_.empty() && is_decimal_digit(rest_.front()); worth /= 10)
      thousandths += worth * number(1, 9);
    return std::chrono::milliseconds(thousandths);
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

std::optional<std::uint64_t> parse_id(std::string_view text) noexcept {
  if (text.empty() || !std::ranges::all_of(text, is_decimal_digit)) return std::nullopt;
  std::uint64_t id = UINT64_MAX;
  std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), id);
  return id;
}

std::optional<std::chrono::milliseconds> parse_age(std::string_view text) noexcept {
  constexpr std::string_view units = "smhdwy";
  constexpr std::array<std::uint64_t, 6> seconds_in{1, 60, 3'600, 86'400, 604'800, 31'536'000};
  // That many years still fit.
  constexpr std::uint64_t greatest_count = 100'000'000;
  const std::size_t unit = text.empty() ? units.size() : units.find(text.back());
  const auto count = unit < units.size() ? parse_id(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!count || *count > greatest_count) return std::nullopt;
  return std::chrono::seconds(*count * seconds_in[unit]);
}

bool starts_as_a_date(std::string_view text) noexcept {
  return text.size() > 5 && parse_id(text.substr(0, 4)) && text[4] == '-' && is_decimal_digit(text[5]);
}

std::optional<Time> parse_time(std::string_view text, Time now) {
  if (const auto age = parse_age(text)) return now - *age;
  return starts_as_a_date(text) ? std::optional(TimeReader(text).read()) : std::nullopt;
}

std::string format_time(Time time) {
  using std::chrono::December;
  using std::chrono::January;
  using std::chrono::year;
  time = std::clamp<Time>(time, std::chrono::sys_days(year(0) / January / 1),
                          std::chrono::sys_days(year(9999) / December / 31));
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::int64_t milliseconds = (time - day).count();
  std::string text;
  const auto put = [&](std::int64_t number, std::size_t digits, char then) {
    const std::string padded = "000" + std::to_string(number);
    (text += padded.substr(padded.size() - digits)) += then;
  };
  put(static_cast<int>(date.year()), 4, '-');
  put(static_cast<unsigned>(date.month()), 2, '-');
  put(static_cast<unsigned>(date.day()), 2, 'T');
  put(milliseconds / 3'600'000, 2, ':');
  put(milliseconds / 60'000 % 60, 2, ':');
  put(milliseconds / 1000 % 60, 2, milliseconds % 1000 != 0 ? '.' : 'Z');
  if (milliseconds % 1000 != 0) put(milliseconds % 1000, 3, 'Z');
  return text;
}

}  // namespace detail

When::When(Time time) : text_(detail::format_time(time)) {}

}  // namespace aunar
