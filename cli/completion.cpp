#include "completion.hpp"

#include <algorithm>

namespace aunar::cli {
namespace {

bool is_option(const Parameter& parameter) { return parameter.name().starts_with('-'); }

/// The words of an option spelled `[--with max|min|sum]`, with spaces between. Else empty.
std::string choices_of(const Parameter& parameter) {
  const std::string& spelling = parameter.spelling;
  if (spelling.find('|') == std::string::npos) return {};
  const std::size_t start = spelling.find(' ') + 1;
  std::string words = spelling.substr(start, spelling.find(']') - start);
  std::ranges::replace(words, '|', ' ');
  return words;
}

/// Where it has no word to offer, the shell completes file names.
std::string bash_script(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  const auto offer = [&](const std::string& pattern, const std::string& words) {
    cases += "    " + pattern + ") words='" + words + "' ;;\n";
  };
  for (const Command& command : commands) {
    names += command.name + " ";
    std::string options;
    for (const Parameter& parameter : command.parameters) {
      if (!is_option(parameter)) continue;
      options += parameter.name() + " ";
      const std::string choices = choices_of(parameter);
      if (!choices.empty()) offer(command.name + ":" + parameter.name() + ":*", choices);
    }
    offer(command.name + ":*:-*", options + "--help");
  }
  offer("help:help:*", names);
  return "_aunar() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
         "  case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD-1]}:$word in\n" +
         cases + "  esac\n  ((COMP_CWORD == 1)) && words='" + names +
         "help --help --version'\n  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\n"
         "complete -o default -F _aunar aunar\n";
}

std::string fish_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted.append(letter == '\'' || letter == '\\' ? 1 : 0, '\\') += letter;
  return quoted + "'";
}

std::string fish_script(std::span<const Command> commands) {
  std::string script;
  for (const Command& command : commands) {
    script += "complete -c aunar -n __fish_use_subcommand -f -a " + command.name;
    script += " -d " + fish_quoted(command.summary) + "\n";
    for (const Parameter& parameter : command.parameters) {
      if (!is_option(parameter)) continue;
      const std::string name = parameter.name();
      const std::string choices = choices_of(parameter);
      script += "complete -c aunar -n '__fish_seen_subcommand_from " + command.name + "'";
      script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (parameter.spelling.find(' ') != std::string::npos) script += " -r";
      if (!choices.empty()) script += " -f -a " + fish_quoted(choices);
      script += " -d " + fish_quoted(parameter.help) + "\n";
    }
  }
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell, std::span<const Command> commands) {
  if (shell == "fish") return fish_script(commands);
  return (shell == "zsh" ? "autoload -Uz bashcompinit && bashcompinit\n" : "") + bash_script(commands);
}

}  // namespace aunar::cli
