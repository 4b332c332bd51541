// ---- Input and output ----

// Engines log to standard output. The answers keep the real one, and whatever else is written
// there goes to standard error.
std::FILE* takeOverStandardOutput() {
#ifdef _WIN32
    const int answers = _dup(1);
    if (answers < 0 || _dup2(2, 1) < 0) return nullptr;
    _setmode(answers, _O_BINARY);
    return _fdopen(answers, "wb");
#else
    const int answers = dup(STDOUT_FILENO);
    if (answers < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) return nullptr;
    return fdopen(answers, "w");
#endif
}

bool readLine(std::string& line) {
    line.clear();
    char piece[256];
    while (std::fgets(piece, sizeof piece, stdin)) {
        line += piece;
        if (!line.empty() && line.back() == '\n') break;
    }
    return !line.empty();
}

// Flushed at once, even if more requests wait: if the next one crashes, it must get the blame.
bool writeAnswer(std::FILE* stream, const std::string& text) {
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

// The engine destroys a chain of objects recursively, and poolproof can send a chain of 100,000.
void allowDeepStack() {
#ifndef _WIN32
    const rlim_t wanted = 120 << 20;
    rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= wanted) return;
    limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    setrlimit(RLIMIT_STACK, &limit);
#endif
}
