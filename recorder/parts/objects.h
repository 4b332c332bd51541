// ---- Objects: what is known about each address that has held one ----
// Everything here needs the lock.

namespace poolproof {
namespace {

enum Life { kUnseen, kAlive, kDead, kKept };

struct Object {
    Word table;  // its virtual table when it was last seen whole, or 0
    uint16_t classId;
    uint8_t life;
    bool hidden;  // a pool of 2.2, or its array
};

Table<Object> objects;

Object* objectAt(Word address) {
    Object* object = objects.insert(address);
    if (!object) endForLackOfMemory();
    return object;
}

bool hasDied(Word address) {
    const Object* object = objects.find(address);
    return object && (object->life == kDead || object->life == kKept);
}

// The counted base's constructor cannot tell what it is part of. An object that nothing retains
// or releases is therefore looked at again, once its constructors have had time to finish.
Queue<Word> newcomers;

bool lacksClass(Word address) {
    const Object* object = objects.find(address);
    return object && object->life == kAlive && !object->table;
}

// This may let go of the lock for a while.
void nameNewcomers(size_t leave) {
    while (newcomers.size > leave) {
        const Word address = newcomers.takeOldest();
        // An arena is freed whole, without the destructors that would have told us.
        if (!lacksClass(address) || !os::isReadable(address)) continue;
        const Word table = load(address);
        const Class* found = classOf(address, table);
        if (!found || !lacksClass(address)) continue;
        Object* object = objects.find(address);
        object->table = table;
        object->classId = found->id;
        if (found->id) writeEvent(kNamed, 0, address, 0, found->id);
    }
}

}  // namespace
}  // namespace poolproof
