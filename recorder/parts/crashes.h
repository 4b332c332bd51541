// ---- Endings: a crash, AddressSanitizer's report, and exit ----

namespace poolproof {
namespace {

// Set while the recorder reads an object that the game handed it, which may be a wild pointer.
struct Touch {
    const Stack* stack;
    Word object;
    Use use;
};
POOLPROOF_THREAD_LOCAL const Touch* volatile touch;

void captureCrash(const Fault& fault, Stack& stack) {
    stack.clear(0);
    if (stackMethod == kNoStacks) return;
    Module module = {};
    if (os::findModule(fault.instruction, module)) {
        // The unwinder gets through `abort` and `assert`, which have no frame pointers.
        stack.flags = kStartsAtFault;
        os::unwind(fault.instruction, stack);
        if (stack.size == 0) stack.add(fault.instruction);
    } else if (fault.caller) {
        stack.add(os::plainAddress(fault.caller));
    }
    if (stack.size <= 1) walkFrames(fault.frame, stack);
}

// The recording goes on, since the next handler may recover.
void onCrash(const Fault& fault) {
    if (!recording()) return;
    trace.header->ending = kSignal;
    trace.header->signal = static_cast<uint32_t>(fault.signal);
    if (holdsLock) return;  // the tables may be half changed
    Stack stack;
    const Touch* touched = touch;
    touch = nullptr;
    if (touched) {
        stack = *touched->stack;
    } else {
        captureCrash(fault, stack);
    }
    Locked locked;
    const uint32_t stackId = idOf(stack);
    if (touched && hasDied(touched->object)) writeUse(touched->object, touched->use, stackId);
    nameNewcomers(0);
    writeEvent(kCrash, stackId, fault.address, static_cast<uint32_t>(fault.signal), 0);
}

// The recording goes on, since static destructors may follow.
void onExit() {
    if (!recording() || holdsLock) return;
    Locked locked;
    nameNewcomers(0);
    if (recording()) trace.header->ending = kExit;
}

#if defined(__ELF__)

// The last dead object that starts at or before `address` in `region`, or else the first after it.
Word deadObjectIn(Range region, Word address) {
    Word found = 0;
    for (Word place = region.start; place < region.end && place - region.start < (1 << 20); place += kWord) {
        if (found && place > address) break;
        if (hasDied(place)) found = place;
    }
    return found;
}

void onSanitizerReport(const char*) {
    if (!recording() || holdsLock || trace.header->ending == kSignal) return;
    const char* description = __asan_get_report_description();
    const bool isDelete = strstr(description, "double-free") != nullptr;
    void* address = __asan_get_report_address();
    void* start = nullptr;
    size_t size = 0;
    char name[1];
    __asan_locate_address(address, name, sizeof name, &start, &size);

    const Site site = {word(__asan_get_report_bp()), word(__asan_get_report_pc()), 0};
    Stack stack;
    capture(site, stack);
    Locked locked;
    const uint32_t stackId = idOf(stack);
    if (isDelete || strstr(description, "use-after")) {
        const Word object = deadObjectIn(Range{word(start), word(start) + size}, word(address));
        writeUse(object ? object : word(address), isDelete ? kDeleteUse : kMemoryAccess, stackId);
        endRecording(kStoppedAtUse);
    } else {
        writeEvent(kCrash, stackId, word(address), SIGABRT, 0);
        trace.header->signal = SIGABRT;
        endRecording(kSignal);
    }
}

void watchSanitizer() {
    if (sanitized()) __asan_set_error_report_callback(onSanitizerReport);
}

#else

void watchSanitizer() {}

#endif

}  // namespace
}  // namespace poolproof
