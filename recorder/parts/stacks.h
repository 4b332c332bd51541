// ---- Stacks and modules, each written once ----

namespace poolproof {
namespace {

Stacks stackMethod;
POOLPROOF_THREAD_LOCAL Range threadStack;
POOLPROOF_THREAD_LOCAL bool threadIsPrepared;
Queue<Range> threadStacks;

// Call it without the lock.
void prepareThread() {
    os::KeepError keepError;
    threadIsPrepared = true;
    threadStack = os::stackOfThread();
    os::prepareThread();
    if (!os::callAtEndOfThread(threadStack.end)) return;
    Locked locked;
    threadStacks.push(threadStack);
}

void POOLPROOF_CALLBACK forgetThread(void* stackEnd) {
    if (!recording()) return;
    Locked locked;
    for (size_t i = threadStacks.size; i-- > 0;) {
        if (threadStacks[i].end == word(stackEnd)) threadStacks[i] = threadStacks[--threadStacks.size];
    }
}

// Where a fiber's stack ends is not known, so its pages are tried as the walk comes to them.
class FiberStack {
public:
    bool holdsFrame(Word frame) {
        const Word kLargestFrame = 1 << 20;
        // A fiber's first frame may point at the stack that made it.
        if (threadStack.holds(frame) || (previous_ && frame - previous_ > kLargestFrame)) return false;
        previous_ = frame;
        return isReadable(frame) && isReadable(frame + kWord);
    }

private:
    bool isReadable(Word address) {
        const Word kSmallestPage = 4096;
        if (page_.holds(address)) return true;
        if (!os::isReadable(address)) return false;
        page_.start = address - address % kSmallestPage;
        page_.end = page_.start + kSmallestPage;
        return true;
    }

    Word previous_ = 0;
    Range page_ = {0, 0};
};

// Code without frame pointers leaves anything in their place. So the walk reads only between
// `frame` and the top of its stack, and only upwards.
POOLPROOF_UNCHECKED void walkFrames(Word frame, Stack& stack) {
    if (!os::kHasFrameChain) return;
    const bool isOnFiber = !threadStack.holds(frame);
    FiberStack fiber;
    const Word last = threadStack.end - 2 * kWord;
    // This is most of an event's cost, so it does the work of `Stack::add` in registers.
    uint32_t size = stack.size;
    uint64_t hash = stack.hash;
    while (frame % kWord == 0 && (isOnFiber ? fiber.holdsFrame(frame) : frame <= last)) {
        const Word* saved = reinterpret_cast<const Word*>(frame);
        const Word next = saved[0], address = os::plainAddress(saved[1]);
        if (size == Stack::kDepth) {
            stack.flags |= kCutShort;
            break;
        }
        if (!isInWrapper(address)) {
            stack.addresses[size++] = address;
            hash = mix(hash, address);
        }
        if (next <= frame) break;
        frame = next;
    }
    stack.size = size;
    stack.hash = hash;
}

// Call it without the lock: the unwinder may wait for the loader, and the loader for us.
void capture(const Site& site, Stack& stack) {
    stack.clear(site.flags);
    if (stackMethod == kNoStacks) return;
    if (stackMethod == kFramePointers) {
        walkFrames(site.frame, stack);
    } else {
        os::unwind(site.caller, stack);
    }
    if (stack.size == 0) stack.add(os::plainAddress(site.caller));
}

// -- From here on, the lock is needed.

struct Segment {
    Range range;
    Word module;  // its start
};
Queue<Segment> segments;
Queue<Word> gameModules;  // the start of each that is not the system's

bool isSystems(const Module& module) {
    static const char* const kFolders[] = {"/lib", "/usr/lib", "/usr/aarch64-", "/system/", "/system_ext/", "/System/", "/apex/", "/vendor/", "linux-vdso"};
    if (module.whole.holds(reinterpret_cast<Word>(&isSystems))) return false;
    for (const char* folder : kFolders) {
        if (strncmp(module.path, folder, strlen(folder)) == 0) return true;
    }
    // Windows, Apple's simulators, and Android's compiled Java.
    static const char* const kParts[] = {":\\Windows\\", ":\\WINDOWS\\", ":\\windows\\", "/RuntimeRoot/", "/oat/", "/dalvik-cache/"};
    for (const char* part : kParts) {
        if (strstr(module.path, part)) return true;
    }
    return false;
}

void writeModule(const Module& module) {
    const uint32_t zero = 0, pathSize = static_cast<uint32_t>(strlen(module.path));
    const uint64_t places[] = {module.bias, module.whole.start, module.whole.end};
    const Bytes fields[] = {{&zero, 4}, {places, sizeof places}, {&pathSize, 4}, {module.path, pathSize},
                            {&module.buildIdSize, 4}, {module.buildId, module.buildIdSize}};
    writeRecord(kModuleRecord, fields);
}

// The start of the module in which `address` can be read, or 0. A module is written when it is
// first met, so dlopen needs no watching. This may let go of the lock for a while.
Word moduleAt(Word address) {
    for (size_t i = 0; i < segments.size; ++i) {
        if (segments[i].range.holds(address)) return segments[i].module;
    }
    os::KeepError keepError;
    Module module = {};
    unlock();
    bool found = os::findModule(address, module);
    lock();
    if (!found) return 0;
    bool written = false;
    for (size_t i = 0; i < segments.size; ++i) written |= segments[i].module == module.whole.start;
    if (!written) writeModule(module);
    if (!written && !isSystems(module)) gameModules.push(module.whole.start);
    if (!segments.push(Segment{module.segment, module.whole.start})) endForLackOfMemory();
    return module.whole.start;
}

// Whether the code at `address` is the game's or the engine's. Call it without the lock.
bool isGames(Word address) {
    Locked locked;
    const Word module = moduleAt(address);
    for (size_t i = 0; i < gameModules.size; ++i) {
        if (gameModules[i] == module) return true;
    }
    return false;
}

// By a 63-bit hash alone: among a million stacks, two share one in about 1 of 20 million runs.
Table<uint32_t> stackIds;

// This may let go of the lock for a while.
uint32_t idOf(const Stack& stack) {
    if (stack.size == 0) return 0;
    const uint64_t hash = (stack.hash ^ stack.flags << 1) | 1;
    if (const uint32_t* known = stackIds.find(hash)) return *known;

    // What follows an address outside all modules is the debris of code without frame pointers.
    uint32_t size = 0;
    while (size < stack.size && moduleAt(static_cast<Word>(stack.addresses[size]))) ++size;
    if (size == 0) return 0;
    uint32_t* id = stackIds.insert(hash);
    if (!id) {
        endForLackOfMemory();
        return 0;
    }
    if (*id) return *id;  // another thread came first
    *id = static_cast<uint32_t>(stackIds.size);
    const Bytes fields[] = {{id, 4}, {&size, 4}, {&stack.flags, 4}, {stack.addresses, size * sizeof(uint64_t)}};
    writeRecord(kStackRecord, fields);
    return *id;
}

}  // namespace
}  // namespace poolproof
