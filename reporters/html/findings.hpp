// Failures and findings, laid out so that a thousand alike take a few lines.
#pragma once

#include <vector>

#include "html/markup.hpp"
#include "support/notes.hpp"

namespace harness::reporters::html {

// Each of them, in the order given.
Html note_list(const std::vector<Note>& notes);

// Their groups, in which all but the first are folded away.
Html digest(std::vector<Note> notes);

}  // namespace harness::reporters::html
