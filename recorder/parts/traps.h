// ---- Traps: what a virtual call on a dead object runs ----

#if defined(_WIN32) && !defined(_WIN64)
#define POOLPROOF_METHOD __fastcall  // finds `this` where a method does
#else
#define POOLPROOF_METHOD
#endif

namespace poolproof {
namespace {

// A method that returns a large value may get `this` as its second argument.
[[noreturn]] void springTrap(const Site& site, Use use, Word first, Word second) {
    if (recording()) {
        InRecorder inRecorder;
        if (!threadIsPrepared) prepareThread();
        Stack stack;
        capture(site, stack);
        Locked locked;
        const uint32_t stackId = idOf(stack);
        Word object = deadObjectAround(first);
        const Word other = deadObjectAround(second);
        // The place for a result may be where an object once died.
        if (other && (!object || !isTrap(load(first)))) object = other;
        stopRecordingAtUse(object ? object : first, use, stackId);
    }
    stopGame(use);
}

POOLPROOF_NOINLINE void POOLPROOF_METHOD trapCall(Word first, Word second) {
    const Site site = POOLPROOF_SITE(0);
    springTrap(site, kVirtualCall, first, second);
}

POOLPROOF_NOINLINE void POOLPROOF_METHOD trapDelete(Word object, Word) {
    const Site site = POOLPROOF_SITE(0);
    springTrap(site, kDeleteUse, object, 0);
}

void setTraps() {
    DeadObject model;
    otherTraps.prefix[31] = load(load(word(&model)) - kWord);
    for (Word& slot : otherTraps.slots) slot = reinterpret_cast<Word>(&trapCall);
    countedTraps = otherTraps;
    countedTraps.slots[kDestructorSlot] = reinterpret_cast<Word>(&trapDelete);
#if !defined(_MSC_VER)
    countedTraps.slots[kDestructorSlot + 1] = reinterpret_cast<Word>(&trapDelete);  // the one that also frees
#endif
}

}  // namespace
}  // namespace poolproof
