// ---- Operations ----

enum class Verb {
    New, Create, Retain, Release, Autorelease, Use, Delete,
    AddChild, RemoveChild, RemoveChildren, RemoveFromParent, Insert, Erase,
    Push, Pop, Drain, Frame, Shutdown, Reset
};

#ifdef POOLPROOF_NO_NODES
const bool kHasNodes = false;
#else
const bool kHasNodes = true;
#endif

#ifdef POOLPROOF_NO_CONTAINERS
const bool kHasContainers = false;
#else
const bool kHasContainers = true;
#endif

struct Syntax {
    const char* keyword;
    Verb verb;
    std::size_t nameCount;
    bool isAction;  // may follow `on-destroy X`
    bool isAvailable;
};

const Syntax kSyntax[] = {
    {"new", Verb::New, 1, true, true},
    {"create", Verb::Create, 1, true, true},
    {"retain", Verb::Retain, 1, true, true},
    {"release", Verb::Release, 1, true, true},
    {"autorelease", Verb::Autorelease, 1, true, true},
    {"use", Verb::Use, 1, true, true},
    {"delete", Verb::Delete, 1, false, true},
    {"add-child", Verb::AddChild, 2, false, kHasNodes},
    {"remove-child", Verb::RemoveChild, 2, false, kHasNodes},
    {"remove-children", Verb::RemoveChildren, 1, false, kHasNodes},
    {"remove-from-parent", Verb::RemoveFromParent, 1, false, kHasNodes},
    {"insert", Verb::Insert, 2, false, kHasContainers},
    {"erase", Verb::Erase, 2, false, kHasContainers},
    {"push", Verb::Push, 0, false, true},
    {"pop", Verb::Pop, 0, false, true},
    {"drain", Verb::Drain, 0, false, true},
    {"frame", Verb::Frame, 0, false, true},
    {"shutdown", Verb::Shutdown, 0, false, true},
    {"reset", Verb::Reset, 0, false, true},
};

using Words = std::vector<std::string>;

// A carriage return is white space too, so CRLF input needs no special case.
void splitWords(const char* line, Words& words) {
    const char* const space = " \t\r\n\v\f";
    words.clear();
    for (line += std::strspn(line, space); *line; line += std::strspn(line, space)) {
        const std::size_t length = std::strcspn(line, space);
        words.emplace_back(line, length);
        line += length;
    }
}

const Syntax* syntaxOf(const std::string& keyword) {
    const char* const text = keyword.c_str();
    for (const Syntax& syntax : kSyntax) {
        if (std::strcmp(text, syntax.keyword) == 0) return &syntax;
    }
    return nullptr;
}

bool isName(const std::string& word) {
    const char* const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    return std::strspn(word.c_str(), alphabet) == word.size();
}

std::string& appendItem(std::string& list, const std::string& item) {
    if (!list.empty()) list += ',';
    return list += item;
}

// What the answer to `reset` says about this build.
std::string declaration() {
    std::string lacked;
    for (const Syntax& syntax : kSyntax) {
        if (!syntax.isAvailable) appendItem(lacked, syntax.keyword);
    }
    const std::string offers = kHasNodes ? "changes,parents,children,depth" : "changes,depth";
    return (lacked.empty() ? "" : " lacks=" + lacked) + " offers=" + offers;
}
